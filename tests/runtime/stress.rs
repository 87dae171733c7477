//! Seeded stress, quick by default. `STRESS_SECONDS=600 cargo test stress -- --nocapture` runs each for longer.

use std::path::Path;
use std::rc::Rc;

use coracle::app::native_platform;
use coracle::base::{Random, Source};
use coracle::data::{Entry, Value, parse};
use coracle::files::{Files, Layer};
use coracle::frame::Frame;
use coracle::frame::ui::Widget;
use coracle::input::{Button, Click, Event, WidgetChange};
use coracle::runtime::{Options, RecordedTick, Recording, Reporter, Runtime, SaveStore};
use coracle::scene::Library;
use coracle::stage::Start;
use glam::Vec2;

use super::game::{Folder, Game};
use crate::support::allocations::bytes_held;
use crate::support::rounds;
use crate::support::simulation::Machine;

/// The types of a signature's parameters, or a field's type.
fn parameters(signature: &str) -> Vec<&str> {
    let Some((_, rest)) = signature.split_once('(') else { return vec![signature] };
    let (mut kinds, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, letter) in rest.char_indices() {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        if depth < 0 || depth == 0 && letter == ',' {
            kinds.extend(
                rest[start..at]
                    .split_once(": ")
                    .map(|(_, kind)| kind.trim_end_matches('?').rsplit("string | ").next().unwrap()),
            );
            start = at + 1;
        }
        if depth < 0 {
            break;
        }
    }
    kinds
}

#[test]
fn the_api_survives_any_call_from_any_callback() {
    let describe = |entry: &coracle::script::api::Entry| {
        format!(
            "(name: {:?}, is_function: {}, parameters: {:?}),",
            entry.name,
            entry.is_function(),
            parameters(entry.signature)
        )
    };
    let names: String =
        coracle::script::api::entries().filter(|entry| entry.parts().0 != "Test").map(describe).collect();
    let scene = format!(
        r#"(script: "chaos", props: (names: [{names}]), entities: [(position: (0, -2, 0), scale: (20, 1, 20), collider: ())])"#
    );
    let layer = Layer::open(&native_platform().disk, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lua")).unwrap();
    let library = Rc::new(Library::new(
        Files::new(layer).with_mod(Layer::in_memory("chaos", [("scenes/chaos.ron".into(), scene.into())])),
    ));
    let (mut calls, mut accepted) = (0, 0);
    rounds("api", 12, |seed| {
        let play = || {
            let mut runtime =
                Runtime::new(&native_platform(), library.clone(), Rc::default(), Start::new("chaos", seed)).unwrap();
            runtime.load(Start::new("chaos", seed)).unwrap();
            for _ in 0..60 {
                let click = Click { button: Button::MOUSE_LEFT, at: Vec2::splat(0.5), aspect: 1.0, blend: 0.5 };
                // The only errors that a script's `pcall` does not see are those that a system finds later.
                if let Err(problem) = runtime.tick(&[Event::Click(click)]) {
                    assert!(
                        !problem.message.contains("time limit")
                            && ["loop", "limit of"].iter().any(|part| problem.message.contains(part)),
                        "seed {seed}: {problem}"
                    );
                }
                let stage = runtime.stage();
                stage.draw(0.5, &mut Frame::default());
                assert!(
                    stage.world.transform_numbers().iter().all(|column| column.iter().all(|number| number.is_finite())),
                    "seed {seed}"
                );
            }
            runtime.edit(&coracle::input::Edit::Console("self.calls, self.accepted".into())).unwrap();
            let counts: Vec<u64> = runtime.stage().output.replies.iter().map(|count| count.parse().unwrap()).collect();
            (runtime.checksum(), counts)
        };
        let played = play();
        assert_eq!(played, play(), "seed {seed} does not replay");
        (calls, accepted) = (calls + played.1[0], accepted + played.1[1]);
    });
    println!("{calls} calls, of which {accepted} were accepted");
    assert!(accepted * 4 > calls && accepted * 10 < calls * 9);
}

/// `sample` with a few bytes changed, cut, repeated, or taken from `words`.
fn mutate(sample: &[u8], words: &[&str], random: &mut Random) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for _ in 0..=random.below(3) {
        let start = random.below(bytes.len() as u64 + 1) as usize;
        let span = start..(start + random.below(12) as usize).min(bytes.len());
        let new = match random.below(5) {
            0 => vec![random.bits() as u8],
            1 => Vec::new(),
            2 => bytes[span.clone()].repeat(3),
            _ => words[random.below(words.len() as u64) as usize].into(),
        };
        bytes.splice(if random.below(2) == 0 { span } else { start..start }, new);
    }
    bytes
}

