use coracle::runtime::{Options, Recording};

use super::game::{Folder, Game, has_all};

const BUSY: &str = r#"local M = { props = { round = 1 } }
function M:init()
    self.marks = {}
    for _ = 1, 40 do
        local box = scene.spawn({ position = vec(random.range(-3, 3), math.random() * 3, 0), collider = {}, body = {} })
        self.marks[box] = random.int(1, 99)
    end
    save.set("visits", save.get("visits", 0) + 1)
end
function M:on_click(click) print("click", click.entity) end
function M:ui()
    if ui.button("Again") then scene.load("main", { round = self.round + 1 }) end
    if time.tick() % 10 == 0 then
        local order = {}
        for _, mark in self.marks do table.insert(order, mark) end
        print(self.round, save.get("visits"), input.down("w"), game.locale(), os.time(), table.concat(order, ","))
    end
end
return M"#;

fn recorded() -> (Game, String) {
    let folder = Folder::with_script(BUSY);
    let (files, record) = (folder.files(), Some(folder.path().join("run.replay")));
    let mut game =
        Game::new(folder, files, Options { seed: 5, locale: Some("zh-CN".into()), record, ..Options::default() });
    game.key("w", true);
    game.click(0.5, 0.45);
    game.session.editing().run_console("print(random.int(1, 1e9))").unwrap();
    (0..20).for_each(|_| game.session.tick(Vec::new()));
    game.press("Again");
    (0..30).for_each(|_| game.session.tick(Vec::new()));
    let printed = game.printed();
    (game, printed)
}

#[test]
fn a_run_replays_exactly_in_every_process() {
    let (game, printed) = recorded();
    has_all(&printed, &["click", "2\t2\ttrue\tzh-CN"]);
    for _ in 0..5 {
        let ran = game.folder.run("--replay run.replay");
        assert_eq!((ran.status, &ran.out), (Some(0), &printed), "{}", ran.err);
    }
    assert!(!game.folder.path().join("data").exists(), "a replay writes no save");
}

#[test]
fn a_departure_names_its_tick() {
    let (game, _) = recorded();
    game.folder.write(
        "scripts/main.lua",
        BUSY.replace("function M:ui()", "function M:ui()\n if time.tick() == 7 then self.extra = 1 end"),
    );
    game.folder.run("--replay run.replay").fails_with(&["at tick 7 ", "files have probably changed"]);
}

/// Prints each press of W, and changes to the second round at the tick `LAST`.
const ROUNDS: &str = r#"local M = { props = { round = 1 } }
function M:update()
    if input.pressed("w") then print("press") end
    if self.round == 1 and time.tick() == LAST then scene.load("main", { round = 2 }) end
end
return M"#;

/// Records five presses in 30 ticks, with a change of scene after tick 10, as if the program `build` had done so.
fn recorded_by(build: &str) -> Game {
    let folder = Folder::with_script(&ROUNDS.replace("LAST", "10"));
    let path = folder.path().join("run.replay");
    let files = folder.files();
    let mut game = Game::new(folder, files, Options { record: Some(path.clone()), ..Options::default() });
    for _ in 0..5 {
        game.step(4);
        game.key("w", true);
        game.key("w", false);
    }

    let mut recording = Recording::from_bytes(&std::fs::read(path).unwrap()).unwrap();
    recording.build = build.into();
    game.folder.write("run.replay", recording.to_bytes());
    game
}

#[test]
fn a_replay_of_another_version_plays_all_its_input_with_one_note() {
    let game = recorded_by("0.0.7 on linux x86_64");
    assert_eq!(game.folder.run("--replay run.replay").err, "");

    // The scene changes earlier, later and never.
    for (last, first_difference) in [("3", "tick 1 "), ("20", "tick 11 "), ("99", "tick 11 ")] {
        game.folder.write("scripts/main.lua", ROUNDS.replace("LAST", last));
        let ran = game.folder.run("--replay run.replay");
        assert_eq!((ran.status, &ran.out), (Some(0), &"press\n".repeat(5)), "{}", ran.err);
        assert_eq!(ran.err.lines().count(), 1, "{}", ran.err);
        has_all(&ran.err, &["0.0.7", Recording::THIS_VERSION, first_difference]);
    }
}

