//! Random edits to random scenes. The running game is the model: the saved file must load to the same world.
//! `EDIT_SEEDS=1000` tries more of them.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Bench, MAIN, OnConflict, Subject, sheet};

const OTHERS: [(&str, &str); 4] = [
    (
        "scenes/base.ron",
        r#"(fog: (near: 5), entities: [
            (name: "wall", tags: ["old"], body: (bounce: 0.5), children: [(name: "top", mesh: "cone"), (mesh: "cube")]),
            (name: "gate", prefab: "tower", script: "door", props: (speed: 3)),
            (name: "eye", position: (0, 2, 9), look_at: (1, 1, 1), camera: ()),
            (mesh: "plane"),
        ])"#,
    ),
    ("scenes/prefabs/post.ron", r#"(mesh: "cylinder", color: "red", children: [(name: "lamp", light: (range: 3))])"#),
    (
        "scenes/prefabs/tower.ron",
        r#"(collider: (size: 2), children: [(name: "left", prefab: "post"), (prefab: "post")])"#,
    ),
    ("scripts/door.lua", "return { props = { speed = 1, word = 'a', list = {} } }"),
];

const WRITTEN: [&str; 9] = [
    "position: (1.0, /* up */ 2, -3e0)",
    "rotation: [0, 90, 0]",
    "scale: 2",
    "color: \"teal\"",
    "tags: [\"a\", /* ) */ \"b\",]",
    "body: Some((drag: 1))",
    "collider: false",
    "material: {\"unlit\": true}",
    "children: []",
];

const EDITS: [(&str, &[&str]); 19] = [
    ("position", &["(1, 2, 0.1)", "(None, -7.25, None)", "(3, None, None)"]),
    ("rotation", &["(0, 45, 0)", "(10, 20, 30)"]),
    ("scale", &["3", "(2, 0.5, 2)"]),
    ("color", &["\"#123456\"", "(0.1, 0.2, 0.3, 0.4)", "\"white\""]),
    ("visible", &["true", "false"]),
    ("name", &["\"re \\\"named\\\" 名\""]),
    ("mesh", &["\"sphere\"", "false"]),
    ("tags", &["[]", "[\"old\", \"b\", \"// c\"]", "[\"b\"]"]),
    ("body", &["true", "false"]),
    ("body.bounce", &["0", "0.25"]),
    ("collider", &["true", "false"]),
    ("collider.size", &["1", "(1, 2, 3)"]),
    ("collider.ignore", &["[]", "[\"a\"]"]),
    ("material.tiling", &["[2, 1]"]),
    ("material.cutout", &["0.5", "false"]),
    ("light", &["true", "false"]),
    ("script", &["\"door\"", "false"]),
    ("props.word", &["\"two\\nlines\"", "\"7\""]),
    ("props.list", &["[1, 2]", "(a: (1, 2, 3), b: [])"]),
];
const SETTINGS: [(&str, &[&str]); 4] =
    [("gravity", &["(0, -1, 0)"]), ("fog", &["true", "false"]), ("fog.far", &["50"]), ("sky.top", &["\"navy\""])];

fn pick<T: Copy>(random: &mut Pcg64, choices: &[T]) -> T {
    *choices.choose(random).unwrap()
}

/// Items in brackets, on one line or on several, with or without a last comma.
fn bracketed(random: &mut Pcg64, [open, close]: [&str; 2], items: &[String], indent: &str) -> String {
    let last = if items.is_empty() { "" } else { pick(random, &["", ",", " ,"]) };
    if random.random_bool(0.5) {
        return format!("{open}{}{last}{close}", items.join(pick(random, &[", ", ",", " /* , */ , "])));
    }
    let between = format!(",{}\n{indent}  ", pick(random, &["", " // ),"]));
    format!("{open}\n{indent}  {}{last}\n{indent}{close}", items.join(&between))
}

