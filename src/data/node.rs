//! The tree that RON text and Lua tables are both turned into.
//!
//! Every [`Node`] knows where it was written. So its accessors, such as [`Node::number`], fail with a diagnostic that
//! points at the value.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Entity, Name, Place, Result, State, advice, impl_state};

/// The most characters of a text value that a message quotes.
const MAX_QUOTED_CHARS: usize = 60;

/// A piece of plain data.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// Lua's `nil`, or RON's `None`.
    #[default]
    Nil,
    Bool(bool),
    /// A number, which is always finite.
    Number(f64),
    Text(Name),
    /// A Lua vector, or in RON three numbers in round brackets.
    Vector(DVec3),
    List(Vec<Node>),
    /// Keys with their values: the fields of a struct, or the contents of a map.
    Map(Vec<Entry>),
    /// An entity's handle. Only scripts can make one.
    Entity(Entity),
}

impl State for Value {
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Nil | Self::Bool(_) | Self::Text(_) | Self::Entity(_), _) => self == other,
            (Self::Number(a), Self::Number(b)) => a.is_same(b),
            (Self::Vector(a), Self::Vector(b)) => a.to_array().is_same(&b.to_array()),
            (Self::List(a), Self::List(b)) => a.is_same(b),
            (Self::Map(a), Self::Map(b)) => a.is_same(b),
            _ => false,
        }
    }

    fn heap_bytes(&self) -> usize {
        match self {
            Self::Text(text) if text.is_heap_allocated() => text.len(),
            Self::List(items) => items.heap_bytes(),
            Self::Map(entries) => entries.heap_bytes(),
            _ => 0,
        }
    }
}

impl Value {
    /// Widens an `f32` to the shortest decimal that reads back the same, so that 0.3 is not shown as 0.30000001192.
    pub fn widen_f32(number: f32) -> f64 {
        // A whole number needs no rounding, so it skips the slow trip through text.
        if number.fract() == 0.0 {
            return f64::from(number);
        }
        number.to_string().parse().unwrap_or(0.0)
    }

    /// Returns a phrase that names the value in a message, such as "the number 3" or "a list of 2".
    pub fn describe(&self) -> String {
        match self {
            Self::Nil => "nothing".into(),
            Self::Bool(value) => format!("`{value}`"),
            Self::Number(_) => format!("the number {self}"),
            Self::Text(text) => {
                let excerpt: String = text.chars().take(MAX_QUOTED_CHARS).collect();
                format!("the text {excerpt:?}")
            }
            Self::Vector(_) => "a vector".into(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "a set of fields".into(),
            Self::Entity(_) => "an entity".into(),
        }
    }
}

/// One key of a [`Value::Map`], with its value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

impl_state!(Entry { key, value });

impl Entry {
    /// Makes an entry whose key has no place.
    pub fn new(key: &str, value: impl Into<Node>) -> Self {
        Self { key: Node::from(Value::Text(key.into())), value: value.into() }
    }

    /// Returns the key, or "" if the key is not text.
    #[inline]
    pub fn name(&self) -> &str {
        match &self.key.value {
            Value::Text(name) => name,
            _ => "",
        }
    }

    fn without_places(self) -> Self {
        Self { key: self.key.without_places(), value: self.value.without_places() }
    }
}

/// Merges `changes` into `entries` by name. Each change replaces the entry of the same name in its position, or is
/// appended if there is none.
pub fn merge_entries(entries: &mut Vec<Entry>, changes: &[Entry]) {
    // The map borrows its names from `entries`, so all the look-ups come before the first change.
    let index_by_name: FxHashMap<&str, usize> =
        entries.iter().enumerate().map(|(index, entry)| (entry.name(), index)).collect();
    let existing_indices: Vec<Option<usize>> =
        changes.iter().map(|change| index_by_name.get(change.name()).copied()).collect();

    for (change, existing_index) in changes.iter().zip(existing_indices) {
        match existing_index {
            Some(index) => entries[index] = change.clone(),
            None => entries.push(change.clone()),
        }
    }
}

/// A value and where it was written. Equality ignores the place.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    /// The value's span in its file. A value that a script made has an empty place.
    pub place: Place,
}

impl_state!(Node { value, place });

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl From<Value> for Node {
    #[inline]
    fn from(value: Value) -> Self {
        Self { value, place: Place::default() }
    }
}

