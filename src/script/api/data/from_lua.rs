//! Walks a Lua value and builds its plain data, within limits of size and depth.

use super::LimitOption;
use crate::base::{Diagnostic, Result, limits};
use crate::data::{Entry, Node, Value};
use crate::script::raw::{Item, Peek};

/// How deep tables may nest. It is less than RON allows, because a save file wraps a value in more brackets.
const MAX_DEPTH: usize = limits::NESTING - 4;

/// The limit on size counts values. A string counts as one, and as one more for every 16 bytes of its length.
const TEXT_BYTES_PER_VALUE: usize = 16;

/// Empty `Vec`s from earlier conversions. Reusing them lets a call that takes a table run without allocating.
#[derive(Default)]
pub struct SpareBuffers {
    lists: Vec<Vec<Node>>,
    maps: Vec<Vec<Entry>>,
}

impl SpareBuffers {
    /// The most `Vec`s that are kept of each kind.
    const MAX_COUNT: usize = 32;
    /// A `Vec` with room for more elements than this is freed.
    const MAX_CAPACITY: usize = 32;

    /// Takes a node apart, and keeps its `Vec`s.
    pub(super) fn recycle(&mut self, node: Node) {
        match node.value {
            Value::List(items) => self.recycle_list(items),
            Value::Map(entries) => self.recycle_map(entries),
            _ => {}
        }
    }

    fn recycle_list(&mut self, mut items: Vec<Node>) {
        if items.capacity() > Self::MAX_CAPACITY || self.lists.len() >= Self::MAX_COUNT {
            return;
        }
        for item in items.drain(..) {
            self.recycle(item);
        }
        self.lists.push(items);
    }

    fn recycle_map(&mut self, mut entries: Vec<Entry>) {
        if entries.capacity() > Self::MAX_CAPACITY || self.maps.len() >= Self::MAX_COUNT {
            return;
        }
        for entry in entries.drain(..) {
            self.recycle(entry.value);
        }
        self.maps.push(entries);
    }
}

/// Whether the data may hold entities.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entities {
    Allowed,
    Refused,
}

/// The conversion of one Lua value, with all that is inside it.
pub(super) struct Conversion<'a> {
    spare: &'a mut SpareBuffers,
    /// How many more values may be converted.
    budget: usize,
    entities: Entities,
    /// The key, if any, whose entry is left out when its value is `math.huge`.
    limit_option: LimitOption<'static>,
}

impl<'a> Conversion<'a> {
    #[inline]
    pub fn new(spare: &'a mut SpareBuffers, entities: Entities, limit_option: LimitOption<'static>) -> Self {
        Self { spare, budget: limits::DATA_VALUES, entities, limit_option }
    }

    /// Converts a value, with all that is inside it.
    #[inline]
    pub fn convert(&mut self, value: Peek) -> Result<Value> {
        let depth = 0;
        self.value(value, depth)
    }

    /// Converts a value. `depth` is the number of tables that it is inside.
    fn value(&mut self, value: Peek, depth: usize) -> Result<Value> {
        let item = value.item();
        self.charge_for(item)?;

        match item {
            Item::Nil => Ok(Value::Nil),
            Item::Bool(value) => Ok(Value::Bool(value)),
            Item::Number(number) if number.is_finite() => Ok(Value::Number(number)),
            Item::Vector(vector) if vector.is_finite() => Ok(Value::Vector(vector.as_dvec3())),
            Item::Number(_) | Item::Vector(_) => Err(Diagnostic::new(format!("{} is not finite", item.describe()))),
            Item::Text(bytes) => match str::from_utf8(bytes) {
                Ok(text) => Ok(Value::Text(text.into())),
                Err(_) => Err(Diagnostic::new("this string is not UTF-8 text")),
            },
            Item::Entity(entity) if self.entities == Entities::Allowed => Ok(Value::Entity(entity)),
            Item::Table => self.table(value, depth),
            other => {
                let problem = Diagnostic::new(format!("{} is not plain data", other.describe()));
                Err(problem.help("plain data is booleans, numbers, strings, vectors, and tables of those"))
            }
        }
    }

    /// Takes the cost of a value out of the budget. A table's contents are charged as they are reached.
    #[inline]
    fn charge_for(&mut self, item: Item) -> Result<()> {
        let cost = match item {
            Item::Text(bytes) => 1 + bytes.len() / TEXT_BYTES_PER_VALUE,
            _ => 1,
        };
        if cost > self.budget {
            let message = format!("this data's size is past the limit of {} values", limits::DATA_VALUES);
            return Err(Diagnostic::new(message));
        }
        self.budget -= cost;
        Ok(())
    }

    fn table(&mut self, table: Peek, depth: usize) -> Result<Value> {
        if depth > MAX_DEPTH {
            return Err(Diagnostic::new(format!("this table contains itself, or nests past the limit of {MAX_DEPTH}")));
        }

        let mut entries = self.spare.maps.pop().unwrap_or_default();
        for (key, value) in table.entries() {
            let key = self.key(key, depth)?;
            if !self.is_infinite_limit(&key, value) {
                let value = self.value(value, depth + 1).map_err(|problem| name_key(problem, &key, depth))?;
                entries.push(Entry { key: key.into(), value: value.into() });
            }
        }
        Ok(self.list_or_map(entries))
    }

    #[inline]
    fn key(&mut self, key: Peek, depth: usize) -> Result<Value> {
        match key.item() {
            Item::Text(_) | Item::Number(_) => self.value(key, depth),
            other => Err(Diagnostic::new(format!(
                "a key is {}, but plain data has only strings and numbers as keys",
                other.describe()
            ))),
        }
    }

    /// Whether an entry sets `limit_option` to `math.huge`.
    #[inline]
    fn is_infinite_limit(&self, key: &Value, value: Peek) -> bool {
        value.item() == Item::Number(f64::INFINITY)
            && matches!(key, Value::Text(name) if self.limit_option == LimitOption::Named(name.as_str()))
    }

    /// Returns a table's entries as a list if their keys are exactly 1 to n, and otherwise as a map.
    #[inline]
    fn list_or_map(&mut self, mut entries: Vec<Entry>) -> Value {
        // Keys are distinct, so if each is one of these positions then none is missing.
        let positions = 1.0..=entries.len() as f64;
        let is_list = entries.iter().map(numeric_key).all(|key| key.fract() == 0.0 && positions.contains(&key));
        if !is_list {
            return Value::Map(entries);
        }

        // Lua may yield a table's keys in any order.
        entries.sort_unstable_by_key(|entry| numeric_key(entry) as usize);
        let mut items = self.spare.lists.pop().unwrap_or_default();
        items.extend(entries.drain(..).map(|entry| entry.value));
        self.spare.recycle_map(entries);
        Value::List(items)
    }
}

/// Returns an entry's key if that is a number. A string gives 0, which is no position in a list.
#[inline]
fn numeric_key(entry: &Entry) -> f64 {
    match entry.key.value {
        Value::Number(key) => key,
        _ => 0.0,
    }
}

/// Puts a field's name in front of a problem's message, if the field belongs to the outermost table.
#[cold]
fn name_key(mut problem: Diagnostic, key: &Value, depth: usize) -> Diagnostic {
    if let Value::Text(name) = key
        && depth == 0
    {
        problem.message = format!("`{name}`: {}", problem.message);
    }
    problem
}
