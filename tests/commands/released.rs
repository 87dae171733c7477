//! What each release has written keeps working. `tests/released/VERSION` holds files made by that release's binary,
//! which must never be written again: a packed game, its data folder with three packed mods, and a recorded run with
//! all that it printed.

use std::path::Path;

use super::Desk;

const DATA: &str = "data/coracle/keeper";

fn as_left_by(version: &str) -> Desk {
    let (desk, root) = (Desk::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").join(version));
    for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let path = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
        desk.write(&path.replacen("data", DATA, 1), std::fs::read(file.path()).unwrap());
    }
    desk
}

#[test]
fn the_pack_of_0_1_0_plays_with_its_save_and_its_list_of_mods() {
    let desk = as_left_by("0.1.0");
    // The list puts `greeter` before `bonus`, and has `spoiler` off.
    let expected = "hero\tZoë \"中\"\n\t1, 2, 0.5\t2\tlamp\tx\t1e-09\tfalse\ngold\t1155\ngreeter\nbonus\t4\n";
    assert_eq!(desk.run("run keeper.zip --headless --ticks 5").ends(0).output, expected);

    // This release writes one key, and the others are still whole.
    desk.write("tip/mod.ron", r#"(attach: {"*": ["tip"]})"#);
    desk.write("tip/scripts/tip.lua", "return { init = function() save.set('gold', save.get('gold') + 1) end }");
    desk.run("run keeper.zip --mod tip --headless --ticks 5").ends(0);
    let after = desk.run("run keeper.zip --headless --ticks 5").ends(0);
    assert_eq!((after.output, after.errors), (expected.replace("1155", "1156"), String::new()));
}

#[test]
fn the_replay_of_0_1_0_plays_to_its_end_tick_for_tick() {
    let desk = as_left_by("0.1.0");
    let save = desk.read(&format!("{DATA}/save.ron"));
    // It holds keys, a click, a restart of the scene and a line in the console.
    let replayed = desk.run("run keeper.zip --headless --replay run.replay").ends(0);
    assert_eq!((replayed.output.into_bytes(), &*replayed.errors), (desk.read("run.txt"), ""));
    assert_eq!(desk.read(&format!("{DATA}/save.ron")), save);
}

#[test]
fn the_replay_of_0_1_0_plays_to_its_end_when_the_game_differs() {
    let desk = as_left_by("0.1.0");
    desk.write("dice/mod.ron", r#"(attach: {"*": ["dice"]})"#);
    desk.write("dice/scripts/dice.lua", "return { update = function() scene.spawn({}) end }");
    let replayed = desk.run("run keeper.zip --mod dice --headless --replay run.replay").ends(0);
    let replayed = replayed.says("Coracle 0.1.0").says(env!("CARGO_PKG_VERSION")).says("tick 1 ");
    assert_eq!(replayed.errors.lines().count(), 1, "{}", replayed.errors);

    let recorded = String::from_utf8(desk.read("run.txt")).unwrap();
    assert_eq!(replayed.output.lines().count(), recorded.lines().count());
}
