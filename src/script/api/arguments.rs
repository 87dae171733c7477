//! What every native uses to read its arguments and to push its results.
//!
//! A reader such as `Stack::number` takes an argument's index, counted from 1. If the argument is wrong, its error says
//! what was wanted and what was given. A native reports the first wrong argument that it reads.

use std::ffi::CStr;

use glam::Vec3;

use crate::base::{Diagnostic, Entity, Name, Result};
use crate::script::raw::{Item, Stack};
use crate::world::World;

/// The most bytes of a string that a message quotes.
const MAX_QUOTED_BYTES: usize = 60;

/// Above this, a Lua number cannot hold every whole number.
const MAX_EXACT_INTEGER: f64 = (1u64 << 53) as f64;

impl Item<'_> {
    /// Describes the value for a message, as in "the number 3" or "a table".
    pub fn describe(self) -> String {
        match self {
            Self::Nil => "nil".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => format!("the number {number}"),
            Self::Vector(vector) => format!("the vector ({}, {}, {})", vector.x, vector.y, vector.z),
            Self::Entity(_) => "an entity".into(),
            Self::Text(text) => {
                let quoted = &text[..text.len().min(MAX_QUOTED_BYTES)];
                format!("the string {:?}", String::from_utf8_lossy(quoted))
            }
            Self::Table => "a table".into(),
            Self::Function => "a function".into(),
            Self::Thread => "a thread".into(),
            Self::Other => "an action or a buffer".into(),
        }
    }
}

/// Returns the error for a use of a dead entity's handle.
#[cold]
pub fn dead_entity_error(world: &World, entity: Entity) -> Diagnostic {
    // A destroyed entity stays present, with its name, until the tick ends.
    let name = if world.is_present(entity) { world.name(entity) } else { None };
    let subject = match name {
        Some(name) => format!("the entity {name:?}"),
        None => "this entity".into(),
    };
    let help =
        "check `entity.alive` first; until the tick ends, only `name`, `has_tag` and `world_position` still answer";
    Diagnostic::new(format!("{subject} has been destroyed or released, and its handle is dead")).help(help)
}

// Reading arguments.
impl Stack {
    /// Returns the error for an argument that is not what is `wanted`, such as "a string".
    #[cold]
    pub fn argument_error(&self, index: usize, wanted: &str) -> Diagnostic {
        // In `entity:move(delta)`, the entity is at index 1, but a script's author counts `delta` as argument 1.
        let number = if self.is_method { index - 1 } else { index };
        let subject = if number == 0 { "what it is called on".into() } else { format!("argument {number}") };
        Diagnostic::new(format!("{subject} should be {wanted}, but it is {}", self.argument(index).describe()))
    }

    /// Whether an argument is nil or was left out.
    pub fn is_nil(&self, index: usize) -> bool {
        self.argument(index) == Item::Nil
    }

    /// Whether an argument counts as true in Lua, as anything but nil and false does.
    pub fn is_true(&self, index: usize) -> bool {
        !matches!(self.argument(index), Item::Nil | Item::Bool(false))
    }

    /// Reads a finite number.
    #[inline]
    pub fn number(&self, index: usize) -> Result<f64> {
        match self.argument(index) {
            Item::Number(number) if number.is_finite() => Ok(number),
            _ => Err(self.argument_error(index, "a finite number")),
        }
    }

    /// Reads a finite number from `low` to `high`, both included. A `high` of `f64::MAX` means no upper limit.
    pub fn number_within(&self, index: usize, low: f64, high: f64) -> Result<f64> {
        match self.argument(index) {
            Item::Number(number) if number.is_finite() && (low..=high).contains(&number) => Ok(number),
            _ if high == f64::MAX => Err(self.argument_error(index, &format!("a number of {low} or more"))),
            _ => Err(self.argument_error(index, &format!("a number from {low} to {high}"))),
        }
    }

    /// Reads a finite number that is 0 or more.
    pub fn non_negative(&self, index: usize) -> Result<f64> {
        self.number_within(index, 0.0, f64::MAX)
    }

    /// Reads a whole number.
    pub fn integer(&self, index: usize) -> Result<i64> {
        match self.argument(index) {
            Item::Number(number) if number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER => Ok(number as i64),
            _ => Err(self.argument_error(index, "a whole number")),
        }
    }

    /// Reads `true` or `false`. Nil is refused.
    pub fn boolean(&self, index: usize) -> Result<bool> {
        match self.argument(index) {
            Item::Bool(value) => Ok(value),
            _ => Err(self.argument_error(index, "true or false")),
        }
    }

    /// Reads a string that is valid UTF-8.
    pub fn text(&self, index: usize) -> Result<&str> {
        let Item::Text(bytes) = self.argument(index) else { return Err(self.argument_error(index, "a string")) };
        str::from_utf8(bytes).map_err(|_| self.argument_error(index, "UTF-8 text"))
    }

    /// Reads text to show. Unlike `text`, it accepts a number, and a string that was cut in the middle of a character.
    pub fn display_text(&self, index: usize) -> Result<Name> {
        match self.argument(index) {
            Item::Text(bytes) => Ok(String::from_utf8_lossy(bytes).into()),
            Item::Number(number) => Ok(smol_str::format_smolstr!("{number}")),
            _ => Err(self.argument_error(index, "a string")),
        }
    }

