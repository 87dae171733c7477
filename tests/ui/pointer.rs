use egui::pos2;

use super::*;

#[test]
fn a_click_goes_to_the_ui_or_to_the_world_and_never_both() {
    let disabled = button_with("Off", ButtonOptions { enabled: false, ..Default::default() });
    let bare = Panel { background: false, ..at(Anchor::Bottom) };
    let mut screen = Screen::showing(vec![
        (at(Anchor::TopLeft), vec![label("Score"), button("Go"), disabled]),
        (bare, vec![label("Hint"), button("Stop")]),
    ]);
    let on_world = ["key mouse_left", "click"];
    for (name, expected) in
        [("Go", &["Go"][..]), ("Score", &[]), ("Off", &[]), ("Hint", &on_world), ("Stop", &["Stop"])]
    {
        screen.click(name);
        assert_eq!(screen.heard(), expected, "{name}");
    }
    screen.click_at(pos2(0.5, 0.5));
    screen.click("Go");
    assert_eq!(screen.heard(), ["key mouse_left", "click", "Go"]);
}

#[test]
fn sliding_off_a_button_takes_the_click_back() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![button("Go")])]);
    screen.point(screen.rect("Go").center());
    screen.press();
    screen.point(pos2(0.5, 0.9));
    screen.release();
    assert_eq!(screen.heard(), NOTHING);
}

#[test]
fn two_quick_clicks_on_a_button_reach_two_ticks() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![button("Go")])]);
    screen.click("Go");
    screen.click("Go");
    assert_eq!([screen.heard(), screen.heard(), screen.heard()], [vec!["Go"], vec!["Go"], vec![]]);
}

#[test]
fn a_modal_panel_takes_every_click() {
    let mut screen = Screen::showing(vec![(modal(), vec![button("Resume")]), (at(Anchor::Top), vec![button("Under")])]);
    screen.click("Under");
    screen.click_at(pos2(0.1, 0.9));
    screen.click("Resume");
    assert_eq!(screen.heard(), ["Resume"]);
}

#[test]
fn a_drag_goes_on_while_the_game_lags_or_renames_the_slider() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![slider("Volume 0", 0.0)])]);
    screen.point(screen.rect("Volume 0").center());
    screen.press();
    assert_eq!(screen.heard(), ["Volume 0 Number(0.5)"]);
    screen.show(vec![(at(Anchor::Top), vec![slider("Volume 5", 0.0)])]);
    screen.point(screen.rect("Volume 5").center());
    assert_eq!(screen.heard(), NOTHING);
    screen.point(pos2(0.99, 0.9));
    screen.release();
    assert_eq!(screen.heard(), ["Volume 5 Number(1.0)"]);
}

#[test]
fn a_checkbox_toggles_from_the_value_that_is_on_its_way() {
    let checkbox = Widget::Checkbox { id: "On".into(), text: "On".into(), checked: false, options: Default::default() };
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![checkbox])]);
    screen.click("On");
    assert_eq!(screen.heard(), ["On Checked(true)"]);
    screen.click("On");
    screen.click("On");
    assert_eq!(screen.heard(), ["On Checked(false)"]);
}

#[test]
fn a_still_screen_asks_for_no_new_picture() {
    let panels = || vec![(at(Anchor::Top), vec![button("Go")])];
    let mut screen = Screen::showing(panels());
    screen.gui.set_ui(&Rc::new(Ui { panels: panels(), world_labels: Vec::new() }));
    screen.point(pos2(0.5, 0.8));
    screen.tick();
    assert!(!screen.gui.needs_repaint());
    screen.point(screen.rect("Go").center());
    assert!(screen.gui.needs_repaint());
}
