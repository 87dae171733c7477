//! The same promises in a real window.

use super::endings::{SAVE, SAVES_LAST, game, saved, signal};
use super::mods::install;
use super::numbers_in;
use crate::runtime::game::Folder;
use crate::window::harness::{Window, coracle, find_color};

const ACCENT: [u8; 3] = [0xf2, 0xb1, 0x34];

fn open(folder: &Folder) -> Window {
    Window::open(coracle(folder.path(), &["--size", "640x480"]).env("XDG_DATA_HOME", folder.path().join("data")))
}

#[test]
fn a_signal_runs_on_destroy() {
    let folder = game(SAVES_LAST);
    let mut window = open(&folder);
    signal(&window.game, "TERM");
    assert!(window.game.wait().success(), "{}", window.game.errors());
    assert_eq!(numbers_in(&saved(&folder))["gold"], 5);
}

#[test]
fn losing_the_display_as_at_logging_out_runs_on_destroy() {
    let folder = game(SAVES_LAST);
    let Window { mut game, desktop, .. } = open(&folder);
    drop(desktop);
    assert_eq!(game.wait().code(), Some(1), "{}", game.errors());
    assert_eq!(numbers_in(&saved(&folder))["gold"], 5);
}

#[test]
fn a_player_goes_back_to_the_save_from_before_a_mod() {
    let folder = game("return { init = function() print('gold', save.get('gold')) end }");
    folder.write(SAVE, r#"(version: 1, data: {"gold": 100})"#);
    install(&folder, "eraser", "return { init = function() save.set('gold', nil) end }");
    folder.run("--ticks 1");
    std::fs::remove_dir_all(folder.path().join(super::mods::MODS)).unwrap();

    let mut window = open(&folder);
    window.game.expect("gold\tnil");
    window.xdotool("key shift+F1");
    let mods_page = window.until_picture("the mods", |picture| find_color(picture, ACCENT).is_some());
    // The buttons are Done, Refresh and Earlier saves. On the next page, the first restores the newest copy.
    window.xdotool("key --delay 150 Tab Tab Tab Return");
    let heading = |picture: &image::RgbImage| find_color(picture, ACCENT).map(|[_, y]| (y * 20.0) as u32);
    window.until_picture("the earlier saves", |picture| *picture != mods_page && heading(picture).is_some());
    window.xdotool("sleep 1 key --delay 150 Tab Return");
    window.game.expect("gold\t100");
    window.game.until("the restored save", |_| saved(&folder).contains("\"gold\": 100").then_some(()));
}

#[test]
fn a_mod_cannot_make_the_window_too_small_or_too_large_to_read() {
    for (wanted, given) in [("1, 1", [480, 320]), ("16384, 400", [1600, 400])] {
        let folder = game("return {}");
        folder.write(&format!("{}/sizer/game.ron", super::mods::MODS), format!("(window: [{wanted}])"));
        let window = Window::open(coracle(folder.path(), &[]).env("XDG_DATA_HOME", folder.path().join("data")));
        assert_eq!(window.size(), given);
    }
}
