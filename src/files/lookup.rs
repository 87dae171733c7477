//! Finds the file that a path or a name means, and says what was probably meant if there is none.
//!
//! A path starts at the game's root, as in `scenes/levels/1.ron`. A name leaves out the folder and the extension of
//! its kind of file, as in `levels/1`.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::{FOLDERS, Files, normalize};
use crate::base::{Diagnostic, Result, Source, advice, closest};

/// A kind of file that games refer to by name.
pub struct Kind {
    /// What messages call such a file.
    pub noun: &'static str,
    /// The folder that holds such files, with its final slash.
    pub folder: &'static str,
    /// The extensions that they may have, each with its dot. Within one layer, the first has priority.
    pub extensions: &'static [&'static str],
}

pub const SCENE: Kind = Kind { noun: "scene", folder: "scenes/", extensions: &[".ron"] };
pub const PREFAB: Kind = Kind { noun: "prefab", folder: "scenes/prefabs/", extensions: &[".ron"] };
pub const SCRIPT: Kind = Kind { noun: "script", folder: "scripts/", extensions: &[".lua", ".luau"] };

impl Kind {
    /// Returns the paths that a name may stand for, in order of priority.
    pub fn paths_of(&self, name: &str) -> Vec<String> {
        self.extensions.iter().map(|extension| format!("{}{name}{extension}", self.folder)).collect()
    }

    /// Returns the name of the file at `path`, if it is of this kind.
    pub fn name_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = path.strip_prefix(self.folder)?;
        self.extensions.iter().find_map(|extension| inside.strip_suffix(extension))
    }

    /// Strips the folders and the extension that someone may have put in a name by mistake.
    fn strip_folder_and_extension<'a>(&self, mut name: &'a str) -> &'a str {
        for folder in self.folder.split_inclusive('/') {
            name = name.strip_prefix(folder).unwrap_or(name);
        }
        match name.rsplit_once('.') {
            Some((stem, _extension)) => stem,
            None => name,
        }
    }
}

impl Files {
    /// Returns a copy with a budget for "did you mean" suggestions: the total number of paths that they may compare.
    ///
    /// Each wrong name is compared with every path, which is too slow for thousands of wrong names among thousands of
    /// files. Once the budget is spent, errors come without a suggestion.
    pub fn with_search_budget(&self, paths: usize) -> Self {
        Self { search_budget: Some(Rc::new(Cell::new(paths))), ..self.clone() }
    }

    /// Charges one search of every path to the budget. Returns false if the budget was already spent.
    fn spend_search_budget(&self) -> bool {
        let Some(budget) = &self.search_budget else { return true };
        let remaining = budget.get();
        let cost = self.layers.iter().map(|layer| layer.paths().len()).sum();
        budget.set(remaining.saturating_sub(cost));
        remaining > 0
    }

    /// Returns the names of the files in and below `folder` that have one of these extensions. For the folder
    /// `scenes/`, the name of `scenes/a/b.ron` is `a/b`.
    pub fn names(&self, folder: &str, extensions: &[&str]) -> BTreeSet<&str> {
        let inside = self.list(folder).into_iter().map(|path| &path[folder.len()..]);
        inside.filter_map(|path| extensions.iter().find_map(|extension| path.strip_suffix(extension))).collect()
    }