fn entity(random: &mut Pcg64, first: &str) -> String {
    let chosen = WRITTEN.iter().filter(|_| random.random_bool(0.3)).map(ToString::to_string);
    let chosen = chosen.filter(|field| !first.contains("children") || !field.contains("children"));
    let fields: Vec<String> = [first.to_owned()].into_iter().chain(chosen).collect();
    let open = pick(random, &["(", "Entity("]);
    bracketed(random, [open, ")"], &fields, "    ")
}

/// The text, and the stretches of it that no edit may touch.
fn scene(random: &mut Pcg64) -> (String, Vec<String>) {
    let firsts = [
        "name: \"wall\"",
        "name: \"gate\", children: [(name: \"left\", scale: 3)]",
        "name: \"own\", children: [(mesh: \"cube\"), (mesh: \"cube\")]",
        "prefab: \"tower\"",
        "prefab: \"post\"",
        "mesh: \"cube\"",
    ];
    let firsts: Vec<&str> = firsts.into_iter().filter(|_| random.random_bool(0.6)).collect();
    let mut entities: Vec<String> = firsts.into_iter().map(|first| entity(random, first)).collect();
    let mut kept = vec!["// The head.".to_owned(), "/* The tail. */".into()];
    if random.random_bool(0.7) {
        kept.push(entity(random, "name: \"untouched\""));
        entities.insert(random.random_range(0..=entities.len()), kept[2].clone());
    }
    for (index, entity) in entities.iter_mut().enumerate() {
        kept.push(format!("/* note {index} */"));
        *entity = format!("{} {entity}", kept[kept.len() - 1]);
    }
    let mut fields = vec!["extends: \"base\"".to_owned()];
    fields.extend(random.random_bool(0.4).then(|| "sky: \"black\"".into()));
    if !entities.is_empty() || random.random_bool(0.5) {
        fields.push(format!("entities: {}", bracketed(random, ["[", "]"], &entities, "  ")));
    }
    let text = format!("{}\n{}\n{}", kept[0], bracketed(random, ["(", ")"], &fields, ""), kept[1]);
    if random.random_bool(0.3) {
        let crlf = |text: &String| text.replace('\n', "\r\n");
        return (format!("\u{feff}{}", crlf(&text)), kept.iter().map(crlf).collect());
    }
    (text, kept)
}

fn edit(random: &mut Pcg64, bench: &mut Bench, log: &mut Vec<String>) {
    let stage = bench.session.runtime().stage();
    let is_free = |entity: &_| stage.label(*entity) != "untouched" && !stage.is_fallback_camera(*entity);
    let entity = stage.world.entities().filter(is_free).collect::<Vec<_>>().choose(random).copied();
    let entity = entity.filter(|_| random.random_bool(0.9));
    let label = entity.map_or("the scene", |entity| stage.label(entity)).to_owned();
    drop(stage);
    let kind = random.random_range(0..16);
    let subject = Subject::of_entity_or_scene(&bench.session, entity);
    let (path, values) = pick(random, if entity.is_some() { &EDITS[..] } else { &SETTINGS });
    let (value, added) = (pick(random, values), pick(random, &["(prefab: \"tower\")", "(mesh: \"cone\")"]));
    let outcome = match kind {
        0 => bench.add_entity(&subject, added),
        1 => bench.duplicate(&subject),
        2 => bench.delete(&subject),
        3 | 4 => bench.undo().map(drop),
        5 => bench.redo().map(drop),
        _ => bench.set_field(&subject, &path.split('.').collect::<Vec<_>>(), &sheet::parse_user_input(value).unwrap()),
    };
    log.push(format!("{kind} on {label}: {path} = {value}, {added}: {outcome:?}"));
    // What cannot be saved has said so, and must not stay in the model.
    if !bench.summary().unsavable.is_empty() {
        log.push(format!("unsavable: {:?}", bench.undo()));
    }
}

