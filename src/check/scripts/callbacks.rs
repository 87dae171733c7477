//! Checks for functions that are meant as callbacks, but that the runtime will never call, or will call wrongly.
//!
//! A *callback* is a function such as `update` that the runtime looks for in the *script's table*, which is the table
//! that the file returns.

use full_moon::ast::FunctionBody;
use rustc_hash::FxHashSet;

use super::facts::Role;
use super::walker::{Identifier, ScriptKey, Walker};
use crate::base::{Diagnostic, advice, closest};
use crate::script::api::{CALLBACKS, Entry};

/// Callbacks, each with the names that other runtimes have for it. Those are in the form that [`normalize`] gives.
const FOREIGN_NAMES: &[(&str, &[&str])] = &[
    ("init", &["ready", "oninit", "onready", "onstart", "awake", "initialize"]),
    ("update", &["onupdate", "process", "fixedupdate"]),
    ("ui", &["ongui", "onui"]),
    ("on_collide", &["oncollision", "oncollisionenter"]),
    ("on_enter", &["ontrigger", "ontriggerenter"]),
    ("on_exit", &["ontriggerexit"]),
    ("on_click", &["onmousedown", "mousepressed"]),
];

/// More such names. These are also natural names for a method that only a mod calls, so they get just a warning.
const AMBIGUOUS_FOREIGN_NAMES: &[(&str, &[&str])] = &[("init", &["start", "load"]), ("ui", &["draw"])];

/// Returns the callback of this name, if there is one.
pub fn callback_named(name: &str) -> Option<&'static Entry> {
    CALLBACKS.iter().find(|callback| callback.name == name)
}

fn callback_names() -> impl Iterator<Item = &'static str> {
    CALLBACKS.iter().map(|callback| callback.name)
}

impl Walker<'_> {
    /// Reports `function Script.update(dt)`, whose first parameter would receive `self`.
    pub fn check_missing_self(&mut self, key: &Identifier, body: &FunctionBody) {
        let Some(callback) = callback_named(&key.name) else { return };
        let Some(parameter) = self.first_parameter(body) else { return };

        // The signature leaves out `self`, as in `(dt: number)`. If the function's first parameter has the name of the
        // signature's first, the author has forgotten `self`.
        if callback.signature.starts_with(&format!("({}:", parameter.name)) {
            let message = format!("a callback is given `self` first, so `{}` would be that", parameter.name);
            let help = format!("declare it with a colon, as in `function Script:{}({})`", key.name, parameter.name);
            self.report(Diagnostic::new(message).at(&parameter.place).help(help));
        }
    }

    /// Warns of `function update(dt)`, which is a global and not in the script's table.
    pub fn check_global_callback(&mut self, function: &Identifier) {
        let name = function.name.as_str();
        let is_unused_global = self.local(name).is_none() && !self.first_walk.read_globals.contains(name);
        if self.role == Role::Script && callback_named(name).is_some() && is_unused_global {
            let problem = Diagnostic::new(format!("`{name}` is a global function, so nothing calls it"));
            let help = format!("put it in the table that the file returns, as in `function Script:{name}()`");
            self.report(problem.at(&function.place).help(help).warning());
        }
    }

    /// Warns of a callback that replaces an earlier one of the same name. Call it before `key` joins `script_keys`.
    pub fn check_repeated_callback(&mut self, key: &Identifier) {
        if self.role != Role::Script || !self.is_at_top_level() || callback_named(&key.name).is_none() {
            return;
        }
        // If the file reads this key, it may be saving the earlier function to call it from the new one.
        if self.first_walk.mentioned_names.contains(&key.name) {
            return;
        }

        self.report_with(|walker| {
            let earlier = walker.script_keys.iter().find(|other| other.is_function && other.key.name == key.name)?;
            let message = format!("this `{}` replaces the one on line {}", key.name, earlier.key.place.line()?);
            Some(Diagnostic::new(message).at(&key.place).help("join the two into one function").warning())
        });
    }

    /// Reports the keys of the script's table that nothing uses, and that look like a callback or `props` misspelled.
    /// Call it at the end of the file.
    pub fn check_unused_keys(&mut self) {
        let script_keys = std::mem::take(&mut self.script_keys);
        let defined_names: FxHashSet<&str> = script_keys.iter().map(|entry| entry.key.name.as_str()).collect();

        for script_key in &script_keys {
            let name = &script_key.key.name;
            let is_used_by_runtime = name == "props" || callback_named(name).is_some();
            if !is_used_by_runtime && !self.game.mentioned_names.contains(name) {
                self.report_with(|walker| walker.unused_key_problem(script_key, &defined_names));
            }
        }
    }

    fn unused_key_problem(&self, script_key: &ScriptKey, defined_names: &FxHashSet<&str>) -> Option<Diagnostic> {
        // Here a Lua library is a file that nothing uses. It may not be a script, so only an obvious typo is reported.
        if self.role == Role::LuaLibrary && !is_typo_of_callback(&script_key.key.name) {
            return None;
        }
        if script_key.is_function {
            self.unused_function_problem(&script_key.key, defined_names)
        } else {
            misspelled_props_error(&script_key.key, defined_names)
        }
    }

    /// Returns the problem for a function that nothing calls, if it seems meant as a callback that the script lacks.
    fn unused_function_problem(&self, key: &Identifier, defined_names: &FxHashSet<&str>) -> Option<Diagnostic> {
        let name = key.name.as_str();
        let problem = Diagnostic::new(format!("`{name}` is not a callback, and nothing calls it")).at(&key.place);

        if let Some(callback) = intended_callback(name) {
            return suggest_if_missing(problem, callback, defined_names);
        }
        if let Some(callback) = callback_for_foreign_name(AMBIGUOUS_FOREIGN_NAMES, name) {
            return suggest_if_missing(problem.warning(), callback, defined_names);
        }
        if name.starts_with("on_") && !self.may_compute_method_names() {
            // No name is similar to the empty one, so the help lists all the callbacks.
            return Some(problem.help(advice("", callback_names())).warning());
        }
        None
    }

    /// Returns whether the script may reach a function without naming it, as in `self["on_" .. event]`.
    fn may_compute_method_names(&self) -> bool {
        self.source.text.contains("self[")
    }
}

