//! Finds the mods that are broken, and the mods that conflict by replacing the same file.

use std::sync::Arc;

use crate::base::{Diagnostic, Place, Problems, Result, Source};
use crate::data::parse;
use crate::files::{self, Files, Kind};
use crate::scene::ModManifest;
use crate::script::{check_syntax, locate_module};

/// A file of one mod that a later mod replaces.
pub struct ReplacedFile<'a> {
    pub path: &'a str,
    /// The layer of the earlier mod, whose version is never read.
    pub losing_layer: usize,
}

/// Checks that a script or a RON file parses. Any other file passes.
pub fn check_readable(files: &Files, path: &str, layer: usize) -> Result<()> {
    if path.ends_with(".ron") {
        parse(&files.text_in(path, layer)?)?;
    } else if files::SCRIPT.name_of(path).is_some() {
        check_syntax(&files.text_in(path, layer)?)?;
    }
    Ok(())
}

/// Returns what is wrong with a mod, as far as can be told without running it.
pub fn problems_of(files: &Files, layer: usize) -> Problems {
    let paths = files.layers()[layer].paths().filter(|path| !path.starts_with("tests/") && *path != "mod.ron");
    let mut problems: Problems = paths.filter_map(|path| check_readable(files, path, layer).err()).collect();
    match ModManifest::of_layer(files, layer) {
        Ok(manifest) => problems.extend(missing_scripts(files, &manifest)),
        Err(manifest_problems) => problems.extend(manifest_problems),
    }
    problems
}

/// Returns an error for each script that a mod attaches, and that no layer has.
fn missing_scripts(files: &Files, manifest: &ModManifest) -> Problems {
    let mut problems = Problems::default();
    for script in manifest.attach.iter().flat_map(|entry| entry.value.items().unwrap_or_default()) {
        if let Ok(name) = script.text()
            && let Err(problem) = files.find_by_name(&files::SCRIPT, name, None)
        {
            problems.push(problem.at(&script.place));
        }
    }
    problems
}

/// Checks the mods at `layers`. Returns the files without those that are broken, and what is wrong with them.
pub fn without_broken(files: &Files, layers: impl Iterator<Item = usize>) -> (Files, Problems) {
    let mut valid_files = files.clone();
    let mut problems = Problems::default();
    for layer in layers {
        let found = problems_of(files, layer);
        if !found.0.is_empty() {
            valid_files = valid_files.with_mod_disabled(layer);
            problems.extend(found);
            let name = &files.layers()[layer].name;
            let message = format!("the mod `{name}` is broken, so the game goes on without it");
            problems.push(Diagnostic::new(message).warning());
        }
    }
    (valid_files, problems)
}

/// Returns a warning for each file of one mod that a later mod replaces.
pub fn conflicts(files: &Files) -> Vec<Diagnostic> {
    let help = "to keep both, have the later file `extends` or `require` its own name, or use `attach` in mod.ron";
    let mut warnings = Vec::new();
    // Layer 0 is the game, so the second mod is the first that can conflict.
    for layer in 2..files.layers().len() {
        for file in replaced_by(files, layer) {
            let loser = &files.layers()[file.losing_layer].name;
            let winner = &files.layers()[layer].name;
            let message = format!("the mods `{loser}` and `{winner}` both replace this file, and `{winner}` wins");
            warnings.push(Diagnostic::new(message).at(&Place::file(file.path)).help(help).warning());
        }
    }
    warnings
}

/// Returns the files of earlier mods that the mod at `layer` replaces. A file does not count if the two versions are
/// identical, or if the later one builds on the earlier one, as with `extends`.
pub fn replaced_by(files: &Files, layer: usize) -> impl Iterator<Item = ReplacedFile<'_>> {
    let own_files = &files.layers()[layer];
    let paths = own_files.paths().filter(|path| !path.starts_with("tests/") && !files::MANIFESTS.contains(path));
    paths.filter_map(move |path| {
        let losing_layer = mod_beneath(files, path, layer)?;
        let builds_on_it = files.text_in(path, layer).is_ok_and(|source| builds_on_its_own_name(files, &source));
        if builds_on_it || own_files.bytes(path).ok() == files.layers()[losing_layer].bytes(path).ok() {
            return None;
        }
        Some(ReplacedFile { path, losing_layer })
    })
}

/// Returns the topmost mod under `layer` that has this file. For a script, `.lua` and `.luau` count as the same file.
fn mod_beneath(files: &Files, path: &str, layer: usize) -> Option<usize> {
    let mut paths = vec![path.to_owned()];
    if let Some(script) = files::SCRIPT.name_of(path) {
        paths.extend(files::SCRIPT.paths_of(script));
    }
    let topmost = paths.iter().filter_map(|path| files.top_layer_below(path, layer)).max()?;
    (topmost > 0).then_some(topmost)
}

/// Whether a file names itself in `extends`, `prefab` or `require`, which gives it the version beneath it.
fn builds_on_its_own_name(files: &Files, source: &Arc<Source>) -> bool {
    if source.path.ends_with(".ron") {
        return field_names_its_file(source, "extends", &files::SCENE)
            || field_names_its_file(source, "prefab", &files::PREFAB);
    }
    // The first string after each `require` is taken for its argument.
    let mut required_names = source.text.split("require").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    required_names.any(|name| {
        let Ok(required) = locate_module(files, name, Some(source)) else { return false };
        files::SCRIPT.name_of(&required.path) == files::SCRIPT.name_of(&source.path) && required.layer < source.layer
    })
}

/// Whether a RON file has its own name in this field, as `scenes/main.ron` does with `extends: "main"`.
fn field_names_its_file(source: &Arc<Source>, field: &str, kind: &Kind) -> bool {
    let Ok(fields) = parse(source) else { return false };
    let named = fields.get(field).and_then(|name| name.text().ok());
    named.is_some_and(|name| kind.name_of(&source.path) == Some(name))
}
