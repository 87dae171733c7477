//! Edits across undo, rewinds, restarts, reloads and replays.

use coracle::data::Value;
use coracle::runtime::Options;

use super::{Bench, MAIN, Subject, open};

const ROW: &str = r#"(script: "rules", entities: [
    (mesh: "cube", position: (1, 0, 0)),
    (name: "b", position: (2, 0, 0), collider: ()),
    (name: "ball", position: (2, 3, 0), collider: (), body: (bounce: 0.5)),
])"#;
const RULES: &str = "return { props = { count = 1 }, init = function(self)
    for index = 1, self.count do scene.spawn({ name = 'made' .. index }) end
end }";

fn row() -> Bench {
    Bench::new(&[(MAIN, ROW), ("scripts/rules.lua", RULES)])
}

fn count(bench: &Bench, name: &str) -> usize {
    bench.world().matches(&format!("name: \"{name}\"")).count()
}

#[test]
fn a_saved_entity_is_never_doubled() {
    let mut bench = row();
    bench.play(5);
    bench.add_entity(&Subject::SCENE, "(name: \"new\")").unwrap();
    bench.delete(&bench.nth(0)).unwrap();
    bench.play(5);
    let before = (bench.world(), bench.subject("new").entity(&bench.session));
    bench.save();
    assert_eq!((bench.world(), bench.subject("new").entity(&bench.session)), before);
    for (tick, added) in [(10, 1), (2, 0), (8, 1)] {
        bench.seek(tick);
        assert_eq!(["new", "b", "ball"].map(|name| count(&bench, name)), [added, 1, 1]);
    }
    bench.retype("(name: \"new\")", "(name: \"new\", scale: 2)");
    bench.reload();
    assert_eq!((count(&bench, "new"), bench.get("new", "scale")), (1, "(2, 2, 2)".into()));
}

#[test]
fn a_replayed_edit_never_undoes_a_later_one_in_the_text() {
    for finish in [|bench: &mut Bench| _ = bench.save(), |bench: &mut Bench| _ = bench.undo().unwrap()] {
        let mut bench = row();
        bench.play(3);
        bench.set("b", "position", "(2, 0, 4)");
        bench.play(3);
        finish(&mut bench);
        let written = if bench.text() == ROW { "(2, 0, 0)" } else { "(2, 0, 4)" };
        bench.retype(written, "(2, 0, 9)");
        bench.reload();
        bench.seek(6);
        assert_eq!(bench.get("b", "position"), "(2, 0, 9)");
    }
}

#[test]
fn edits_the_selection_and_undo_follow_entities_whose_ids_have_shifted() {
    let mut bench = row();
    bench.set("made1", "scale", "3");
    bench.set_on(&bench.nth(0), "scale", "2");
    bench.play(2);
    bench.retype("[\n", "[\n    (mesh: \"cone\"),\n");
    bench.reload();
    bench.seek(1);
    bench.seek(2);
    assert_eq!(bench.get("made1", "scale"), "(3, 3, 3)");
    let selected = bench.selected();
    let look = |bench: &mut Bench| {
        let fields = bench.fields_of(&selected).unwrap();
        ["mesh", "scale"].map(|name| super::sheet::at(&fields, &[name]).to_string()).join(" ")
    };
    assert_eq!(look(&mut bench), "\"cube\" (2, 2, 2)");
    bench.undo().unwrap();
    assert_eq!(look(&mut bench), "\"cube\" (1, 1, 1)");
    bench.undo().unwrap();
    assert_eq!(bench.get("made1", "scale"), "(1, 1, 1)");
}

#[test]
fn unsaved_edits_outlast_a_rewind_and_a_restart() {
    let mut bench = row();
    bench.play(10);
    bench.duplicate(&bench.subject("b")).unwrap();
    bench.set("b_2", "position", "(5, 0, 0)");
    bench.play(10);
    bench.seek(3);
    assert_eq!(count(&bench, "b_2"), 0, "scrubbing shows the past as it was");
    bench.session.set_paused(false);
    bench.play(20);
    assert_eq!((count(&bench, "b_2"), bench.get("b_2", "position")), (1, "(5, 0, 0)".into()));
    bench.run_console("scene.restart()").unwrap();
    bench.play(2);
    assert_eq!(bench.session.timeline().tick, 1);
    assert_eq!((count(&bench, "b_2"), bench.get("b_2", "position")), (1, "(5, 0, 0)".into()));
    assert!(bench.save().contains("(name: \"b_2\", position: (5, 0, 0), collider: ()),\n])"));
}

