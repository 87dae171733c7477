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
