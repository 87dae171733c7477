//! The overlay in a real window.

use std::path::Path;

use image::RgbImage;

use super::MAIN;
use crate::window::harness::{Window, coracle, find_color, folder};

const SCENE: &str = r#"// Seen from the front. Between the panels, a metre is 45 pixels.
(script: "main", sky: "black", entities: [
    (position: (0, 0, 10), camera: (ortho_height: 10)),
    (name: "box", position: (-1.0, 0.50, 0), scale: 3, mesh: "cube", color: "fuchsia", material: (unlit: true)), // no collider
])
"#;
const SCRIPT: &str = "return {
    on_click = function(_, click) print('clicked', math.round(click.origin.x), math.round(click.origin.y)) end,
    update = function() for _, key in { 'w', 's', 'k' } do if input.pressed(key) then print('key', key) end end end,
}";

const BOX: [u8; 3] = [255, 0, 255];
const EDITING: [u8; 3] = [0x6c, 0xa8, 0xff];
const PLAYING: [u8; 3] = [0x5f, 0xd0, 0x8a];
const X_ARROW: [u8; 3] = [0xf0, 0x4f, 0x5e];

fn see(window: &mut Window, color: [u8; 3]) {
    window.until_picture(&format!("{color:?}"), |picture| find_color(picture, color).is_some());
}

/// Selects the box, pulls its x arrow two metres to the right, and saves.
fn drag_and_save(game: &Path) -> (Window, String) {
    let mut window = Window::open(&mut coracle(game, &["--size", "1280x720"]));
    see(&mut window, BOX);
    window.xdotool("key F1");
    see(&mut window, EDITING);
    window.xdotool("mousemove 500 385 click 1");
    see(&mut window, X_ARROW);
    window.xdotool("key w mousemove 607 337 mousedown 1 mousemove 650 330 mousemove 697 345 mouseup 1 key ctrl+s");
    let saved = |errors: String| Some(errors.split_once("note: saved ")?.1.lines().next()?.to_owned());
    let path = window.game.until("the save", |game| saved(game.errors()));
    (window, path)
}

#[test]
fn an_entity_is_selected_dragged_and_saved_and_the_game_sees_none_of_it() {
    let game = folder(&[(MAIN, SCENE), ("scripts/main.lua", SCRIPT)]);
    let (mut window, _) = drag_and_save(game.path());
    assert_eq!(std::fs::read_to_string(game.path().join(MAIN)).unwrap(), SCENE.replace("-1.0", "1.0"));

    window.xdotool("key F2");
    window.until_picture("the frame for playing", |picture| picture.get_pixel(600, 37).0 == PLAYING);
    window.xdotool("mousemove 100 600 click 1 mousemove 500 80 click 1 mousemove 862 180 click 1 key k");
    window.game.expect("key");
    assert_eq!(window.game.output(), ["clicked\t6\t4", "key\tk"]);
}

#[test]
fn a_zipped_game_is_saved_into_a_mod() {
    let (game, packed) = (folder(&[(MAIN, SCENE), ("scripts/main.lua", SCRIPT)]), folder(&[]));
    let zip = packed.path().join("game.zip");
    let mut pack = std::process::Command::new(env!("CARGO_BIN_EXE_coracle"));
    assert!(pack.arg("pack").arg(game.path()).arg("-o").arg(&zip).output().unwrap().status.success());
    let (mut window, path) = drag_and_save(&zip);
    assert!(path.ends_with("mods/edits/scenes/main.ron"), "{path}");
    let expected =
        "(\n    extends: \"main\",\n    entities: [\n        (name: \"box\", position: (1, 0.5, 0)),\n    ],\n)\n";
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected);

    window.xdotool("key ctrl+z key ctrl+s");
    window.game.until("the second save", |game| (game.errors().matches("note: saved").count() == 2).then_some(()));
    assert_eq!(std::fs::read_to_string(&path).unwrap(), expected.replace("(1,", "(-1,"));
}

const QUITTING_SCRIPT: &str = "return {
    update = function() if input.pressed('q') then game.quit() elseif input.pressed('k') then print('key') end end,
    on_destroy = function() print('destroyed') end,
}";
/// The fill of a dialog's first button, and the border of the dialog.
const DIALOG: [u8; 3] = [0xff, 0xa9, 0x40];

fn see_no(window: &mut Window, color: [u8; 3]) {
    window.until_picture(&format!("no {color:?}"), |picture| find_color(picture, color).is_none());
}

/// Waits for a dialog's first button, which is the only solid block of its colour, and clicks it.
fn click_first_button(window: &mut Window) {
    let find = |picture: &RgbImage| {
        let is_filled = |x, y| picture.get_pixel_checked(x, y).is_some_and(|pixel| pixel.0 == DIALOG);
        let mut places = picture.enumerate_pixels().map(|(x, y, _)| (x, y));
        places.find(|&(x, y)| (0..5).all(|step| is_filled(x + step, y + step)))
    };
    let (x, y) = find(&window.until_picture("a button", |picture| find(picture).is_some())).unwrap();
    window.xdotool(&format!("mousemove {} {} click 1", x + 10, y + 10));
}

#[test]
fn the_games_quit_asks_and_unsaved_edits_outlast_a_kill() {
    let game = folder(&[(MAIN, SCENE), ("scripts/main.lua", QUITTING_SCRIPT)]);
    let data = folder(&[]);
    let open = || Window::open(coracle(game.path(), &["--size", "1280x720"]).env("XDG_DATA_HOME", data.path()));

    let mut window = open();
    see(&mut window, BOX);
    window.xdotool("key F1");
    see(&mut window, EDITING);
    window.xdotool("mousemove 500 385 click 1");
    see(&mut window, X_ARROW);
    window.xdotool("key Delete");
    see_no(&mut window, BOX);
    window.xdotool("key F1");
    see_no(&mut window, DIALOG);
    window.xdotool("key q");
    see(&mut window, DIALOG);
    window.xdotool("key Escape");
    see_no(&mut window, DIALOG);
    window.xdotool("key k");
    window.game.expect("key");
    assert_eq!(window.game.output(), ["key"], "`on_destroy` has not run");
    // Dropping the window kills the process.
    drop(window);

    let mut headless = coracle(game.path(), &["--headless", "--ticks", "5"]);
    assert!(headless.env("XDG_DATA_HOME", data.path()).output().unwrap().status.success());

    let mut window = open();
    see(&mut window, DIALOG);
    see(&mut window, BOX);
    assert!(window.game.errors().contains("unsaved edits"));
    window.xdotool("key k");
    window.game.expect("key");
    click_first_button(&mut window);
    see_no(&mut window, BOX);
    see_no(&mut window, DIALOG);
    window.xdotool("key q");
    click_first_button(&mut window);
    assert!(window.game.wait().success());
    assert_eq!(window.game.output(), ["key", "destroyed"]);
    assert!(!std::fs::read_to_string(game.path().join(MAIN)).unwrap().contains("box"));
}
