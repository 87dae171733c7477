//! Loads every asset and shader of a game, whether or not anything names it.

use crate::assets::{Assets, kind_of};
use crate::base::{Diagnostic, Place};
use crate::data::{AssetKind, AssetReference};
use crate::scene::Library;

/// Returns the problems of all the files in `assets/` and `shaders/`.
pub fn check_all(library: &Library) -> Vec<Diagnostic> {
    let paths = library.files.list("assets/").into_iter().chain(library.files.list("shaders/"));

    let mut problems = Vec::new();
    for path in paths {
        // These are pieces of the renderer's own shaders. They would fail the checks for a game's shader.
        if path.starts_with("shaders/runtime/") {
            continue;
        }
        let Some(kind) = kind_of(path) else { continue };
        for problem in check_asset(library, path, kind) {
            problems.push(problem.at(&Place::file(path)));
        }
    }
    problems
}

/// Returns the error that keeps one asset from loading, if any, and its warnings.
fn check_asset(library: &Library, path: &str, kind: AssetKind) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let reference = AssetReference { kind, path: path.into(), place: Place::default() };

    // Loading every asset into one cache can pass the memory limit, although the game may never use them all together.
    // So an asset that fails is tried again in an empty cache, and only that result counts.
    if library.assets.check(&reference).is_err()
        && let Err(problem) = Assets::new(library.files.clone()).check(&reference)
    {
        problems.push(problem);
    }

    if kind == AssetKind::Model
        && let Ok(model) = library.assets.model(path)
    {
        problems.extend(model.warnings.clone());
    }
    problems
}
