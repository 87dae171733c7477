//! The overlay's panels, driven with no window by the words that they show.

use egui::{Event, Key, Modifiers, PointerButton, Pos2, pos2, vec2};

use super::overlay::Overlay;

/// The middle of the game's picture, while no drawer is open.
const MIDDLE: Pos2 = pos2(592.0, 360.0);

const SCENE: &str = r#"(script: "rules", entities: [
    (name: "eye", position: (0, 0, 10), camera: (ortho_height: 10)),
    (name: "pole", prefab: "post", scale: 4),
    (name: "ball", position: (6, 0.123456, 0)),
])"#;
const RULES: &str = "return { props = { word = 'a' }, init = function(self) self.score = 17 end,
    update = function() if time.tick() == 3 then events.emit('rang', 1, 'x') end end }";

#[test]
fn the_inspector_edits_fields_components_and_props() {
    let mut overlay = Overlay::open(SCENE, RULES);
    assert!((overlay.place("17").y - overlay.place("score").y).abs() < 4.0, "the state shows beside its name");
    overlay.fill("word", "12");
    overlay.click("ball");
    overlay.fill("position", "0.123");
    assert_eq!(overlay.bench.summary().unsaved, 1, "the digits that are shown change nothing");
    overlay.fill("tags", "a, b");
    overlay.click("+ body");
    overlay.fill("bounce", "7");
    assert!(overlay.shows("expected a number from 0 to 1"));
    let at = overlay.control("bounce");
    overlay.drag(PointerButton::Primary, &[at, at + vec2(20.0, 0.0), at + vec2(40.0, 0.0), at + vec2(400.0, 0.0)]);
    overlay.click("Save 4 edits");
    let expected = SCENE.replace("456, 0)", "456, 0), tags: [\"a\", \"b\"], body: (bounce: 1)");
    assert_eq!(overlay.bench.text(), expected.replace("\"rules\"", "\"rules\", props: (word: \"12\")"));
    overlay.click("Drop");
    assert_eq!(overlay.bench.get("ball", "body"), "None");
    overlay.key(Modifiers::COMMAND, Key::Z);
    assert_eq!(overlay.bench.get("ball", "body.bounce"), "1");
}

#[test]
fn escape_gives_up_the_drag_of_a_number() {
    let mut overlay = Overlay::open(SCENE, RULES);
    overlay.click("ball");
    let before = overlay.bench.get("ball", "position");
    let pos = overlay.control("position");
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    let moves = [20.0, 40.0].map(|distance| Event::PointerMoved(pos + vec2(distance, 0.0)));
    overlay.send([Event::PointerMoved(pos), button(true)].into_iter().chain(moves));
    assert_ne!(overlay.bench.get("ball", "position"), before);

    overlay.key(Modifiers::NONE, Key::Escape);
    overlay.send([Event::PointerMoved(pos + vec2(60.0, 0.0)), button(false)]);
    assert_eq!((overlay.bench.get("ball", "position"), overlay.bench.summary().unsaved), (before, 0));
}

#[test]
fn what_is_half_typed_is_given_up_by_escape_and_kept_by_a_save_or_a_click_elsewhere() {
    let mut overlay = Overlay::open(SCENE, RULES);
    let begin = |overlay: &mut Overlay, text: &str| {
        overlay.drag(PointerButton::Primary, &[overlay.control("tags")]);
        overlay.send([Event::Text(text.into())]);
    };
    overlay.click("ball");
    begin(&mut overlay, "lost");
    overlay.key(Modifiers::NONE, Key::Escape);
    assert_eq!((overlay.selected().as_deref(), overlay.bench.summary().unsaved), (Some("ball"), 0));
    begin(&mut overlay, "round");
    overlay.click("pole");
    begin(&mut overlay, "tall");
    overlay.key(Modifiers::COMMAND, Key::S);
    let expected =
        SCENE.replace("456, 0)", "456, 0), tags: [\"round\"]").replace("scale: 4", "scale: 4, tags: [\"tall\"]");
    assert_eq!(overlay.bench.text(), expected);
}