#[test]
fn a_loop_plays_again_under_an_edit() {
    let mut bench = row();
    bench.play(40);
    bench.session.set_loop(Some(10..30));
    bench.play(12);
    bench.add_entity(&Subject::SCENE, "(name: \"new\")").unwrap();
    for _ in 0..3 {
        bench.play(10);
        let timeline = bench.session.timeline();
        assert!((10..30).contains(&timeline.tick) && timeline.length == 40, "{timeline:?}");
        assert_eq!(count(&bench, "new"), 1);
    }
}

#[test]
fn a_drag_is_one_step_and_one_record_and_the_run_replays() {
    let mut bench = row();
    let file = bench.folder.path().join("run.replay");
    bench.session = open(&bench.folder, Options { record: Some(file.clone()), ..Options::default() });
    bench.play(20);
    let (floor, size) = (bench.subject("b"), || std::fs::metadata(&file).unwrap().len());
    let before = size();
    for step in 0..200 {
        let position = Value::Vector([2.0, f64::from(step) / 400.0, f64::from(step % 2) / 8.0].into());
        bench.drag_field(&floor, &["position"], &position).unwrap();
        bench.play(1);
    }
    bench.end_drag().unwrap();
    assert!(size() - before < 200, "{} bytes", size() - before);
    assert_eq!((bench.session.timeline().tick, bench.summary().unsaved), (20, 1));
    bench.play(40);
    bench.drag_field(&bench.subject("ball"), &["position"], &Value::Vector([9.0; 3].into())).unwrap();
    bench.cancel_drag();
    bench.delete(&bench.subject("made1")).unwrap();
    bench.undo().unwrap();
    bench.undo().unwrap();
    assert_eq!((bench.get("b", "position"), bench.summary().unsaved), ("(2, 0, 0)".into(), 0));
    bench.set("", "gravity", "(0, -3, 0)");
    assert_eq!(bench.run_console("print('a') self.count += 1 return self.count").unwrap(), ["a", "2"]);
    bench.play(40);

    let mut replay = open(&bench.folder, Options { replay: Some(file), ends_with_replay: true, ..Options::default() });
    (0..100).for_each(|_| replay.tick(Vec::new()));
    assert!(replay.is_over() && replay.reporter.problems().is_empty(), "{:?}", replay.reporter.problems());
    assert_eq!(replay.runtime().checksum(), bench.session.runtime().checksum());
}

#[test]
fn a_prop_that_init_has_read_takes_effect_when_it_is_saved() {
    let mut bench = row();
    bench.play(3);
    bench.set("", "props.count", "2");
    assert_eq!((bench.get("", "props.count"), count(&bench, "made2")), ("2".into(), 0));
    assert!(bench.save().contains("props: (count: 2)"));
    assert_eq!(count(&bench, "made2"), 1);
}

#[test]
fn undo_reaches_back_past_a_save() {
    let mut bench = row();
    let before = bench.saved_world();
    bench.set_on(&bench.nth(0), "position", "(1, 4, 0)");
    bench.delete(&bench.nth(0)).unwrap();
    bench.duplicate(&bench.subject("ball")).unwrap();
    bench.save();
    let after = bench.saved_world();
    (0..3).for_each(|_| _ = bench.undo().unwrap());
    bench.save();
    assert_eq!(bench.saved_world(), before);
    (0..3).for_each(|_| _ = bench.redo().unwrap());
    bench.save();
    assert_eq!(bench.saved_world(), after);
}

#[test]
fn saved_edits_reach_what_init_read_of_the_scene() {
    let scene = r#"(entities: [(name: "a", tags: ["post"], script: "post"), (name: "b", tags: ["post"])])"#;
    let post = "return {
        init = function(self) self.home = self.entity.position + vec(0, #scene.tagged('post'), 0) end,
        update = function(self) self.entity.position = self.home end,
    }";
    let mut bench = Bench::new(&[(MAIN, scene), ("scripts/post.lua", post)]);
    bench.play(3);
    bench.set("a", "position", "(5, 2, 0)");
    bench.duplicate(&bench.subject("b")).unwrap();
    bench.play(3);
    bench.save();
    bench.play(1);
    assert_eq!(bench.get("a", "position"), "(5, 3, 0)");
    assert_eq!(bench.session.runtime().stage().world.count_tagged("post"), 3);
}