#[test]
fn a_replay_of_another_version_goes_on_after_a_pause() {
    let folder = recorded_by("0.0.7 on linux x86_64").folder;
    folder.write("scripts/main.lua", ROUNDS.replace("LAST", "3"));
    let replay = Some(folder.path().join("run.replay"));
    let files = folder.files();
    let mut game = Game::new(folder, files, Options { replay, ..Options::default() });
    game.step(12);
    has_all(&game.reported(), &["0.0.7"]);

    game.session.set_paused(true);
    game.session.set_paused(false);
    for _ in 0..18 {
        game.session.tick(Vec::new());
    }
    assert_eq!((game.printed(), game.reported()), ("press\n".repeat(3), String::new()));
}

#[test]
fn a_replay_of_this_version_must_match_whatever_system_made_it() {
    let game = recorded_by(&format!("{} on macos aarch64", Recording::THIS_VERSION));
    for last in ["3", "20"] {
        game.folder.write("scripts/main.lua", ROUNDS.replace("LAST", last));
        game.folder.run("--replay run.replay").fails_with(&["departs from the replay", "macos"]);
    }
}

#[test]
fn a_recording_that_was_cut_short_still_plays_and_a_wrong_file_is_named() {
    let (game, printed) = recorded();
    let bytes = std::fs::read(game.folder.path().join("run.replay")).unwrap();
    assert!(bytes.len() < 500, "{} bytes", bytes.len());
    game.folder.write("cut.replay", &bytes[..bytes.len() - 40]);
    let ran = game.folder.run("--replay cut.replay");
    assert!(ran.status == Some(0) && ran.out.len() > 100 && printed.starts_with(&ran.out), "{ran:?}");
    game.folder.write("cut.replay", &bytes[..30]);
    game.folder.run("--replay cut.replay").fails_with(&["cut.replay", "damaged"]);
    game.folder.run("--replay scenes/main.ron").fails_with(&["not a replay"]);
    game.folder.write("new.replay", b"coracle replay\n\x09");
    game.folder.run("--replay new.replay").fails_with(&["version 9", "newer"]);
}

#[test]
fn a_script_error_leaves_a_replay_that_repeats_it() {
    let folder = Folder::with_script(
        "return { update = function() assert(random.int(1, 50) ~= 1, `unlucky at {time.tick()}`) end }",
    );
    let ran = folder.run("--ticks 100000");
    let path = ran.err.lines().last().and_then(|line| line.split(" is at ").nth(1)).unwrap();
    folder.run(&format!("--replay '{path}'")).fails_with(&[ran.err.lines().next().unwrap()]);
}

#[test]
fn a_seed_fixes_a_run_and_each_run_has_its_own() {
    let folder = Folder::with_script(
        "math.randomseed(os.time()) return { init = function() print(math.random(), random.range(0, 1)) end }",
    );
    let [one, again, other, fresh, another] =
        ["--seed 1", "--seed 1", "--seed 2", "", ""].map(|seed| folder.run(&format!("--ticks 1 {seed}")).out);
    assert!(one == again && one != other && fresh != another);
}

/// The file was written by the first release. It must open in every later one.
#[test]
fn a_replay_of_format_1_opens_whole() {
    let recording = Recording::from_bytes(include_bytes!("format-1.replay")).unwrap();
    assert_eq!((&*recording.start.scene, recording.start.seed, &*recording.start.locale), ("main", 5, "zh-CN"));
    assert_eq!(recording.to_bytes(), include_bytes!("format-1.replay"));
}

/// The file holds a run of one script, whose `old` was changed to `new` after 59 ticks.
#[test]
fn a_replay_of_format_3_opens_whole_and_makes_its_edit() {
    let bytes = include_bytes!("format-3.replay");
    assert_eq!(Recording::from_bytes(bytes).unwrap().to_bytes(), bytes);

    let folder = Folder::with_script(r#"return { update = function() print("new") end }"#);
    folder.write("run.replay", bytes);
    let ran = folder.run("--replay run.replay");
    assert_eq!((ran.status, ran.out), (Some(0), "old\n".repeat(59) + &"new\n".repeat(24)));
}
