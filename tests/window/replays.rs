use super::harness::{Process, Window, coracle, folder};

/// That of the bundled games' primary buttons.
const ACCENT: [u8; 3] = [0xf5, 0xbd, 0x38];

/// Reports each click and the key W, and quits on Q.
const WITNESS: &str = r#"
local Witness = {}
function Witness:on_click(click) print("click", time.tick(), click.entity, click.direction, scene.script().score) end
function Witness:ui()
    local state = scene.script().state
    if state ~= self.state then print("state", state) end
    self.state = state
    if input.released("w") then print("walked", time.tick(), random.int(1, 1e9)) end
    if input.pressed("q") then game.quit() end
end
return Witness"#;

/// The top left of the first primary button. Headings have its colour too, but no letter is as wide.
fn first_button(picture: &image::RgbImage) -> Option<(u32, u32)> {
    let is_accent = |x, y| picture.get_pixel_checked(x, y).is_some_and(|pixel| pixel.0 == ACCENT);
    picture.enumerate_pixels().map(|(x, y, _)| (x, y)).find(|&(x, y)| (x..x + 16).all(|x| is_accent(x, y)))
}

#[test]
fn each_game_recorded_in_a_window_replays_in_twenty_processes() {
    let witness = folder(&[("mod.ron", r#"(attach: {"*": ["witness"]})"#), ("scripts/witness.lua", WITNESS)]);
    let [witness_path, replay] =
        [witness.path(), &witness.path().join("run.replay")].map(|path| path.display().to_string());
    let run = |arguments: &[&str]| {
        coracle(env!("CARGO_MANIFEST_DIR").as_ref(), &[&["--mod", &witness_path], arguments].concat())
    };
    for scene in ["river/classic", "disks/classic", "ufo/classic", "patrol/classic"] {
        let mut window = Window::open(&mut run(&["--scene", scene, "--size", "480x270", "--record", &replay]));
        if scene != "river/classic" {
            // Disks has two such buttons, so this aims just inside the first.
            let picture = window.until_picture("a primary button", |picture| first_button(picture).is_some());
            let (x, y) = first_button(&picture).unwrap();
            window.click([(x + 4) as f32 / 480.0, (y + 5) as f32 / 270.0]);
            window.game.expect("state\tplaying");
        }
        window.xdotool("keydown w");
        for x in [0.07, 0.2, 0.45, 0.6] {
            window.click([x, 0.49]);
            window.game.expect("click");
        }
        window.xdotool("keyup w");
        window.game.expect("walked");
        window.xdotool("key q");
        assert!(window.game.wait().success());
        for _ in 0..20 {
            let mut again = Process::start(&mut run(&["--headless", "--replay", &replay]));
            assert!(again.wait().success(), "{scene}: {}", again.errors());
            assert_eq!(again.output(), window.game.output(), "{scene}");
        }
    }
}