impl Node {
    /// Removes the place of this node and of every node inside it, as if a script had made the value.
    pub fn without_places(self) -> Self {
        let value = match self.value {
            Value::List(items) => Value::List(items.into_iter().map(Self::without_places).collect()),
            Value::Map(entries) => Value::Map(entries.into_iter().map(Entry::without_places).collect()),
            value => value,
        };
        Self::from(value)
    }

    /// Makes an error that points at this node.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.place)
    }

    /// Makes the error for a value of the wrong kind. `what` is a phrase such as "a number".
    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}, but got {}", self.value.describe()))
    }

    /// Returns the value if it is a number. Text is not converted.
    pub fn number(&self) -> Result<f64> {
        match &self.value {
            Value::Number(number) => Ok(*number),
            Value::Text(text) if text.parse::<f64>().is_ok() => {
                Err(self.expected("a number").help("remove the quotes"))
            }
            _ => Err(self.expected("a number")),
        }
    }

    /// Returns the value if it is a number within the range of `f32`.
    pub fn float(&self) -> Result<f32> {
        let number = self.number()? as f32;
        if !number.is_finite() {
            return Err(self.too_large_for_f32());
        }
        Ok(number)
    }

    /// Returns the value if it is text.
    pub fn text(&self) -> Result<&Name> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// Returns exactly `N` numbers, from a list or a vector.
    pub fn floats<const N: usize>(&self) -> Result<[f32; N]> {
        let mut numbers = [0.0; N];
        match &self.value {
            Value::Vector(vector) if N == 3 => {
                let xyz = vector.as_vec3();
                numbers.copy_from_slice(&xyz.to_array());
            }
            // Lua's `vec(x, y)` has a z of 0.
            Value::Vector(vector) if N == 2 && vector.z == 0.0 => {
                let xy = vector.truncate().as_vec2();
                numbers.copy_from_slice(&xy.to_array());
            }
            Value::List(items) if items.len() == N => {
                for (number, item) in numbers.iter_mut().zip(items) {
                    *number = item.float()?;
                }
            }
            Value::List(items) if N == 3 && items.len() == 2 => {
                return Err(self.expected("3 numbers").help("give the third too, even in a 2D game"));
            }
            _ => return Err(self.expected(&format!("{N} numbers"))),
        }

        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(self.too_large_for_f32());
        }
        Ok(numbers)
    }

    /// Returns the value if it is a vector or a list of three numbers.
    pub fn vector(&self) -> Result<Vec3> {
        self.floats().map(Vec3::from_array)
    }

    /// Returns the items of a list. An empty map also counts, since Lua's `{}` and RON's `()` could be either.
    pub fn items(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Map(entries) if entries.is_empty() => Ok(&[]),
            _ => Err(self.expected("a list")),
        }
    }

    /// Returns the entries of a map. An empty list also counts.
    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::List(items) if items.is_empty() => Ok(&[]),
            _ => Err(self.expected("named fields")),
        }
    }

    /// Returns the entries of a map that is meant to have the fields `names`. The names are not checked: they only go
    /// into the help if the value is not a map.
    pub fn fields(&self, names: &[&str]) -> Result<&[Entry]> {
        self.entries().map_err(|problem| problem.help(self.help_for_fields(names)))
    }

    /// Returns the value under `key`, or `None` if there is no such key or this is not a map.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else {
            return None;
        };
        let entry = entries.iter().find(|entry| entry.name() == key)?;
        Some(&entry.value)
    }

    /// Shows how to write named fields, in the language that this node came from.
    fn help_for_fields(&self, names: &[&str]) -> String {
        let first = names.first().copied().unwrap_or_default();
        let is_from_ron = self.place.source().is_some();
        let example = if is_from_ron { format!("({first}: ...)") } else { format!("{{ {first} = ... }}") };
        // There is no misspelt name here. The empty one makes `advice` list the choices.
        let choices = advice("", names);
        format!("name each value, as in `{example}`; {choices}")
    }

    /// Returns the error for a number that is infinite as an `f32`.
    pub fn too_large_for_f32(&self) -> Diagnostic {
        self.error("this number is too large to be finite").help("keep it below 3e38")
    }
}
