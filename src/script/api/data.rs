//! Lua tables as plain data, and back, so that scripts and RON files share their readers.

use crate::base::{Diagnostic, Result, limits};
use crate::data::{Entry, Field, Node, Reader, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

/// Short of what RON may nest, as a save file wraps a value in more brackets.
const DEPTH: usize = limits::NESTING - 4;

/// Lists from earlier calls, so that a warm call that takes a table allocates nothing.
#[derive(Default)]
pub struct Spare {
    lists: Vec<Vec<Node>>,
    maps: Vec<Vec<Entry>>,
}

impl Spare {
    const KEPT: usize = 32;

    fn keep(&mut self, node: Node) {
        match node.value {
            Value::List(mut items) if items.capacity() <= Self::KEPT && self.lists.len() < Self::KEPT => {
                items.drain(..).for_each(|item| self.keep(item));
                self.lists.push(items);
            }
            Value::Map(entries) => self.keep_entries(entries),
            _ => {}
        }
    }

    fn keep_entries(&mut self, mut entries: Vec<Entry>) {
        if entries.capacity() <= Self::KEPT && self.maps.len() < Self::KEPT {
            entries.drain(..).for_each(|entry| self.keep(entry.value));
            self.maps.push(entries);
        }
    }
}

struct Conversion<'a> {
    stack: &'a mut Stack,
    spare: &'a mut Spare,
    /// What is left of the limit. Sixteen bytes of text count as one value.
    budget: usize,
    allows_entities: bool,
    /// The option, if any, for which `math.huge` is the same as leaving it out.
    bound: Option<&'static str>,
}

impl Conversion<'_> {
    fn spend(&mut self, values: usize) -> Result<()> {
        let too_large =
            || Diagnostic::new(format!("this data's size is past the limit of {} values", limits::DATA_VALUES));
        self.budget = self.budget.checked_sub(values).ok_or_else(too_large)?;
        Ok(())
    }

    fn value(&mut self, index: usize, depth: usize) -> Result<Value> {
        let size = if let Item::Text(bytes) = self.stack.get(index) { bytes.len() / 16 } else { 0 };
        self.spend(1 + size)?;
        Ok(match self.stack.get(index) {
            Item::Nil => Value::Nil,
            Item::Bool(value) => Value::Bool(value),
            Item::Number(number) if number.is_finite() => Value::Number(number),
            Item::Vector(vector) if vector.is_finite() => Value::Vector(vector.as_dvec3()),
            item @ (Item::Number(_) | Item::Vector(_)) => {
                return Err(Diagnostic::new(format!("{} is not finite", item.describe())));
            }
            Item::Text(bytes) => {
                Value::Text(str::from_utf8(bytes).map_err(|_| Diagnostic::new("this string is not UTF-8 text"))?.into())
            }
            Item::Entity(entity) if self.allows_entities => Value::Entity(entity),
            Item::Table => self.table(index, depth)?,
            other => {
                let problem = Diagnostic::new(format!("{} is not plain data", other.describe()));
                return Err(problem.help("plain data is booleans, numbers, strings, vectors, and tables of those"));
            }
        })
    }

    fn table(&mut self, table: usize, depth: usize) -> Result<Value> {
        if depth > DEPTH {
            return Err(Diagnostic::new(format!("this table contains itself, or nests past the limit of {DEPTH}")));
        }
        let (mut entries, top) = (self.spare.maps.pop().unwrap_or_default(), self.stack.top());
        let mut cursor = 0;
        while let Some(next) = self.stack.next(table, cursor) {
            if !matches!(self.stack.get(top + 1), Item::Text(_) | Item::Number(_)) {
                return Err(Diagnostic::new(format!(
                    "a key is {}, but plain data has only strings and numbers as keys",
                    self.stack.get(top + 1).describe()
                )));
            }
            let key = self.value(top + 1, depth)?;
            let under_key = |mut problem: Diagnostic| {
                if let (Value::Text(name), 0) = (&key, depth) {
                    problem.message = format!("`{name}`: {}", problem.message);
                }
                problem
            };
            let is_unbounded = self.stack.get(top + 2) == Item::Number(f64::INFINITY)
                && matches!(&key, Value::Text(name) if self.bound == Some(name.as_str()));
            if !is_unbounded {
                let value = self.value(top + 2, depth + 1).map_err(under_key)?;
                entries.push(Entry { key: key.into(), value: value.into() });
            }
            self.stack.truncate(top);
            cursor = next;
        }
        Ok(self.list_or_map(entries))
    }

    /// A list if the keys are just 1 and up.
    #[inline]
    fn list_or_map(&mut self, mut entries: Vec<Entry>) -> Value {
        let position = |entry: &Entry| if let Value::Number(key) = entry.key.value { key } else { 0.0 };
        let positions = 1.0..=entries.len() as f64;
        if !entries.iter().map(position).all(|key| key.fract() == 0.0 && positions.contains(&key)) {
            return Value::Map(entries);
        }
        entries.sort_unstable_by_key(|entry| position(entry) as usize);
        let mut items = self.spare.lists.pop().unwrap_or_default();
        items.extend(entries.drain(..).map(|entry| entry.value));
        self.spare.keep_entries(entries);
        Value::List(items)
    }
}

