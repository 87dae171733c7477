//! Functions of a script that look like callbacks, but that nothing will ever call.

use rustc_hash::FxHashSet;

use super::walk::{Role, Walk, Word};
use crate::base::{Diagnostic, advice, closest};
use crate::script::api::CALLBACKS;

/// What other runtimes call them, in lower case and without `_`.
const ELSEWHERE: &[(&str, &str)] = &[
    ("ready oninit onready onstart awake initialize", "init"),
    ("onupdate process fixedupdate", "update"),
    ("ongui onui", "ui"),
    ("oncollision oncollisionenter", "on_collide"),
    ("ontrigger ontriggerenter", "on_enter"),
    ("ontriggerexit", "on_exit"),
    ("onmousedown mousepressed", "on_click"),
];

/// These are callbacks elsewhere, and also natural names for a method that only a mod calls.
const MAYBE_ELSEWHERE: &[(&str, &str)] = &[("start", "init"), ("load", "init"), ("draw", "ui")];

fn meant(name: &str) -> Option<&'static str> {
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let names = || CALLBACKS.iter().map(|callback| callback.name);
    let elsewhere = || ELSEWHERE.iter().find(|(others, _)| others.split(' ').any(|other| other == plain(name)));
    // Every name that starts with `on_` is that much like the callbacks that do, so the rest has to be near too.
    let near = || match name.strip_prefix("on_") {
        Some(event) => {
            let event = closest(event, names().filter_map(|name| name.strip_prefix("on_")))?;
            names().find(|name| name.strip_prefix("on_") == Some(event))
        }
        None => closest(name, names()).filter(|near| near.len() > 2 || plain(name) == "gui"),
    };
    names().find(|known| plain(known) == plain(name)).or_else(|| elsewhere().map(|(_, ours)| *ours)).or_else(near)
}

impl Walk<'_> {
    pub fn check_callbacks(&mut self) {
        let defined = std::mem::take(&mut self.defined);
        let names: FxHashSet<&str> = defined.iter().map(|(word, _)| word.name.as_str()).collect();
        for (word, is_function) in &defined {
            let is_expected = word.name == "props" || CALLBACKS.iter().any(|callback| callback.name == word.name);
            if !is_expected && !self.game.mentioned.contains(&word.name) {
                self.report(|walk| walk.stray(word, *is_function, &names));
            }
        }
    }

    pub fn check_repeated(&mut self, key: &Word) {
        if self.depth > 0 || CALLBACKS.iter().all(|callback| callback.name != key.name) {
            return;
        }
        self.report(|walk| {
            let (earlier, _) = walk.defined.iter().find(|(word, is_function)| *is_function && word.name == key.name)?;
            let message = format!("this `{}` replaces the one on line {}", key.name, earlier.place.line()?);
            let problem = Diagnostic::new(message).at(&key.place).help("join the two into one function");
            // An override may keep the earlier one, to call it.
            (walk.role == Role::Script && !walk.earlier.mentioned.contains(&key.name)).then(|| problem.warning())
        });
    }

    fn stray(&self, word: &Word, is_function: bool, defined: &FxHashSet<&str>) -> Option<Diagnostic> {
        let name = word.name.as_str();
        // A file that nothing uses yet may be a script or a library, so only a slip of one letter counts.
        let is_slip = |callback: &str| callback.len() > 4 && strsim::osa_distance(callback, name) == 1;
        let is_word = name.starts_with('_') || name.ends_with(['s', 'd', 'r']);
        if self.role == Role::Library && (is_word || !meant(name).is_some_and(is_slip)) {
            return None;
        }
        if !is_function {
            let problem = Diagnostic::new(format!("nothing reads `{name}`, so it declares no props")).at(&word.place);
            let is_near = closest(name, ["props", "properties"]).is_some() && name.starts_with(['p', 'P']);
            return (is_near && !defined.contains("props")).then(|| problem.help("did you mean `props`?"));
        }
        let problem = Diagnostic::new(format!("`{name}` is not a callback, and nothing calls it")).at(&word.place);
        match meant(name) {
            Some(callback) => {
                (!defined.contains(callback)).then(|| problem.help(format!("did you mean `{callback}`?")))
            }
            None if let Some((_, ours)) = MAYBE_ELSEWHERE.iter().find(|(other, _)| *other == name) => {
                (!defined.contains(ours)).then(|| problem.help(format!("did you mean `{ours}`?")).warning())
            }
            // A script may build such names, as in `self["on_" .. event]`.
            None if name.starts_with("on_") && !self.source.text.contains("self[") => {
                Some(problem.help(advice("", CALLBACKS.iter().map(|callback| callback.name))).warning())
            }
            None => None,
        }
    }
}
