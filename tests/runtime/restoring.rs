//! Restoring a snapshot, whatever has happened since, and the moments that a session keeps for rewinding.

use coracle::base::limits;
use coracle::runtime::{Options, Runtime};

use super::game::{Folder, Game, has_all};

/// It has a task that waits inside machine code. `TROUBLE` runs in tick 20.
const GAME: &str = "local Main = {}
function Main:init()
    self.sum, self.kept = 0, {}
    task.spawn(function()
        for step = 1, math.huge do
            self.sum += step * random.int(1, 9)
            task.wait(0.03)
        end
    end)
end
function Main:update()
    self.kept[{}] = time.tick()
    if time.tick() == 20 then TROUBLE end
    print(time.tick(), self.sum)
end
return Main";

fn game_with(trouble: &str) -> Game {
    let folder = Folder::with_script(&GAME.replace("TROUBLE", trouble));
    folder.write("scripts/late.lua", "return function(n) local sum = 0 for i = 1, n do sum += i end return sum end");
    folder.play()
}

/// Runs ticks up to the first that fails. Returns what they print, and that error.
fn run(runtime: &mut Runtime, ticks: usize) -> String {
    let error = (0..ticks).find_map(|_| runtime.tick(&[]).err());
    let printed = std::mem::take(&mut runtime.stage_mut().output.printed);
    format!("{printed}{}", error.map(|error| error.to_string()).unwrap_or_default())
}

/// Plays through the trouble several times, from a snapshot before it. Returns what each pass gave.
fn replay_through(trouble: &str) -> String {
    let mut game = game_with(trouble);
    let runtime = game.session.runtime_mut();
    run(runtime, 10);
    let before = runtime.snapshot(None);
    let memory_before = runtime.vm().memory();

    let first_pass = run(runtime, 30);
    let after = runtime.snapshot(Some(&before));
    let later = run(runtime, 5);
    for _ in 0..2 {
        // This frees the functions that the snapshots still hold.
        runtime.vm().discard_scene().unwrap();
        runtime.vm().collect_garbage();

        runtime.restore(&before);
        assert_eq!(runtime.vm().memory(), memory_before);
        assert_eq!(run(runtime, 30), first_pass);
        runtime.restore(&after);
        assert_eq!(run(runtime, 5), later);
    }
    first_pass
}

#[test]
fn machine_code_outlives_the_collection_of_its_functions() {
    has_all(&replay_through(""), &["\n40\t"]);
}

#[test]
fn a_module_that_was_loaded_after_the_snapshot_loads_again() {
    let trouble = "self.late = require('late') print(self.late(100), loadstring('return 7')())";
    has_all(&replay_through(trouble), &["5050\t7\n", "\n40\t"]);
}

#[test]
fn an_error_comes_again_as_it_did() {
    let trouble = "task.spawn(function() events.on('x', function() self.a.b = 1 end) events.emit('x') end)";
    has_all(&replay_through(trouble), &["attempt to index nil", "scripts/main.lua:13"]);
    has_all(&replay_through("local function dive() return 1 + dive() end dive()"), &["stack overflow"]);
}

#[test]
fn the_memory_limit_is_hit_again_as_it_was() {
    let trouble = "local hoard = {} while true do table.insert(hoard, buffer.create(3e6)) end";
    has_all(&replay_through(trouble), &["ran out of memory", "scripts/main.lua:13"]);
}

#[test]
fn a_game_that_was_stopped_for_its_time_can_be_rewound() {
    let mut game = game_with("while true do end");
    let last_line = game.step(20);
    has_all(&game.reported(), &["time limit"]);
    game.seek(18);
    game.session.step();
    assert_eq!(game.step(1), last_line);
}

#[test]
fn a_rewind_from_an_error_clears_it_and_stepping_on_meets_it_again() {
    let mut game = game_with("error('boom')");
    game.step(25);
    assert!(game.session.is_halted());

    game.seek(19);
    assert!(!game.session.is_halted() && game.session.reporter.problems().is_empty());
    game.reported();
    game.session.step();
    game.step(1);
    has_all(&game.reported(), &["boom"]);
    assert_eq!(game.session.timeline().tick, 20);
}

