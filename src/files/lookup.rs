//! Finds the file that a path or a name means, and says what was probably meant if there is none.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use super::{FOLDERS, Files, resolve};
use crate::base::{Diagnostic, Result, Source, advice, closest};

/// A kind of file that is named without its folder and ending.
pub struct Kind {
    pub noun: &'static str,
    pub folder: &'static str,
    pub endings: &'static [&'static str],
}

pub const SCENE: Kind = Kind { noun: "scene", folder: "scenes/", endings: &[".ron"] };
pub const PREFAB: Kind = Kind { noun: "prefab", folder: "scenes/prefabs/", endings: &[".ron"] };
pub const SCRIPT: Kind = Kind { noun: "script", folder: "scripts/", endings: &[".lua", ".luau"] };

impl Kind {
    /// The paths that a name may stand for.
    pub fn paths_of(&self, name: &str) -> Vec<String> {
        self.endings.iter().map(|ending| format!("{}{name}{ending}", self.folder)).collect()
    }

    /// The name of the file at a path, if it is of this kind.
    pub fn name_of<'a>(&self, path: &'a str) -> Option<&'a str> {
        let inside = path.strip_prefix(self.folder)?;
        self.endings.iter().find_map(|ending| inside.strip_suffix(ending))
    }
}

impl Files {
    /// Each wrong name searches every path for the likely fix. With thousands of both, the later names go without one.
    pub fn with_search_budget(&self, paths: usize) -> Self {
        Self { search_budget: Some(Rc::new(paths.into())), ..self.clone() }
    }

    fn may_search(&self) -> bool {
        let paths = || self.layers.iter().map(|layer| layer.paths().len()).sum();
        self.search_budget.as_ref().is_none_or(|left| left.replace(left.get().saturating_sub(paths())) > 0)
    }

    /// The names of the files in a folder with one of these endings: `scenes/a/b.ron` is `a/b`.
    pub fn names(&self, folder: &str, endings: &[&str]) -> BTreeSet<&str> {
        let inside = self.list(folder).into_iter().map(|path| &path[folder.len()..]);
        inside.filter_map(|path| endings.iter().find_map(|ending| path.strip_suffix(ending))).collect()
    }

    /// The file behind a scene's, prefab's or script's name. A mod's file that names itself gets the layer beneath.
    pub fn named(&self, kind: &Kind, name: &str, asker: Option<&Source>) -> Result<Arc<Source>> {
        let paths = kind.paths_of(&resolve("", name)?);
        let own_layer = asker.filter(|asker| asker.layer > 0 && paths.contains(&asker.path)).map(|asker| asker.layer);
        let limit = own_layer.unwrap_or(self.layers.len());
        // Within one layer, the first ending wins.
        let held = paths.iter().rev().filter_map(|path| Some((self.layer_of(path, limit)?, path)));
        if let Some((layer, path)) = held.max_by_key(|(layer, _)| *layer) {
            return self.text_in(path, layer);
        }
        if let Some(path) = paths.iter().find(|path| self.set_aside.contains(*path)) {
            let problem = Diagnostic::new(format!("the {} {name:?} cannot be used yet", kind.noun));
            return Err(problem.help(format!("fix the error in {path}")));
        }
        let missing = Diagnostic::new(format!("there is no {} {name:?}", kind.noun));
        if !self.may_search() {
            return Err(missing);
        }
        if own_layer.is_some() {
            return Err(missing.help("this file builds on its own name, but no layer beneath has such a file"));
        }
        Err(missing.help(self.other_case(&paths).unwrap_or_else(|| self.likely_name(kind, name, &paths[0]))))
    }

    /// Help for a name whose file, at `path`, does not exist.
    fn likely_name(&self, kind: &Kind, name: &str, path: &str) -> String {
        let mut names = self.names(kind.folder, kind.endings);
        names.retain(|name| !format!("{}{name}", kind.folder).starts_with(PREFAB.folder) || kind.noun == PREFAB.noun);
        let inside = kind.folder.split_inclusive('/').fold(name, |rest, part| rest.strip_prefix(part).unwrap_or(rest));
        let bare = inside.rsplit_once('.').map_or(inside, |(stem, _)| stem);
        if names.contains(bare) {
            format!("did you mean `{bare}`? Leave out the folder and the ending")
        } else if closest(name, &names).is_some() {
            advice(name, &names)
        } else if names.is_empty() {
            format!("create {path}")
        } else {
            format!("create {path}; {}", advice(name, &names))
        }
    }

    /// The path in its plain form, and the topmost layer that holds it.
    pub(super) fn find(&self, path: &str) -> Result<(String, usize)> {
        let path = resolve("", path)?;
        if let Some(layer) = self.top_layer(&path) {
            return Ok((path, layer));
        }
        let missing = Diagnostic::new(format!("there is no file {path:?}"));
        if !self.may_search() {
            return Err(missing);
        }
        let all = self.list("");
        let same_name = || all.iter().find(|known| known.ends_with(&format!("/{path}")));
        let near = || closest(&path, &all).or_else(same_name).map(|near| format!("did you mean `{near}`?"));
        let help = self.other_case(std::slice::from_ref(&path)).or_else(near);
        let help = help.unwrap_or_else(|| format!("paths start at the game's root, in one of {}", FOLDERS.join(", ")));
        Err(missing.help(help))
    }

    fn other_case(&self, paths: &[String]) -> Option<String> {
        let lowered: Vec<String> = paths.iter().map(|path| path.to_lowercase()).collect();
        let known = self.list("").into_iter().find(|known| lowered.contains(&known.to_lowercase()))?;
        Some(format!("letter case counts on every system: the file is `{known}`"))
    }
}
