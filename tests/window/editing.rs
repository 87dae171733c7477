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

/// The background of the overlay's panels.
const PANEL: [u8; 3] = [0x1b, 0x1e, 0x26];

#[test]
fn seek_opens_a_replay_paused_with_the_overlay() {
    let game = game("", "return { update = function() print(`tick {time.tick()}`) end }");
    let replay = game.path().join("run.replay");
    let replay = replay.to_str().unwrap();
    Process::start(&mut coracle(game.path(), &["--headless", "--ticks", "900", "--record", replay])).wait();

    let mut window = Window::open(&mut coracle(game.path(), &["--replay", replay, "--seek", "500"]));
    window.find(PANEL);
    window.game.expect("tick 500");
    window.xdotool("key period");
    window.game.expect("tick 501");
    assert_eq!(window.game.output().len(), 501);
}

#[test]
fn a_packed_game_can_do_without_the_overlay() {
    let script = "return { update = function() debug.pause() if input.pressed('f1') then print('own key') end end }";
    let game = game("", script);
    write(&game.path().join("game.ron"), "(overlay: false)");
    let pack = game.path().join("packed.zip");
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_coracle"));
    assert!(command.arg("pack").arg(game.path()).arg("-o").arg(&pack).output().unwrap().status.success());

    let mut window = Window::open(coracle(&pack, &[]).env("XDG_DATA_HOME", game.path().join("data")));
    window.xdotool("key F1");
    window.game.expect("own key");

    // In its folder the game has the overlay, which its `debug.pause()` opens.
    Window::open(&mut coracle(game.path(), &[])).find(PANEL);
}