const RON_WORDS: &[&str] = &[
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\"",
    "'",
    "\\",
    "/*",
    "//",
    "r#\"",
    "é",
    "\r",
    "1e99",
    "-",
    "0",
    "None",
    "Some(",
    "false",
    "remove: true,",
    "prefab: \"b\",",
    "prefab: \"a\",",
    "extends: \"main\",",
    "name: \"x\",",
    "children: [(prefab: \"a\")],",
    "scale: 0,",
    "look_at: (0, 0, 0),",
    "3e38",
];

#[test]
fn scene_merging_survives_damaged_files() {
    let samples = [
        (
            "scenes/main.ron",
            r#"(extends: "base", sky: "red", entities: [(name: "x", prefab: "b", body: false, children: [(name: "c", remove: true)]), (tags: ["é"])])"#,
        ),
        (
            "scenes/base.ron",
            r##"Scene(title: "T\n", entities: [(name: "x", prefab: "a", position: [1, 2.5, 3], color: "#ff0000"), (camera: (fov: 50), look_at: (1, 0, 1))])"##,
        ),
        (
            "scenes/prefabs/a.ron",
            r#"(mesh: "cube", body: (bounce: 0.5), collider: (size: (1, 2, 3)), children: [(name: "c", scale: 2)])"#,
        ),
        (
            "scenes/prefabs/b.ron",
            r#"(prefab: "a", tags: ["b"], /* note */ light: (kind: "point"), material: (params: {"k": 1}))"#,
        ),
    ];
    let mut sound = 0;
    rounds("scenes", 4000, |seed| {
        let mut random = Random::new(seed);
        let damaged = random.below(4) as usize;
        let file = |(at, (path, text)): (usize, &(&str, &str))| {
            (
                path.to_string(),
                if at == damaged { mutate(text.as_bytes(), RON_WORDS, &mut random) } else { (*text).into() },
            )
        };
        let library = Rc::new(Library::new(Files::new(Layer::in_memory("game", samples.iter().enumerate().map(file)))));
        match library.scene("main") {
            Ok(scene) => {
                let mut stage = coracle::stage::Stage::new(library, Rc::default(), scene, Start::new("main", 1), 0);
                sound += usize::from(stage.populate().is_ok());
            }
            Err(problems) => assert!(
                problems.0.iter().all(|problem| problem.to_string().starts_with("scenes/")),
                "seed {seed}: {problems}"
            ),
        }
    });
    assert!(sound > 50);
}

#[test]
fn a_save_is_read_whole_or_set_aside() {
    let sample = r#"(version: 1, data: {"best": {"a/b": 11, 2: (1, 2, 3)}, "name": "é\"\u{1}", "list": [1e-9, true, (k: [])], "n": -0.5})"#;
    let folder = tempfile::tempdir().unwrap();
    rounds("saves", 2000, |seed| {
        let bytes = mutate(sample.as_bytes(), RON_WORDS, &mut Random::new(seed));
        let [path, aside] = ["save.ron", "save.damaged-1.ron"].map(|name| folder.path().join(name));
        std::fs::write(&path, &bytes).unwrap();
        let store = SaveStore::open(&native_platform(), folder.path().into(), &mut Reporter::new(None));
        let kept = if path.exists() { path } else { aside };
        assert_eq!(std::fs::read(&kept).unwrap(), bytes, "seed {seed}");
        std::fs::remove_file(kept).unwrap();
        let mut again = coracle::stage::SaveData::default();
        again
            .read_fields(&parse(&Source::new("again", format!("({})", store.data().all_to_fields()))).unwrap())
            .unwrap();
        assert_eq!(again, *store.data(), "seed {seed}");
    });
}

