//! Runs of one game save, quit and get killed on a disk that fails. A plain map says what they may leave behind.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use coracle::base::Random;
use coracle::data::Value;
use coracle::files::{Files, Layer};
use coracle::runtime::{ModSet, Reporter, SaveStore};
use coracle::stage::{Room, SaveData};

use super::{Numbers, numbers_in};
use crate::support::simulation::{Fault, FaultPlan, Machine, Program};

const FOLDER: &str = "/data/game";
const SAVE: &str = "/data/game/save.ron";
const FAULTS: [Fault; 4] = [Fault::Fail, Fault::FailAfter, Fault::Kill, Fault::KillAfter];

struct Run {
    program: Program,
    store: SaveStore,
    reporter: Reporter,
    data: SaveData,
    /// It could not read the save, and began with none.
    is_blind: bool,
}

impl Run {
    fn start(machine: &Machine, mods: &[&str]) -> Self {
        let (program, mut reporter) = (machine.start_process(), Reporter::new(None));
        let mut store = SaveStore::open(&program.platform(), FOLDER.into(), &mut reporter);
        let is_blind = reporter.problems().iter().any(|problem| problem.message.contains("cannot be used"));
        let layer = |name: &&str| Layer::in_memory(name, [("mod.ron".into(), b"()".into())]).into();
        store.set_mods(ModSet::of(&Files::from_texts(&[]).with_mods(mods.iter().map(layer))), &mut reporter);
        Self { data: store.data().clone(), program, store, reporter, is_blind }
    }

    fn set(&mut self, key: &str, number: Option<i64>) {
        let value = number.map_or(Value::Nil, |number| Value::Number(number as f64));
        self.data.set(&key.into(), value, Room::Game).unwrap();
    }

    fn end_tick(&mut self) {
        self.store.update(&self.data, &mut self.reporter);
        self.store.poll(&mut self.reporter);
    }

    fn finish(&mut self) -> bool {
        self.store.finish(&mut self.reporter).is_ok() && !self.program.is_dead()
    }
}

fn numbers_of(data: &SaveData) -> Numbers {
    let number = |value: Option<&Value>| if let Some(Value::Number(number)) = value { *number as i64 } else { -1 };
    data.keys().map(|key| (key.to_string(), number(data.get(key)))).collect()
}

fn only(prefix: &str, mut numbers: Numbers) -> Numbers {
    numbers.retain(|key, _| key.starts_with(prefix));
    numbers
}

/// Two players, each with keys of their own, who start and end their copies of the game at any time.
struct Player {
    prefix: &'static str,
    run: Option<Run>,
    /// Each state that their keys have had since the disk was last known to be up to date. The last is the present.
    states: Vec<Numbers>,
    /// Whether a kill may leave an older state, or a mix, as the disk has failed since then.
    has_failed: bool,
}

impl Player {
    fn present(&self) -> Numbers {
        self.states.last().unwrap().clone()
    }

    fn start(&mut self, machine: &Machine, mods: &[&str], case: &str) {
        let run = Run::start(machine, mods);
        if !run.is_blind && !run.program.is_dead() {
            self.accept(only(self.prefix, numbers_of(&run.data)), case);
        }
        self.run = Some(run);
    }

    /// Checks what a new run has found, and goes on from it.
    fn accept(&mut self, found: Numbers, case: &str) {
        let states = &self.states;
        if self.has_failed {
            for key in states.iter().flat_map(Numbers::keys).chain(found.keys()) {
                let was_saved = states.iter().any(|state| state.get(key) == found.get(key));
                assert!(was_saved, "{case}: {key} is {:?}, after {states:?}", found.get(key));
            }
        } else {
            assert!(states.contains(&found), "{case}: found {found:?}, after {states:?}");
        }
        self.states = vec![found];
        self.has_failed = false;
    }

    fn tick(&mut self, random: &mut Random) {
        let mut state = self.present();
        let run = self.run.as_mut().unwrap();
        for _ in 0..random.below(4) {
            // Few keys and values, so that a key often comes back to what the disk once had.
            let key = format!("{}{}", if run.is_blind { "blind" } else { self.prefix }, random.below(4));
            let number = Some(random.below(4) as i64).filter(|number| *number > 0);
            run.set(&key, number);
            state.remove(&key);
            state.extend(number.map(|number| (key, number)));
        }
        run.end_tick();
        self.has_failed |= run.program.failures() > 0;
        // A tick that ran to its end with a sound disk is safe from a kill.
        if !self.has_failed && !run.program.is_dead() && !run.is_blind {
            self.states.clear();
        }
        if !run.is_blind {
            self.states.push(state);
        }
    }

    #[track_caller]
    fn is_on_disk(&mut self, machine: &Machine, case: &str) {
        let on_disk = machine.read(SAVE).map(|text| only(self.prefix, numbers_in(&text)));
        assert_eq!(on_disk.unwrap_or_default(), self.present(), "{case}");
        self.states = vec![self.present()];
    }

