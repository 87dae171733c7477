use coracle::files::Files;
use coracle::scene::{Fields, Library};
use glam::Vec3;

use super::game::{Folder, has_all};

fn entities(files: &[(&str, &str)]) -> Vec<Fields> {
    Library::new(Files::from_texts(files))
        .scene("main")
        .unwrap()
        .entities
        .iter()
        .map(|entity| entity.fields.clone())
        .collect()
}

fn main_scene(text: &str) -> Vec<Fields> {
    entities(&[("scenes/main.ron", text)])
}

#[test]
fn every_usual_spelling_gives_the_same_scene() {
    let clean =
        main_scene(r#"(entities: [(name: "箱 é", position: (1, 2, 3), scale: 2, particles: (count: 2), body: ())])"#);
    let spellings = [
        "\u{feff}(\r\n  entities: [ // one\r\n(name: \"箱 é\", position: (1, 2, 3), scale: 2, particles: (count: 2), body: ()),\r\n],\r\n)\r\n",
        r#"#![enable(implicit_some)] Scene(entities: [Entity(name: Some("箱 é"), position: Vec3(1.0, 2., +3e0), scale: 2.0, particles: (count: 2.0), body: true)])"#,
        r##"{"entities": [{"name": r#"箱 é"#, "position": [1, 2, 3], "scale": [2, 2, 2], /* a /* nested */ note */ "particles": {"count": 0x2}, "body": {}}]}"##,
    ];
    spellings.iter().for_each(|text| assert_eq!(main_scene(text), clean, "{text}"));
    assert_eq!(clean[0].position, Vec3::new(1.0, 2.0, 3.0));
}

#[test]
fn a_script_with_a_mark_and_crlf_runs_and_other_encodings_are_named() {
    let folder = Folder::with_script("\u{feff}return {\r\n init = function() print(#[[a\r\nb]]) end }\r\n");
    assert_eq!(folder.run("--ticks 1").out, "3\n");
    folder.write("scripts/main.lua", b"return {}\n-- caf\xe9\n");
    folder.run("--ticks 1").fails_with(&["scripts/main.lua:2", "not UTF-8"]);
    folder.write("scenes/main.ron", b"\xff\xfe(\0)\0");
    folder.run("--ticks 1").fails_with(&["scenes/main.ron:1", "not UTF-8"]);
}

#[test]
fn letter_case_counts_and_accents_do_not_depend_on_the_system() {
    let folder = Folder::with(&[
        ("scenes/main.ron", r#"(script: "Rules", entities: [(mesh: "assets/box.glb")])"#),
        ("scripts/rules.lua", ""),
        ("assets/Box.glb", ""),
    ]);
    folder.run("--ticks 1").fails_with(&["the file is `scripts/rules.lua`", "the file is `assets/Box.glb`"]);
    let folder = Folder::with(&[
        ("scenes/main.ron", r#"(script: "mon jeu/café")"#),
        ("scripts/mon jeu/cafe\u{301}.lua", "print('found') return {}"),
    ]);
    assert_eq!(folder.run("--ticks 1").out, "found\n");
}

#[test]
fn extends_and_prefabs_merge_field_by_field() {
    let merged = entities(&[
        (
            "scenes/prefabs/thing.ron",
            r#"(tags: ["thing"], collider: (shape: "sphere", ignore: ["a"]), body: (bounce: 0.5))"#,
        ),
        ("scenes/prefabs/big.ron", r#"(prefab: "thing", scale: 3, tags: ["big"])"#),
        (
            "scenes/base.ron",
            r#"(entities: [(name: "a", prefab: "thing", position: (1, 0, 0)), (name: "b"), (name: "c", prefab: "big")])"#,
        ),
        (
            "scenes/main.ron",
            r#"(extends: "base", entities: [(name: "a", prefab: "big", tags: ["own"], collider: (ignore: ["b"]), body: (drag: 1)), (name: "b", remove: true), (name: "c", body: false), (name: "d")])"#,
        ),
    ]);
    assert_eq!(merged.iter().map(|fields| fields.name.as_deref().unwrap()).collect::<Vec<_>>(), ["a", "c", "d"]);
    let (a, body) = (&merged[0], merged[0].body.as_ref().unwrap());
    assert_eq!((a.position.x, a.scale.0.x, body.bounce, body.drag), (1.0, 3.0, 0.5, 1.0));
    assert_eq!(
        (a.tags.names().join(" "), a.collider.as_ref().unwrap().ignore.join(" ")),
        ("thing big own".into(), "b".into())
    );
    assert!(merged[1].body.is_none() && merged[1].collider.is_some());
}

#[test]
fn each_mistake_is_named_with_its_place_and_fix() {
    let cases: [(&str, &[&str]); 18] = [
        ("(\n  entities: [(colour: \"red\")])", &["main.ron:2:15", "did you mean `color`?"]),
        ("(gravty: (0, 0, 0))", &["main.ron:1:2", "did you mean `gravity`?"]),
        ("(entities: [(bounce: 1)])", &["it goes inside `body`"]),
        ("(entities: [(mesh: \"cueb\")])", &["did you mean `cube`?"]),
        ("(entities: [(mesh: Cube)])", &["quotes: \"cube\""]),
        ("(entities: [(color: \"gren\")])", &["did you mean `green`?"]),
        ("(entities: [(color: (255, 0, 0))])", &["by 255"]),
        ("(entities: [(prefab: \"crat\")])", &["main.ron:1:22", "did you mean `crate`?"]),
        ("(entities: [(prefab: \"loop\")])", &["loop.ron:1:22", "cycle"]),
        ("(entities: [(position: (1, NaN, 0))])", &["main.ron:1:28", "not a finite"]),
        ("(entities: [(position: (1, 1e39, 0))])", &["too large"]),
        ("(entities: [(collider: (radius: -1))])", &["`radius`", "above 0"]),
        ("(title: \"a\",\ntitle: \"b\")", &["main.ron:2:1", "duplicate key", "line 1"]),
        ("(title: \"a\"\nscript: \"rules\")", &["main.ron:2:1", "add a comma after the value on line 1"]),
        ("(extends: \"main\")", &["cycle"]),
        ("(script: \"rules\", props: (sped: 1))", &["main.ron:1:27", "did you mean `speed`?"]),
        ("(script: \"rules\", props: {\"speed\": \"fast\"})", &["main.ron:1:36", "expected a number"]),
        ("(script: \"rules\",\n props: (speed: -1))", &["main.ron:2:10", "too slow"]),
    ];
    for (scene, parts) in cases {
        let rules = "return { props = { speed = 1 }, validate = function(self) return self.speed < 0 and 'too slow' or nil end }";
        let files = [
            ("scenes/main.ron", scene),
            ("scripts/rules.lua", rules),
            ("scenes/prefabs/crate.ron", "()"),
            ("scenes/prefabs/loop.ron", r#"(children: [(prefab: "loop")])"#),
        ];
        let game = Folder::with(&files).play();
        assert!(game.session.is_halted(), "{scene}");
        has_all(&game.reported(), parts);
    }
}

#[test]
fn props_from_the_command_line_are_checked_too() {
    let folder = Folder::with_script(
        "return { props = { n = 1, at = vec(0, 0, 0), word = '' }, init = function(self) print(self.n, self.at.z, self.word) end }",
    );
    assert_eq!(folder.run(r#"--ticks 1 --prop n=2 --prop 'at=[1, 2, 3]' --prop 'word="hi"'"#).out, "2\t3\thi\n");
    folder.run("--ticks 1 --prop m=2").fails_with(&["`m` is not declared", "did you mean `n`?"]);
    assert_eq!(folder.run("--ticks 1 --prop word=hi").status, Some(2));
}

#[test]
fn msaa_may_be_a_number_of_samples() {
    let smooths = |text: &str| Library::new(Files::from_texts(&[("game.ron", text)])).manifest().ok().map(|it| it.msaa);
    assert_eq!(["(msaa: 4)", "(msaa: 1)", "(msaa: 0)"].map(smooths), [Some(true), Some(false), Some(false)]);
    assert_eq!(smooths("(msaa: 3)"), None);
}

#[test]
fn a_missing_start_scene_is_blamed_on_the_manifest() {
    let folder = Folder::with(&[("game.ron", "(\nstart: \"titel\")"), ("scenes/title.ron", "()")]);
    folder.run("--ticks 1").fails_with(&["game.ron:2", "`title`"]);
}

#[test]
fn a_script_that_is_dropped_takes_its_props_with_it() {
    let scripted = r#"script: "a", props: (speed: 2)"#;
    let folder = Folder::with(&[
        ("scripts/a.lua", "return { props = { speed = 1 }, init = function() print('ran') end }"),
        ("scenes/prefabs/a.ron", &format!("({scripted})")),
        ("scenes/base.ron", &format!("({scripted})")),
        ("scenes/main.ron", r#"(extends: "base", script: false, entities: [(prefab: "a", script: false)])"#),
    ]);
    let ran = folder.run("--ticks 1");
    assert_eq!((ran.status, &*ran.out, &*ran.err), (Some(0), "", ""));
}
