//! The prompt that stands between unsaved edits and quitting.

use std::rc::Rc;

use coracle::editor::{Editor, RunKind};
use coracle::files::Files;
use coracle::runtime::{Options, Session};
use egui::{Event, Key, Modifiers};

use super::overlay::Overlay;
use super::{Bench, MAIN};
use crate::window::harness::write;

const SCENE: &str = r#"(script: "main", entities: [(name: "a", position: (1, 0, 0))])"#;
const CAVE: &str = r#"(entities: [(name: "rock")])"#;
const SCRIPT: &str = "return { update = function(self) if self.quits then game.quit() end end }";
const FILES: [(&str, &str); 3] = [(MAIN, SCENE), ("scenes/cave.ron", CAVE), ("scripts/main.lua", SCRIPT)];

/// A game with one unsaved edit, and the overlay closed.
fn edited() -> Overlay {
    let mut bench = Bench::in_window(&FILES);
    bench.set("a", "position", "(5, 0, 0)");
    Overlay::closed(bench)
}

/// Makes the game call `game.quit()` in every tick from here on.
fn quit(overlay: &mut Overlay) {
    overlay.bench.run_console("self.quits = true").unwrap();
    overlay.bench.play(1);
    overlay.send([]);
}

fn is_over(overlay: &Overlay) -> bool {
    overlay.bench.session.is_over() || overlay.bench.editor.has_quit()
}

#[test]
fn a_game_with_no_unsaved_edits_quits_at_once() {
    let mut overlay = Overlay::closed(Bench::in_window(&FILES));
    assert!(overlay.bench.editor.lets_window_close(&mut overlay.bench.session));
    quit(&mut overlay);
    assert!(is_over(&overlay));
}

#[test]
fn the_game_stands_still_until_the_user_saves_and_quits() {
    let mut overlay = edited();
    quit(&mut overlay);
    overlay.bench.play(10);
    assert!(!is_over(&overlay) && overlay.shows("1 unsaved edit in the scene main"));
    assert_eq!(overlay.bench.session.timeline().tick, 1);
    assert!(overlay.bench.editor.takes_key(false) && overlay.bench.editor.needs_pointer());

    overlay.click("Save and quit");
    assert!(is_over(&overlay));
    assert_eq!(overlay.bench.text(), SCENE.replace("(1,", "(5,"));
    assert_eq!(overlay.bench.data_files().len(), 0);
}

#[test]
fn quitting_without_saving_drops_only_the_edits_of_this_run() {
    let mut overlay = Overlay::closed(edited().bench.crash());
    overlay.bench.set("a", "scale", "2");
    overlay.toggle();
    quit(&mut overlay);
    overlay.key(Modifiers::NONE, Key::ArrowRight);
    overlay.key(Modifiers::NONE, Key::Enter);

    assert!(is_over(&overlay));
    assert_eq!(overlay.bench.text(), SCENE);
    assert_eq!(overlay.bench.crash().offered(), ["position of a"]);
}

#[test]
fn cancel_holds_while_the_game_goes_on_asking_and_a_later_quit_asks_again() {
    let mut overlay = edited();
    quit(&mut overlay);
    overlay.key(Modifiers::NONE, Key::Escape);
    overlay.bench.play(100);
    assert!(!is_over(&overlay) && !overlay.bench.editor.is_asking_to_quit());
    assert_eq!(overlay.bench.session.timeline().tick, 101);

    overlay.bench.run_console("self.quits = false").unwrap();
    overlay.bench.play(20);
    quit(&mut overlay);
    assert!(!is_over(&overlay) && overlay.bench.editor.is_asking_to_quit());
}

#[test]
fn a_loop_over_a_cancelled_quit_does_not_quit() {
    let mut overlay = edited();
    overlay.bench.play(5);
    quit(&mut overlay);
    overlay.click("Cancel");
    overlay.bench.run_console("self.quits = false").unwrap();
    overlay.bench.play(20);
    overlay.bench.save();

    overlay.bench.session.set_loop(Some(2..10));
    overlay.bench.play(30);
    assert!(!is_over(&overlay) && !overlay.bench.editor.is_asking_to_quit());
}

#[test]
fn a_key_that_is_still_held_does_not_answer() {
    let mut overlay = edited();
    let key = Key::Enter;
    let press = Event::Key { key, physical_key: None, pressed: true, repeat: false, modifiers: Modifiers::NONE };
    overlay.send([press.clone()]);
    quit(&mut overlay);
    overlay.send([press]);
    assert!(overlay.bench.editor.is_asking_to_quit());
}

