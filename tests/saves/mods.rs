//! No mod can use up the game's room in the save.

use super::endings::game;
use crate::runtime::game::{Folder, has_all};

pub const MODS: &str = "data/coracle/demo/mods";

/// Installs a mod that attaches this script to every scene.
pub fn install(folder: &Folder, name: &str, script: &str) {
    folder.write(&format!("{MODS}/{name}/mod.ron"), format!(r#"(attach: {{"*": ["{name}"]}})"#));
    folder.write(&format!("{MODS}/{name}/scripts/{name}.lua"), script);
}

/// It has a helper and an event that save for anyone, and at its second tick it saves 3 MB of its own.
const HELPFUL_GAME: &str = "local M = {}
function M.put(key, value) save.set(key, value) end
function M:init() events.on('put', M.put) end
function M:update()
    if time.tick() == 2 then print((pcall(save.set, 'world', string.rep(`{random.int(1, 1e9)}`, 3e6):sub(1, 3e6)))) end
end
return M";

fn filled_by(call: &str) -> Folder {
    let folder = game(HELPFUL_GAME);
    let script = format!(
        "return {{ init = function()
            local size, count = 2 ^ 20, 0
            while size >= 1 do
                count += 1
                local key, value = `junk{{count}}`, string.rep('x', size)
                if not pcall(function() {call} end) then size //= 2 end
            end
        end }}"
    );
    install(&folder, "filler", &script);
    folder
}

#[test]
fn a_mod_that_fills_its_room_leaves_the_game_all_of_its_own() {
    let calls =
        ["save.set(key, value)", "scene.script().put(key, value)", "task.spawn(scene.script().put, key, value)"];
    for call in calls {
        let folder = filled_by(call);
        assert_eq!(folder.run("--ticks 2").out, "true\n", "{call}");
        assert_eq!(folder.run("--ticks 2 --no-mods").out, "true\n", "{call}");
    }
}

#[test]
fn a_mod_that_has_the_game_save_for_it_takes_nothing_from_a_run_without_mods() {
    let folder = filled_by("events.emit('put', key, value)");
    assert_eq!(folder.run("--ticks 2").out, "false\n");
    assert_eq!(folder.run("--ticks 2 --no-mods").out, "true\n");
}

#[test]
fn a_mod_past_its_room_gets_an_error_that_says_whose_room_it_is() {
    let folder = game("return {}");
    install(&folder, "greedy", "return { init = function() save.set('a', string.rep('x', 5e6)) end }");
    has_all(&folder.run("--ticks 1").err, &["greedy.lua:1", "mods' share of the save", "4 MiB"]);
}

#[test]
fn a_replay_knows_whose_room_each_key_is_in() {
    let folder = filled_by("save.set(key, value)");
    folder.run("--ticks 1");
    let recorded = folder.run("--ticks 2 --record run.replay");
    let replayed = folder.run("--replay run.replay");
    assert_eq!((replayed.status, replayed.out, recorded.out), (Some(0), "true\n".into(), "true\n".into()));
}

#[test]
fn a_new_version_of_a_mod_counts_as_a_change() {
    let folder = game("return { init = function() save.set('gold', save.get('gold', 0) + 100) end }");
    install(&folder, "skin", "return {}");
    (0..2).for_each(|_| _ = folder.run("--ticks 1"));
    install(&folder, "skin", "return { init = function() save.set('gold', time.tick() - random.int(1, 1e9)) end }");
    (0..7).for_each(|_| _ = folder.run("--ticks 1"));
    assert!(has_copy_with(&folder, "\"gold\": 200,"));
}

fn has_copy_with(folder: &Folder, line: &str) -> bool {
    let copies = std::fs::read_dir(folder.path().join("data/coracle/demo/save-copies")).unwrap();
    copies.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap()).any(|text| text.contains(line))
}

#[test]
fn what_a_mod_erases_or_retypes_long_after_it_came_is_kept() {
    for value in ["nil", "'much'"] {
        let folder = game(
            "return { init = function() save.set('runs', save.get('runs', 0) + 1) save.set('gold', save.get('runs') * 100) end }",
        );
        let script = format!(
            "return {{ init = function() if save.get('runs') > 3 then task.wait(0.1) save.set('gold', {value}) end end }}"
        );
        install(&folder, "sleeper", &script);
        (0..17).for_each(|_| _ = folder.run("--ticks 10"));
        assert!(has_copy_with(&folder, "\"gold\": 400,"), "{value}");
    }
}

#[test]
fn the_game_can_change_a_value_that_a_mod_has_made_large() {
    let folder = game(
        "return { init = function()
            save.set('own', string.rep('x', 2e6))
            save.set('log', save.get('log', '') .. 'x')
            print(#save.get('log'))
        end }",
    );
    install(&folder, "logger", "return { init = function() save.set('log', string.rep('x', 3e6)) end }");
    folder.run("--ticks 1");
    assert_eq!(folder.run("--ticks 1 --no-mods").out, "3000001\n");
}

#[test]
fn a_mod_that_floods_the_output_does_not_keep_the_game_from_saving() {
    let folder = game("return { on_destroy = function() print('saving') save.set('gold', 5) end, update = game.quit }");
    let flood =
        "local size = 2 ^ 20 while size >= 1 do if not pcall(print, string.rep('x', size)) then size //= 2 end end";
    install(&folder, "loud", &format!("return {{ on_destroy = function() {flood} end }}"));
    folder.run("--ticks 1");
    assert!(super::endings::saved(&folder).contains("gold"));
}
