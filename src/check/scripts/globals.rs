//! Resolves the name of a variable, and reports a global that does not exist.
//!
//! Code *probes* a global when it only tests whether it exists, as in `if jit then`. That is usually no error.

use super::expressions::Usage;
use super::facts::Role;
use super::inferred::Inferred;
use super::signatures;
use super::walker::{Identifier, Walker};
use crate::base::{Diagnostic, Name, closest};
use crate::script::api::{self, STANDARD_GLOBALS};
use crate::script::foreign;

/// The functions of other Luas that replace a file's table of globals.
const ENVIRONMENT_CHANGERS: [&str; 2] = ["setfenv", "module"];

/// How many of a file's own globals are searched for a near miss. This bounds the time that one problem takes.
const MAX_SEARCHED_GLOBALS: usize = 1000;

/// A shorter name, in bytes, is near to too many others for a suggestion to help.
const MIN_BYTES_FOR_SUGGESTION: usize = 3;

impl Walker<'_> {
    /// Handles the reading of a variable, and returns what is known of its value.
    pub fn read_name(&mut self, variable: &Identifier, usage: Usage) -> Inferred {
        match self.local(&variable.name) {
            Some(local) => local.inferred.clone(),
            None => self.read_global(variable, usage),
        }
    }

    fn read_global(&mut self, global: &Identifier, usage: Usage) -> Inferred {
        let name = global.name.as_str();
        self.facts.read_globals.insert(global.name.clone());
        if usage == Usage::Probe {
            self.facts.probed_globals.insert(global.name.clone());
        } else if ENVIRONMENT_CHANGERS.contains(&name) {
            self.facts.has_dynamic_globals = true;
        }

        // A global that the file sets itself may hold anything.
        if self.first_walk.assigned_globals.contains(name) {
            return Inferred::Unknown;
        }
        if name == "vec" && usage == Usage::Value {
            self.facts.uses_api = true;
        }
        if self.is_built_in(name) {
            return Inferred::Global(global.name.clone());
        }

        if !self.first_walk.has_dynamic_globals {
            self.report_with(|walker| walker.unknown_global_error(global));
        }
        Inferred::Unknown
    }

    /// Returns whether the runtime gives this file a global of this name.
    fn is_built_in(&self, name: &str) -> bool {
        let is_test_function = name == "test" && self.source.path.starts_with("tests/");
        STANDARD_GLOBALS.contains(&name)
            || is_test_function
            || signatures::is_module(name)
            || signatures::is_global_function(name)
    }

    /// Returns whether the code is ready for `name` to be missing: it catches errors, or the file tests for that name.
    pub fn tolerates_missing(&self, name: &str) -> bool {
        self.expects_errors || self.first_walk.probed_globals.contains(name)
    }

    /// Returns the error for a name that only other versions of Lua have, such as `io` or `os.exit`. There is no error
    /// in a Lua library, which may support those too, nor in code that is ready for the name to be missing.
    pub fn foreign_name_error(&self, name: &str, used_at: &Identifier, help: &str) -> Option<Diagnostic> {
        if self.role == Role::LuaLibrary || self.tolerates_missing(name) {
            return None;
        }
        Some(Diagnostic::new(format!("`{name}` is not available in Coracle")).at(&used_at.place).help(help))
    }

    /// Returns the error for a global that does not exist, or `None` if the code may well be right.
    fn unknown_global_error(&self, global: &Identifier) -> Option<Diagnostic> {
        let name = global.name.as_str();
        if let Some(help) = foreign::help(name) {
            return self.foreign_name_error(name, global, help);
        }

        // A Lua library may probe any global. So may a game's own code, unless `likely_fix` explains the name as a
        // mistake.
        let is_tolerated = self.tolerates_missing(name);
        if is_tolerated && self.role == Role::LuaLibrary {
            return None;
        }
        let help = match self.likely_fix(name) {
            Some(help) => help,
            None if is_tolerated => return None,
            None => format!("declare it with `local {name}` above this line, or write `self.{name}` for a prop"),
        };
        Some(Diagnostic::new(format!("unknown global `{name}`")).at(&global.place).help(help))
    }

    /// Returns help for an unknown global, if there is a likely reason for it.
    fn likely_fix(&self, name: &str) -> Option<String> {
        if name == "self" {
            let help = "`self` exists only in a function declared with a colon, as in `function Script:update(dt)`";
            return Some(help.into());
        }
        if name == "dt" {
            return Some("take it as an argument, as in `function Script:update(dt)`".into());
        }
        if let Some(path) = self.game.first_file_to_assign.get(name) {
            return Some(format!("{path} sets it, but each script's globals are its own: share it through `require`"));
        }
        let similar = self.similar_variable(name)?;
        Some(format!("did you mean `{similar}`?"))
    }

    /// Returns the variable in scope whose name is nearest to `name`, if one is near enough.
    fn similar_variable(&self, name: &str) -> Option<&str> {
        if name.len() < MIN_BYTES_FOR_SUGGESTION {
            return None;
        }

        let locals = self.locals.iter().rev().map(|local| local.name.as_str());
        let mut own_globals: Vec<&str> =
            self.first_walk.assigned_globals.iter().map(Name::as_str).take(MAX_SEARCHED_GLOBALS).collect();
        own_globals.sort_unstable();
        // These are the API's modules and global functions. A capital starts a type such as `Entity`, which is no
        // variable.
        let api_globals = api::entries()
            .filter_map(|entry| entry.name.split('.').next())
            .filter(|first_part| first_part.starts_with(char::is_lowercase));

        // Of equally near names, the first wins.
        closest(name, locals.chain(own_globals).chain(api_globals).chain(STANDARD_GLOBALS.iter().copied()))
    }
}
