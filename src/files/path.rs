//! The rules for paths inside a game: how they are normalized, and which files count as part of the game.
//!
//! Such a path is a string that starts at the game's root, and has `/` between its parts on every system.

use unicode_normalization::UnicodeNormalization;

use crate::base::{Diagnostic, Place, Result, limits};

/// The folders of a game. Nothing else under its root is read, except the manifests.
pub const FOLDERS: [&str; 5] = ["scenes", "scripts", "shaders", "assets", "tests"];
/// The files at the root that describe a game and a mod.
pub const MANIFESTS: [&str; 2] = ["game.ron", "mod.ron"];

/// Joins `path` onto `folder` and normalizes the result. Fails if it would lead outside the game.
///
/// The result has no `.` or `..` parts. It is in Unicode's composed form (NFC), because macOS stores `é` as an `e`
/// followed by an accent.
pub fn resolve(folder: &str, path: &str) -> Result<String> {
    if path.len() > limits::NAME_BYTES {
        return Err(Diagnostic::new(format!("this path is longer than the limit of {} bytes", limits::NAME_BYTES)));
    }
    // A colon follows a drive's letter on Windows.
    if path.starts_with('/') || path.contains(':') {
        return Err(outside_the_game(path));
    }
    if path.contains('\\') {
        let problem = Diagnostic::new(format!("{path:?} has a backslash"));
        return Err(problem.help("separate folders with `/` on every system"));
    }

    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.is_empty() => return Err(outside_the_game(path)),
            ".." => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/").nfc().collect())
}

/// Normalizes a path that starts at the game's root, as [`resolve`] does.
pub fn normalize(path: &str) -> Result<String> {
    resolve("", path)
}

fn outside_the_game(path: &str) -> Diagnostic {
    Diagnostic::new(format!("{path:?} is outside the game")).help("name a file inside the game's folder")
}

/// Returns whether a file or folder of this name is hidden, or was left behind by an editor or a file manager.
pub(super) fn is_ignored_name(name: &str) -> bool {
    const SUFFIXES: [&str; 8] = ["~", ".swp", ".swo", ".tmp", ".bak", ".orig", "___jb_tmp___", "___jb_old___"];
    // Vim creates `4913` to test whether it can write to a folder.
    const NAMES: [&str; 4] = ["__MACOSX", "Thumbs.db", "desktop.ini", "4913"];

    name.starts_with(['.', '#']) || SUFFIXES.iter().any(|suffix| name.ends_with(suffix)) || NAMES.contains(&name)
}

/// Returns whether a file at this path from the game's root is part of the game.
pub fn is_game_file(path: &str) -> bool {
    let is_in_game_folder = path.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder));
    (is_in_game_folder || MANIFESTS.contains(&path)) && !path.split('/').any(is_ignored_name)
}

/// Returns whether the path is that of a RON file, a script or a shader.
pub fn is_text(path: &str) -> bool {
    [".ron", ".lua", ".luau", ".wgsl"].iter().any(|extension| path.ends_with(extension))
}

/// Fails if `size`, in bytes, is past the limit for this kind of file.
pub(super) fn check_size(path: &str, size: u64) -> Result<()> {
    let limit = if path.ends_with(".ron") {
        limits::RON_FILE
    } else if is_text(path) {
        limits::CODE_FILE
    } else {
        limits::ASSET_FILE
    };
    if size <= limit as u64 {
        return Ok(());
    }

    let limit_mib = limit >> 20;
    let problem = Diagnostic::new(format!("this file's size is past the limit of {limit_mib} MiB"));
    Err(problem.at(&Place::file(path)).help("split it, or make it smaller"))
}
