//! Visits table constructors, and turns them into the [`Node`]s that the API's own readers can check.

use std::sync::Arc;

use full_moon::ast::{Expression, Field, TableConstructor};

use super::expressions::without_wrappers;
use super::functions::DeclaredWith;
use super::inferred::Inferred;
use super::walker::{Identifier, ScriptKey, Walker};
use crate::base::Place;
use crate::data::{Entry, Node, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum TableKind {
    Plain,
    /// The table that the file returns. In a script, its functions are the callbacks.
    Script,
}

/// What has been read of one table constructor so far.
struct TableContents {
    kind: TableKind,
    /// What stands for a value that is not a literal. See [`is_placeholder`].
    placeholder: Node,
    /// The values that have no key.
    items: Vec<Node>,
    /// The values whose key is a name or literal text.
    entries: Vec<Entry>,
    /// Whether a key, or the number of items, is only known when the script runs.
    has_unknown_shape: bool,
}

/// Returns whether `place` is that of a placeholder: the nil that stands in a literal table for a value that is not a
/// literal. Such a place covers no text.
pub fn is_placeholder(place: &Place) -> bool {
    place.span().is_empty()
}

impl Walker<'_> {
    /// Visits `{ ... }`. The result is a literal if the table is plainly a list, or plainly a set of named fields.
    pub fn visit_table(&mut self, table: &TableConstructor, kind: TableKind) -> Inferred {
        let (open_brace, close_brace) = table.braces().tokens();
        let after_brace = open_brace.token().end_position().bytes();
        let mut contents = TableContents {
            kind,
            placeholder: Node { value: Value::Nil, place: Place::new(self.source, after_brace..after_brace) },
            items: Vec::new(),
            entries: Vec::new(),
            has_unknown_shape: false,
        };

        for field in table.fields() {
            match field {
                Field::NoKey(value) => self.visit_item(value, &mut contents),
                Field::NameKey { key, value, .. } => self.visit_entry(self.identifier(key), value, &mut contents),
                Field::ExpressionKey { key, value, .. } => match self.visit_key(key) {
                    Some(key) => self.visit_entry(key, value, &mut contents),
                    None => {
                        self.visit_value(value);
                        contents.has_unknown_shape = true;
                    }
                },
                _ => {}
            }
        }

        match contents.into_value() {
            Some(value) => Inferred::Literal(Arc::new(Node { value, place: self.place(open_brace, close_brace) })),
            None => Inferred::Unknown,
        }
    }

    /// Visits a key in square brackets, and returns it if it is literal text.
    pub fn visit_key(&mut self, expression: &Expression) -> Option<Identifier> {
        let inferred = self.visit_value(expression);
        let node = inferred.literal()?;
        let name = node.text().ok()?.clone();
        Some(Identifier { name, place: node.place.clone() })
    }

    fn visit_item(&mut self, value: &Expression, contents: &mut TableContents) {
        // A call or `...` at the end of a list gives any number of items. This test errs on the safe side: it matches
        // one anywhere after the first item, and `Symbol` also covers `true`, `false` and `nil`.
        let may_be_several = matches!(value, Expression::FunctionCall(_) | Expression::Symbol(_));
        if may_be_several && !contents.items.is_empty() {
            contents.has_unknown_shape = true;
        }

        let item = self.visit_inner_value(value).unwrap_or_else(|| contents.placeholder.clone());
        contents.items.push(item);
    }

    fn visit_entry(&mut self, key: Identifier, value: &Expression, contents: &mut TableContents) {
        if contents.kind == TableKind::Script {
            if let Expression::Function(function) = without_wrappers(value) {
                self.visit_script_function(&key, function.body(), DeclaredWith::Dot);
                return;
            }
            self.script_keys.push(ScriptKey { key: key.clone(), is_function: false });
        }
        if key.name == "props" && self.is_at_top_level() {
            self.facts.looks_like_script = true;
        }

        let key = Node { value: Value::Text(key.name), place: key.place };
        let value = self.visit_inner_value(value).unwrap_or_else(|| contents.placeholder.clone());
        contents.entries.push(Entry { key, value });
    }

    /// Visits a value in a table, and returns it if it is a literal that can become part of that table's node.
    fn visit_inner_value(&mut self, expression: &Expression) -> Option<Node> {
        let Inferred::Literal(node) = self.visit_value(expression) else { return None };

        // A table that is held by a local is treated as unknown. It may have other uses, and copying it into each table
        // that mentions it could multiply its size. The local's `Arc` is what makes the count exceed 1.
        let is_table = matches!(node.value, Value::List(_) | Value::Map(_));
        let is_held_by_local = Arc::strong_count(&node) > 1;
        if is_table && is_held_by_local {
            return None;
        }
        Some(Arc::unwrap_or_clone(node))
    }
}

impl TableContents {
    /// Returns the table as a list or a map, or `None` if too little of it is known, or it is a mix of the two.
    fn into_value(self) -> Option<Value> {
        if self.has_unknown_shape {
            return None;
        }
        if self.items.is_empty() {
            return Some(Value::Map(self.entries));
        }
        let has_known_item = self.items.iter().any(|item| item.value != Value::Nil);
        if has_known_item && self.entries.is_empty() { Some(Value::List(self.items)) } else { None }
    }
}
