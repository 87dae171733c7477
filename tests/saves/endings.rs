//! The real binary saves however its run ends, and says so if it cannot.

use std::process::Command;

use super::numbers_in;
use crate::runtime::game::Folder;
use crate::window::harness::Process;

pub const SAVE: &str = "data/coracle/demo/save.ron";

pub fn game(script: &str) -> Folder {
    let folder = Folder::with_script(script);
    folder.write("game.ron", r#"(id: "demo", input: {"jump": ["space"]})"#);
    folder
}

pub fn saved(folder: &Folder) -> String {
    std::fs::read_to_string(folder.path().join(SAVE)).unwrap_or_default()
}

pub fn signal(process: &Process, name: &str) {
    assert!(Command::new("sh").arg("-c").arg(format!("kill -{name} {}", process.id())).status().unwrap().success());
}

pub const SAVES_LAST: &str =
    "return { init = function() print('up') end, on_destroy = function() save.set('gold', 5) end }";

#[test]
fn each_signal_that_asks_the_game_to_end_runs_on_destroy() {
    for (name, options) in [("INT", ""), ("TERM", ""), ("HUP", ""), ("TERM", "--ticks 9999999999")] {
        let folder = game(SAVES_LAST);
        let mut run = Process::start(&mut folder.command(&format!("run . --headless {options}")));
        run.expect("up");
        signal(&run, name);
        assert!(run.wait().success(), "{name}: {}", run.errors());
        assert_eq!(numbers_in(&saved(&folder))["gold"], 5, "{name}");
    }
}

#[test]
fn a_halted_game_still_saves_as_it_ends() {
    let folder = game(SAVES_LAST);
    folder.write("scenes/main.ron", r#"(script: "main", entities: [(script: "broken")])"#);
    folder.write("scripts/broken.lua", "return { update = function() error('broken') end }");
    let mut run = Process::start(&mut folder.command("run . --headless"));
    run.until("the error", |run| run.errors().contains("broken").then_some(()));
    signal(&run, "TERM");
    assert_eq!(run.wait().code(), Some(1));
    assert_eq!(numbers_in(&saved(&folder))["gold"], 5);

    std::fs::remove_file(folder.path().join(SAVE)).unwrap();
    folder.run("--ticks 5").fails_with(&["broken"]);
    assert_eq!(numbers_in(&saved(&folder))["gold"], 5);
}

#[test]
fn a_write_that_fails_is_tried_again_and_one_that_never_lands_ends_with_1() {
    let folder = game("return { init = function() save.set('gold', 5) print('up') end }");
    // A file stands where the game's data folder should be.
    folder.write("data/coracle/demo", "");
    folder.run("--ticks 1").fails_with(&["cannot write the save", "lacks its last changes"]);

    let mut run = Process::start(&mut folder.command("run . --headless"));
    run.until("the warning", |run| run.errors().contains("cannot write the save").then_some(()));
    std::fs::remove_file(folder.path().join("data/coracle/demo")).unwrap();
    run.until("the retry", |run| run.errors().contains("has now been written").then_some(()));
    assert_eq!(numbers_in(&saved(&folder))["gold"], 5);
    signal(&run, "TERM");
    assert!(run.wait().success());
}

#[test]
fn a_run_that_may_not_write_a_newer_save_ends_with_1_and_keeps_its_own_as_a_copy() {
    let folder = game("return { init = function() save.set('gold', 5) end }");
    folder.write(SAVE, "(version: 99)");
    folder.run("--ticks 1").fails_with(&["newer Coracle", "kept as a copy"]);
    assert_eq!(saved(&folder), "(version: 99)");
}

#[test]
fn running_copies_keep_each_others_keys() {
    let folder = game(
        "return { props = { who = 0 }, update = function(self)
            save.set(`{self.who} {time.tick()}`, time.tick())
            if time.tick() % 20 == 0 then for _ = 1, 2e6 do end end
        end }",
    );
    let start = |who| Process::start(&mut folder.command(&format!("run . --headless --ticks 400 --prop who={who}")));
    for mut run in [1, 2, 3, 4].map(start) {
        assert!(run.wait().success(), "{}", run.errors());
    }
    assert_eq!(numbers_in(&saved(&folder)).len(), 1600);
}

#[test]
fn a_small_change_beside_a_large_save_writes_little() {
    let folder = game(
        "return {
            init = function() if not save.get('large') then save.set('large', string.rep('x', 3e6)) end end,
            update = function() save.set('tick', time.tick()) if time.tick() == 1000 then print('done') time.set_scale(0) end end,
        }",
    );
    folder.run("--ticks 0");
    let mut run = Process::start(&mut folder.command("run . --headless --ticks 9999999999"));
    run.expect("done");
    let io = std::fs::read_to_string(format!("/proc/{}/io", run.id())).unwrap();
    let written: u64 = io.lines().find_map(|line| line.strip_prefix("wchar: ")?.parse().ok()).unwrap();
    // Writing the whole save in each tick would come to 3,000 MB.
    assert!(written < 60_000_000, "{written} bytes");
}

#[test]
fn keys_come_sorted_and_follow_each_change() {
    let folder = game(
        "return { init = function()
            print(table.concat(save.keys(), ','))
            for _, key in { 'b', 'a10', 'é', 'a2', 'B', 'gone' } do save.set(key, false) end
            save.set('gone', nil)
            table.clear(save.keys())
            print(table.concat(save.keys(), ','))
        end }",
    );
    assert_eq!(folder.run("--ticks 0").out, "\nB,a10,a2,b,é\n");
    assert_eq!(folder.run("--ticks 0").out, "B,a10,a2,b,é\nB,a10,a2,b,é\n");
}

#[test]
fn a_save_that_is_a_link_stays_one_and_a_broken_link_is_left_alone() {
    let folder = game("return { init = function() save.set('runs', save.get('runs', 0) + 1) end }");
    folder.write("data/coracle/demo/other", "");
    std::os::unix::fs::symlink(folder.path().join("synced.ron"), folder.path().join(SAVE)).unwrap();
    folder.run("--ticks 1").fails_with(&["a link to a file that is not there"]);
    folder.write("synced.ron", r#"(version: 1, data: {"runs": 7})"#);
    assert_eq!(folder.run("--ticks 1").status, Some(0));
    assert!(folder.path().join(SAVE).is_symlink());
    assert_eq!(numbers_in(&saved(&folder))["runs"], 8);
}