impl Host {
    /// The value at any index, as data that holds no entity and so can outlive the scene.
    pub fn lasting(&mut self, stack: &mut Stack, index: usize) -> Result<Value> {
        Conversion { stack, spare: &mut self.spare, budget: limits::DATA_VALUES, allows_entities: false, bound: None }
            .value(index, 0)
    }

    /// Lends `work` the value at an index as data. An index past the top gives nil.
    #[inline]
    pub fn with_data<T>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        work: impl FnOnce(&mut Self, &Node) -> Result<T>,
    ) -> Result<T> {
        self.convert(stack, index, None, work)
    }

    #[inline]
    fn convert<T>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        bound: Option<&'static str>,
        work: impl FnOnce(&mut Self, &Node) -> Result<T>,
    ) -> Result<T> {
        if stack.get(index) == Item::Nil {
            return work(self, &Node::default());
        }
        crate::base::memory::check()?;
        let mut conversion =
            Conversion { stack, spare: &mut self.spare, budget: limits::DATA_VALUES, allows_entities: true, bound };
        let node = conversion.value(index, 0)?.into();
        let result = work(self, &node);
        self.spare.keep(node);
        result
    }

    /// A value that a RON file could hold too, such as a table of options. Nil gives the default.
    /// Call it before pushing anything.
    pub fn read<T: Field + Default>(&mut self, stack: &mut Stack, index: usize) -> Result<T> {
        self.read_options(stack, index, None)
    }

    /// As `read`, for options of which one is a `bound` that may be `math.huge`.
    pub fn read_options<T: Field + Default>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        bound: Option<&'static str>,
    ) -> Result<T> {
        self.convert(stack, index, bound, |host, node| {
            let (mut value, mut reader) = (T::default(), Reader::default());
            if node.value != Value::Nil {
                reader.read("", &mut value, node);
            }
            Ok(host.stage.library.finish(reader, value)?)
        })
    }
}

impl Stack {
    pub fn push_data(&mut self, value: &Value) {
        match value {
            Value::Nil => self.push(Item::Nil),
            Value::Bool(value) => self.push(Item::Bool(*value)),
            Value::Number(number) => self.push(Item::Number(*number)),
            Value::Text(text) => self.push(text.into()),
            Value::Vector(vector) => self.push(Item::Vector(vector.as_vec3())),
            Value::Entity(entity) => self.push(Item::Entity(*entity)),
            Value::List(items) => {
                let list = self.new_table(items.len(), 0);
                for (item, position) in items.iter().zip(1..) {
                    self.push_data(&item.value);
                    self.pop_into_item(list, position);
                }
            }
            Value::Map(entries) => {
                let table = self.new_table(0, entries.len());
                for entry in entries {
                    self.push_data(&entry.key.value);
                    self.push_data(&entry.value.value);
                    self.pop_into_key(table);
                }
            }
        }
    }
}

/// The value at a path such as "body.bounce". Nil if it lies under a component that is absent.
pub fn follow_path(mut value: Value, path: &str) -> Result<Value> {
    for name in path.split('.') {
        value = match value {
            Value::Nil => break,
            Value::Map(mut entries) => {
                let unknown = || {
                    Diagnostic::new(format!("unknown field `{name}`"))
                        .help(crate::base::advice(name, entries.iter().map(Entry::name)))
                };
                let at = entries.iter().position(|entry| entry.name() == name).ok_or_else(unknown)?;
                entries.swap_remove(at).value.value
            }
            other => return Err(Diagnostic::new(format!("{} has no field `{name}`", other.describe()))),
        };
    }
    Ok(value)
}