#[test]
fn a_quit_from_the_console_asks_too() {
    let mut bench = edited().bench;
    bench.run_console("game.quit()").unwrap();
    bench.editor.intercept_quit(&mut bench.session);
    assert!(!bench.session.is_over() && bench.editor.is_asking_to_quit());
}

#[test]
fn save_and_quit_saves_the_scenes_that_are_not_in_play() {
    for is_restored in [false, true] {
        let mut bench = Bench::in_window(&FILES);
        bench.go_to("cave");
        bench.set("rock", "scale", "2");
        bench.go_to("main");
        bench.set("a", "position", "(5, 0, 0)");
        if is_restored {
            bench = bench.crash();
            bench.restore();
        }

        let mut overlay = Overlay::closed(bench);
        quit(&mut overlay);
        assert!(overlay.shows("2 unsaved edits in the scenes cave and main"));
        overlay.key(Modifiers::NONE, Key::Enter);
        assert!(is_over(&overlay), "{:?}", overlay.words);
        assert_eq!(overlay.bench.text(), SCENE.replace("(1,", "(5,"));
        let cave = std::fs::read_to_string(overlay.bench.folder.path().join("scenes/cave.ron")).unwrap();
        assert_eq!(cave, CAVE.replace("\"rock\"", "\"rock\", scale: 2"));
        assert_eq!(overlay.bench.data_files().len(), 0);
    }
}

#[test]
fn a_refused_save_says_why_and_offers_to_force_it_or_keep_the_edits() {
    for (answer, position, kept) in [("Save anyway", "(5,", 0), ("Keep and quit", "(3,", 1)] {
        let mut overlay = edited();
        overlay.bench.retype("(1,", "(3,");
        quit(&mut overlay);
        overlay.click("Save and quit");
        assert!(!is_over(&overlay) && overlay.shows("`position` of `a` was changed both"));

        overlay.click(answer);
        assert!(is_over(&overlay));
        assert_eq!(overlay.bench.text(), SCENE.replace("(1,", position));
        assert_eq!(overlay.bench.crash().offered().len(), kept);
    }
}

#[test]
fn saving_anyway_forces_only_the_scene_that_was_refused() {
    let mut bench = edited().bench;
    bench.go_to("cave");
    bench.set("rock", "scale", "2");
    bench.go_to("main");
    bench.retype("(1,", "(3,");
    write(&bench.folder.path().join("scenes/cave.ron"), CAVE.replace("\"rock\"", "\"rock\", scale: 3"));

    let mut overlay = Overlay::closed(bench);
    quit(&mut overlay);
    overlay.click("Save and quit");
    overlay.click("Save anyway");
    assert!(!is_over(&overlay) && overlay.shows("The scene cave was not saved"));
    overlay.click("Keep and quit");
    assert_eq!(overlay.bench.crash().offered(), ["scale of rock"]);
}

#[test]
fn the_scenes_of_a_game_with_no_folder_are_saved_into_one_mod() {
    let mut bench = Bench::new(&[(MAIN, "()")]);
    let files = Files::from_texts(&[&FILES[..], &[("scenes/hall.ron", CAVE)]].concat());
    let options = Options { listener: Some(Rc::new(|_| {})), ..Options::default() };
    bench.session = Session::open(bench.session.platform().clone(), files, options).unwrap();
    for scene in ["cave", "hall"] {
        bench.go_to(scene);
        bench.set("rock", "scale", "2");
    }
    bench.go_to("main");

    assert!(bench.editor.authoring.save_all(&mut bench.session, None).is_ok());
    for scene in ["mods/edits/scenes/cave.ron", "mods/edits/scenes/hall.ron"] {
        assert!(bench.data_files().iter().any(|file| file.ends_with(scene)), "{:?}", bench.data_files());
    }
}

#[test]
fn closing_the_window_asks_and_a_second_try_keeps_the_edits() {
    let mut overlay = edited();
    assert!(!overlay.bench.editor.lets_window_close(&mut overlay.bench.session));
    overlay.send([]);
    overlay.click("Cancel");

    let mut bench = overlay.bench;
    assert!(!bench.editor.lets_window_close(&mut bench.session));
    assert!(bench.editor.lets_window_close(&mut bench.session));
    bench.editor.finish(&mut bench.session);
    assert!(bench.notes.borrow().contains("kept for the next start"));
    assert_eq!(bench.crash().offered(), ["position of a"]);
}

#[test]
fn a_run_of_fixed_length_quits_without_asking_and_keeps_the_edits() {
    let mut overlay = Overlay::closed(Bench::new(&FILES).crash_into(Editor::for_window(RunKind::FixedLength)));
    overlay.bench.set("a", "scale", "2");
    quit(&mut overlay);
    assert!(is_over(&overlay));
    assert_eq!(overlay.bench.crash().offered(), ["scale of a"]);
}
