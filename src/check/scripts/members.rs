//! Resolves `owner.member` where the owner is known, and reports a member that it does not have.
//!
//! The owner may be a module of the API (`scene`), a handle (`Entity`), a table that the API has returned (`Hit`), a
//! table of Luau's standard library (`math`), or a script's `self`. A *near miss* is a name that is spelt almost like
//! one that exists.

use std::sync::Arc;

use super::expressions::Usage;
use super::facts::Role;
use super::inferred::Inferred;
use super::signatures;
use super::walker::{Identifier, Walker};
use crate::base::{Diagnostic, Name, advice, closest};
use crate::data::{Entry, Node, Value};
use crate::scene::Fields;
use crate::script::{api, foreign};

impl Walker<'_> {
    /// Handles the reading of `owner.member`, and returns what is known of its value.
    pub fn read_member(&mut self, owner: &Inferred, member: &Identifier, usage: Usage) -> Inferred {
        match owner {
            Inferred::Global(module) if signatures::is_module(module) => self.read_api_member(module, member),
            Inferred::Global(table) => {
                self.read_standard_member(table, member, usage);
                Inferred::Unknown
            }
            Inferred::ApiType(handle) if signatures::is_module_or_handle(handle) => {
                self.read_api_member(handle, member)
            }
            Inferred::ApiType(table_type) => self.read_result_field(table_type, member),
            Inferred::ScriptSelf => self.self_field(&member.name),
            Inferred::DefaultProps => {
                self.warn_of_default_prop(member);
                Inferred::Unknown
            }
            Inferred::Unknown
            | Inferred::Literal(_)
            | Inferred::ApiFunction(_)
            | Inferred::Vector
            | Inferred::Function => Inferred::Unknown,
        }
    }

    /// Handles `owner.member = value`.
    pub fn write_member(&mut self, owner: &Inferred, member: &Identifier, value: &Inferred) {
        self.check_writable(owner, member);

        match owner {
            Inferred::Global(table) if table == "_G" => {
                self.facts.assigned_globals.insert(member.name.clone());
            }
            // This adds to a standard table, as in `string.trim = ...`.
            Inferred::Global(table) if !signatures::is_module(table) => {
                self.facts.assigned_globals.insert(format!("{table}.{}", member.name).into());
            }
            // A script may add fields of its own to a table that the API has handed out.
            Inferred::ApiType(table_type) if !signatures::is_module_or_handle(table_type) => {}
            // Anywhere else, a member that could not be read cannot be written either.
            _ => {
                self.read_member(owner, member, Usage::Value);
            }
        }

        // A colour can be given by name, as in `entity.color = "red"`. To have that name checked, record the assignment
        // as the call `entity:set({ color = "red" })`.
        if let Inferred::ApiType("Entity") = owner
            && member.name == "color"
            && let Some(color) = value.literal()
        {
            let entry = Entry::new("color", Node::clone(color));
            let fields = Node { value: Value::Map(vec![entry]), place: member.place.clone() };
            self.record_call("Entity.set", &[Inferred::Literal(Arc::new(fields))]);
        }
    }

    /// Handles a member of a module of the API, or of a handle.
    fn read_api_member(&mut self, owner: &str, member: &Identifier) -> Inferred {
        let Some(entry) = signatures::entry(owner, &member.name) else {
            self.report_with(|walker| walker.unknown_api_member_error(owner, member));
            return Inferred::Unknown;
        };
        self.facts.uses_api = true;
        if entry.is_function() { Inferred::ApiFunction(entry) } else { Inferred::of_type(entry.signature) }
    }

    fn unknown_api_member_error(&self, owner: &str, member: &Identifier) -> Option<Diagnostic> {
        let name = member.name.as_str();

        // In a Lua library, a global such as `input` may be another engine's. So only a near miss is reported there.
        if self.role == Role::LuaLibrary {
            let is_near_miss = closest(name, api::members_of(owner)).is_some();
            if !is_near_miss || self.tolerates_missing(owner) {
                return None;
            }
        }

        let help = if owner == "Entity" && Fields::NAMES.contains(&name) {
            format!("use `entity:get(\"{name}\")` and `entity:set({{ {name} = ... }})`")
        } else {
            advice(name, api::members_of(owner))
        };
        Some(Diagnostic::new(format!("`{owner}.{name}` is not part of the API")).at(&member.place).help(help))
    }

    /// Handles a member of one of Luau's own tables, such as `math.floor`.
    fn read_standard_member(&mut self, table: &str, member: &Identifier, usage: Usage) {
        // Code reads `_G.name` to find out whether there is such a global.
        if table == "_G" {
            self.facts.probed_globals.insert(member.name.clone());
            return;
        }

        let full_name = Name::from(format!("{table}.{}", member.name));
        self.report_with(|walker| walker.unknown_standard_member_error(table, member, &full_name));
        if usage == Usage::Probe {
            self.facts.probed_globals.insert(full_name);
        }
    }

    /// Returns the error for `table.member`, or `None` if it exists or the code may well be right.
    fn unknown_standard_member_error(&self, table: &str, member: &Identifier, full_name: &str) -> Option<Diagnostic> {
        let members = self.game.standard_library.get(table)?;
        let is_standard = members.iter().any(|name| *name == member.name);
        if is_standard || self.first_walk.assigned_globals.contains(full_name) {
            return None;
        }

        if let Some(help) = foreign::help(full_name) {
            return self.foreign_name_error(full_name, member, help);
        }
        if self.tolerates_missing(full_name) {
            return None;
        }
        // In a Lua library, the member may be one that another Lua has. So only a near miss is reported there.
        if self.role == Role::LuaLibrary && closest(&member.name, members).is_none() {
            return None;
        }

        let problem = Diagnostic::new(format!("`{full_name}` is not part of Luau's standard library"));
        Some(problem.at(&member.place).help(advice(&member.name, members)))
    }

    /// Handles a field of a table that the API has handed out, such as a `Hit`.
    fn read_result_field(&mut self, table_type: &str, member: &Identifier) -> Inferred {
        let fields = signatures::fields_of(table_type);
        if let Some(field) = fields.iter().find(|field| field.name == member.name) {
            return Inferred::of_type(field.luau_type);
        }

        // A script may add fields of its own to these tables, so only a near miss is a fault.
        self.report_with(|_| {
            let similar = closest(&member.name, fields.iter().map(|field| field.name))?;
            let problem = Diagnostic::new(format!("a `{table_type}` has no field `{}`", member.name));
            Some(problem.at(&member.place).help(format!("did you mean `{similar}`?")))
        });
        Inferred::Unknown
    }

    /// Returns what is known of a field of a script's `self`.
    fn self_field(&self, name: &str) -> Inferred {
        match self.first_walk.self_field_types.get(name) {
            Some(Some(luau_type)) => Inferred::ApiType(luau_type),
            Some(None) => Inferred::Unknown,
            // The file never sets the field, so it holds what the runtime has put there.
            None => match name {
                "entity" => Inferred::ApiType("Entity"),
                "props" => Inferred::DefaultProps,
                _ => Inferred::Unknown,
            },
        }
    }
}