    fn quit(&mut self, machine: &Machine, case: &str) {
        let mut run = self.run.take().unwrap();
        if run.finish() {
            if !run.is_blind {
                // A run that says all is well has left exactly its save, if only in a killed run's journal.
                self.states = vec![self.present()];
                self.has_failed = false;
                if run.program.failures() == 0 {
                    self.is_on_disk(machine, case);
                }
            }
        } else {
            assert!(run.program.failures() > 0 || run.program.is_dead(), "{case}: it failed on a sound disk");
            self.has_failed |= run.program.failures() > 0;
        }
        run.program.kill();
    }

    /// Once the disk works again, the game needs only to keep running for its save to arrive.
    fn wait_for_a_sound_disk(&mut self, machine: &Machine, case: &str) {
        let (plan, run) = (machine.set_faults(None), self.run.as_mut().unwrap());
        for _ in 0..60 {
            machine.pass(Duration::from_secs(1));
            run.end_tick();
        }
        machine.set_faults(plan);
        if !run.is_blind {
            let warnings = run.reporter.problems();
            assert!(warnings.is_empty(), "{case}: {warnings:?}");
            self.is_on_disk(machine, case);
        }
    }
}

/// Returns how many disk operations it made.
fn play(seed: u64, steps: usize, plan: FaultPlan, case: &str) -> usize {
    let (machine, mut random) = (Machine::new(seed), Random::new(seed));
    machine.set_faults(Some(plan));
    let player = |prefix| Player { prefix, run: None, states: vec![Numbers::new()], has_failed: false };
    let mut players = [player("left"), player("right")];
    for _ in 0..steps {
        machine.pass(Duration::from_millis(random.below(80)));
        let (player, choice) = (&mut players[random.below(2) as usize], random.below(20));
        player.run.take_if(|run| run.program.is_dead());
        match (&player.run, choice) {
            (None, ..4) => player.start(&machine, &["mod"], case),
            (None, _) => player.start(&machine, &[], case),
            (Some(run), 0) => run.program.kill(),
            (Some(_), 1 | 2) => player.quit(&machine, case),
            (Some(_), 3) => player.wait_for_a_sound_disk(&machine, case),
            (Some(_), _) => player.tick(&mut random),
        }
    }

    // The power comes back, and one quiet run leaves everything in `save.ron`.
    players.iter().flat_map(|player| &player.run).for_each(|run| run.program.kill());
    machine.set_faults(None);
    let mut last = Run::start(&machine, &[]);
    assert!(last.finish() && last.reporter.problems().is_empty(), "{case}: {:?}", last.reporter.problems());
    for player in &mut players {
        player.accept(only(player.prefix, numbers_of(&last.data)), case);
        player.is_on_disk(&machine, case);
    }
    assert!(!machine.paths().iter().any(|path| path.ends_with(".journal")), "{case}: {:?}", machine.paths());
    machine.operations()
}

/// Makes one operation fail, and notes its name.
fn fail_at(number: usize, fault: Fault, names: &Arc<Mutex<BTreeSet<&'static str>>>) -> FaultPlan {
    let names = names.clone();
    Box::new(move |present, name| {
        (present == number).then(|| {
            names.lock().unwrap().insert(name);
            fault
        })
    })
}

#[test]
fn nothing_is_lost_whichever_single_disk_operation_fails() {
    let names = Arc::default();
    for seed in 0..4 {
        for number in 0..play(seed, 40, Box::new(|_, _| None), "no fault") {
            for fault in FAULTS {
                play(seed, 40, fail_at(number, fault, &names), &format!("seed {seed}, {fault:?} at {number}"));
            }
        }
    }
    let all = ["append", "create_folder", "create_locked", "list", "lock", "metadata", "open", "remove", "replace"];
    assert_eq!(*names.lock().unwrap(), all.into());
}

/// Fails operations at random, alone and in runs.
pub fn unreliable(seed: u64, faults: &'static [Fault]) -> FaultPlan {
    let mut random = Random::new(!seed);
    let (rarity, mut outage) = ([4, 15, 60][random.below(3) as usize], 0);
    Box::new(move |_, _| {
        if random.below(rarity * 10) == 0 {
            outage = random.below(40);
        }
        if outage > 0 {
            outage -= 1;
            return Some(Fault::Fail);
        }
        (random.below(rarity) == 0).then(|| faults[random.below(faults.len() as u64) as usize])
    })
}

#[test]
fn nothing_is_lost_on_a_disk_that_keeps_failing() {
    let round = |seed: u64| {
        let faults = if seed.is_multiple_of(2) { &FAULTS[..] } else { &FAULTS[..2] };
        play(seed, 120, unreliable(seed, faults), &format!("seed {seed}"));
    };
    // In this one an append fails while an older write is under way, and then the other copy writes.
    round(4999);
    crate::support::rounds("failing disks", 600, round);
}

