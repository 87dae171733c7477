use super::Desk;

const COUNTER: &str =
    "return { init = function() save.set('runs', save.get('runs', 0) + 1); print(save.get('runs')) end }";

fn counter() -> Desk {
    Desk::with(&[("counter/scenes/main.ron", "(script: \"main\")"), ("counter/scripts/main.lua", COUNTER)])
}

#[test]
fn a_pack_keeps_the_save_of_its_game_under_any_name() {
    for manifest in [None, Some("// (a comment)\nGame(title: \"A\")"), Some("{\"title\": \"A\"}"), Some("(id: None)")] {
        let desk = counter();
        manifest.inspect(|text| desk.write("counter/game.ron", text));
        desk.run("pack counter -o out/v2.zip").ends(0);
        assert_eq!(desk.run("counter --headless --ticks 1").ends(0).output, "1\n");
        assert_eq!(desk.run("out/v2.zip --headless --ticks 1").ends(0).output, "2\n");
    }
}

#[test]
fn the_same_files_give_the_same_bytes_and_never_hold_the_output() {
    let desk = counter();
    desk.run("pack counter -o counter/assets/all.zip").ends(0);
    let first = desk.read("counter/assets/all.zip");
    desk.write("counter/scripts/main.lua~", "a backup");
    let script = std::fs::File::options().write(true).open(desk.path("counter/scripts/main.lua")).unwrap();
    script.set_modified(std::time::UNIX_EPOCH).unwrap();
    desk.run("pack ./counter/ -o counter/assets/all.zip").ends(0);
    assert!(first == desk.read("counter/assets/all.zip"));
}

#[test]
fn a_pack_is_never_written_over_a_script_or_an_asset() {
    let desk = counter();
    desk.write("counter/assets/hero.png", "a picture");
    desk.run("pack counter -o counter/scripts/main.lua").ends(2).says("the game's own files");
    desk.run("pack counter -o counter/assets/hero.png").ends(2).says("the game's own files");
    assert_eq!(desk.read("counter/assets/hero.png"), b"a picture");
}

#[test]
fn a_game_with_an_error_is_not_packed() {
    let desk = counter();
    desk.write("out.zip", "the last good pack");
    desk.write("counter/scenes/other.ron", "(titel: \"a\")");
    desk.run("pack counter -o out.zip").ends(1).says("scenes/other.ron:1:2");
    assert_eq!(desk.read("out.zip"), b"the last good pack");
}

#[test]
fn an_executable_stands_alone_and_packs_without_nesting() {
    let desk = counter();
    desk.run("new second").ends(0);
    desk.run("pack counter -o first --exe").ends(0);
    std::fs::remove_dir_all(desk.path("counter")).unwrap();
    let first = |arguments| desk.run_binary(&desk.path("first"), arguments).ends(0);
    assert_eq!(first("--headless --ticks 1").output, "1\n");

    first("new extra --mod");
    assert!(first("test extra").output.ends_with("1 passed, 0 failed\n"));

    first("pack second -o by-first --exe");
    desk.run("pack second -o by-coracle --exe").ends(0);
    assert!(desk.read("by-first") == desk.read("by-coracle"));
}

#[test]
fn a_mod_packs_to_a_zip() {
    let desk = Desk::new();
    desk.run("new extra --mod").ends(0);
    desk.run("pack extra -o extra.exe --exe").ends(2).says("is a mod");
    desk.run("pack extra -o extra.zip").ends(0).says("packed 3 files");
    desk.run("--mod extra.zip --scene river/new_level --headless --ticks 1").ends(0);
}

#[test]
fn a_mod_of_another_game_is_checked_over_that_game() {
    let desk = counter();
    desk.write("counter/scenes/first.ron", "(script: \"main\")");
    desk.write("extra/scenes/second.ron", "(extends: \"first\")");
    desk.run("pack extra -o extra.zip").ends(1).says("there is no scene \"first\"");
    desk.run("pack extra -o extra.zip --for counter").ends(0).says("packed 1 file");
    assert_eq!(desk.run("counter --mod extra.zip --scene second --headless --ticks 1").ends(0).output, "1\n");
}
