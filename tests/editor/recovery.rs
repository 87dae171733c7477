//! Unsaved edits across the end of a run: the file that keeps them, the offer, and restoring.

use std::rc::Rc;

use coracle::base::DiagnosticKind;
use coracle::data::Value;
use coracle::editor::{Editor, RunKind};

use super::overlay::Overlay;
use super::{Bench, MAIN, OnConflict, Subject};
use crate::window::harness::{eventually, folder, write};

const SCENE: &str = r#"(entities: [
    (name: "a", position: (1, 0, 0)),
    (name: "b", position: (2, 0, 0)),
])"#;
const CAVE: &str = r#"(entities: [(name: "rock")])"#;
const FILES: [(&str, &str); 3] = [("game.ron", "(id: \"same\")"), (MAIN, SCENE), ("scenes/cave.ron", CAVE)];

/// A game with one unsaved edit.
fn edited() -> Bench {
    let mut bench = Bench::in_window(&FILES);
    bench.set("a", "position", "(5, 0, 0)");
    bench
}

#[test]
fn the_file_exists_just_while_there_are_unsaved_edits() {
    let mut bench = Bench::in_window(&FILES);
    bench.drag_field(&bench.subject("a"), &["position"], &Value::Vector([5.0; 3].into())).unwrap();
    assert_eq!(bench.data_files().len(), 0, "a drag writes nothing until it ends");
    bench.end_drag().unwrap();
    assert_eq!(bench.data_files().len(), 1);
    bench.undo().unwrap();
    assert_eq!(bench.data_files().len(), 0);
    bench.redo().unwrap();
    assert_eq!(bench.data_files().len(), 1);
    bench.save();
    assert_eq!(bench.data_files().len(), 0);
    bench.undo().unwrap();
    assert_eq!(bench.crash().offered(), ["undo position of a"]);
}

#[test]
fn the_offer_shows_with_the_overlay_closed_and_the_game_plays_on() {
    let mut overlay = Overlay::closed(edited().crash());
    assert!(overlay.bench.notes.borrow().contains("unsaved edits in the scene main"));
    assert!(overlay.shows("1 unsaved edit in the scene main"));
    assert!(!overlay.bench.editor.takes_key(false) && !overlay.bench.editor.needs_pointer());
    overlay.bench.play(3);
    assert_eq!(overlay.bench.session.timeline().tick, 3);

    overlay.click("Later");
    assert!(!overlay.bench.editor.is_visible());
    overlay.toggle();
    overlay.click("Restore");
    assert!(overlay.shows("Restored 1 edit"));
    assert_eq!(overlay.bench.get("a", "position"), "(5, 0, 0)");
    overlay.click("Save 1 edit");
    assert_eq!(overlay.bench.text(), SCENE.replace("(1,", "(5,"));
    assert_eq!(overlay.bench.data_files().len(), 0);
}

#[test]
fn discarding_drops_the_offered_edits_and_keeps_those_of_this_run() {
    let mut overlay = Overlay::closed(edited().crash());
    overlay.bench.set("b", "scale", "2");
    overlay.click("Discard");
    assert_eq!(overlay.bench.get("a", "position"), "(1, 0, 0)");
    assert_eq!(overlay.bench.crash().offered(), ["scale of b"]);
}

#[test]
fn an_offer_with_no_answer_outlasts_new_edits_and_saves() {
    let mut bench = edited().crash();
    bench.set("b", "scale", "2");
    bench.save();
    bench.set("b", "scale", "3");
    assert_eq!(bench.crash().offered(), ["position of a", "scale of b"]);
}

#[test]
fn the_edits_of_several_runs_to_the_same_things_go_together() {
    let edit = |bench: &mut Bench, position: &str| {
        bench.set("a", "position", position);
        bench.add_entity(&Subject::SCENE, &format!("(mesh: \"cube\", position: {position})")).unwrap();
        bench.delete(&bench.subject("b")).unwrap();
    };
    let mut bench = Bench::in_window(&FILES);
    edit(&mut bench, "(5, 0, 0)");
    let mut bench = bench.crash();
    edit(&mut bench, "(7, 0, 0)");

    let report = bench.restore();
    assert!(report.problems.is_empty(), "{:?}", report.problems);
    assert_eq!(bench.get("a", "position"), "(5, 0, 0)");
    assert_eq!(bench.save().matches("mesh: \"cube\"").count(), 2);
    assert_eq!(bench.world(), bench.saved_world());
}

#[test]
fn the_edits_of_another_scene_wait_for_it_to_load() {
    let mut bench = Bench::in_window(&FILES);
    bench.go_to("cave");
    bench.set("rock", "scale", "2");

    let mut bench = bench.crash();
    assert_eq!(bench.restore().waiting, ["cave"]);
    assert_eq!(bench.summary().other_scenes, ["cave"]);
    let mut bench = bench.crash();
    bench.restore();
    bench.go_to("cave");
    assert_eq!(bench.get("rock", "scale"), "(2, 2, 2)");
    assert_eq!(bench.undo().unwrap(), "scale of rock");
    assert_eq!(bench.get("rock", "scale"), "(1, 1, 1)");
}

#[test]
fn restored_edits_are_laid_over_what_was_typed_in_between() {
    let bench = edited();
    bench.retype("[\n", "[ // new\n    (mesh: \"cone\"),\n");
    bench.retype("(1, 0, 0)", "(1, 0, 9)");

    let mut bench = bench.crash();
    let typed = bench.text();
    assert_eq!(bench.restore().restored, 1);
    assert_eq!(bench.get("a", "position"), "(5, 0, 9)");
    assert_eq!(bench.save(), typed.replace("(1, 0, 9)", "(5, 0, 9)"));
}