#[test]
fn a_click_takes_a_prefab_by_its_drawn_shape_and_the_next_goes_into_it() {
    let mut overlay = Overlay::open(SCENE, RULES);
    // The sphere's radius is 90 points, so the first is in its box and not in it.
    for (offset, expected) in [(-80.0, None), (-50.0, Some("pole")), (-50.0, Some("cap"))] {
        overlay.drag(PointerButton::Primary, &[MIDDLE + vec2(offset, -offset)]);
        assert_eq!(overlay.selected().as_deref(), expected);
    }
    overlay.key(Modifiers::NONE, Key::Delete);
    overlay.click("Add…");
    overlay.click("post");
    overlay.key(Modifiers::COMMAND, Key::S);
    let expected = SCENE.replace("scale: 4", "scale: 4, children: [(name: \"cap\", remove: true)]");
    assert_eq!(overlay.bench.text(), expected.replace("\n])", "\n    (name: \"post\", prefab: \"post\"),\n])"));
}

#[test]
fn the_free_camera_leaves_the_game_as_it_is() {
    let mut overlay = Overlay::open(SCENE, RULES);
    let (world, view) = (overlay.bench.world(), overlay.frame.view.clone());
    overlay.drag(PointerButton::Middle, &[MIDDLE, MIDDLE + vec2(45.0, 0.0), MIDDLE + vec2(90.0, 0.0)]);
    assert!((overlay.frame.view.position.x + 2.0).abs() < 0.01, "{:?}", overlay.frame.view);
    assert_eq!(overlay.bench.world(), world);
    overlay.click("Play");
    assert_eq!(overlay.frame.view, view);
}

#[test]
fn the_drawers_show_replies_events_and_times() {
    let mut overlay = Overlay::open(SCENE, RULES);
    overlay.click("Console");
    overlay.enter("self.score += 1 return self.score * 100");
    overlay.enter("error('oh')");
    [Key::ArrowUp, Key::ArrowUp, Key::Enter].into_iter().for_each(|key| overlay.key(Modifiers::NONE, key));
    assert!(["1800", "[console]:1: oh", "1900"].iter().all(|reply| overlay.shows(reply)), "{:?}", overlay.words);
    overlay.bench.play(30);
    overlay.click("Events");
    assert!(overlay.shows("3  rang(1, \"x\")"), "{:?}", overlay.words);
    overlay.click("Times");
    assert!(overlay.shows("physics") && overlay.shows("scripts/rules.lua"));
}

#[test]
fn the_timeline_steps_scrubs_and_loops() {
    let mut overlay = Overlay::open(SCENE, RULES);
    overlay.bench.play(100);
    let after = |overlay: &mut Overlay, words: &str| {
        overlay.click(words);
        overlay.bench.play(2);
        overlay.send([]);
        overlay.bench.session.timeline()
    };
    assert_eq!(["Pause", "Step", "Back"].map(|words| after(&mut overlay, words).tick), [100, 101, 100]);
    after(&mut overlay, "Mark loop");
    overlay.drag(PointerButton::Primary, &[pos2(900.0, 702.0), pos2(800.0, 702.0), pos2(700.0, 702.0)]);
    overlay.bench.play(1);
    let tick = overlay.bench.session.timeline().tick;
    assert!((45..55).contains(&tick), "{tick}");
    assert_eq!(after(&mut overlay, "Loop to here").looped, Some(tick..100));
    assert_eq!(after(&mut overlay, "End loop").looped, None);
}

#[test]
fn a_tree_of_a_hundred_thousand_lays_out_only_the_rows_in_view() {
    let crowd = "return { init = function() for n = 1, 100000 do scene.spawn({ name = `unit {n}` }) end end }";
    let mut overlay = Overlay::open(SCENE, crowd);
    assert!(overlay.shows("unit 1") && overlay.words.len() < 120, "{}", overlay.words.len());
    overlay.click("Search 100004 entities");
    overlay.enter("NIT 99999");
    overlay.click("unit 99999");
    assert_eq!(overlay.selected().as_deref(), Some("unit 99999"));
    assert!(overlay.shows("this run only"));
}
