use super::harness::{Process, Window, coracle, find_color, write};
use super::{GREEN, RED, game};

/// That of an error's first line and frame.
const ERROR: [u8; 3] = [0xff, 0x7b, 0x72];

#[test]
fn a_broken_edit_shows_in_the_window_until_a_good_one_applies() {
    let game = game("", "return {}");
    let mut window = Window::open(&mut coracle(game.path(), &["--size", "1280x720"]));
    let file = game.path().join("scenes/main.ron");
    let scene = std::fs::read_to_string(&file).unwrap();
    write(&file, scene.replace("color:", "colour:"));
    window.find(ERROR);
    window.find(RED);
    write(&file, scene.replace("red", "lime"));
    window.until_picture("the edit", |shown| find_color(shown, GREEN).is_some() && find_color(shown, ERROR).is_none());
}

#[test]
fn a_headless_run_follows_edits() {
    let script = |word| format!("return {{ update = function() print('{word}') end }}");
    let game = game("", &script("old"));
    let mut process = Process::start(&mut coracle(game.path(), &["--headless"]));
    process.expect("old");
    write(&game.path().join("scripts/main.lua"), script("new"));
    process.expect("new");
}
