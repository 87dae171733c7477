//! Any program gives the same run: in another process, under the overlay, after a rewind, and when interpreted.
//!
//! The oracle is the plainest run of the program, which takes no snapshot and which nothing looks at.

use std::time::Duration;

use coracle::app::native_platform;
use coracle::base::Random;
use coracle::data::Value;
use coracle::editor::authoring::{Authoring, Subject};
use coracle::frame::Frame;
use coracle::platform::Platform;
use coracle::runtime::{Options, Watched, WatchedField};

use super::game::{Folder, Game};
use super::habits::{self, ACTOR, LATE_MODULE};
use crate::support::rounds;

const TICKS: u64 = 120;
const SCRIPT: &str = "scripts/main.lua";

fn folder(program: &str) -> Folder {
    Folder::with(&[
        ("scenes/main.ron", r#"(script: "main", entities: [(name: "actor", script: "actor"), (script: "actor")])"#),
        (SCRIPT, program),
        ("scripts/late.lua", LATE_MODULE),
        ("scripts/actor.lua", ACTOR),
    ])
}

fn open(platform: Platform, program: &str, options: Options) -> Game {
    let folder = folder(program);
    let files = folder.files();
    Game::on(platform, folder, files, options)
}

fn with_overlay(seed: u64) -> Options {
    Options { seed, has_overlay: true, has_player: true, ..Options::default() }
}

/// Runs a tick, and returns what it printed with its checksum.
fn tick(game: &mut Game) -> String {
    game.session.tick(Vec::new());
    assert!(!game.session.is_halted(), "{}", game.reported());
    format!("{}{:x}", game.printed(), game.session.runtime().checksum())
}

fn all_ticks(game: &mut Game) -> Vec<String> {
    (0..TICKS).map(|_| tick(game)).collect()
}

/// Does one of the things that the overlay does between two ticks. None of them may change the game.
fn look_at(game: &mut Game, random: &mut Random) {
    let session = &mut game.session;
    let actor = session.runtime().stage().roots[0];
    match random.below(16) {
        0..=2 => session.runtime_mut().set_profiling(random.below(3) > 0),
        3..=5 => {
            assert!(!session.runtime().vm().script_state(None).is_empty());
            assert!(!session.runtime().vm().script_state(Some(actor)).is_empty());
        }
        6 => session.frame(random.unit() as f32, &mut Frame::default()),
        7 => _ = session.runtime().vm().observer().take_events(),
        8 if random.below(4) == 0 => assert!(session.runtime().vm().read_graph().ids().len() > 1),
        9 if random.below(2) == 0 => {
            let mut authoring = Authoring::default();
            let subject = Subject::of(session, actor);
            authoring.drag_field(session, &subject, &["props", "gains"], &Value::List(Vec::new())).unwrap();
            authoring.cancel_drag(session);
        }
        10 if random.below(4) == 0 => {
            session.set_paused(true);
            session.prepare_steps_back();
            let watched = Watched { entity: None, field: WatchedField::OfScript("absent".into()) };
            session.find_last_change(watched, u64::MAX);
            session.advance_rebuild(Duration::from_millis(2));
            session.set_paused(false);
        }
        _ => {}
    }
}

#[test]
fn a_program_of_any_habits_gives_the_same_run_whatever_is_done_around_it() {
    rounds("habits", 12, |seed| {
        let mut random = Random::new(seed);
        let program = habits::program(&mut random);
        let same = |what: &str, got: &[String], expected: &[String]| {
            let first = got.iter().zip(expected).position(|(got, expected)| got != expected);
            assert!(
                got.len() == expected.len() && first.is_none(),
                "seed {seed}, {what}, at {first:?}:\n{}",
                program.text
            );
        };
        let plain = || Options { seed, ..Options::default() };
        let expected = all_ticks(&mut open(native_platform(), &program.text, plain()));

        // The overlay looks at a run, which another process then replays.
        let replay = tempfile::NamedTempFile::new().unwrap();
        let options = Options { record: Some(replay.path().into()), ..with_overlay(seed) };
        let mut game = open(native_platform(), &program.text, options);
        let mut watched = Vec::new();
        let mut snapshots = Vec::new();
        for index in 0..TICKS as usize {
            look_at(&mut game, &mut random);
            if random.below(30) == 0 {
                snapshots.push((index, game.session.runtime().snapshot(snapshots.last().map(|(_, last)| last))));
            }
            watched.push(tick(&mut game));
        }
        same("under the overlay", &watched, &expected);

        let ran = game.folder.run(&format!("--replay {}", replay.path().display()));
        let printed: String = expected.iter().map(|tick| &tick[..=tick.rfind('\n').unwrap()]).collect();
        assert_eq!((ran.status, &*ran.err), (Some(0), ""), "seed {seed}");
        same("in a second process", &[ran.out], &[printed]);

        // The timeline goes to and fro.
        for _ in 0..4 {
            let target = random.below(TICKS);
            game.seek(target);
            let end = TICKS.min(target + 20);
            let mut step = |_| {
                game.session.step();
                tick(&mut game)
            };
            let stepped: Vec<String> = (target..end).map(&mut step).collect();
            same("after a seek", &stepped, &expected[target as usize..end as usize]);
        }

        // Snapshots from any tick are restored in any order.
        while !snapshots.is_empty() {
            let (first, snapshot) = snapshots.swap_remove(random.below(snapshots.len() as u64) as usize);
            let runtime = game.session.runtime_mut();
            runtime.restore(&snapshot);
            let mut replay_tick = |_| {
                runtime.tick(&[]).unwrap();
                format!("{}{:x}", std::mem::take(&mut runtime.stage_mut().output.printed), runtime.checksum())
            };
            let replayed: Vec<String> = (first..TICKS as usize).map(&mut replay_tick).collect();
            same("after restoring", &replayed, &expected[first..]);
        }

        // The scene is loaded again in the VM that has run all of that.
        let runtime = game.session.runtime_mut();
        let start = runtime.stage().start.clone();
        runtime.load(start).unwrap();
        let mut checksum = |_| {
            runtime.tick(&[]).unwrap();
            format!("{:x}", runtime.checksum())
        };
        let checksums: Vec<String> = expected.iter().map(|tick| tick.lines().last().unwrap().into()).collect();
        same("after another scene", &(0..TICKS).map(&mut checksum).collect::<Vec<_>>(), &checksums);

        let interpreting = Platform { allows_machine_code: false, ..native_platform() };
        same("interpreted", &all_ticks(&mut open(interpreting, &program.text, plain())), &expected);

        if !program.sees_collector {
            let edit = "self.unused = { [{}] = true, [print] = string.rep('x', 3e6) }";
            let edited = program.text.replace("--EDIT", edit);
            same("after an idle edit", &all_ticks(&mut open(native_platform(), &edited, plain())), &expected);
        }
    });
}

#[test]
fn a_rebuild_for_an_edit_that_changes_nothing_keeps_the_past() {
    let mut game = Folder::with_script(
        "local Main = {}
        function Main:init()
            self.set, self.sum = {}, 0 --EDIT
            for i = 1, 20 do self.set[{ i = i }] = true end
        end
        function Main:update()
            if time.tick() < 20 then for o in self.set do self.sum += o.i * random.int(1, 99) end end
            print(self.sum)
        end
        return Main",
    )
    .play();
    let before = game.step(30);
    game.land(SCRIPT, "--EDIT", "self.unused = { {}, function() end }");
    assert_eq!(game.step(1), before);
}
