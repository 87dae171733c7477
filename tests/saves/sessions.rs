//! Whatever sets a value, the disk ends up with what the game itself sees.

use std::path::Path;
use std::time::Duration;

use coracle::base::Random;
use coracle::files::{Files, Layer};
use coracle::runtime::{CopyReason, Ending, Options, Session};

use super::failures::unreliable;
use super::{Numbers, numbers_in};
use crate::support::seek;
use crate::support::simulation::{Fault, Machine};

const SAVE: &str = "/data/game/save.ron";

/// It saves from every kind of place. `start` is read by `init`, so that changing it needs a rebuild.
fn script(start: u64, step: u64) -> String {
    format!(
        r#"local M = {{}}
save.set("top", {start})
local function add(key, amount) save.set(key, save.get(key, 0) + amount) end
function M:init()
    add("loads", 1)
    save.set("start{start}", {start})
    task.every(0.1, function() add("timer", 1) end)
end
function M:update()
    add("ticks", {step})
    save.set(`tick{{time.tick() % 7}}`, if time.tick() % 3 == 0 then nil else time.tick())
    if self.is_broken then self.is_broken = false error("broken") end
end
function M:on_reload() add("reloads", 1) end
function M:on_destroy() add("ends", 1) end
return M"#
    )
}

fn open(machine: &Machine) -> Session {
    let platform = machine.start_process().platform();
    let files = Files::new(Layer::open(&platform.disk, Path::new("/game")).unwrap());
    Session::open(platform, files, Options { uses_data_folder: true, ..Options::default() }).unwrap()
}

fn machine_with_game(seed: u64) -> Machine {
    let machine = Machine::new(seed);
    machine.write("/game/scenes/main.ron", r#"(script: "main")"#);
    machine.write("/game/scripts/main.lua", &script(0, 1));
    machine
}

/// The save as a script sees it.
fn seen_by_game(session: &mut Session) -> Numbers {
    let lines = session.editing().run_console("for _, key in save.keys() do print(key, save.get(key)) end").unwrap();
    let pairs = lines.iter().filter_map(|line| line.split_once('\t'));
    pairs.map(|(key, number)| (key.into(), number.parse().unwrap())).collect()
}

fn play(session: &mut Session, ticks: u64) {
    (0..ticks).for_each(|_| session.tick(Vec::new()));
}

#[test]
fn the_disk_ends_up_equal_to_the_save_after_any_edits_rewinds_errors_and_failures() {
    crate::support::rounds("sessions", 25, |seed| {
        let (machine, mut random) = (machine_with_game(seed), Random::new(seed));
        let mut session = open(&machine);
        machine.set_faults(Some(unreliable(seed, &[Fault::Fail, Fault::FailAfter])));
        for _ in 0..16 {
            machine.pass(Duration::from_millis(random.below(200)));
            match random.below(10) {
                0 | 1 => {
                    machine.write("/game/scripts/main.lua", &script(random.below(3), random.below(3)));
                    session.reload();
                }
                2 => session.seek(random.below(session.timeline().length + 1)),
                3 => session.apply_pending(),
                4 => _ = session.editing().run_console(&format!("save.set('console', {})", random.below(3))),
                5 => {
                    _ = session
                        .editing()
                        .run_console(["self.is_broken = true", "scene.restart()"][random.below(2) as usize])
                }
                6 => session.restart_with(session.files().clone()).unwrap(),
                _ => {
                    session.set_paused(false);
                    play(&mut session, random.below(12));
                }
            }
            session.advance_rebuild(Duration::MAX);
        }

        machine.set_faults(None);
        let mut expected = seen_by_game(&mut session);
        *expected.entry("ends".into()).or_default() += 1;
        session.finish(Ending::Closed);
        assert_eq!(numbers_in(&machine.read(SAVE).unwrap()), expected, "seed {seed}");
    });
}

#[test]
fn looking_at_the_past_leaves_the_disk_alone_and_playing_on_from_it_keeps_a_copy() {
    let machine = machine_with_game(0);
    let mut session = open(&machine);
    let ticks_on_disk = |session: &mut Session| {
        for _ in 0..40 {
            machine.pass(Duration::from_secs(1));
            session.stand_by(&[]);
        }
        numbers_in(&machine.read(SAVE).unwrap())["ticks"]
    };
    play(&mut session, 30);
    seek(&mut session, 10);
    assert_eq!(ticks_on_disk(&mut session), 30);

    session.set_paused(false);
    play(&mut session, 1);
    assert_eq!(ticks_on_disk(&mut session), 11);
    let copy = session.save.copies().into_iter().find(|copy| copy.reason == CopyReason::Rewind).unwrap();
    session.restart_from_copy(&copy, None).unwrap();
    assert_eq!(ticks_on_disk(&mut session), 30);
    let undo = session.save.copies().into_iter().find(|copy| copy.reason == CopyReason::Restore).unwrap();
    session.restart_from_copy(&undo, None).unwrap();
    assert_eq!(ticks_on_disk(&mut session), 11);
}

#[test]
fn a_failing_write_shows_a_warning_until_it_lands() {
    let machine = machine_with_game(0);
    let mut session = open(&machine);
    let warnings_after_a_while = |session: &mut Session| {
        for _ in 0..40 {
            machine.pass(Duration::from_secs(1));
            play(session, 1);
        }
        format!("{:?}", session.reporter.problems())
    };
    machine.set_faults(Some(Box::new(|_, name| (name == "replace").then_some(Fault::Fail))));
    assert_eq!(warnings_after_a_while(&mut session).matches("cannot write the save /data/game/save.ron").count(), 1);
    machine.set_faults(None);
    assert_eq!(warnings_after_a_while(&mut session), "[]");
    session.finish(Ending::Closed);
    assert!(!session.has_failed());
}

#[test]
fn mending_the_manifest_of_a_game_that_still_cannot_start_leaves_the_save_whole() {
    let machine = machine_with_game(0);
    machine.write(SAVE, r#"(version: 1, data: {"gold": 100})"#);
    machine.write("/game/game.ron", "(titel: 1)");
    machine.write("/game/scripts/main.lua", "error('broken')");
    let mut session = open(&machine);
    machine.write("/game/game.ron", "()");
    session.reload();
    play(&mut session, 5);
    assert!(session.is_halted());
    session.finish(Ending::Closed);
    assert_eq!(numbers_in(&machine.read(SAVE).unwrap()), Numbers::from([("gold".into(), 100)]));
}