#[test]
fn steps_at_an_error_do_not_wait_for_the_fix() {
    let mut game = game_with("error('boom')");
    game.step(19);
    for _ in 0..2 {
        game.session.step();
        game.session.step();
        game.step(2);
    }
    has_all(&game.reported(), &["boom"]);
    game.land("scripts/main.lua", "error('boom')", "");
    game.step(9);
    assert_eq!(game.session.timeline().tick, 20);
}

#[test]
fn a_tick_is_the_same_by_every_route_after_on_reload_has_changed_the_game() {
    let mut game = game_with("");
    game.step(30);
    let on_reload = "function Main:on_reload() self.sum += 1e6 end return Main";
    game.save(
        "scripts/main.lua",
        &GAME.replace("TROUBLE", "").replace("0, {}", "1, {}").replace("return Main", on_reload),
    );
    game.step(10);
    assert!(game.ask("self.sum").parse::<f64>().unwrap() > 1e6);

    game.seek(28);
    for _ in 0..5 {
        game.session.step();
        game.step(1);
    }
    let by_steps = game.ask("self.sum");
    game.seek(40);
    game.seek(33);
    assert_eq!(game.ask("self.sum"), by_steps);
}

#[test]
fn a_rewind_after_a_patch_keeps_what_the_old_code_did() {
    let mut game = game_with("");
    game.step(30);
    game.land("scripts/main.lua", "print(time.tick(), self.sum)", "self.sum += 1000 print(time.tick(), self.sum)");
    let line = game.step(5);
    game.step(5);

    game.seek(34);
    game.session.step();
    assert_eq!(game.step(1), line);
}

#[test]
fn an_edit_in_the_past_changes_the_ticks_after_it() {
    let mut game = game_with("");
    game.step(4000);
    let sum: f64 = game.ask("self.sum").parse().unwrap();
    assert!(game.session.snapshot_count() > 1);

    game.seek(5);
    game.session.editing().run_console("self.sum += 1").unwrap();
    game.seek(4000);
    assert_eq!(game.ask("self.sum"), (sum + 1.0).to_string());
}

#[test]
fn snapshots_stay_within_their_limit_and_reach_back_to_the_start() {
    // Each tick rewrites 12 MB, so that no two snapshots have much in common.
    let mut game = Folder::with_script(
        "local Main, block = {}, buffer.create(12e6)
        function Main:update() buffer.fill(block, 0, time.tick()) print(buffer.readu8(block, 0)) end
        return Main",
    )
    .play();
    game.step(120);
    for tick in (1..120).rev().step_by(2) {
        game.seek(tick);
        game.session.prepare_steps_back();
        assert!(game.session.snapshot_bytes() <= limits::SNAPSHOTS);
        game.session.step();
        assert_eq!(game.step(1), (tick + 1).to_string());
    }
    assert!(game.session.snapshot_count() > 2);
}

#[test]
fn memory_that_only_a_snapshot_keeps_counts_as_the_snapshot_s() {
    let mut game = game_with("self.block = buffer.create(40e6)");
    let runtime = game.session.runtime_mut();
    let before = runtime.snapshot(None);
    run(runtime, 20);
    let after = runtime.snapshot(Some(&before));

    runtime.restore(&before);
    assert!(runtime.vm().heap_snapshot_bytes() > 40_000_000);
    drop(after);
    assert!(runtime.vm().heap_snapshot_bytes() < 10_000_000);
}

#[test]
fn a_session_that_nothing_can_edit_takes_no_snapshots_and_can_still_seek() {
    let folder = Folder::with_script(&GAME.replace("TROUBLE", ""));
    let files = folder.files();
    let mut game = Game::new(folder, files, Options { is_unwatched: true, ..Options::default() });
    game.step(4000);
    game.seek(100);
    assert_eq!(game.session.snapshot_count(), 0);
}
