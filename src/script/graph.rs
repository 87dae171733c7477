//! A game's part of the heap as plain data, which can be compared with that of another VM, changed, and written back.
//!
//! What the VM has made as it started, such as the API, is the same in every VM. A graph refers to such a *boot object*
//! by a number, and does not look inside it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::units::Function;
use crate::actions::Step;
use crate::base::Entity;

/// The position of an object in its graph.
pub type Id = usize;

/// A Lua value. Numbers are kept as their bits, so that any value can be a key.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Value {
    #[default]
    Nil,
    Bool(bool),
    Number(u64),
    Vector([u32; 3]),
    Text(Rc<[u8]>),
    Entity(Entity),
    /// The position of a `for` loop in a table, which only a thread's stack holds, and its tag.
    Cursor(u64, u32),
    Boot(usize),
    Object(Id),
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Text(text.as_bytes().into())
    }

    pub fn number(number: f64) -> Self {
        Self::Number(number.to_bits())
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Self::Text(text) = self { str::from_utf8(text).ok() } else { None }
    }

    pub fn id(&self) -> Option<Id> {
        if let Self::Object(id) = self { Some(*id) } else { None }
    }
}

#[derive(Clone)]
pub enum Object {
    Table(Table),
    Closure(Closure),
    /// A variable that closures share, with its value.
    Cell(Value),
    /// The calls that a thread waits in, outermost first. A thread that has ended has none.
    Thread(Vec<Frame>),
    Buffer(Vec<u8>),
    Action(Vec<Step>),
    /// A result of `newproxy`, with its metatable.
    Proxy(Value),
}

#[derive(Clone, Default, PartialEq)]
pub struct Table {
    /// In the order of `pairs`. An entry whose key is nil is a note of the graph's, and is not in the heap.
    pub entries: Vec<(Value, Value)>,
    pub metatable: Value,
    pub is_frozen: bool,
    /// Whether it is a table of globals in which Luau may trust what it has looked up at load.
    pub is_safe: bool,
    pub role: Role,
}

/// What a table is to the kernel. Each of the kernel's tables has the fields of the Luau type of the same name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Role {
    /// It is the game's own.
    #[default]
    Plain,
    /// It is not in the heap, and only lists other objects.
    Index,
    /// Its note is an index of the top-level variables that closures hold, by name.
    Module,
    /// The owner of what a file's top level has started.
    Owner,
    Instance,
    Task,
    Timer,
    Waiter,
    Subscription,
    /// Its note is its action, while it runs.
    Run,
    Pool,
    Playback,
}

#[derive(Clone, PartialEq)]
pub struct Closure {
    pub code: Code,
    pub globals: Value,
    /// A variable that is ever assigned to is a cell. Any other is the value itself.
    pub upvalues: Vec<Value>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub enum Code {
    Game(Function),
    /// A function of the kernel, by its number.
    Kernel(usize),
    /// The addresses of a C function and of its continuation.
    Native(usize, usize),
    /// A function from a text that `loadstring` was given in play. No copy of it can be made.
    #[default]
    Unknown,
}

/// One call that a thread waits in. A thread's first frame is its own, and has no function.
#[derive(Clone, PartialEq)]
pub struct Frame {
    pub function: Value,
    /// The game's code that it runs, if it does.
    pub code: Option<Function>,
    /// What lies below its registers: in a function with `...`, one slot for each parameter and then the rest.
    pub arguments: Vec<Value>,
    /// Those below the call that it has made. A local that closures share is its cell.
    pub registers: Vec<Value>,
    /// The pc at which a Lua function goes on, or the error handler of a C function.
    pub position: usize,
    /// The number of results that its caller expects, or -1 for all.
    pub results: i32,
    /// Luau's own, which only `raw` looks at.
    pub flags: u32,
}

/// All that a game's scripts can reach. The first object is the *root*, an index with:
///
/// - each module, under the key that `module_key` gives;
/// - the instance of each entity's script, under the entity;
/// - each instance of the scene's scripts, under its script's chunk name;
/// - a note, which lists the runs and whatever else only the kernel holds.
#[derive(Clone, Default)]
pub struct Graph {
    objects: Vec<Object>,
    /// Where each object lies in the heap. It is 0 for one that has yet to be written there.
    pub(super) addresses: Vec<u64>,
    /// The objects that differ from what the heap has.
    pub(super) changed: Vec<Id>,
}

impl Graph {
    pub const ROOT: Id = 0;

    pub fn module_key(path: &str, layer: usize) -> Value {
        Value::text(&format!("{layer}:{path}"))
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.objects.len()
    }

    /// Returns a number that tells an object from all others that are alive in its heap, if it is in one.
    pub fn address(&self, id: Id) -> Option<u64> {
        Some(self.addresses[id]).filter(|address| *address != 0)
    }

    pub fn add(&mut self, object: Object) -> Id {
        self.objects.push(object);
        self.addresses.push(0);
        self.objects.len() - 1
    }

    /// Adds a table that holds a list.
    pub fn add_list(&mut self, role: Role, items: impl IntoIterator<Item = Value>) -> Value {
        let entries = items.into_iter().zip(1..).map(|(item, key): (_, u32)| (Value::number(key.into()), item));
        Value::Object(self.add(Object::Table(Table { entries: entries.collect(), role, ..Table::default() })))
    }

    /// Returns an object to be changed in place. A closure's code cannot be, and neither can an action: see `replace`.
    pub fn edit(&mut self, id: Id) -> &mut Object {
        self.changed.push(id);
        &mut self.objects[id]
    }

    /// Puts another object wherever this one is held. Returns the id under which the old one can still be referred to.
    pub fn replace(&mut self, id: Id, object: Object) -> Id {
        let old = std::mem::replace(&mut self.objects[id], object);
        let old_id = self.add(old);
        self.addresses.swap(id, old_id);
        old_id
    }

