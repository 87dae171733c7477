//! Visits assignments, and records what they change: locals, globals, the fields of `self`, and the *script's table*,
//! which is the table that the file returns.

use full_moon::ast::{Assignment, Expression, Index, Suffix, Var, VarExpression};

use super::expressions::{Usage, without_wrappers};
use super::functions::DeclaredWith;
use super::inferred::Inferred;
use super::walker::{Identifier, ScriptKey, Walker};
use crate::data::Value;

impl Walker<'_> {
    /// Visits `a, b = x, y`.
    pub fn visit_assignment(&mut self, assignment: &Assignment) {
        let mut values = assignment.expressions().iter();
        for target in assignment.variables() {
            self.assign(target, values.next());
        }
        for surplus_value in values {
            self.visit_value(surplus_value);
        }
    }

    /// Visits `target += value` and the like.
    pub fn visit_compound_assignment(&mut self, target: &Var, value: &Expression) {
        self.visit_value(value);
        self.visit_variable(target, Usage::Value);

        // `x += 1` reads `x` first, so it cannot be what defines a global.
        let is_global = matches!(target, Var::Name(token) if self.local(&self.identifier(token).name).is_none());
        if !is_global {
            self.assign(target, None);
        }
    }

    /// Visits one target of an assignment, and its value. `value` is `None` if no expression belongs to this target
    /// alone, as for `b` in `a, b = f()`.
    fn assign(&mut self, target: &Var, value: Option<&Expression>) {
        if let Var::Expression(path) = target {
            self.assign_to_field(path, value);
            return;
        }
        if let Some(value) = value {
            self.visit_value(value);
        }
        if let Var::Name(token) = target {
            self.assign_to_name(&self.identifier(token));
        }
    }

    /// Records that a local or a global is assigned.
    pub fn assign_to_name(&mut self, variable: &Identifier) {
        if let Some(local) = self.local(&variable.name) {
            let id = local.id;
            self.facts.reassigned_locals.insert(id);
        } else {
            self.facts.assigned_globals.insert(variable.name.clone());
        }
    }

    /// Visits `table.key = value` or `table[key] = value`, where `table` may itself be a chain such as `a.b`.
    fn assign_to_field(&mut self, path: &VarExpression, value: Option<&Expression>) {
        let suffixes: Vec<&Suffix> = path.suffixes().collect();
        let Some((Suffix::Index(index), table_suffixes)) = suffixes.split_last() else { return };

        // `a.b.c = x` changes what the local `a` holds.
        let first_name = self.name_in_prefix(path.prefix()).map(|identifier| identifier.name);
        if let Some(name) = &first_name
            && let Some(local) = self.local(name)
        {
            let id = local.id;
            self.facts.mutated_locals.insert(id);
        }
        // The table has a name only if it is a plain variable.
        let table_name = if table_suffixes.is_empty() { first_name.as_deref() } else { None };

        let table = self.visit_chain(path.prefix(), table_suffixes.iter().copied(), Usage::Value);
        let key = match index {
            Index::Dot { name, .. } => Some(self.identifier(name)),
            Index::Brackets { expression, .. } => self.visit_key(expression),
            _ => None,
        };

        // A key of the script's table may be a callback, as in `Script.update = function(self, dt) ... end`.
        if let Some(key) = &key
            && table_name.is_some_and(|name| self.is_script_table(name))
        {
            if let Some(Expression::Function(function)) = value.map(without_wrappers) {
                self.visit_script_function(key, function.body(), DeclaredWith::Dot);
                return;
            }
            self.script_keys.push(ScriptKey { key: key.clone(), is_function: false });
        }

        let inferred_value = match value {
            Some(value) => self.visit_value(value),
            None => Inferred::Unknown,
        };
        match key {
            Some(key) => {
                if table_name == Some("self") {
                    self.record_self_field_type(&key, &inferred_value);
                }
                self.write_member(&table, &key, &inferred_value);
            }
            // `_G[computed] = value` can define any global.
            None if table.is_global("_G") => self.facts.has_dynamic_globals = true,
            None => {}
        }
    }

    /// Records the type of a value that is stored in `self`. A field keeps a type only while all its values agree.
    fn record_self_field_type(&mut self, key: &Identifier, value: &Inferred) {
        // Clearing a field says nothing about what it holds at other times.
        if value.literal().is_some_and(|node| matches!(node.value, Value::Nil | Value::Bool(false))) {
            return;
        }

        let new_type = if let Inferred::ApiType(luau_type) = value { Some(*luau_type) } else { None };
        let field_type = self.facts.self_field_types.entry(key.name.clone()).or_insert(new_type);
        if *field_type != new_type {
            *field_type = None;
        }
    }
}
