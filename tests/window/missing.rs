//! What the machine lacks gets one plain message with its remedy.

use super::game;
use super::harness::{Desktop, Process, coracle, write};

#[track_caller]
fn assert_one_message(process: &Process, words: [&str; 2]) {
    let errors = process.errors();
    let lines: Vec<_> = errors.lines().collect();
    assert!(lines.len() == 2 && lines[0].contains(words[0]) && lines[1].contains(words[1]), "{errors}");
}

#[test]
fn a_missing_display_is_reported_with_its_remedy() {
    let game = game("", "return {}");
    let mut process = Process::start(&mut coracle(game.path(), &[]));
    assert_eq!(process.wait().code(), Some(1));
    assert_one_message(&process, ["no display", "--headless"]);
}

#[test]
fn a_missing_gpu_driver_is_reported_with_its_remedy() {
    let (game, desktop) = (game("", "return {}"), Desktop::start());
    let none = [("WGPU_BACKEND", "vulkan"), ("VK_ICD_FILENAMES", "/nonexistent"), ("VK_DRIVER_FILES", "/nonexistent")];
    let mut process = desktop.launch(coracle(game.path(), &[]).envs(none));
    assert_eq!(process.wait().code(), Some(1));
    assert_one_message(&process, ["no GPU driver", "mesa-vulkan-drivers"]);
    assert!(Process::start(coracle(game.path(), &["--headless", "--ticks", "1"]).envs(none)).wait().success());
}

#[test]
fn the_game_plays_on_with_no_sound_device() {
    let game = game("", r#"return { update = function() audio.play("assets/beep.wav") print(time.tick()) end }"#);
    write(&game.path().join("assets/beep.wav"), crate::audio::wav(440.0));
    let desktop = Desktop::start();
    let mut process = desktop.launch(&mut coracle(game.path(), &["--ticks", "20"]));
    assert!(process.wait().success());
    assert_eq!(process.output().len(), 20);
    assert_one_message(&process, ["no sound device", "speakers"]);

    let mut headless = Process::start(&mut coracle(game.path(), &["--headless", "--ticks", "20"]));
    assert!(headless.wait().success());
    assert_eq!(headless.errors(), "");
}
