use glam::{DVec3, Vec3};
use rustc_hash::FxHashMap;

use crate::base::{Diagnostic, Entity, Name, Place, Result, advice};

/// A value and where it was written. Equality ignores the place.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub place: Place,
}

/// Numbers are always finite.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(f64),
    Text(Name),
    /// A Lua vector, or three numbers in round brackets.
    Vector(DVec3),
    List(Vec<Node>),
    Map(Vec<Entry>),
    /// Only from scripts.
    Entity(Entity),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

impl Entry {
    pub fn new(key: &str, value: impl Into<Node>) -> Self {
        Self { key: Value::Text(key.into()).into(), value: value.into() }
    }

    /// The key, or "" if it is not text.
    #[inline]
    pub fn name(&self) -> &str {
        match &self.key.value {
            Value::Text(name) => name,
            _ => "",
        }
    }
}

/// Lays `changes` over `entries` by name. A changed entry keeps its position.
pub fn merge_entries(entries: &mut Vec<Entry>, changes: &[Entry]) {
    let positions: FxHashMap<&str, usize> = entries.iter().enumerate().map(|(at, entry)| (entry.name(), at)).collect();
    let targets: Vec<Option<usize>> = changes.iter().map(|change| positions.get(change.name()).copied()).collect();
    for (change, target) in changes.iter().zip(targets) {
        match target {
            Some(at) => entries[at] = change.clone(),
            None => entries.push(change.clone()),
        }
    }
}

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

impl Value {
    /// An `f32` as the shortest decimal that reads back the same, so that 0.3 is not shown as 0.30000001192.
    pub fn shortest(number: f32) -> f64 {
        if number.fract() == 0.0 { f64::from(number) } else { number.to_string().parse().unwrap_or(0.0) }
    }

    /// What it is, for a message.
    pub fn describe(&self) -> String {
        match self {
            Self::Nil => "nothing".into(),
            Self::Bool(value) => format!("`{value}`"),
            Self::Number(_) => format!("the number {self}"),
            Self::Text(text) => format!("the text {:?}", text.chars().take(60).collect::<String>()),
            Self::Vector(_) => "a vector".into(),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Map(_) => "a set of fields".into(),
            Self::Entity(_) => "an entity".into(),
        }
    }
}

impl Node {
    /// The same value, as if a script had made it.
    pub fn unplaced(self) -> Self {
        let entry = |entry: Entry| Entry { key: entry.key.unplaced(), value: entry.value.unplaced() };
        Self::from(match self.value {
            Value::List(items) => Value::List(items.into_iter().map(Self::unplaced).collect()),
            Value::Map(entries) => Value::Map(entries.into_iter().map(entry).collect()),
            value => value,
        })
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.place)
    }

    #[cold]
    pub fn expected(&self, what: &str) -> Diagnostic {
        self.error(format!("expected {what}, but got {}", self.value.describe()))
    }

    pub fn number(&self) -> Result<f64> {
        match &self.value {
            Value::Number(number) => Ok(*number),
            Value::Text(text) if text.parse::<f64>().is_ok() => {
                Err(self.expected("a number").help("remove the quotes"))
            }
            _ => Err(self.expected("a number")),
        }
    }

    pub fn float(&self) -> Result<f32> {
        let number = self.number()? as f32;
        if number.is_finite() { Ok(number) } else { Err(self.too_large()) }
    }

    fn too_large(&self) -> Diagnostic {
        self.error("this number is too large to be finite").help("keep it below 3e38")
    }

    pub fn text(&self) -> Result<&Name> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("text in quotes")),
        }
    }

    /// Exactly `N` numbers, in either kind of brackets.
    pub fn floats<const N: usize>(&self) -> Result<[f32; N]> {
        let mut numbers = [0.0; N];
        match &self.value {
            Value::Vector(vector) if N == 3 => numbers.copy_from_slice(&vector.as_vec3().to_array()),
            // Lua's `vec(x, y)` has a z of 0.
            Value::Vector(vector) if N == 2 && vector.z == 0.0 => {
                numbers.copy_from_slice(&vector.truncate().as_vec2().to_array())
            }
            Value::List(items) if items.len() == N => {
                for (number, item) in numbers.iter_mut().zip(items) {
                    *number = item.float()?;
                }
            }
            Value::List(items) if (N, items.len()) == (3, 2) => {
                return Err(self.expected("3 numbers").help("give the third too, even in a 2D game"));
            }
            _ => return Err(self.expected(&format!("{N} numbers"))),
        }
        if numbers.iter().all(|number| number.is_finite()) { Ok(numbers) } else { Err(self.too_large()) }
    }

    pub fn vector(&self) -> Result<Vec3> {
        self.floats().map(Vec3::from_array)
    }

    /// An empty table or `()` serves as an empty list.
    pub fn items(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Map(entries) if entries.is_empty() => Ok(&[]),
            _ => Err(self.expected("a list")),
        }
    }

    /// An empty list serves as no fields.
    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::List(items) if items.is_empty() => Ok(&[]),
            _ => Err(self.expected("named fields")),
        }
    }

    /// As `entries`, with help that shows how to write the fields of these names.
    pub fn fields(&self, names: &[&str]) -> Result<&[Entry]> {
        self.entries().map_err(|problem| {
            let first = names.first().copied().unwrap_or_default();
            let example =
                if self.place.source().is_some() { format!("({first}: ...)") } else { format!("{{ {first} = ... }}") };
            problem.help(format!("name each value, as in `{example}`; {}", advice("", names)))
        })
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|entry| entry.name() == key).map(|entry| &entry.value)
    }
}
