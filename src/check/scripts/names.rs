//! Globals, and the members of modules and handles.

use std::sync::Arc;

use super::calls::Call;
use super::expressions::Use;
use super::known::{self, Known};
use super::walk::{Role, Walk, Word};
use crate::base::{Diagnostic, Name, advice, closest};
use crate::data::{Entry, Node, Value};
use crate::script::api::{self, STANDARD_GLOBALS};
use crate::script::foreign;

impl Walk<'_> {
    pub fn name(&mut self, word: &Word, usage: Use) -> Known {
        let name = word.name.as_str();
        if let Some(local) = self.local(name) {
            return local.known.clone();
        }
        self.facts.read.insert(word.name.clone());
        if usage == Use::Probe {
            self.facts.probed.insert(word.name.clone());
        }
        self.facts.has_open_globals |= ["setfenv", "module"].contains(&name) && usage == Use::Plain;
        if self.earlier.assigned.contains(name) {
            return Known::Nothing;
        }
        self.facts.uses_api |= name == "vec" && usage == Use::Plain;
        let is_for_tests = name == "test" && self.source.path.starts_with("tests/");
        if STANDARD_GLOBALS.contains(&name)
            || is_for_tests
            || known::is_module(name)
            || known::entry("", name).is_some()
        {
            return Known::Global(word.name.clone());
        }
        if !self.earlier.has_open_globals {
            self.report(|walk| walk.unknown_global(word));
        }
        Known::Nothing
    }

    pub fn set_name(&mut self, word: &Word) {
        match self.local(&word.name).map(|local| local.id) {
            Some(id) => _ = self.facts.reassigned.insert(id),
            None => _ = self.facts.assigned.insert(word.name.clone()),
        }
    }

    /// Whether the file is ready for a name to be missing.
    fn expects_no(&self, name: &str) -> bool {
        self.may_fail || self.earlier.probed.contains(name)
    }

    /// A name from another Lua is a fault only in code that was written for this one, and relies on it.
    fn foreign(&self, name: &str, word: &Word, help: &str) -> Option<Diagnostic> {
        let problem = || Diagnostic::new(format!("`{name}` is not available in Coracle")).at(&word.place).help(help);
        (self.role != Role::Library && !self.expects_no(name)).then(problem)
    }

    fn unknown_global(&self, word: &Word) -> Option<Diagnostic> {
        let name = word.name.as_str();
        if let Some(help) = foreign::help(name) {
            return self.foreign(name, word, help);
        }
        if self.expects_no(name) && self.role == Role::Library {
            return None;
        }
        let locals = self.locals.iter().rev().map(|local| local.name.as_str());
        let modules = api::entries().filter_map(|entry| entry.name.split('.').next());
        let mut own: Vec<&str> = self.earlier.assigned.iter().map(Name::as_str).take(1000).collect();
        own.sort_unstable();
        let modules = modules.filter(|name| name.starts_with(char::is_lowercase));
        let near = closest(name, locals.chain(own).chain(modules).chain(STANDARD_GLOBALS.iter().copied()));
        let help = match (near.filter(|_| name.len() > 2), self.game.globals.get(name)) {
            _ if name == "self" => {
                "`self` exists only in a function declared with a colon, as in `function Script:update(dt)`".into()
            }
            _ if name == "dt" => "take it as an argument, as in `function Script:update(dt)`".into(),
            (_, Some(path)) => {
                format!("{path} sets it, but each script's globals are its own: share it through `require`")
            }
            (Some(near), _) => format!("did you mean `{near}`?"),
            _ if self.expects_no(name) => return None,
            _ => format!("declare it with `local {name}` above this line, or write `self.{name}` for a prop"),
        };
        Some(Diagnostic::new(format!("unknown global `{name}`")).at(&word.place).help(help))
    }

    pub fn member(&mut self, owner: &Known, word: &Word, usage: Use) -> Known {
        match owner {
            Known::Global(module) if known::is_module(module) => return self.api_member(module, word),
            Known::Typed(handle) if known::is_owner(handle) => return self.api_member(handle, word),
            Known::Global(table) if table == "_G" => _ = self.facts.probed.insert(word.name.clone()),
            Known::Global(table) => {
                let name = Name::from(format!("{table}.{}", word.name));
                self.report(|walk| walk.unknown_standard(table, &name, word));
                self.facts.probed.extend((usage == Use::Probe).then_some(name));
            }
            Known::Typed(record) => {
                let fields = known::fields(record);
                if let Some((_, luau)) = fields.iter().find(|(name, _)| *name == word.name) {
                    return Known::of_type(luau);
                }
                // A script may add fields of its own to these tables, so only a near miss is a fault.
                self.report(|_| {
                    let near = closest(&word.name, fields.iter().map(|(name, _)| *name))?;
                    let problem = Diagnostic::new(format!("a `{record}` has no field `{}`", word.name));
                    Some(problem.at(&word.place).help(format!("did you mean `{near}`?")))
                });
            }
            Known::Own if word.name == "props" && !self.earlier.own_fields.contains_key("props") => {
                return Known::Defaults;
            }
            Known::Defaults => self.check_default_read(word),
            Known::Own => {
                let held = self.earlier.own_fields.get(&word.name).copied();
                return held
                    .unwrap_or((word.name == "entity").then_some("Entity"))
                    .map_or(Known::Nothing, Known::Typed);
            }
            _ => {}
        }
        Known::Nothing
    }

    fn api_member(&mut self, owner: &str, word: &Word) -> Known {
        if let Some(entry) = known::entry(owner, &word.name) {
            self.facts.uses_api = true;
            return if entry.is_function() { Known::Function(entry) } else { Known::of_type(entry.signature) };
        }
        self.report(|walk| {
            let name = word.name.as_str();
            let is_near = closest(name, api::members_of(owner)).is_some();
            // Another host may have a global of the same name.
            if walk.role == Role::Library && (!is_near || walk.expects_no(owner)) {
                return None;
            }
            let help = match owner {
                "Entity" if crate::scene::Fields::NAMES.contains(&name) => {
                    format!("use `entity:get(\"{name}\")` and `entity:set({{ {name} = ... }})`")
                }
                _ => advice(name, api::members_of(owner)),
            };
            Some(Diagnostic::new(format!("`{owner}.{name}` is not part of the API")).at(&word.place).help(help))
        });
        Known::Nothing
    }

    fn unknown_standard(&self, table: &str, name: &str, word: &Word) -> Option<Diagnostic> {
        let members = self.game.standard.get(table)?;
        if members.iter().any(|member| *member == word.name) || self.earlier.assigned.contains(name) {
            return None;
        }
        if let Some(help) = foreign::help(name) {
            return self.foreign(name, word, help);
        }
        let is_excused =
            self.expects_no(name) || (self.role == Role::Library && closest(&word.name, members).is_none());
        let problem = Diagnostic::new(format!("`{name}` is not part of Luau's standard library"));
        (!is_excused).then(|| problem.at(&word.place).help(advice(&word.name, members)))
    }

    pub fn set_member(&mut self, owner: &Known, key: &Word, value: &Known) {
        self.check_assignment(owner, key);
        match owner {
            Known::Global(table) if table == "_G" => _ = self.facts.assigned.insert(key.name.clone()),
            Known::Global(table) if !known::is_module(table) => {
                self.facts.assigned.insert(format!("{table}.{}", key.name).into());
            }
            Known::Typed(record) if !known::is_owner(record) => {}
            _ => _ = self.member(owner, key, Use::Plain),
        }
        // A colour is the one field of a handle that takes a name.
        if let (Known::Typed("Entity"), "color", Some(value)) = (owner, key.name.as_str(), value.node()) {
            let fields =
                Node { value: Value::Map(vec![Entry::new("color", Node::clone(value))]), place: key.place.clone() };
            self.facts.calls.push(Call::new(self, "Entity.set", vec![Known::Data(Arc::new(fields))]));
        }
    }
}
