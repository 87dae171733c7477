use super::{Desk, check_marked};

const RULES: &str = "local Rules = { props = { speed = 1 } }
    function Rules:validate() return self.speed > 9 and 'too fast' or nil end
    function Rules:init() error('init ran') end
    return Rules";

#[test]
fn the_bundled_games_have_no_problems() {
    assert_eq!(
        Desk::new().run("check").ends(0).errors,
        "note: there is no game in this folder, so this is about the built-in one\nno problems found\n"
    );
}

#[test]
fn every_problem_is_found_in_one_pass_and_named_once() {
    check_marked(&[
        ("game.ron", "(\nstart: \"mian\", // ! did you mean `main`\n)"),
        ("scripts/rules.lua", RULES),
        (
            "scenes/base.ron",
            r#"(script: "rules",
                props: (sped: 2), // ! did you mean `speed`
                entities: [
                    (postion: (1, 2, 3)), // ! did you mean `position`
                    (prefab: "crat"), // ! did you mean `crate`
                    (prefab: "broken", props: (speed: 2)),
                    (script: "rule"), // ! did you mean `rules`
                    (mesh: "assets/gone.glb", animation: "run"), // ! there is no file
                    (mesh: "cube", animation: "run"), // ! no model to animate
                    (children: [(animation: "run")]), // ! no model to animate
                    (script: "rules", props: (speed: "fast")), // ! expected a number
                ])"#,
        ),
        ("scenes/one.ron", r#"(extends: "base")"#),
        ("scenes/two.ron", r#"(extends: "base")"#),
        ("scenes/fast.ron", "(script: \"rules\",\nprops: (speed: 10)) // ! too fast"),
        ("scenes/lost.ron", "(\nscript: \"nothing\") // ! there is no script"),
        ("scenes/cut.ron", "(\ntitle: ,) // ! error"),
        ("scenes/prefabs/crate.ron", "(script: \"rules\",\nprops: (weight: 1)) // ! not declared"),
        ("scenes/prefabs/broken.ron", "(script: \"rules\",\ncolor: \"redd\") // ! did you mean `red`"),
        ("shaders/unused.wgsl", "fn surface(s: Surface) -> Surface {\nreturn t; // ! `t`\n}"),
    ]);
}

#[test]
fn a_prefab_may_lean_on_the_scene_that_spawns_it() {
    check_marked(&[
        ("scenes/prefabs/pet.ron", "(script: \"pet\")"),
        ("scripts/pet.lua", "local home = scene.find('home').position\nreturn { home = home }"),
        ("scenes/prefabs/sign.ron", "(script: \"sign\")"),
        (
            "scripts/sign.lua",
            "return { props = { text = '' }, validate = function(self) return self.text == '' and 'no text' end }",
        ),
    ]);
}

#[test]
fn files_that_cannot_be_read_are_named_once() {
    let desk = Desk::with(&[
        (
            "scenes/main.ron",
            r#"(entities: [(material: (texture: "assets/a.png")), (material: (texture: "assets/a.png"))])"#,
        ),
        ("assets/a.png", "not a picture"),
        ("assets/unused.wav", "not a sound"),
        ("assets/notes.txt", "anything"),
        ("scenes/empty.ron", ""),
    ]);
    desk.write("scripts/latin.lua", b"\n-- caf\xe9");
    desk.write("scripts/huge.lua", " ".repeat(5 << 20));
    let outcome = desk.run("check").ends(1).says("scripts/latin.lua:2: ").says("scripts/huge.lua:1: ");
    let outcome = outcome.says("scenes/empty.ron:1").says("assets/unused.wav: error").says("scenes/main.ron:1:");
    assert!(outcome.errors.ends_with("\n5 errors\n") && outcome.output.is_empty(), "{}", outcome.errors);
}

#[test]
fn json_has_the_span_and_the_fix() {
    let desk = Desk::with(&[("scenes/main.ron", "(\n  titel: \"é\",\n)"), ("bad.zip", "no zip")]);
    let expected = serde_json::json!([{
        "path": "scenes/main.ron", "line": 2, "column": 3, "end_line": 2, "end_column": 8, "severity": "error",
        "message": "unknown field `titel` in a scene", "help": "did you mean `title`?", "mod": null,
    }]);
    let parsed = |call| serde_json::from_str::<serde_json::Value>(&desk.run(call).ends(1).output).unwrap();
    assert_eq!(parsed("check --format json"), expected);
    assert_eq!(parsed("check bad.zip --format json")[0]["path"], "bad.zip");
}

#[test]
fn a_river_level_that_cannot_be_solved_is_reported() {
    let level = "(\nextends: \"river/classic\",\nprops: (priests: 4, devils: 4))";
    let desk = Desk::with(&[("hard/scenes/river/hard.ron", level)]);
    desk.run("check --mod hard").ends(1).says("scenes/river/hard.ron:3:").says("cannot be solved").says("mod `hard`");
}

#[test]
fn a_runaway_script_is_run_once_and_the_rest_is_still_checked() {
    let desk = Desk::with(&[("scripts/spin.lua", "\nwhile true do end"), ("scripts/rules.lua", RULES)]);
    (0..100).for_each(|number| desk.write(&format!("scenes/{number}.ron"), "(script: \"spin\")"));
    desk.write("scenes/main.ron", "(script: \"rules\", props: (speed: 10))");
    desk.run("check").ends(1).says("scripts/spin.lua:2: ").says("too fast").says("\n2 errors");
}

#[test]
fn a_slip_in_ron_gets_the_fix_that_fits_it() {
    for scene in [
        r#"title: "a" // ! inside round brackets"#,
        r#"(title： "a") // ! full-width"#,
        "(entities: [(visible: True)]) // ! write `true`",
        "(entities: [(scale: 1/2)]) // ! no arithmetic",
        r#"(title: "a, script: "b") // ! missing quote"#,
        "(entities: [(pos: (1, 2, 3))]) // ! did you mean `position`",
        r#"(entities: [(mesh: "box")]) // ! did you mean `cube`"#,
        r#"(entities: [(prefab: "prefabs/crate")]) // ! did you mean `crate`"#,
        "(entities: [(collider: (radius: 2))]) // ! `radius` does nothing",
    ] {
        check_marked(&[("scenes/main.ron", scene), ("scenes/prefabs/crate.ron", "()")]);
    }
}

#[test]
fn a_slip_in_a_shader_is_told_in_its_own_terms() {
    for line in [
        "s.metal = 1.0; // ! var out = s",
        "var o = s; o.metal = time; // ! `scene.time`",
        "var o = s; o.colour = vec4f(1.0); // ! did you mean `color`",
        "var o = s; o.color = vec3f(1.0); // ! another type",
    ] {
        check_marked(&[("shaders/a.wgsl", &format!("fn surface(s: Surface) -> Surface {{\n{line}\nreturn s; }}"))]);
    }
}

#[test]
fn a_file_that_was_meant_for_the_game_and_is_not_read_is_named() {
    for (path, help) in [
        ("Game.ron", "rename it to `game.ron`"),
        ("scenes/two.ron.txt", "rename it to `scenes/two.ron`"),
        ("Scripts/a.lua", "rename it to `scripts`"),
        ("rules.lua", "move it into `scripts/`"),
        ("prefabs/crate.ron", "move it into `scenes/`"),
    ] {
        let desk = Desk::with(&[("scenes/main.ron", "()"), (path, "()")]);
        desk.run("check .").ends(0).says(help);
        desk.run("run . --headless --ticks 1").ends(0).says(help);
    }
    Desk::with(&[("main.ron", "()")]).run("check .").ends(1).says("move it into `scenes/`");
    let desk = Desk::with(&[("scenes/main.ron", "()"), ("night/scenes/Main.ron", "()")]);
    desk.run("check . --mod night").says("name this `scenes/main.ron`");
}
