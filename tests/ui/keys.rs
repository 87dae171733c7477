use coracle::input::Stick;

use super::*;

#[test]
fn a_running_game_keeps_its_keys_even_after_a_click() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![button("Restart")])]);
    screen.click("Restart");
    assert_eq!(screen.heard(), ["Restart"]);
    screen.tap("space enter up pad_a escape");
    assert_eq!(screen.heard(), ["key space", "key enter", "key up", "key pad_a", "key escape"]);
}

#[test]
fn tab_or_select_reaches_a_panel_and_playing_leaves_it() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![Widget::Row(vec![button("A"), button("B")])])]);
    screen.tap("tab right enter");
    assert_eq!(screen.heard(), ["key tab", "B"]);
    screen.tap("w space");
    assert_eq!(screen.heard(), ["key w", "key space"]);
    screen.tap("pad_select pad_a pad_select pad_select pad_a");
    assert_eq!(screen.heard(), ["key pad_select", "key pad_a", "A"]);
}

#[test]
fn arrows_drive_a_modal_panel_and_escape_reaches_the_game() {
    let off = button_with("Off", ButtonOptions { enabled: false, ..Default::default() });
    let mut screen = Screen::showing(vec![(modal(), vec![button("A"), off, slider("Volume", 0.1), button("B")])]);
    screen.tap("down down right right down space escape");
    assert_eq!(screen.heard(), ["key escape", "Volume Number(0.3)", "B"]);
}

#[test]
fn enter_presses_the_primary_button_of_a_modal_panel() {
    let primary = button_with("Again", ButtonOptions { primary: true, ..Default::default() });
    let mut screen = Screen::showing(vec![(modal(), vec![button("Menu"), primary])]);
    screen.tap("space enter");
    assert_eq!(screen.heard(), ["key space", "Again"]);
}

#[test]
fn a_held_stick_steps_through_a_modal_panel() {
    let mut screen = Screen::showing(vec![(modal(), vec![button("A"), button("B"), button("C")])]);
    screen.collector.move_stick(&mut screen.gui, Stick::LeftY, -0.9);
    screen.tap("pad_a");
    assert_eq!(screen.heard(), ["A"]);
    (0..60).for_each(|_| _ = screen.tick());
    screen.tap("pad_a");
    assert_eq!(screen.heard(), ["C"]);
}

#[test]
fn a_text_field_loses_no_letter_between_ticks_and_keeps_keys_from_the_game() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![field("A")])]);
    screen.click("Name");
    for letter in ["d", "a"] {
        screen.tap(letter);
        screen.pass(vec![egui::Event::Text(letter.into())]);
    }
    assert_eq!(screen.heard(), [r#"Name Text("Ada")"#]);
    screen.show(vec![(at(Anchor::Top), vec![field("ADA")])]);
    screen.pass(vec![egui::Event::Text("!".into())]);
    screen.tap("enter");
    assert_eq!(screen.heard(), [r#"Name Text("ADA!")"#, "Name Submitted"]);
    screen.click("Name");
    screen.tap("escape w");
    assert_eq!(screen.heard(), ["key w"]);
}

#[test]
fn closing_a_modal_panel_gives_the_keys_back_though_its_button_lives_on() {
    let mut screen = Screen::showing(vec![(modal(), vec![button("Restart")])]);
    screen.tap("down enter");
    assert_eq!(screen.heard(), ["Restart"]);
    screen.show(vec![(at(Anchor::Top), vec![button("Restart")])]);
    screen.tap("up space");
    assert_eq!(screen.heard(), ["key up", "key space"]);
}

#[test]
fn a_key_that_comes_while_the_control_is_hidden_leaves_it_the_focus() {
    let shown = || vec![(at(Anchor::Top), vec![button("Go")])];
    let mut screen = Screen::showing(shown());
    screen.tap("tab");
    screen.show(Vec::new());
    screen.tap("enter right");
    assert_eq!(screen.heard(), ["key tab", "key enter", "key right"]);
    screen.show(shown());
    screen.tap("enter");
    assert_eq!(screen.heard(), ["Go"]);
}

#[test]
fn the_first_arrow_moves_on_from_a_primary_button() {
    let primary = button_with("Resume", ButtonOptions { primary: true, ..Default::default() });
    let mut screen = Screen::showing(vec![(modal(), vec![primary, button("Rules")])]);
    screen.tap("down enter");
    assert_eq!(screen.heard(), ["Rules"]);
}
