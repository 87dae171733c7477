//! Plays the bundled river game with real clicks. A mod tells the test where things are on screen.

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use super::harness::{Window, coracle, folder, write};

/// On the key P, it waits until nothing moves and then reports.
const GUIDE: &str = r#"
local Guide = {}
function Guide:init()
    for _, name in { "river.won", "river.lost" } do
        events.on(name, function() print(name, scene.script().crossings) end)
    end
    self.busy = 0
end
function Guide:update()
    local river = scene.script()
    self.asked = self.asked or input.pressed("p")
    if river.moving then
        self.busy += 1
    elseif self.asked then
        local things = {}
        for _, tag in { "priest", "devil", "boat" } do
            for _, entity in scene.tagged(tag) do
                local x, y = camera.to_screen(entity.world_position)
                table.insert(things, `{tag} {x} {y} {entity.parent == scene.tagged("boat")[1]}`)
            end
        end
        print(`report {self.busy},{table.concat(things, ",")}`)
        self.asked, self.busy = false, 0
    end
end
return Guide"#;

/// The shortest solution: who rows in each crossing.
const SOLUTION: [&str; 11] = ["dd", "d", "dd", "d", "pp", "pd", "pp", "d", "dd", "d", "dd"];

#[derive(Debug, PartialEq)]
struct Thing {
    /// The first letter of its tag.
    kind: char,
    at: [f32; 2],
    is_aboard: bool,
}

struct River {
    window: Window,
    things: Vec<Thing>,
    _guide: TempDir,
}

impl River {
    fn open(mut command: Command, scene: &str) -> Self {
        let guide = folder(&[("mod.ron", r#"(attach: {"river/*": ["guide"]})"#), ("scripts/guide.lua", GUIDE)]);
        command.args(["--scene", scene, "--size", "640x360", "--mod"]).arg(guide.path());
        let mut river = Self { window: Window::open(&mut command), things: Vec::new(), _guide: guide };
        river.settle();
        river
    }

    /// Returns for how many ticks something moved.
    fn settle(&mut self) -> u32 {
        self.window.xdotool("key p");
        let report = self.window.game.expect("report");
        let (busy, things) = report.split_once(',').unwrap();
        let thing = |text: &str| {
            let words: Vec<_> = text.split(' ').collect();
            let at = [1, 2].map(|index| words[index].parse().unwrap());
            Thing { kind: text.chars().next().unwrap(), at, is_aboard: words[3] == "true" }
        };
        self.things = things.split(',').map(thing).collect();
        busy.parse().unwrap()
    }

    fn click(&mut self, which: impl Fn(&Thing) -> bool) -> u32 {
        let thing = self.things.iter().find(|thing| which(thing)).expect("there is no such thing");
        self.window.click(thing.at);
        let ticks = self.settle();
        assert!(ticks > 0, "the click moved nothing: {:?}", self.things);
        ticks
    }

    /// Lands and boards figures until the boat holds `crew`.
    fn seat(&mut self, crew: &str) {
        let is_left = |thing: &Thing| thing.at[0] < 0.5;
        let side = is_left(self.things.last().unwrap());
        let aboard = |river: &Self, kind| river.things.iter().filter(|it| it.kind == kind && it.is_aboard).count();
        for kind in ['p', 'd'] {
            for _ in crew.matches(kind).count()..aboard(self, kind) {
                self.click(|thing| thing.kind == kind && thing.is_aboard);
            }
        }
        for kind in ['p', 'd'] {
            for _ in aboard(self, kind)..crew.matches(kind).count() {
                self.click(|thing| thing.kind == kind && !thing.is_aboard && is_left(thing) == side);
            }
        }
    }

    /// Returns the ticks that the crossing took.
    fn cross(&mut self, crew: &str) -> u32 {
        self.seat(crew);
        self.click(|thing| thing.kind == 'b')
    }

    fn outcomes(&self) -> Vec<String> {
        self.window.game.output().into_iter().filter(|line| line.starts_with("river.")).collect()
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn real_clicks_win_the_classic_level_in_eleven_crossings() {
    let mut river = River::open(coracle(repository(), &["--prop", "speed=40"]), "river/classic");
    for crew in SOLUTION {
        river.cross(crew);
    }
    river.seat("");
    assert_eq!(river.outcomes(), ["river.won\t11"]);
}

#[test]
fn a_copy_of_the_binary_in_an_empty_folder_plays_and_real_clicks_lose_the_flat_level() {
    // In the build folder, a link can stand for the copy, which another test's fork could catch open for writing.
    let (original, empty) =
        (Path::new(env!("CARGO_BIN_EXE_coracle")), tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")));
    let empty = empty.unwrap();
    std::fs::hard_link(original, empty.path().join("coracle")).unwrap();
    let mut command = super::harness::run_of(&empty.path().join("coracle"));
    command.current_dir(empty.path()).args(["--prop", "speed=40"]);
    let mut river = River::open(command, "river/flat");
    river.cross("pp");
    assert_eq!(river.outcomes(), ["river.lost\t1"]);
}

#[test]
fn editing_the_speed_and_a_colour_changes_the_running_game_and_moves_nobody() {
    let game = tempfile::tempdir().unwrap();
    for part in ["game.ron", "scenes", "scripts", "shaders", "assets"] {
        let entries = walkdir::WalkDir::new(repository().join(part)).into_iter().map(Result::unwrap);
        for file in entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()) {
            write(&game.path().join(file.strip_prefix(repository()).unwrap()), std::fs::read(&file).unwrap());
        }
    }
    let mut river = River::open(coracle(game.path(), &[]), "river/classic");
    let slow = river.cross("dd");
    let before = std::mem::take(&mut river.things);
    let has_magenta = |picture: &image::RgbImage| {
        picture.pixels().filter(|pixel| pixel[0] > 120 && pixel[2] > 120 && pixel[1] < 60).count() > 500
    };
    river.window.until_picture("the first colours", |picture| !has_magenta(picture));

    let file = game.path().join("scenes/river/classic.ron");
    let mut scene = std::fs::read_to_string(&file).unwrap().replace("speed: 5", "speed: 20");
    let bank = scene.find("near_bank").unwrap();
    let color = bank + scene[bank..].find('#').unwrap();
    scene.replace_range(color..color + 7, "#ff00ff");
    write(&file, scene);

    river.window.until_picture("the new colour", has_magenta);
    river.settle();
    assert_eq!(river.things, before);
    let fast = river.cross("dd");
    assert!(slow.abs_diff(fast * 4) <= 6, "{slow} ticks, and then {fast}");
}
