//! Converts Lua values to the plain data of `crate::data`, and back, so that scripts and RON files share their readers.

mod from_lua;

pub use self::from_lua::SpareBuffers;
use self::from_lua::{Conversion, Entities};
use crate::base::{Diagnostic, Result, advice};
use crate::data::{Entry, Field, Node, Reader, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Peek, Stack};

/// The field name to give to `Reader::read` for a value that is not a field. Messages then get no name in front.
pub const NO_FIELD_NAME: &str = "";

/// Says which option in a table, if any, is an upper limit that a script may set to `math.huge` to mean "no limit".
#[derive(Clone, Copy, PartialEq)]
pub enum LimitOption<'a> {
    None,
    Named(&'a str),
}

/// Converts a value as `Host::read_persistent_data` does, for code that is not a native.
pub fn persistent_data(value: Peek) -> Result<Value> {
    Conversion::new(&mut SpareBuffers::default(), Entities::Refused, LimitOption::None).convert(value)
}

// These methods read any index on the stack, and one past the top gives nil. So a native must call them before it
// pushes anything, or a pushed value could be taken for an argument that was left out.
impl Host {
    /// Converts a value to data that can outlive the scene, which means that it refuses entities.
    pub fn read_persistent_data(&mut self, stack: &mut Stack, index: usize) -> Result<Value> {
        Conversion::new(&mut self.spare, Entities::Refused, LimitOption::None).convert(stack.peek(index))
    }

    /// Converts a value to data, and lends that to `work`. The data's buffers are then reused, to save allocations.
    #[inline]
    pub fn with_data<T>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        work: impl FnOnce(&mut Self, &Node) -> Result<T>,
    ) -> Result<T> {
        self.convert_and_lend(stack, index, LimitOption::None, work)
    }

    /// Reads a value that a RON file could hold too, such as a table of options. Nil gives the default.
    pub fn read<T: Field + Default>(&mut self, stack: &mut Stack, index: usize) -> Result<T> {
        self.read_options(stack, index, LimitOption::None)
    }

    /// Like `read`, for a table of options of which one, `limit_option`, is an upper limit.
    ///
    /// A script may set that option to `math.huge`, as in `{ distance = math.huge }`, and it then counts as left out.
    /// An infinite number anywhere else is an error.
    pub fn read_options<T: Field + Default>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        limit_option: LimitOption<'static>,
    ) -> Result<T> {
        self.convert_and_lend(stack, index, limit_option, |host, node| {
            let mut value = T::default();
            let mut reader = Reader::default();
            if node.value != Value::Nil {
                reader.read(NO_FIELD_NAME, &mut value, node);
            }
            Ok(host.stage.library.finish_reading(reader, value)?)
        })
    }

    #[inline]
    fn convert_and_lend<T>(
        &mut self,
        stack: &mut Stack,
        index: usize,
        limit_option: LimitOption<'static>,
        work: impl FnOnce(&mut Self, &Node) -> Result<T>,
    ) -> Result<T> {
        if stack.get(index) == Item::Nil {
            return work(self, &Node::default());
        }

        let mut conversion = Conversion::new(&mut self.spare, Entities::Allowed, limit_option);
        let node = Node::from(conversion.convert(stack.peek(index))?);
        let result = work(self, &node);
        self.spare.recycle(node);
        result
    }
}

impl Stack {
    /// Pushes data as a Lua value. Lists and maps become new tables.
    pub fn push_data(&mut self, value: &Value) {
        match value {
            Value::Nil => self.push(Item::Nil),
            Value::Bool(value) => self.push(Item::Bool(*value)),
            Value::Number(number) => self.push(Item::Number(*number)),
            Value::Text(text) => self.push(text.into()),
            Value::Vector(vector) => self.push(Item::Vector(vector.as_vec3())),
            Value::Entity(entity) => self.push(Item::Entity(*entity)),
            Value::List(items) => {
                let list = self.new_list(items.len());
                for (item, position) in items.iter().zip(1..) {
                    self.push_data(&item.value);
                    self.pop_into_item(list, position);
                }
            }
            Value::Map(entries) => {
                let table = self.new_map(entries.len());
                for entry in entries {
                    self.push_data(&entry.key.value);
                    self.push_data(&entry.value.value);
                    self.pop_into_key(table);
                }
            }
        }
    }
}

/// Returns what lies at a path such as "body.bounce" inside a value. A path through an absent component gives nil.
pub fn follow_path(mut value: Value, path: &str) -> Result<Value> {
    for name in path.split('.') {
        value = match value {
            Value::Nil => return Ok(Value::Nil),
            Value::Map(entries) => take_field(entries, name)?,
            other => return Err(Diagnostic::new(format!("{} has no field `{name}`", other.describe()))),
        };
    }
    Ok(value)
}

fn take_field(mut entries: Vec<Entry>, name: &str) -> Result<Value> {
    let Some(index) = entries.iter().position(|entry| entry.name() == name) else {
        let help = advice(name, entries.iter().map(Entry::name));
        return Err(Diagnostic::new(format!("unknown field `{name}`")).help(help));
    };
    let entry = entries.swap_remove(index);
    Ok(entry.value.value)
}
