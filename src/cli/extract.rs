//! Takes one game out of the bundled files, with all that it names and nothing else.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::new::Contents;
use crate::base::{Result, Source};
use crate::files::{self, Files, Layer, is_text};
use crate::script::locate_module;

/// Each folder of scenes is a game.
pub fn games() -> Vec<&'static str> {
    static GAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let bundled = Layer::bundled();
        let scenes = bundled.paths().filter(|path| files::PREFAB.name_of(path).is_none());
        scenes.filter_map(|path| Some(files::SCENE.name_of(path)?.split_once('/')?.0.into())).collect()
    });
    GAMES.iter().map(String::as_str).collect()
}

fn belongs_to(path: &str, game: &str) -> bool {
    path.split('/').any(|part| part == game || part.starts_with(&format!("{game}_test.")))
}

/// The files that the strings in a text could mean. All that games share lies in a folder, so its name has a `/`.
fn named_in(files: &Files, source: &Source) -> Vec<String> {
    let strings = source.text.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
    let meanings = |name: &str| {
        let kinds = [&files::SCENE, &files::PREFAB].map(|kind| files.named(kind, name, None));
        let sources = kinds.into_iter().chain([locate_module(files, name, Some(source))]).flatten();
        sources.map(|source| source.path.clone()).chain(files.exists(name).then(|| name.into())).collect::<Vec<_>>()
    };
    strings.filter(|name| name.contains('/')).flat_map(meanings).collect()
}

/// Files that are already in `contents` stand in for the bundled ones, and what they name is added too.
pub fn add_game(files: &Files, game: &str, contents: &mut Contents) -> Result<()> {
    let own = files.list("").into_iter().filter(|path| belongs_to(path, game) || *path == "game.ron");
    let mut pending: Vec<String> = contents.keys().cloned().chain(own.map(String::from)).collect();
    let mut seen = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if !seen.insert(path.clone()) {
            continue;
        }
        if !contents.contains_key(&path) {
            contents.insert(path.clone(), files.bytes(&path)?.to_vec());
        }
        if is_text(&path) {
            pending.extend(named_in(files, &Source::new(&path, String::from_utf8_lossy(&contents[&path]))));
        }
    }
    Ok(())
}
