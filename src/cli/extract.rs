//! Copies one game out of the bundled files for `coracle new --from`, with the shared files that it refers to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::new::Contents;
use crate::base::{Result, Source};
use crate::files::{self, Files, Layer, is_text};
use crate::script::locate_module;

/// Returns the names of the bundled games, sorted. Each folder of scenes is a game.
pub fn bundled_games() -> Vec<&'static str> {
    static GAMES: LazyLock<BTreeSet<String>> =
        LazyLock::new(|| Layer::bundled().paths().filter_map(game_of_scene).map(String::from).collect());
    GAMES.iter().map(String::as_str).collect()
}

/// Returns `GAME` for the path of a scene under `scenes/GAME/`.
fn game_of_scene(path: &str) -> Option<&str> {
    if files::PREFAB.name_of(path).is_some() {
        return None;
    }
    let scene = files::SCENE.name_of(path)?;
    let (game, _level) = scene.split_once('/')?;
    Some(game)
}

/// Adds a game's own files to `contents`, and every file that they refer to, directly or not.
///
/// Files that are already in `contents` take the place of the bundled ones, and what they refer to is added too.
pub fn add_game(bundled: &Files, game: &str, contents: &mut Contents) -> Result<()> {
    // `pending` is the work list of files whose references have yet to be followed.
    let own_paths = bundled.list("").into_iter().filter(|path| belongs_to(path, game) || *path == "game.ron");
    let mut pending: Vec<String> = contents.keys().cloned().collect();
    pending.extend(own_paths.map(String::from));

    let mut visited = BTreeSet::new();
    while let Some(path) = pending.pop() {
        if !visited.insert(path.clone()) {
            continue;
        }
        if !contents.contains_key(&path) {
            contents.insert(path.clone(), bundled.bytes(&path)?.to_vec());
        }
        if is_text(&path) {
            let source = Source::new(&path, String::from_utf8_lossy(&contents[&path]));
            pending.extend(referenced_paths(bundled, &source));
        }
    }
    Ok(())
}

/// Returns whether a file is in one of the game's folders, or is its test.
fn belongs_to(path: &str, game: &str) -> bool {
    let test_prefix = format!("{game}_test.");
    path.split('/').any(|part| part == game || part.starts_with(&test_prefix))
}

/// Returns the path of every scene, prefab, module or other file that a string in `source` could refer to.
fn referenced_paths(files: &Files, source: &Source) -> Vec<String> {
    let mut paths = Vec::new();
    // Every file that games share lies in a folder, so its name has a slash.
    for name in quoted_strings(&source.text).filter(|name| name.contains('/')) {
        let as_scene = files.find_by_name(&files::SCENE, name, None);
        let as_prefab = files.find_by_name(&files::PREFAB, name, None);
        let as_module = locate_module(files, name, Some(source));
        for found in [as_scene, as_prefab, as_module].into_iter().flatten() {
            paths.push(found.path.clone());
        }
        if files.exists(name) {
            paths.push(name.into());
        }
    }
    paths
}

/// Returns the text between each pair of double quotes on a line. It knows nothing of escapes or comments.
fn quoted_strings(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('"').skip(1).step_by(2))
}