    /// Sets a key of a table, or removes it with nil.
    pub fn set(&mut self, table: Id, key: Value, value: Value) {
        let Object::Table(table) = self.edit(table) else { return };
        table.entries.retain(|entry| entry.0 != key);
        if value != Value::Nil {
            table.entries.push((key, value));
        }
    }

    pub fn set_field(&mut self, table: Id, name: &str, value: Value) {
        self.set(table, Value::text(name), value);
    }

    /// Estimates the memory that the graph takes, with the listings of its code.
    pub fn bytes(&self) -> usize {
        let mut value_count = 0;
        let mut units = FxHashMap::default();
        for id in self.ids() {
            self[id].each_value(|_| value_count += 1);
            units.extend(self.function(id).map(|function| (function.unit.id, &function.unit)));
        }
        let code: usize = units.values().map(|unit| unit.listing_bytes()).sum();
        code + size_of_val(&self.objects[..]) + value_count * size_of::<Value>()
    }

    pub fn table(&self, id: Id) -> Option<&Table> {
        if let Object::Table(table) = &self[id] { Some(table) } else { None }
    }

    pub fn closure(&self, id: Id) -> Option<&Closure> {
        if let Object::Closure(closure) = &self[id] { Some(closure) } else { None }
    }

    /// Returns the game's function that an object is a closure of.
    pub fn function(&self, id: Id) -> Option<&Function> {
        if let Code::Game(function) = &self.closure(id)?.code { Some(function) } else { None }
    }

    /// Returns the frames of a thread. Any other object has none.
    pub fn frames(&self, id: Id) -> &[Frame] {
        if let Object::Thread(frames) = &self[id] { frames } else { &[] }
    }

    pub fn role(&self, id: Id) -> Role {
        self.table(id).map_or(Role::Plain, |table| table.role)
    }

    /// Returns the entries of a table. Any other object has none.
    pub fn entries(&self, id: Id) -> &[(Value, Value)] {
        self.table(id).map_or(&[], |table| &table.entries)
    }

    /// Returns the objects among the values of a table.
    pub fn members(&self, table: &Value) -> impl Iterator<Item = Id> + use<'_> {
        let entries = table.id().map_or(&[][..], |id| self.entries(id));
        entries.iter().filter_map(|(_, value)| value.id())
    }

    /// Looks a key up by a search, which suits small tables only.
    pub fn get(&self, table: Id, key: &Value) -> &Value {
        self.entries(table).iter().find(|entry| entry.0 == *key).map_or(&Value::Nil, |entry| &entry.1)
    }

    pub fn field(&self, table: Id, name: &str) -> &Value {
        let is_wanted = |key: &Value| matches!(key, Value::Text(text) if **text == *name.as_bytes());
        self.entries(table).iter().find(|entry| is_wanted(&entry.0)).map_or(&Value::Nil, |entry| &entry.1)
    }

    /// Returns the note of a table. See `Role`.
    pub fn note(&self, table: Id) -> &Value {
        self.get(table, &Value::Nil)
    }

    /// Returns the modules or the instances, each with its key in the root.
    pub fn roots(&self, role: Role) -> impl Iterator<Item = (&Value, Id)> {
        let objects = self.entries(Self::ROOT).iter().filter_map(|(key, value)| Some((key, value.id()?)));
        objects.filter(move |(_, id)| self.role(*id) == role)
    }

    pub fn is_cell(&self, value: &Value) -> bool {
        value.id().is_some_and(|id| matches!(self[id], Object::Cell(_)))
    }

    /// Returns the value of a variable, whether it is a cell or not.
    pub fn content<'a>(&'a self, variable: &'a Value) -> &'a Value {
        match variable.id().map(|id| &self[id]) {
            Some(Object::Cell(content)) => content,
            _ => variable,
        }
    }
}

impl std::ops::Index<Id> for Graph {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.objects[id]
    }
}

impl Object {
    /// Calls `visit` with each value that the object holds.
    pub fn each_value<'a>(&'a self, mut visit: impl FnMut(&'a Value)) {
        match self {
            Self::Table(table) => {
                let entries = table.entries.iter().flat_map(|(key, value)| [key, value]);
                entries.chain([&table.metatable]).for_each(visit);
            }
            Self::Closure(closure) => closure.upvalues.iter().chain([&closure.globals]).for_each(visit),
            Self::Thread(frames) => {
                for frame in frames {
                    visit(&frame.function);
                    frame.arguments.iter().chain(&frame.registers).for_each(&mut visit);
                }
            }
            Self::Cell(value) | Self::Proxy(value) => visit(value),
            Self::Buffer(_) | Self::Action(_) => {}
        }
    }

    /// Returns a copy in which each value is what `convert` makes of it.
    pub fn map(&self, mut convert: impl FnMut(&Value) -> Value) -> Self {
        let mut copy = self.clone();
        let mut set = |value: &mut Value| *value = convert(value);
        match &mut copy {
            Self::Table(table) => {
                let entries = table.entries.iter_mut().flat_map(|(key, value)| [key, value]);
                entries.chain([&mut table.metatable]).for_each(set);
            }
            Self::Closure(closure) => closure.upvalues.iter_mut().chain([&mut closure.globals]).for_each(set),
            Self::Thread(frames) => {
                for frame in frames {
                    set(&mut frame.function);
                    frame.arguments.iter_mut().chain(&mut frame.registers).for_each(&mut set);
                }
            }
            Self::Cell(value) | Self::Proxy(value) => set(value),
            Self::Buffer(_) | Self::Action(_) => {}
        }
        copy
    }
}
