use super::harness::{Desktop, Process, coracle, find_color};
use super::{ACCENT, GREEN, RED, game};

#[test]
fn a_screenshot_after_one_tick_has_the_ui_with_or_without_a_window() {
    let script = r#"return { ui = function()
        ui.panel({ anchor = "bottom" }, function() ui.button("Go", { primary = true }) end)
        ui.world_label(vec(-3, 0, 0), "O", { color = "lime", size = 60 })
    end }"#;
    let (game, desktop) = (game("ortho_height: 9", script), Desktop::start());
    let file = game.path().join("shot.png");
    let arguments = ["--headless", "--ticks", "1", "--size", "800x600", "--screenshot", file.to_str().unwrap()];
    let pictures = [&arguments[..], &arguments[1..]].map(|arguments| {
        let mut process = desktop.launch(&mut coracle(game.path(), arguments));
        assert!(process.wait().success(), "{}", process.errors());
        let picture = image::open(&file).unwrap().into_rgb8();
        std::fs::remove_file(&file).unwrap();
        picture
    });
    assert_eq!(pictures[0].dimensions(), (800, 600));
    assert!(pictures[0] == pictures[1]);
    for (color, expected) in [(RED, [0.75, 0.278]), (GREEN, [0.25, 0.5]), (ACCENT, [0.5, 0.935])] {
        let found = find_color(&pictures[0], color).unwrap();
        assert!(glam::Vec2::from(found).abs_diff_eq(expected.into(), 0.015), "{color:?} is at {found:?}");
    }
}

#[test]
fn a_script_error_ends_a_counted_run_with_1() {
    let script = r#"return { update = function() print(time.tick()) assert(time.tick() < 3, "too late") end }"#;
    let (game, desktop) = (game("", script), Desktop::start());
    let mut process = desktop.launch(&mut coracle(game.path(), &["--ticks", "100"]));
    assert_eq!(process.wait().code(), Some(1));
    assert_eq!(process.output(), ["1", "2", "3"]);
    assert!(process.errors().contains("scripts/main.lua:1"), "{}", process.errors());
}

#[test]
fn quitting_ends_a_real_time_run_with_or_without_a_window() {
    let script = "return { update = function() print(time.tick()) if time.tick() == 5 then game.quit() end end }";
    let (game, desktop) = (game("", script), Desktop::start());
    for arguments in [&[][..], &["--headless"]] {
        let mut process = desktop.launch(&mut coracle(game.path(), arguments));
        assert!(process.wait().success(), "{}", process.errors());
        assert_eq!(process.output().len(), 5);
    }
}

#[test]
fn a_screenshot_that_cannot_be_saved_says_so() {
    let game = game("", "return {}");
    let file = game.path().join("no/such/folder.png");
    let arguments = ["--headless", "--ticks", "1", "--screenshot", file.to_str().unwrap()];
    let mut process = Process::start(&mut coracle(game.path(), &arguments));
    assert!(!process.wait().success());
    assert!(process.errors().contains("folder.png"), "{}", process.errors());
}
