//! Every scene runs a game's files afresh, though the VM loads each only once.

use super::game::Folder;

#[test]
fn a_file_has_new_globals_and_libraries_in_each_scene() {
    let script = "local M = {}
        print(count, math.extra, string.shout, table.extra, require('other'))
        count, math.extra, _G.table.extra = 1, 2, 3
        function string.shout(text) return text:upper() end
        function M:update() print(count, math.extra, ('a'):shout(), table.extra, math.pi // 1) scene.restart() end
        return M";
    let folder = Folder::with_script(script);
    folder.write("scripts/other.lua", "runs = (runs or 0) + 1 return runs + (math.extra or 0)");

    let (top_level, update) = ("nil\tnil\tnil\tnil\t1\n", "1\t2\tA\t3\t3\n");
    assert_eq!(folder.run("--ticks 2").out, [top_level, update, top_level, update, top_level].concat());
}

#[test]
fn the_next_scene_runs_the_newest_text_of_a_file() {
    let mut game = Folder::with_script("local M = {} function M:update() print('old') end return M").play();
    game.step(1);
    game.land("scripts/main.lua", "old", "new");
    game.ask("scene.restart()");
    assert_eq!(game.step(3), "new");
}

/// A scene that uses each kind of thing that a scene can hold, and restarts in its second tick.
#[cfg(target_os = "linux")]
const BUSY_SCRIPT: &str = "local M, helper = {}, require('helper')
    function math.twice(number) return helper.add(number, number) end
    function M:init()
        local crates = pool.new({ script = 'crate', mesh = 'cube', body = {}, collider = {} })
        crates:get():run(action.loop(action.sequence({ action.wait(1), action.call(print) })))
        crates:get():destroy()
        scene.spawn({ script = 'crate', collider = { trigger = true } })
        events.on('tick', loadstring('return 1'))
        task.every(1, print)
        events.wait('never')
    end
    function M:ui() ui.panel(function() ui.button('Go') end) end
    function M:update()
        events.emit('tick', math.twice(1))
        if time.tick() == 2 then
            save.set('loads', save.get('loads', 0) + 1)
            if save.get('loads') % 200 == 0 then print('loaded') end
            scene.restart()
        end
    end
    return M";

#[test]
#[cfg(target_os = "linux")]
fn loading_scenes_keeps_memory_flat() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::with_script(BUSY_SCRIPT);
    folder.write("scripts/helper.lua", "return { add = function(a, b) return a + b end }");
    folder.write("scripts/crate.lua", "return { on_enter = function() task.wait(9) end, on_destroy = function() end }");
    let mut command = folder.command("run . --headless --ticks 100000");
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();

    // Machine code is outside Luau's heap, so only the process's own size shows a leak of it.
    let status_file = format!("/proc/{}/status", child.id());
    let resident_kib = |_line| {
        let status = std::fs::read_to_string(&status_file).ok()?;
        status.split_once("RssAnon:")?.1.split_whitespace().next()?.parse::<i64>().ok()
    };
    let mut output = BufReader::new(child.stdout.take().unwrap());
    let sizes: Vec<i64> = (&mut output).lines().take(5).filter_map(resident_kib).collect();
    child.kill().unwrap();
    child.wait().unwrap();

    assert_eq!(sizes.len(), 5);
    // A page of machine code for each load and each of the three files would make this 9,600.
    assert!(sizes[4] - sizes[0] < 3000, "KiB after each 200 loads: {sizes:?}");
}

#[test]
fn a_file_calls_its_own_version_of_a_standard_function() {
    let script = "function string.split() return 'own' end
        return { update = function() print(string.split('a,b', ',')) end }";
    assert_eq!(Folder::with_script(script).play().step(1), "own");
}