    /// Returns the text of the scene, prefab or script with this name, from the topmost layer that has it.
    ///
    /// `referrer` is the file that the name is written in. If a mod's file refers to its own name, the search starts in
    /// the layer beneath. So a mod's `scenes/main.ron` can extend the game's `main`.
    pub fn find_by_name(&self, kind: &Kind, name: &str, referrer: Option<&Source>) -> Result<Arc<Source>> {
        let paths = kind.paths_of(&normalize(name)?);
        let self_reference = referrer.filter(|referrer| referrer.layer > 0 && paths.contains(&referrer.path));
        let layer_limit = match self_reference {
            Some(referrer) => referrer.layer,
            None => self.layers.len(),
        };
        if let Some((path, layer)) = self.find_any(&paths, layer_limit) {
            return self.text_in(path, layer);
        }

        // The file does exist, but it is broken and has no earlier version to fall back on.
        if let Some(path) = paths.iter().find(|path| self.reverted_paths.contains(*path)) {
            let problem = Diagnostic::new(format!("the {} {name:?} cannot be used yet", kind.noun));
            return Err(problem.help(format!("fix the error in {path}")));
        }

        let missing = Diagnostic::new(format!("there is no {} {name:?}", kind.noun));
        if !self.spend_search_budget() {
            return Err(missing);
        }
        if self_reference.is_some() {
            return Err(missing.help("this file builds on its own name, but no layer beneath has such a file"));
        }
        let help = self.suggest_letter_case(&paths).unwrap_or_else(|| self.suggest_name(kind, name, &paths[0]));
        Err(missing.help(help))
    }

    /// Finds the topmost layer below `layer_limit` that has one of `paths`. Returns the first path that it has, and
    /// the layer's index.
    fn find_any<'a>(&self, paths: &'a [String], layer_limit: usize) -> Option<(&'a str, usize)> {
        for (layer_index, layer) in self.layers.iter().enumerate().take(layer_limit).rev() {
            if let Some(path) = paths.iter().find(|path| layer.contains(path)) {
                return Some((path, layer_index));
            }
        }
        None
    }

    /// Returns the normalized form of `path`, and the index of the topmost layer that has it.
    pub(super) fn find(&self, path: &str) -> Result<(String, usize)> {
        let path = normalize(path)?;
        if let Some(layer) = self.top_layer(&path) {
            return Ok((path, layer));
        }

        let missing = Diagnostic::new(format!("there is no file {path:?}"));
        if !self.spend_search_budget() {
            return Err(missing);
        }
        let help = self.suggest_letter_case(std::slice::from_ref(&path)).unwrap_or_else(|| self.suggest_path(&path));
        Err(missing.help(help))
    }

    /// Returns help for missing `paths`, if a file differs from one of them only in letter case.
    fn suggest_letter_case(&self, paths: &[String]) -> Option<String> {
        let lowercase: Vec<String> = paths.iter().map(|path| path.to_lowercase()).collect();
        let existing = self.list("").into_iter().find(|existing| lowercase.contains(&existing.to_lowercase()))?;
        Some(format!("letter case counts on every system: the file is `{existing}`"))
    }

    /// Returns help for a name whose file, at `path`, does not exist.
    fn suggest_name(&self, kind: &Kind, name: &str, path: &str) -> String {
        let mut names = self.names(kind.folder, kind.extensions);
        // The folder of prefabs lies inside that of scenes, but a prefab is no scene.
        if kind.noun != PREFAB.noun {
            names.retain(|name| !format!("{}{name}", kind.folder).starts_with(PREFAB.folder));
        }

        let stripped = kind.strip_folder_and_extension(name);
        if names.contains(stripped) {
            format!("did you mean `{stripped}`? Leave out the folder and the ending")
        } else if closest(name, &names).is_some() {
            advice(name, &names)
        } else if names.is_empty() {
            format!("create {path}")
        } else {
            format!("create {path}; {}", advice(name, &names))
        }
    }

    /// Returns help for a path that does not exist. It may be misspelt, or lack its first folders.
    fn suggest_path(&self, path: &str) -> String {
        let all_paths = self.list("");
        let suffix = format!("/{path}");
        let similar = closest(path, &all_paths).or_else(|| all_paths.iter().find(|other| other.ends_with(&suffix)));
        match similar {
            Some(similar) => format!("did you mean `{similar}`?"),
            None => format!("paths start at the game's root, in one of {}", FOLDERS.join(", ")),
        }
    }
}
