//! Loads every asset and shader, whether or not anything names it.

use crate::assets::{Assets, kind_of};
use crate::base::{Diagnostic, Place};
use crate::data::{AssetKind, Reference};
use crate::scene::Library;

pub fn check_all(library: &Library) -> Vec<Diagnostic> {
    let files = &library.files;
    let check = |path: &str, kind| {
        let reference = Reference { kind, path: path.into(), place: Place::default() };
        // The limit on memory is for the assets that are in use together, and these may never be.
        let loaded = library.assets.check(&reference).or_else(|_| Assets::new(files.clone()).check(&reference));
        let model = (kind == AssetKind::Model).then(|| library.assets.model(path).ok()).flatten();
        let found = loaded.err().into_iter().chain(model.iter().flat_map(|model| model.warnings.clone()));
        found.map(|problem| problem.at(&Place::file(path))).collect::<Vec<_>>()
    };
    let paths = files.list("assets/").into_iter().chain(files.list("shaders/"));
    let paths = paths.filter(|path| !path.starts_with("shaders/runtime/"));
    paths.filter_map(|path| Some(check(path, kind_of(path)?))).flatten().collect()
}