    /// Checks that an argument is a table, and returns its index, which the methods for tables take.
    pub fn table(&self, index: usize) -> Result<usize> {
        match self.argument(index) {
            Item::Table => Ok(index),
            _ => Err(self.argument_error(index, "a table")),
        }
    }

    /// Reads a finite vector, which may be written as a list of three numbers.
    pub fn vector(&self, index: usize) -> Result<Vec3> {
        // `as_vector` reads any index on the stack. Past the last argument, it could find a value that the native has
        // pushed, and take that for an argument that the script left out. The guard prevents this.
        match self.as_vector(index) {
            Some(vector) if index <= self.argument_count() => Ok(vector),
            _ => Err(self.argument_error(index, "a finite vector").help("make one with `vec(x, y, z)`")),
        }
    }

    /// Like `vector`, but it reads any index on the stack, and gives `None` in place of an error.
    #[inline]
    pub fn as_vector(&self, index: usize) -> Option<Vec3> {
        let vector = match self.get(index) {
            Item::Vector(vector) => vector,
            Item::Table if self.length(index) == 3 => {
                let x = self.vector_component(index, 1)?;
                let y = self.vector_component(index, 2)?;
                let z = self.vector_component(index, 3)?;
                Vec3::new(x, y, z)
            }
            _ => return None,
        };
        if vector.is_finite() { Some(vector) } else { None }
    }

    #[inline]
    fn vector_component(&self, list: usize, position: usize) -> Option<f32> {
        match self.peek_item(list, position)? {
            Item::Number(number) => Some(number as f32),
            _ => None,
        }
    }

    /// Reads an entity's handle, whether the entity is alive or not.
    #[inline]
    pub fn handle(&self, index: usize) -> Result<Entity> {
        match self.argument(index) {
            Item::Entity(entity) => Ok(entity),
            // Argument 1 of a method is its entity. The usual mistake is `entity.destroy()`, which passes none.
            _ if index == 1 => {
                let help = "call an entity's methods with a colon, as in `entity:destroy()`";
                Err(self.argument_error(index, "an entity").help(help))
            }
            _ => Err(self.argument_error(index, "an entity")),
        }
    }

    /// Reads an entity that is alive.
    #[inline]
    pub fn entity(&self, index: usize, world: &World) -> Result<Entity> {
        let entity = self.handle(index)?;
        if world.is_alive(entity) { Ok(entity) } else { Err(dead_entity_error(world, entity)) }
    }
}

// Pushing results.
impl Stack {
    /// Pushes a result. It never fails, but returns `Ok` so that it can be a native's last expression.
    #[inline]
    pub fn give<'a>(&self, value: impl Into<Item<'a>>) -> Result<()> {
        self.push(value.into());
        Ok(())
    }

    /// Pushes an empty list with room for `capacity` items, and returns its index.
    #[inline]
    pub fn new_list(&self, capacity: usize) -> usize {
        let field_count = 0;
        self.new_table(capacity, field_count)
    }

    /// Pushes an empty table with room for `capacity` named fields, and returns its index.
    #[inline]
    pub fn new_map(&self, capacity: usize) -> usize {
        let item_count = 0;
        self.new_table(item_count, capacity)
    }

    /// Pushes an empty list whose final length is not known, and returns its index.
    #[inline]
    pub fn new_empty_list(&self) -> usize {
        let capacity = 0;
        self.new_list(capacity)
    }

    /// Like `give`, for a new list of these items. `capacity` is only the room that the list starts with.
    pub fn give_list<'a>(
        &mut self,
        capacity: usize,
        items: impl IntoIterator<Item = impl Into<Item<'a>>>,
    ) -> Result<()> {
        let list = self.new_list(capacity);
        for (item, position) in items.into_iter().zip(1..) {
            self.set_item(list, position, item.into());
        }
        Ok(())
    }

    /// Pushes a new table with these fields, and returns its index.
    pub fn push_record(&mut self, fields: &[(&CStr, Item)]) -> usize {
        let table = self.new_map(fields.len());
        for (name, item) in fields {
            self.set_field(table, name, *item);
        }
        table
    }
}

/// Implements `From<T> for Item` for each line of `T => |value| conversion`.
macro_rules! impl_item_from {
    ($($type:ty => |$value:ident| $item:expr,)*) => {
        $(impl<'a> From<$type> for Item<'a> {
            #[inline]
            fn from($value: $type) -> Self {
                $item
            }
        })*
    };
}

impl_item_from! {
    bool => |value| Item::Bool(value),
    f64 => |value| Item::Number(value),
    f32 => |value| Item::Number(value.into()),
    usize => |value| Item::Number(value as f64),
    u64 => |value| Item::Number(value as f64),
    u32 => |value| Item::Number(value.into()),
    Vec3 => |value| Item::Vector(value),
    Entity => |value| Item::Entity(value),
    &'a str => |value| Item::Text(value.as_bytes()),
    &'a Name => |value| Item::Text(value.as_bytes()),
}

impl<'a, T: Into<Item<'a>>> From<Option<T>> for Item<'a> {
    #[inline]
    fn from(value: Option<T>) -> Self {
        match value {
            Some(value) => value.into(),
            None => Item::Nil,
        }
    }
}