#[test]
fn edits_that_clash_with_the_text_are_named_and_kept_until_a_save_decides() {
    let mut bench = edited();
    bench.set("b", "scale", "2");
    bench.set("", "gravity", "(0, -1, 0)");
    write(&bench.path(), "(entities: [(name: \"a\", position: (3, 0, 0))])");

    let mut overlay = Overlay::closed(bench.crash());
    overlay.click("Restore");
    assert!(overlay.shows("Restored 1 edit; 2 edits no longer fit"), "{:?}", overlay.words);
    assert!(overlay.shows("`position` of `a` was changed both") && overlay.shows("can no longer be found"));
    overlay.click("OK");

    let mut bench = overlay.bench;
    assert!(bench.notes.borrow().contains("\"scale of b\" no longer fits"));
    assert!(bench.save_scene(OnConflict::Fail).unwrap_err().is(DiagnosticKind::Conflict));
    bench.save_scene(OnConflict::Overwrite).unwrap();
    assert!(bench.text().contains("(5, 0, 0)") && bench.text().contains("gravity"));
    assert_eq!(bench.world(), bench.saved_world());
}

#[test]
fn edits_wait_for_a_scene_that_is_broken_at_the_start() {
    let bench = edited();
    bench.retype("])", "]");
    let mut bench = bench.crash();
    assert_eq!(bench.restore().waiting, ["main"]);

    write(&bench.path(), SCENE);
    bench.reload();
    bench.editor.update(&mut bench.session);
    assert_eq!(bench.get("a", "position"), "(5, 0, 0)");
}

#[test]
fn two_running_copies_keep_their_edits_apart() {
    let first = edited();
    let mut second = first.second_copy();
    assert_eq!(second.offered().len(), 0);
    second.set("b", "scale", "2");
    assert_eq!(second.data_files().len(), 2);

    let third = first.crash();
    assert_eq!(third.offered(), ["position of a"]);
    assert_eq!(second.crash().offered(), ["scale of b"], "what one copy is offered, another is not");
}

#[test]
fn another_folder_with_the_same_id_is_offered_nothing() {
    let bench = edited().crash_into(Editor::default());
    let copy = Bench::start(Rc::new(folder(&FILES)), bench.data_home.clone(), Editor::for_window(RunKind::Interactive));
    assert_eq!(copy.offered().len(), 0);
    assert_eq!(bench.crash().offered(), ["position of a"]);
}

#[test]
fn the_file_follows_a_change_of_the_id() {
    let mut bench = edited();
    write(&bench.folder.path().join("game.ron"), "(id: \"other\")");
    bench.reload();
    bench.editor.update(&mut bench.session);
    assert_eq!(bench.data_files().len(), 1);
    assert_eq!(bench.crash().offered(), ["position of a"]);
}

#[test]
fn replays_and_runs_that_end_by_themselves_leave_the_file_alone() {
    for editor in [Editor::default(), Editor::for_window(RunKind::Replay), Editor::for_window(RunKind::FixedLength)] {
        let mut bench = edited().crash_into(editor);
        assert!(!bench.editor.is_visible());
        bench.set("b", "scale", "2");
        bench.save();
        bench.editor.finish(&mut bench.session);
        assert_eq!(bench.crash().offered(), ["position of a"]);
    }
}

#[test]
fn a_failed_write_is_reported_once_and_tried_again() {
    let mut overlay = Overlay::closed(Bench::in_window(&FILES));
    let obstacle = overlay.bench.data_home.path().join("same/unsaved-edits");
    write(&obstacle, "a file, where the folder should be");
    for scale in ["2", "3"] {
        overlay.bench.set("a", "scale", scale);
        overlay.send([]);
    }
    assert!(overlay.shows("A crash would lose your unsaved edits"));
    assert_eq!(overlay.bench.notes.borrow().matches("cannot keep a copy").count(), 1);

    std::fs::remove_file(obstacle).unwrap();
    let mut bench = overlay.bench;
    let hidden = eventually(|| {
        bench.editor.update(&mut bench.session);
        (!bench.editor.is_visible()).then_some(())
    });
    assert!(hidden.is_some());
    assert_eq!(bench.crash().offered().len(), 2);
}

#[test]
fn a_damaged_file_is_set_aside_and_a_newer_one_is_left_alone() {
    let no_field = r#"{"version":1,"scenes":{"main":[{"label":"","changes":[
        {"Set":{"address":[],"path":[],"value":"1","before":"1"}}]}]}}"#;
    let cases = [
        ("", "set aside"),
        (r#"{"version":1,"scenes":{"main":[{"lab"#, "set aside"),
        (no_field, "set aside"),
        (r#"{"version":2,"levels":[]}"#, "from a newer Coracle"),
    ];
    for (content, warning) in cases {
        let bench = edited();
        let file = bench.data_files().remove(0);
        write(&file, content);

        let mut bench = bench.crash();
        assert!(bench.notes.borrow().contains(warning), "{}", bench.notes.borrow());
        assert_eq!(bench.offered().len(), 0);
        assert_eq!(file.exists(), warning != "set aside");
        bench.set("b", "scale", "2");
        bench.undo().unwrap();
        let [kept] = &bench.data_files()[..] else { panic!("{:?}", bench.data_files()) };
        assert_eq!(std::fs::read_to_string(kept).unwrap(), content);
    }
}

#[test]
fn a_file_of_version_1_is_restored() {
    let bench = edited();
    write(&bench.data_files()[0], include_str!("unsaved-edits-1.json"));
    let mut bench = bench.crash();
    assert_eq!(bench.restore().restored, 3);
    let expected = "(entities: [\n    (name: \"a\", position: (5, 0, 0)),\n    (name: \"cone\", mesh: \"cone\"),\n])";
    assert_eq!(bench.save(), expected);
}