#[test]
fn random_edits_save_to_the_same_world_and_touch_nothing_else() {
    let (seeds, mut changed) = (std::env::var("EDIT_SEEDS").map_or(60, |seeds| seeds.parse().unwrap()), 0);
    for seed in 0..seeds {
        let random = &mut Pcg64::seed_from_u64(seed);
        let (text, kept) = scene(random);
        let (mut bench, mut log) = (Bench::new(&[&OTHERS[..], &[(MAIN, &text)]].concat()), Vec::new());
        for _ in 0..3 {
            let before = bench.text();
            (0..random.random_range(1..8)).for_each(|_| edit(random, &mut bench, &mut log));
            let (edited, outcome) = (bench.world(), bench.save_scene(OnConflict::Fail));
            log.push("save".into());
            let saved = bench.text();
            let story = format!("seed {seed}\n{}\n{before}\n{saved}", log.join("\n"));
            assert!(outcome.is_ok(), "{outcome:?}\n{story}");
            changed += u64::from(saved != before);
            bench.reload();
            let running = bench.world();
            if random.random_bool(0.5) {
                bench.seek(0);
            }
            for (world, what) in [(bench.saved_world(), "file"), (running, "game"), (bench.world(), "rewind")] {
                let odd = world.lines().zip(edited.lines()).find(|(one, other)| one != other);
                assert!(world == edited, "the {what} differs: {odd:#?}\n{story}");
            }
            assert!(kept.iter().all(|stretch| saved.contains(stretch)), "{story}");
            assert_eq!(saved.starts_with('\u{feff}'), text.starts_with('\u{feff}'), "{story}");
            let carriage_returns = if text.contains('\r') { saved.matches('\n').count() } else { 0 };
            assert_eq!(saved.matches("\r\n").count(), carriage_returns, "{story}");
        }
        for (path, text) in OTHERS {
            assert_eq!(std::fs::read_to_string(bench.folder.path().join(path)).unwrap(), text);
        }
    }
    assert!(changed > seeds * 2, "only {changed} of the saves wrote anything");
}

/// Makes the random edits of a seed, with a save now and then, so that some undo steps reach back past one.
fn edited_bench(seed: u64) -> (Bench, Vec<String>) {
    let random = &mut Pcg64::seed_from_u64(seed);
    let (text, _) = scene(random);
    let mut bench = Bench::in_window(&[&OTHERS[..], &[(MAIN, &text)]].concat());
    let mut log = vec![format!("seed {seed}"), text];
    for _ in 0..random.random_range(4..24) {
        edit(random, &mut bench, &mut log);
        if random.random_bool(0.06) {
            bench.save();
            log.push("save".into());
        }
    }
    (bench, log)
}

#[test]
fn random_edits_that_are_restored_after_a_crash_save_as_they_would_have() {
    let seeds = std::env::var("EDIT_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let mut restored_steps = 0;
    for seed in 0..seeds {
        let (mut direct, log) = edited_bench(seed);
        let story = log.join("\n");
        let edited_world = direct.world();
        let step_count = direct.summary().unsaved;
        let expected_text = direct.save();

        let mut bench = edited_bench(seed).0.crash();
        let world_in_files = bench.world();
        assert_eq!(bench.offered().len(), step_count, "{story}");
        let report = bench.restore();
        assert!(report.problems.is_empty(), "{:?}\n{story}", report.problems);
        // Restored edits outlast another crash.
        if seed % 2 == 0 {
            bench = bench.crash();
            bench.restore();
        }
        assert_eq!(bench.summary().unsaved, step_count, "{story}");
        assert_eq!(bench.world(), edited_world, "restored\n{story}");

        if seed % 3 == 0 {
            for _ in 0..step_count {
                bench.undo().expect(&story);
            }
            assert_eq!(bench.world(), world_in_files, "undone\n{story}");
            assert_eq!(bench.data_files().len(), 0, "{story}");
            for _ in 0..step_count {
                bench.redo().expect(&story);
            }
            assert_eq!(bench.world(), edited_world, "redone\n{story}");
        }
        assert_eq!(bench.save(), expected_text, "{story}");
        assert_eq!(bench.data_files().len(), 0, "{story}");
        restored_steps += step_count as u64;
    }
    assert!(restored_steps > seeds * 2, "only {restored_steps} steps were restored");
}
