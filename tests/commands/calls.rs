use super::Desk;

#[test]
fn a_mistyped_command_is_named_unless_it_is_a_folder() {
    let desk = Desk::with(&[("tests1/scenes/main.ron", "()"), ("pak/scenes/main.ron", "()")]);
    desk.run("chekc tests1").ends(2).says("did you mean `coracle check`?");
    desk.run("pak --headless --ticks 1").ends(0);
}

#[test]
fn a_wrong_call_exits_with_2() {
    let desk = Desk::with(&[("game/scenes/main.ron", "()")]);
    let calls = [
        "check nowhere",
        "check game --mod nowhere",
        "check game --format xml",
        "pack game",
        "pack nowhere -o a.zip",
        "pack game -o game",
        "pack game -o game/scenes/main.ron",
        "new",
        "new a --from chess",
        "new a --from river --mod",
        "completions tcsh",
    ];
    for call in calls {
        assert_eq!(desk.run(call).ends(2).says("error").output, "", "{call}");
    }
    assert!(!desk.path("a").exists());
}

#[test]
fn each_command_has_examples_and_completions() {
    let desk = Desk::new();
    let scripts = ["bash", "zsh", "fish"].map(|shell| desk.run(&format!("completions {shell}")).ends(0).output);
    for command in ["run", "new", "check", "test", "pack", "completions"] {
        let help = desk.run(&format!("{command} --help")).ends(0).output;
        assert!(help.split_once("Examples:").unwrap().1.contains(&format!("coracle {command}")), "{help}");
        assert!(scripts.iter().all(|script| script.contains(command)));
    }
}

#[test]
fn a_recording_replaces_only_another_recording() {
    let desk = Desk::with(&[("scenes/main.ron", "()")]);
    desk.run("run . --headless --ticks 1 --record scenes/main.ron").ends(2).says("is not a replay");
    assert_eq!(desk.read("scenes/main.ron"), b"()");
    (0..2).for_each(|_| _ = desk.run("run . --headless --ticks 1 --record a.replay").ends(0));
}

#[test]
fn a_file_or_a_subfolder_stands_for_the_game_around_it() {
    let tests = [("tests/a_test.lua", "test('a', function() end)"), ("tests/b_test.lua", "test('b', error)")];
    let desk = Desk::with(&[("scenes/main.ron", "()"), ("scripts/a.lua", "scene.spwan()"), tests[0], tests[1]]);
    desk.run("check scripts/a.lua").ends(1).says("spwan");
    assert!(desk.run("test tests/a_test.lua").ends(0).output.ends_with("1 passed, 0 failed\n"));
    let mut inside = std::process::Command::new(env!("CARGO_BIN_EXE_coracle"));
    assert_eq!(inside.arg("check").current_dir(desk.path("scenes")).output().unwrap().status.code(), Some(1));
}

#[test]
fn a_game_can_save_as_it_quits() {
    let script = "return {
        init = function() print(save.get('runs', 0)) end,
        update = game.quit,
        on_destroy = function() save.set('runs', save.get('runs', 0) + 1) end,
    }";
    let desk = Desk::with(&[("scenes/main.ron", r#"(script: "main")"#), ("scripts/main.lua", script)]);
    assert_eq!([0, 1].map(|_| desk.run("run . --headless").ends(0).output), ["0\n", "1\n"]);
}