/// Returns the error for a value that nothing reads, if it seems meant as the `props` that the script lacks.
fn misspelled_props_error(key: &Identifier, defined_names: &FxHashSet<&str>) -> Option<Diagnostic> {
    let name = key.name.as_str();
    let is_near_miss = name.starts_with(['p', 'P']) && closest(name, ["props", "properties"]).is_some();
    if !is_near_miss {
        return None;
    }
    let problem = Diagnostic::new(format!("nothing reads `{name}`, so it declares no props")).at(&key.place);
    suggest_if_missing(problem, "props", defined_names)
}

/// Returns `problem` with `intended` as its fix. Returns `None` if the script defines `intended` too, because the other
/// name is then no typo.
fn suggest_if_missing(problem: Diagnostic, intended: &str, defined_names: &FxHashSet<&str>) -> Option<Diagnostic> {
    if defined_names.contains(intended) {
        return None;
    }
    Some(problem.help(format!("did you mean `{intended}`?")))
}

/// Returns `name` in lower case and without `_`, so that `onClick` and `on_click` are equal.
fn normalize(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

fn callback_for_foreign_name(table: &[(&'static str, &[&str])], name: &str) -> Option<&'static str> {
    let (callback, _) = table.iter().find(|(_, foreign_names)| foreign_names.contains(&name))?;
    Some(callback)
}

/// Returns the callback that a function of this name was most likely meant to be.
fn intended_callback(name: &str) -> Option<&'static str> {
    let normalized = normalize(name);
    if let Some(callback) = callback_names().find(|callback| normalize(callback) == normalized) {
        return Some(callback);
    }
    if let Some(callback) = callback_for_foreign_name(FOREIGN_NAMES, &normalized) {
        return Some(callback);
    }

    // A shared `on_` makes any two names look alike, so only what follows it is compared.
    if let Some(event) = name.strip_prefix("on_") {
        let known_events = callback_names().filter_map(|callback| callback.strip_prefix("on_"));
        let nearest_event = closest(event, known_events)?;
        return callback_names().find(|callback| callback.strip_prefix("on_") == Some(nearest_event));
    }

    // Many short names, such as `up`, are one letter away from `ui`. So `ui` is suggested only for `gui`.
    let nearest = closest(name, callback_names())?;
    if nearest.len() > "ui".len() || normalized == "gui" { Some(nearest) } else { None }
}

/// Returns whether `name` is one typo away from a callback, and unlikely to be a name in its own right.
fn is_typo_of_callback(name: &str) -> bool {
    /// Shorter callbacks, such as `init`, are one letter away from ordinary words.
    const MIN_CALLBACK_BYTES: usize = 5;

    // These are names such as `_update`, `updates`, `updated` and `updater`.
    if name.starts_with('_') || name.ends_with(['s', 'd', 'r']) {
        return false;
    }
    let Some(callback) = intended_callback(name) else { return false };
    callback.len() >= MIN_CALLBACK_BYTES && strsim::osa_distance(callback, name) == 1
}
