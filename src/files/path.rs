use unicode_normalization::UnicodeNormalization;

use crate::base::{Diagnostic, Result, limits};

/// The folders of a game. Nothing else under its root is read, but for the manifests.
pub const FOLDERS: [&str; 5] = ["scenes", "scripts", "shaders", "assets", "tests"];
pub const MANIFESTS: [&str; 2] = ["game.ron", "mod.ron"];

/// `path` as seen from `folder`, with no `.` or `..` left. Accents are composed, as macOS stores them apart.
pub fn resolve(folder: &str, path: &str) -> Result<String> {
    if path.len() > limits::NAME_BYTES {
        return Err(Diagnostic::new(format!("this path is longer than the limit of {} bytes", limits::NAME_BYTES)));
    }
    let outside =
        || Diagnostic::new(format!("{path:?} is outside the game")).help("name a file inside the game's folder");
    if path.starts_with('/') || path.contains(':') {
        return Err(outside());
    }
    if path.contains('\\') {
        return Err(
            Diagnostic::new(format!("{path:?} has a backslash")).help("separate folders with `/` on every system")
        );
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop().ok_or_else(outside)?,
            _ => parts.push(part),
        }
    }
    Ok(parts.join("/").nfc().collect())
}

/// What editors and file managers leave behind.
pub(super) fn is_litter(name: &str) -> bool {
    const ENDINGS: [&str; 8] = ["~", ".swp", ".swo", ".tmp", ".bak", ".orig", "___jb_tmp___", "___jb_old___"];
    name.starts_with(['.', '#'])
        || ENDINGS.iter().any(|ending| name.ends_with(ending))
        || ["__MACOSX", "Thumbs.db", "desktop.ini", "4913"].contains(&name)
}

/// Whether a path from the game's root is part of the game.
pub fn is_game_file(path: &str) -> bool {
    let in_folder = path.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder));
    (in_folder || MANIFESTS.contains(&path)) && !path.split('/').any(is_litter)
}

pub fn is_text(path: &str) -> bool {
    [".ron", ".lua", ".luau", ".wgsl"].iter().any(|ending| path.ends_with(ending))
}

/// Refuses a file that is past the limit for its kind.
pub(super) fn check_size(path: &str, size: u64) -> Result<()> {
    let limit = match path {
        _ if path.ends_with(".ron") => limits::RON_FILE,
        _ if is_text(path) => limits::CODE_FILE,
        _ => limits::ASSET_FILE,
    };
    if size <= limit as u64 {
        return Ok(());
    }
    let problem = Diagnostic::new(format!("this file's size is past the limit of {} MiB", limit >> 20));
    Err(problem.at(&crate::base::Place::file(path)).help("split it, or make it smaller"))
}
