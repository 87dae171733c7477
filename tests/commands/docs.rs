//! The manual's examples and figures.

use std::collections::BTreeMap;
use std::path::Path;

use super::Desk;

/// The examples of these pages are a mod of the bundled games.
const MOD_PAGES: [&str; 2] = ["games.md", "mods.md"];

fn project_file(path: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap().replace("\r\n", "\n")
}

/// The fenced blocks that start with a path in a comment. A later one replaces an earlier one, as a reader would.
fn examples(page: &str) -> BTreeMap<&str, &str> {
    let blocks = page.split("\n```").skip(1).step_by(2).filter_map(|block| Some(block.split_once('\n')?.1));
    let path_of = |block: &'_ str| {
        let path = block.lines().next()?.strip_prefix("// ").or(block.lines().next()?.strip_prefix("-- "))?;
        (coracle::files::is_game_file(path) && !path.contains(' ')).then_some(3..3 + path.len())
    };
    blocks.filter_map(|block| Some((&block[path_of(block)?], block))).collect()
}

#[test]
fn the_examples_of_each_page_make_a_sound_game() {
    let mut tried = Vec::new();
    for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").read_dir().unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let page = if name.ends_with(".md") { project_file(&format!("docs/{name}")) } else { continue };
        let examples = examples(&page);
        if examples.is_empty() {
            continue;
        }
        println!("docs/{name}");
        let base = if MOD_PAGES.contains(&&*name) { "page/mod.ron" } else { "page/scenes/main.ron" };
        let desk = Desk::with(&[(base, "()")]);
        examples.iter().for_each(|(path, text)| desk.write(&format!("page/{path}"), text));
        let has_tests = examples.keys().any(|path| path.ends_with("_test.lua"));
        assert_eq!(desk.proves_sound("page") > 0, has_tests);
        let scenes = examples.keys().filter_map(|path| coracle::files::SCENE.name_of(path));
        for scene in scenes.filter(|scene| !scene.starts_with("prefabs/")) {
            desk.run(&format!("page --scene {scene} --headless --ticks 90")).ends(0);
        }
        tried.push(name);
    }
    assert!(["first-game.md", "games.md", "mods.md"].iter().all(|page| tried.iter().any(|name| name == page)));
}

/// A limit as the manual writes it, from the expression in the source.
fn figure(expression: &str) -> String {
    let grouped = |digits: &str| {
        let digits = digits.replace('_', "");
        let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
        groups.join(",")
    };
    let units = [("", " * MIB", " MiB"), ("", " << 10", " KiB"), ("Duration::from_secs(", ")", " s"), ("", "", "")];
    let written = |(before, after, unit)| Some(grouped(expression.strip_prefix(before)?.strip_suffix(after)?) + unit);
    units.into_iter().find_map(written).unwrap()
}

#[test]
fn the_manual_states_every_limit() {
    let (source, page) = (project_file("src/base/limits.rs"), project_file("docs/mods.md"));
    let limits = source.lines().filter_map(|line| line.strip_prefix("pub const ")?.strip_suffix(';'));
    let mut expected: Vec<String> = limits
        .map(|line| {
            format!("{} <!-- {} --> |", figure(line.split_once(" = ").unwrap().1), line.split_once(':').unwrap().0)
        })
        .collect();
    let mut stated: Vec<&str> =
        page.lines().filter(|line| line.ends_with("--> |")).map(|line| line.rsplit_once(" | ").unwrap().1).collect();
    expected.sort();
    stated.sort_unstable();
    assert!(stated.len() > 30);
    assert_eq!(stated, expected);
}
