use super::*;

const SIZES: [[f32; 2]; 4] = [[1280.0, 720.0], [800.0, 600.0], [2560.0, 1440.0], [420.0, 800.0]];
const WHOLE: Rect = Rect { min: Pos2::ZERO, max: Pos2::new(1.0, 1.0) };

#[test]
fn the_first_frame_is_final_and_nothing_overlaps_or_leaves_the_screen() {
    let long = "words that must wrap, ".repeat(12);
    let buttons: Vec<_> = (0..14).map(|index| format!("Button {index}")).collect();
    let wide = "A wide line of text, in the middle of the top edge, that would reach both corners";
    let names: Vec<_> = ["First", "Second", "A corner's text", wide, &long]
        .into_iter()
        .chain(buttons.iter().map(|name| &**name))
        .collect();
    for size in SIZES {
        let panels = vec![
            (at(Anchor::TopLeft), vec![label("First")]),
            (at(Anchor::TopLeft), vec![label("Second")]),
            (at(Anchor::TopRight), vec![label("A corner's text")]),
            (at(Anchor::Top), vec![label(wide)]),
            (at(Anchor::Center), vec![label(&long)]),
            (at(Anchor::Bottom), vec![Widget::Row(buttons.iter().map(|name| button(name)).collect())]),
        ];
        let mut screen = Screen::sized(size, panels.clone());
        let first: Vec<_> = names.iter().map(|name| screen.rect(name)).collect();
        screen.show(Vec::new());
        screen.show(panels);
        for (index, (name, rect)) in names.iter().zip(&first).enumerate() {
            assert_eq!(screen.rect(name), *rect, "{name} moved at {size:?}");
            assert!(WHOLE.contains_rect(*rect), "{name} leaves the screen at {size:?}");
            assert!(!first[..index].iter().any(|other| other.intersects(*rect)), "{name} overlaps at {size:?}");
        }
        assert!(screen.rect("First").bottom() < screen.rect("Second").top());
    }
}

#[test]
fn rows_are_centred_and_sizes_follow_the_window() {
    let panels = || {
        vec![(at(Anchor::Center), vec![label("A rather long heading"), Widget::Row(vec![button("A"), button("B")])])]
    };
    let (small, large) = (Screen::showing(panels()), Screen::sized([2560.0, 1440.0], panels()));
    assert!((small.rect("A").union(small.rect("B")).center().x - 0.5).abs() < 0.002);
    assert!((small.rect("A").size() - large.rect("A").size()).length() < 0.003);
}

#[test]
fn a_long_list_is_laid_out_only_near_the_screen_and_scrolls_to_its_end() {
    let list = Widget::Column((0..100_000).map(|index| button(&format!("Row {index}"))).collect());
    let mut screen = Screen::showing(vec![(at(Anchor::Left), vec![list])]);
    assert_eq!(screen.gui.find("Row 100"), None);
    screen.point(screen.rect("Row 3").center());
    screen.collector.turn_wheel(&mut screen.gui, -1e6);
    screen.pass(Vec::new());
    assert_eq!(screen.gui.find("Row 3"), None);
    assert!(WHOLE.contains_rect(screen.rect("Row 99999")));
    screen.click("Row 99999");
    assert_eq!(screen.heard(), ["Row 99999"]);

    screen.show(vec![(at(Anchor::Left), vec![button("Row 0")])]);
    assert!(WHOLE.contains_rect(screen.rect("Row 0")));
}

#[test]
fn the_focus_scrolls_into_view() {
    let mut screen = Screen::showing(vec![(modal(), (0..100).map(|index| button(&index.to_string())).collect())]);
    screen.tap(&["down"; 60].join(" "));
    assert!(WHOLE.contains_rect(screen.rect("59")));
    screen.tap("enter");
    assert_eq!(screen.heard(), ["59"]);
}

#[test]
fn a_system_font_is_found_only_for_a_letter_that_needs_it() {
    let found = |text| {
        let screen = Screen::showing(vec![(at(Anchor::Top), vec![label(text)])]);
        screen
            .gui
            .context()
            .fonts(|fonts| fonts.discovered_fonts().iter().map(|font| font.name.clone()).collect::<Vec<_>>())
    };
    assert_eq!(found("Déjà vu, Ωμέγα, привет → ×"), NOTHING);
    let chinese = found("过河");
    let is_simplified = |name: &String| name.to_lowercase().contains("sc") || name.contains("YaHei");
    assert!(chinese.len() == 1 && is_simplified(&chinese[0]), "found {chinese:?}: install fonts-noto-cjk");
}

#[test]
fn odd_values_and_tiny_windows_do_not_panic_or_hide_the_rest() {
    let options = SliderOptions { min: 1.0, max: 1.0, ..Default::default() };
    let odd = vec![
        button("Fine"),
        Widget::Space(f32::NAN),
        Widget::Space(-50.0),
        Widget::Row(Vec::new()),
        Widget::Slider { id: "s".into(), text: "".into(), value: f64::NAN, options },
        Widget::Progress { fraction: f32::NAN, options: Default::default() },
        Widget::Image { path: "assets/missing.png".into(), options: Default::default() },
        label(&"字x\u{0}".repeat(500_000)),
    ];
    Screen::sized([1.0, 1.0], vec![(modal(), odd.clone())]);
    let mut screen = Screen::showing(vec![(modal(), odd)]);
    screen.click("Fine");
    assert_eq!(screen.heard(), ["Fine"]);
}

#[test]
fn the_games_font_comes_before_the_built_in_one() {
    let mut screen = Screen::showing(vec![(at(Anchor::Top), vec![label("iiii"), label("WWWW")])]);
    let ratio = |screen: &Screen| screen.rect("WWWW").width() / screen.rect("iiii").width();
    assert!(ratio(&screen) > 2.0);
    let monospaced = ("assets/even.ttf".to_owned(), epaint_default_fonts::HACK_REGULAR.to_vec());
    let assets = Assets::new(Files::new(coracle::files::Layer::in_memory("game", [monospaced])));
    screen.gui.set_game(Rc::new(assets), &Theme::default(), vec!["assets/even.ttf".into()]);
    screen.pass(Vec::new());
    assert!((ratio(&screen) - 1.0).abs() < 0.05);
}
