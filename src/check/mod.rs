//! Finds every problem in a game's files without playing it. This is `coracle check`.
//!
//! `scenes`, `scripts` and `assets` each read one kind of file. `rehearsal` loads scripts in a real runtime, for what
//! reading alone cannot tell. `report` sorts the results and drops repeats.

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

/// How many paths may be compared in all, to suggest fixes for wrong names. It is enough for a thousand wrong names
/// among two thousand files.
const SEARCH_BUDGET_PATHS: usize = 2_000_000;

/// Checks a game and its mods. `opening_problems` are those found while the files were opened, and join the report.
pub fn check(platform: &Platform, files: &Files, opening_problems: Vec<Diagnostic>) -> Report {
    let files = &files.with_search_budget(SEARCH_BUDGET_PATHS);
    let library = Rc::new(Library::new(files.clone()));
    let mut problems = opening_problems;

    let manifest = match library.manifest() {
        Ok(manifest) => {
            if let Err(problem) = scenes::check_start(files, &manifest) {
                problems.push(problem);
            }
            Some(Rc::new(manifest))
        }
        Err(manifest_problems) => {
            problems.extend(manifest_problems.0);
            None
        }
    };

    problems.extend(files.strays());
    problems.extend(mods::conflicts(files));
    // Layer 0 is the game itself.
    for layer in 1..files.layers().len() {
        problems.extend(scenes::check_mod(&library, layer));
    }

    let mut rehearsal = Rehearsal::new(platform, library.clone(), manifest.clone().unwrap_or_default());
    let attached_scripts = scenes::check_all(&library, &mut rehearsal, &mut problems);
    problems.extend(scripts::check_all(&library, manifest.as_deref(), &mut rehearsal, attached_scripts));
    problems.extend(assets::check_all(&library));

    Report::new(files, problems, rehearsal.problems)
}
