//! What a save does to the file's bytes.

use coracle::data::Field;

use super::{Bench, MAIN, OnConflict, Subject};

const YARD: &str = r##"// The yard.
Scene(
    title: "Yard", // shown in the menu
    script: "rules",
    props: {"speed": 2.0, "waves": [1, 2, /* hard */ 3]},
    entities: [
        (name: "camera", position: (0, 4, 12), look_at: (0, 1, 0), camera: (fov: Some(60))),
        /* The floor: (1, 2, 3) */
        (
            name: "floor",
            position: ( 1.50 , /* y, 9 */ -0x10,2.0 ), // low
            scale: 2,
            color: "#6a8f4f",
            tags: ["ground"],
            collider: (shape: "box")
        ),
        (name: "ball", position: [0, 5, 0], color: (1, 0.50, 0), body: ()), // it falls
    ],
)
"##;
const RULES: &str = "return { props = { speed = 1, waves = {}, word = 'a' } }";

fn yard(text: &str) -> Bench {
    Bench::new(&[(MAIN, text), ("scripts/rules.lua", RULES)])
}

#[test]
fn changing_one_value_changes_only_its_bytes() {
    let cases = [
        ("floor", "position", "(1.5, -3.25, 2)", "-0x10", "-3.25"),
        ("floor", "position", "(1.5, -16, 7)", ",2.0 )", ",7.0 )"),
        ("floor", "scale", "3", "scale: 2", "scale: 3"),
        ("floor", "scale", "(2, 1, 2)", "scale: 2", "scale: (2, 1, 2)"),
        ("floor", "color", "\"red\"", "#6a8f4f", "#ff0000"),
        ("floor", "collider.shape", "\"sphere\"", "\"box\"", "\"sphere\""),
        ("floor", "tags", "[\"ground\", \"wet\"]", "\"ground\"", "\"ground\", \"wet\""),
        ("ball", "position", "(0, 6.1, 0)", "[0, 5, 0]", "[0, 6.1, 0]"),
        ("ball", "color", "(1, 0.5, 0.25)", "0.50, 0)", "0.50, 0.25)"),
        ("camera", "camera.fov", "45", "60", "45"),
        ("camera", "position", "(0, 4, 9)", "12", "9"),
        ("", "title", r#""A \"new\" 院子 \\ // )""#, "\"Yard\"", r#""A \"new\" 院子 \\ // )""#),
        ("", "props.speed", "3", "2.0, \"waves", "3.0, \"waves"),
        ("", "props.waves", "[1, 5, 3]", "[1, 2,", "[1, 5,"),
    ];
    for text in [YARD.to_owned(), format!("\u{feff}{}", YARD.replace('\n', "\r\n"))] {
        for (name, path, value, from, to) in cases {
            let mut bench = yard(&text);
            bench.set(name, path, value);
            assert_eq!(bench.save(), text.replacen(from, to, 1), "{path} = {value}");
        }
    }
}

#[test]
fn new_fields_follow_their_neighbours() {
    let cases = [
        ("floor", "visible", "false", "\"box\")\n", "\"box\"),\n            visible: false\n"),
        ("floor", "collider.trigger", "true", "\"box\"", "\"box\", trigger: true"),
        ("floor", "collider", "false", ",\n            collider: (shape: \"box\")", ""),
        ("ball", "body.bounce", "0.3", "body: ()", "body: (bounce: 0.3)"),
        ("ball", "light", "true", "body: ()", "body: (), light: ()"),
        ("ball", "body", "false", ", body: ()", ""),
        ("camera", "rotation", "(-10, 0, 0)", "look_at: (0, 1, 0)", "rotation: (-10, 0, 0)"),
        ("", "props.word", "\"12\"", "3]}", "3], \"word\": \"12\"}"),
        ("", "gravity", "(0, -1, 0)", "3]},\n", "3]},\n    gravity: (0, -1, 0),\n"),
    ];
    for (name, path, value, from, to) in cases {
        let mut bench = yard(YARD);
        bench.set(name, path, value);
        assert_eq!(bench.save(), YARD.replacen(from, to, 1), "{path} = {value}");
    }
}

#[test]
fn entities_come_and_go_by_whole_lines() {
    let text = YARD.replace("    ", "\t").replace('\n', "\r\n");
    let mut bench = yard(&text);
    bench.add_entity(&Subject::SCENE, "(mesh: \"cone\")").unwrap();
    bench.set("cone", "color", "\"#102030\"");
    bench.delete(&bench.subject("camera")).unwrap();
    let camera = text.split_inclusive('\n').find(|line| line.contains("camera")).unwrap();
    let added = "it falls\r\n\t\t(name: \"cone\", mesh: \"cone\", color: \"#102030\"),";
    assert_eq!(bench.save(), text.replace(camera, "").replace("it falls", added));
}

#[test]
fn where_play_has_moved_things_is_not_written() {
    let mut bench = yard(YARD);
    bench.play(30);
    let fallen = bench.get("ball", "position");
    assert_ne!(fallen, "(0, 5, 0)");
    let moved = fallen.replacen('0', "4", 1);
    bench.set("ball", "position", &moved);
    assert_eq!(bench.save(), YARD.replace("[0, 5, 0]", "[4, 5, 0]"));
    assert_eq!(bench.get("ball", "position"), moved, "a save moves nothing");
}

const BASE: &str = r#"(entities: [
    (name: "wall", tags: ["old"], body: (bounce: 0.5, drag: 1)),
    (name: "gate"),
    (mesh: "cube"),
    (name: "post", prefab: "post"),
])"#;
const POST: &str = r#"(children: [(name: "lamp", light: ()), (name: "sign")])"#;
const LEVEL: &str = "(\n  extends: \"base\",\n)\n";