#[test]
fn replays_survive_damaged_files() {
    let script = "return { props = { round = 1 }, on_click = function() end, ui = function() ui.slider('Again', input.wheel()) end }";
    let files = Files::from_texts(&[
        ("scenes/main.ron", r#"(script: "main", entities: [(collider: ())])"#),
        ("scripts/main.lua", script),
    ]);
    let mut runtime =
        Runtime::new(&native_platform(), Rc::new(Library::new(files)), Rc::default(), Start::new("main", 1)).unwrap();
    let mut opened = 0;
    rounds("replays", 1000, |seed| {
        let bytes = mutate(
            include_bytes!("format-1.replay"),
            &["\u{7f}\u{7f}", "\u{1}\u{1}\u{7}", "\u{2}\u{1}", "\u{3}", "\u{ffff}\u{ffff}\u{ffff}"],
            &mut Random::new(seed),
        );
        let Ok(recording) = Recording::from_bytes(&bytes) else { return };
        opened += 1;
        if runtime.load(recording.start.clone()).is_ok() {
            for record in recording.records() {
                match (&record, record.tick()) {
                    (coracle::runtime::Record::Edit(edit), _) => _ = runtime.edit(edit),
                    (_, Some(RecordedTick { events, .. })) => {
                        runtime.tick(events).unwrap_or_else(|problem| panic!("seed {seed}: {problem}"))
                    }
                    _ => {}
                }
            }
        }
    });
    assert!(opened > 50);
}

/// Rust's and Luau's memory together, without garbage. It leaves out the free part of Luau's pages, which come and go
/// 32 KiB at a time.
pub fn memory(game: &Game) -> isize {
    let vm = game.session.runtime().vm();
    vm.collect_garbage();
    let unused = vm.memory() - vm.object_memory();
    bytes_held() - unused as isize
}

#[test]
fn reloads_keep_only_their_texts_and_the_snapshots() {
    let script = |version: usize| {
        format!(
            "local M, n = {{ props = {{ size = 1 }} }}, 0\nfunction M:init() self.base = {} events.on('x', print) end\nfunction M:update() n += 1 print(self.base, {version}) end\nreturn M",
            version / 50
        )
    };
    let folder = Folder::with_script(&script(0));
    let files = folder.files();
    // Memory is counted by thread, and a watchdog's thread would free some of what this one has allocated.
    let platform = Machine::new(0).start_process().platform();
    let mut game = Game::on(
        platform,
        folder,
        files,
        Options { props: vec![Entry::new("size", Value::Number(2.0))], ..Options::default() },
    );
    let (mut settled, mut count) = (0, 0);
    let beside_snapshots = |game: &Game| memory(game) - game.session.snapshot_bytes() as isize;
    rounds("reloads", 150, |version| {
        let version = version as usize;
        game.folder
            .write("scenes/main.ron", format!(r#"(script: "main", entities: [(name: "e{version}", collider: ())])"#));
        game.save("scripts/main.lua", &script(version));
        assert_eq!(game.step(1), format!("{}\t{version}", version / 50));
        if version == 70 {
            settled = beside_snapshots(&game);
        }
        count = version as isize - 70;
    });
    let grown = (beside_snapshots(&game) - settled) / count;
    assert!(grown < 5_000, "{grown} bytes for each edit");
}

/// Plays a bundled game with random clicks, keys and presses, and returns its memory and entity count in each quarter.
fn soak(scene: &str, minutes: u64, may_press: impl Fn(&str) -> bool) -> Vec<(isize, usize)> {
    let mut runtime = Runtime::new(
        &native_platform(),
        Rc::new(Library::new(Files::new(Layer::bundled()))),
        Rc::default(),
        Start::new(scene, 1),
    )
    .unwrap();
    let manifest = Rc::new(runtime.stage().library.manifest().unwrap());
    runtime.stage_mut().manifest = manifest;
    runtime.load(Start::new(scene, 1)).unwrap();
    let mut random = Random::new(2);
    let mut second = |runtime: &mut Runtime| {
        for _ in 0..6 {
            let at = Vec2::new(random.unit() as f32, random.range(0.2, 0.8) as f32);
            let key = ["w", "a", "s", "d"][random.below(4) as usize];
            let mut events =
                vec![Event::Click(Click { button: Button::MOUSE_LEFT, at, aspect: 16.0 / 9.0, blend: 0.5 })];
            events.push(Event::Button(Button::named(key).unwrap(), random.below(2) == 0));
            let id = |widget: &Widget| {
                if let Widget::Button { id, text, .. } = widget {
                    may_press(text).then(|| id.to_string())
                } else {
                    None
                }
            };
            let buttons: Vec<String> = runtime.stage().ui.shown().widgets().filter_map(id).collect();
            let pressed = buttons.get(random.below(12) as usize).cloned();
            events.extend(pressed.map(|id| Event::Widget { id, change: WidgetChange::Pressed }));
            for tick in 0..10 {
                runtime.tick(if tick == 0 { &events } else { &[] }).unwrap();
                runtime.load_next().unwrap();
                runtime.stage_mut().output.sounds.clear();
            }
        }
        runtime.stage().world.count()
    };
    let quarter = |_| {
        let most = (0..minutes * 15).map(|_| second(&mut runtime)).max().unwrap();
        runtime.vm().collect_garbage();
        (bytes_held(), most)
    };
    (0..4).map(quarter).collect()
}

fn assert_flat(scene: &str, quarters: &[(isize, usize)]) {
    let (early, late) = (quarters[0].0.max(quarters[1].0), quarters[3].0);
    println!(
        "{scene}: {:?}",
        quarters.iter().map(|(bytes, entities)| (bytes - quarters[0].0, entities)).collect::<Vec<_>>()
    );
    assert!(late - early < 300_000 && quarters[3].1 <= quarters[0].1.max(quarters[1].1) + 40, "{scene}: {quarters:?}");
}

#[test]
fn an_hour_of_endless_keeps_entities_and_memory_flat() {
    assert_flat("endless", &soak("disks/classic", 60, |button| button == "Endless"));
}

#[test]
fn each_game_survives_random_input() {
    let minutes = if std::env::var_os("STRESS_SECONDS").is_some() { 60 } else { 2 };
    for scene in ["river/classic", "disks/classic", "ufo/classic", "patrol/classic"] {
        assert_flat(scene, &soak(scene, minutes, |button| button != "Menu"));
    }
}