#[test]
fn a_mod_that_erases_the_save_always_leaves_a_copy() {
    let precious = Numbers::from([("gold".into(), 100), ("level".into(), 7)]);
    let erase = |plan: FaultPlan, case: &str| {
        let machine = Machine::new(0);
        machine.write(SAVE, r#"(version: 1, data: {"gold": 100, "level": 7})"#);
        machine.set_faults(Some(plan));
        // It comes back under other names and with other mods, to push the good copy out.
        for mods in [&["evil"][..], &["evil", "other"], &[], &["evil"]] {
            let mut run = Run::start(&machine, mods);
            for number in 0..3 {
                if !mods.is_empty() {
                    run.set("gold", None);
                    run.set("level", Some(number));
                }
                run.end_tick();
                machine.pass(Duration::from_secs(3600));
            }
            run.finish();
            run.program.kill();
        }
        machine.set_faults(None);
        let mut run = Run::start(&machine, &[]);
        let copies = run.store.copies();
        let mut kept = copies.iter().map(|copy| run.store.read_copy(copy).unwrap()).chain([run.data.clone()]);
        assert!(kept.any(|data| numbers_of(&data) == precious), "{case}: {:?}", machine.paths());
        machine.operations()
    };
    for number in 0..erase(Box::new(|_, _| None), "no fault") {
        for fault in FAULTS {
            erase(fail_at(number, fault, &Arc::default()), &format!("{fault:?} at {number}"));
        }
    }
    (0..200).for_each(|seed| _ = erase(unreliable(seed, &FAULTS), &format!("seed {seed}")));
}

#[test]
fn a_mods_removal_never_reaches_the_disk_ahead_of_its_copy() {
    let remove = |plan: FaultPlan, case: &str| {
        let machine = Machine::new(0);
        let mut run = Run::start(&machine, &["sleeper"]);
        run.set("gold", Some(100));
        run.end_tick();
        assert!(run.finish());
        machine.set_faults(Some(plan));
        run.data.set(&"gold".into(), Value::Nil, Room::Mods).unwrap();
        run.end_tick();
        run.finish();
        run.program.kill();
        machine.set_faults(None);
        let mut run = Run::start(&machine, &["sleeper"]);
        let copies = run.store.copies();
        let mut kept = copies.iter().map(|copy| run.store.read_copy(copy).unwrap()).chain([run.data.clone()]);
        assert!(kept.any(|data| data.get("gold").is_some()), "{case}");
        machine.operations()
    };
    for number in 0..remove(Box::new(|_, _| None), "no fault") {
        for fault in FAULTS {
            remove(fail_at(number, fault, &Arc::default()), &format!("{fault:?} at {number}"));
        }
    }
}

#[test]
fn the_copy_from_before_a_mod_outlasts_any_number_of_later_ones() {
    let machine = Machine::new(0);
    machine.write(SAVE, r#"(version: 1, data: {"gold": 100})"#);
    for number in 0..100 {
        let mut run = Run::start(&machine, if number % 2 == 0 { &["evil"] } else { &[] });
        machine.pass(Duration::from_secs(1));
        run.set("gold", Some(-number));
        run.end_tick();
        run.set("gold", Some(-number - 1000));
        machine.pass(Duration::from_secs(3600));
        run.end_tick();
        assert!(run.finish());
    }
    let mut run = Run::start(&machine, &[]);
    let copies = run.store.copies();
    // Of each kind the newest stay, and besides those one for each of these five days.
    assert!((25..=32).contains(&copies.len()), "{}", copies.len());
    assert!(
        copies.iter().filter(|copy| copy.age(run.program.platform().clock.since_epoch()).as_secs() > 30 * 3600).count()
            >= 3
    );
    let oldest = copies.last().unwrap();
    assert_eq!((oldest.added_mods(), numbers_of(&run.store.read_copy(oldest).unwrap())["gold"]), (vec!["evil"], 100));
}

#[test]
fn a_save_that_is_deleted_or_damaged_during_a_run_is_written_again_whole() {
    let harm = |damage: Option<&str>, plan: FaultPlan| {
        let machine = Machine::new(0);
        machine.write(SAVE, r#"(version: 1, data: {"old": 1})"#);
        let mut run = Run::start(&machine, &[]);
        run.set("new", Some(2));
        run.end_tick();
        assert!(run.finish());
        match damage {
            Some(text) => machine.write(SAVE, text),
            None => machine.remove(SAVE),
        }
        machine.set_faults(Some(plan));
        run.set("newer", Some(3));
        run.end_tick();
        assert!(run.finish());
        assert_eq!(numbers_in(&machine.read(SAVE).unwrap()).into_values().collect::<Vec<_>>(), [2, 3, 1]);
        assert_eq!(machine.read(format!("{FOLDER}/save.damaged-1.ron")).as_deref(), damage);
        machine.operations()
    };
    let names = Arc::default();
    for damage in [None, Some("(version: 1, da")] {
        for number in 0..harm(damage, Box::new(|_, _| None)) {
            FAULTS[..2].iter().for_each(|fault| _ = harm(damage, fail_at(number, *fault, &names)));
        }
    }
    assert!(names.lock().unwrap().contains("rename"));
}
