//! Finds every problem in a game's files, without playing it.

mod assets;
mod rehearsal;
mod report;
mod scenes;
mod scripts;

use std::rc::Rc;

use rehearsal::Rehearsal;
pub use report::Report;

use crate::base::Diagnostic;
use crate::files::Files;
use crate::platform::Platform;
use crate::runtime::mods;
use crate::scene::Library;

/// Enough for a thousand wrong names among two thousand files.
const SEARCHED_PATHS: usize = 2_000_000;

/// `known` is what went wrong while the files were opened.
pub fn check(platform: &Platform, files: &Files, known: Vec<Diagnostic>) -> Report {
    let files = &files.with_search_budget(SEARCHED_PATHS);
    let library = Rc::new(Library::new(files.clone()));
    let mut found = known;
    let manifest = library.manifest().map_err(|problems| found.extend(problems.0)).ok().map(Rc::new);
    found.extend(manifest.iter().filter_map(|manifest| scenes::check_start(files, manifest)));
    found.extend(files.strays());
    found.extend(mods::conflicts(files));
    found.extend((0..files.layers().len()).flat_map(|layer| scenes::check_mod(&library, layer)));

    let mut rehearsal = Rehearsal::new(platform, library.clone(), manifest.clone().unwrap_or_default());
    let attached = scenes::check_all(&library, &mut rehearsal, &mut found);
    found.extend(scripts::check_all(&library, manifest.as_deref(), &mut rehearsal, attached));
    found.extend(assets::check_all(&library));
    Report::new(files, found, rehearsal.problems)
}
