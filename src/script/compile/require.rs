//! Finds the file that a call of `require` names.

use std::sync::Arc;

use crate::base::{Diagnostic, Result, Source};
use crate::files::{self, Files, Kind};

/// A module under `tests/`, which only a relative name can reach.
const TEST_MODULE: Kind = Kind { noun: "module", folder: "tests/", extensions: files::SCRIPT.extensions };

/// The modules that a name given to `require` could mean.
struct Candidates {
    kind: &'static Kind,
    /// Names inside the kind's folder, in the order in which they are tried. There is at least one.
    names: Vec<String>,
}

/// Returns the file that `require(name)` means when the file `requirer` calls it.
pub fn locate_module(files: &Files, name: &str, requirer: Option<&Source>) -> Result<Arc<Source>> {
    let name = without_ending(name);
    let is_relative = name.starts_with("./") || name.starts_with("../");
    let Candidates { kind, names } =
        if is_relative { relative_candidates(name, requirer)? } else { absolute_candidates(name)? };

    // If none exists, asking for the first gives the error that the author expects.
    let existing = names.iter().find(|name| kind.paths_of(name).iter().any(|path| files.exists(path)));
    files.find_by_name(kind, existing.unwrap_or(&names[0]), requirer)
}

/// Takes a script's file ending, such as `.lua`, off a name.
fn without_ending(name: &str) -> &str {
    files::SCRIPT.extensions.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

/// Resolves a name such as `../lib/grid` against the folder of the file that requires it.
fn relative_candidates(name: &str, requirer: Option<&Source>) -> Result<Candidates> {
    let folder = match requirer.and_then(|requirer| requirer.path.rsplit_once('/')) {
        Some((folder, _file)) => folder,
        None => "scripts",
    };
    let path = files::resolve(folder, name)?;

    for kind in [&files::SCRIPT, &TEST_MODULE] {
        if let Some(inside) = path.strip_prefix(kind.folder) {
            return Ok(Candidates { kind, names: vec![inside.to_owned(), format!("{inside}/init")] });
        }
    }
    Err(Diagnostic::new(format!("{name:?} is outside `scripts`")).help("modules live under `scripts`"))
}

/// Resolves a name such as `lib/grid` or `lib.grid` under `scripts/`.
fn absolute_candidates(name: &str) -> Result<Candidates> {
    let with_slashes = files::resolve("", name)?.replace('.', "/");
    let as_folder = format!("{with_slashes}/init");
    Ok(Candidates { kind: &files::SCRIPT, names: vec![with_slashes, name.to_owned(), as_folder] })
}
