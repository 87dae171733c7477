use super::Desk;
use super::mods::{MODS, add_mod};
use crate::window::harness::{Window, coracle, find_color};

const ACCENT: [u8; 3] = [0xf2, 0xb1, 0x34];

fn press_on_the_screen(window: &mut Window, keys: &str) {
    window.xdotool("key m");
    window.until_picture("the mods screen", |picture| find_color(picture, ACCENT).is_some());
    window.xdotool(&format!("key --delay 150 {keys}"));
    window.until_picture("the game", |picture| find_color(picture, ACCENT).is_none());
}

#[test]
fn the_keyboard_orders_and_switches_mods() {
    let script = "return {
        init = function() print('begin') end,
        update = function()
            if input.pressed('m') then game.show_mods() end
            assert(not input.pressed('escape'))
        end,
    }";
    let desk = Desk::with(&[("game/scenes/main.ron", "(script: \"main\")"), ("game/scripts/main.lua", script)]);
    ["a", "b", "c"].iter().for_each(|name| add_mod(&desk, MODS, name));
    let mut window =
        Window::open(coracle(&desk.path("game"), &["--size", "640x480"]).env("XDG_DATA_HOME", desk.path("data")));
    window.game.expect("c");

    press_on_the_screen(&mut window, "Escape");
    // The first control that can be used is the first mod's Down, and the second is its switch.
    press_on_the_screen(&mut window, "Tab Return Escape");
    window.game.expect("c");
    press_on_the_screen(&mut window, "Tab Tab Return Escape");
    window.game.expect("c");
    assert_eq!(window.game.output().join(" "), "begin a b c begin b a c begin a c");
    assert_eq!(desk.run("game --headless --ticks 1").ends(0).output, "begin\na\nc\n");
}
