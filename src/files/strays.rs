//! Warns of stray files: those that were surely meant to be part of the game, but are misnamed or misplaced, so that
//! the game does not read them.

use std::collections::BTreeMap;

use super::path::{MANIFESTS, is_ignored_name};
use super::{FOLDERS, Files, Layer, PREFAB, SCENE, SCRIPT, is_text};
use crate::base::{Diagnostic, Place, limits};

const NOT_READ: &str = "the game does not read this";

impl Files {
    /// Returns a warning for each stray file or folder, in the game and in its mods.
    pub fn strays(&self) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        // The paths in the layers visited so far, keyed by their lowercase form.
        let mut paths_beneath = BTreeMap::new();

        for (layer_index, layer) in self.layers.iter().enumerate() {
            // The warning is about the whole file, so it points at line 1 of an empty stand-in for its text.
            let start_of = |path: &str| Place::on_line(&layer.source(path, "", layer_index), 1);
            for name in layer.top_level_names().iter().take(limits::FILES) {
                if let Some(help) = fix_for_top_level_name(layer, name) {
                    warnings.push(Diagnostic::new(NOT_READ).help(help).at(&start_of(name)).warning());
                }
            }
            for path in layer.paths() {
                if let Some(problem) = problem_with_path(layer, path, &paths_beneath) {
                    warnings.push(problem.at(&start_of(path)).warning());
                }
            }

            let is_top_layer = layer_index + 1 == self.layers.len();
            if !is_top_layer {
                paths_beneath.extend(layer.paths().map(|path| (path.to_lowercase(), path)));
            }
        }

        warnings.truncate(limits::PROBLEMS);
        warnings
    }
}

/// Says how to fix a file or folder at the top of a layer's folder, if it is a stray.
///
/// An entry is a stray only if the right place is empty. For example, a `main.lua` at the top is reported only if there
/// is nothing in `scripts/`. Otherwise the author evidently knows the layout.
fn fix_for_top_level_name(layer: &Layer, name: &str) -> Option<String> {
    if is_ignored_name(name) {
        return None;
    }
    let has_nothing_at = |prefix: &str| !layer.paths().any(|path| path.starts_with(prefix));

    // This finds a wrong letter case, and the `.txt` that some editors add.
    let lowercase = name.to_lowercase();
    let intended = lowercase.strip_suffix(".txt").unwrap_or(&lowercase);
    if FOLDERS.contains(&intended) || MANIFESTS.contains(&intended) {
        let is_misnamed = name != intended && has_nothing_at(intended);
        return is_misnamed.then(|| format!("rename it to `{intended}`"));
    }

    let is_script = SCRIPT.extensions.iter().any(|extension| name.ends_with(extension));
    let is_misplaced_scene = name.ends_with(".ron") && has_nothing_at(SCENE.folder);
    let is_misplaced_prefab_folder = name == "prefabs" && has_nothing_at(PREFAB.folder);
    if is_misplaced_scene || is_misplaced_prefab_folder {
        Some(format!("move it into `{}`", SCENE.folder))
    } else if is_script && has_nothing_at(SCRIPT.folder) {
        Some(format!("move it into `{}`", SCRIPT.folder))
    } else {
        None
    }
}

/// Says why one of a layer's files is a stray, if it is. `paths_beneath` has the paths in the layers beneath, keyed by
/// their lowercase form.
fn problem_with_path(layer: &Layer, path: &str, paths_beneath: &BTreeMap<String, &str>) -> Option<Diagnostic> {
    if let Some(intended) = path.strip_suffix(".txt")
        && is_text(intended)
        && !layer.contains(intended)
    {
        return Some(Diagnostic::new(NOT_READ).help(format!("rename it to `{intended}`")));
    }

    // `a.lua` has priority over `a.luau`. Dropping the final `u` turns the second path into the first.
    if let Some(preferred) = path.strip_suffix('u')
        && is_text(preferred)
        && layer.contains(preferred)
    {
        let problem = Diagnostic::new(format!("the game reads `{preferred}` in place of this"));
        return Some(problem.help("keep one of the two"));
    }

    if let Some(&other) = paths_beneath.get(&path.to_lowercase())
        && other != path
    {
        let problem = Diagnostic::new(format!("this differs from `{other}` only in letter case"));
        let help = format!("letter case counts on every system: to replace that file, name this `{other}`");
        return Some(problem.help(help));
    }
    None
}