fn level() -> Bench {
    Bench::new(&[(MAIN, LEVEL), ("scenes/base.ron", BASE), ("scenes/prefabs/post.ron", POST)])
}

#[test]
fn what_is_inherited_is_overridden_by_name() {
    let mut bench = level();
    bench.set("wall", "body", "false");
    bench.set("lamp", "light.intensity", "2");
    ["gate", "sign"].into_iter().for_each(|name| bench.delete(&bench.subject(name)).unwrap());
    let expected = r#"(
  extends: "base",
  entities: [
    (name: "wall", body: false),
    (name: "gate", remove: true),
    (name: "post", children: [(name: "lamp", light: (intensity: 2)), (name: "sign", remove: true)]),
  ],
)
"#;
    assert_eq!(bench.save(), expected);
    bench.set("wall", "body", "true");
    assert_eq!(bench.save(), expected.replace("body: false", "body: (drag: 0, bounce: 0)"));
    for (path, text) in [("scenes/base.ron", BASE), ("scenes/prefabs/post.ron", POST)] {
        assert_eq!(std::fs::read_to_string(bench.folder.path().join(path)).unwrap(), text);
    }
}

#[test]
fn an_edit_that_no_text_can_express_says_why_and_stays_in_the_game() {
    let mut bench = level();
    bench.run_console("scene.spawn({ name = 'made' })").unwrap();
    bench.set_on(&bench.nth(2), "scale", "2");
    bench.set("made", "scale", "3");
    bench.set("wall", "tags", "[]");
    bench.set("gate", "name", "\"door\"");
    assert_eq!(bench.save(), LEVEL);
    let unsavable = bench.summary().unsavable;
    assert_eq!(unsavable.len(), 4);
    let reasons = [
        "scenes/base.ron:4:5 is in another file, and has no name",
        "a script made",
        "inherits the tags",
        "by its name",
    ];
    for (step, expected) in unsavable.iter().zip(reasons) {
        assert!(step.reason.message.contains(expected), "{}", step.reason);
    }
    assert_eq!([bench.get("made", "scale"), bench.get("door", "name")], ["(3, 3, 3)", "\"door\""]);
}

#[test]
fn an_edit_is_laid_over_what_was_typed_meanwhile() {
    let text = "(entities: [\n  (mesh: \"cube\", position: (1, 0, 0)),\n  (name: \"b\", position: (2, 0, 0)),\n])";
    let mut bench = Bench::new(&[(MAIN, text)]);
    bench.set_on(&bench.nth(0), "position", "(1, 7, 0)");
    bench.set("b", "position", "(2, 8, 0)");
    bench.retype("[\n", "[ // new\n  (mesh: \"cone\"),\n");
    bench.retype("(2, 0, 0)", "(2, 0, 5)");
    let typed = bench.text();
    assert_eq!(bench.save(), typed.replace("(1, 0, 0)", "(1, 7, 0)").replace("(2, 0, 5)", "(2, 8, 5)"));
    assert_eq!(bench.world(), bench.saved_world());
}

#[test]
fn a_clash_with_the_text_is_refused_and_the_edit_is_kept() {
    for (typo, reason) in [("[0, 9, 0]", "`position` of `ball` was changed both"), ("[0, 5, 0", "has not taken in")] {
        let mut bench = yard(YARD);
        bench.set("ball", "position", "(0, 6, 0)");
        bench.retype("[0, 5, 0]", typo);
        let (typed, refusal) = (bench.text(), bench.save_scene(OnConflict::Fail).unwrap_err());
        assert!(refusal.message.contains(reason), "{refusal}");
        assert_eq!((bench.text(), bench.summary().unsaved), (typed, 1));
        bench.retype(typo, "[0, 9, 0]");
        bench.save_scene(OnConflict::Overwrite).unwrap();
        assert_eq!(bench.text(), YARD.replace("[0, 5, 0]", "[0, 6, 0]"));
        assert_eq!(bench.get("ball", "position"), "(0, 6, 0)");
    }
}

#[test]
fn undoing_an_edit_that_clashes_leaves_the_game_as_the_text_has_it() {
    let mut bench = yard(YARD);
    bench.set("ball", "position", "(0, 6, 0)");
    bench.retype("[0, 5, 0]", "[0, 9, 0]");
    bench.reload();
    bench.undo().unwrap();
    assert_eq!((bench.get("ball", "position"), bench.summary().unsaved), ("(0, 9, 0)".into(), 0));
}

#[test]
fn props_that_the_script_rejects_are_not_saved() {
    let script = "return { props = { speed = 1, waves = {} }, validate = function(p) return p.speed > 9 and 'too fast' or nil end }";
    let mut bench = Bench::new(&[(MAIN, YARD), ("scripts/rules.lua", script)]);
    bench.set("", "props.speed", "10");
    assert_eq!(bench.save_scene(OnConflict::Fail).unwrap_err().message, "too fast");
    assert_eq!(bench.text(), YARD);
}

#[test]
fn a_bad_value_changes_nothing() {
    let mut bench = yard(YARD);
    let (before, ball) = (bench.world(), bench.subject("ball"));
    for (path, value) in [(&["body", "bounce"][..], "2"), (&["mesh"], "\"assets/none.glb\""), (&["script"], "\"none\"")]
    {
        assert!(bench.set_field(&ball, path, &super::sheet::parse_user_input(value).unwrap()).is_err(), "{value}");
    }
    assert!(bench.set_field(&Subject::SCENE, &["props", "speed"], &true.write()).is_err());
    assert_eq!((bench.world(), bench.summary().unsaved, bench.summary().undo), (before, 0, None));
}
