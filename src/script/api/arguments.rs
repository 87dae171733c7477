//! Arguments in, with a message for each wrong one, and results out.

use glam::Vec3;

use crate::base::{Diagnostic, Entity, Name, Result};
use crate::script::raw::{Item, Stack};
use crate::world::World;

impl Item<'_> {
    pub fn describe(self) -> String {
        match self {
            Self::Nil => "nil".into(),
            Self::Bool(value) => value.to_string(),
            Self::Number(number) => format!("the number {number}"),
            Self::Vector(vector) => format!("the vector ({}, {}, {})", vector.x, vector.y, vector.z),
            Self::Entity(_) => "an entity".into(),
            Self::Text(text) => format!("the string {:?}", String::from_utf8_lossy(&text[..text.len().min(60)])),
            Self::Table => "a table".into(),
            Self::Function => "a function".into(),
            Self::Thread => "a thread".into(),
            Self::Other => "an action or a buffer".into(),
        }
    }
}

#[cold]
pub fn destroyed(world: &World, entity: Entity) -> Diagnostic {
    let name = world.is_present(entity).then(|| world.name(entity)).flatten();
    let subject = name.map_or("this entity".into(), |name| format!("the entity {name:?}"));
    let problem = Diagnostic::new(format!("{subject} has been destroyed or released, and its handle is dead"));
    problem.help(
        "check `entity.alive` first; until the tick ends, only `name`, `has_tag` and `world_position` still answer",
    )
}

impl Stack {
    #[cold]
    pub fn wrong(&self, index: usize, wanted: &str) -> Diagnostic {
        let subject = match index - usize::from(self.is_method) {
            0 => "what it is called on".into(),
            written => format!("argument {written}"),
        };
        Diagnostic::new(format!("{subject} should be {wanted}, but it is {}", self.argument(index).describe()))
    }

    pub fn is_nil(&self, index: usize) -> bool {
        self.argument(index) == Item::Nil
    }

    pub fn is_true(&self, index: usize) -> bool {
        !matches!(self.argument(index), Item::Nil | Item::Bool(false))
    }

    #[inline]
    pub fn number(&self, index: usize) -> Result<f64> {
        match self.argument(index) {
            Item::Number(number) if number.is_finite() => Ok(number),
            _ => Err(self.wrong(index, "a finite number")),
        }
    }

    pub fn number_within(&self, index: usize, low: f64, high: f64) -> Result<f64> {
        let wanted = || {
            if high == f64::MAX {
                format!("a number of {low} or more")
            } else {
                format!("a number from {low} to {high}")
            }
        };
        self.number(index)
            .ok()
            .filter(|number| (low..=high).contains(number))
            .ok_or_else(|| self.wrong(index, &wanted()))
    }

    pub fn whole(&self, index: usize) -> Result<i64> {
        let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() <= (1u64 << 53) as f64;
        self.number(index)
            .ok()
            .filter(is_whole)
            .map(|number| number as i64)
            .ok_or_else(|| self.wrong(index, "a whole number"))
    }

    pub fn flag(&self, index: usize) -> Result<bool> {
        if let Item::Bool(value) = self.argument(index) { Ok(value) } else { Err(self.wrong(index, "true or false")) }
    }

    pub fn text(&self, index: usize) -> Result<&str> {
        let Item::Text(bytes) = self.argument(index) else { return Err(self.wrong(index, "a string")) };
        str::from_utf8(bytes).map_err(|_| self.wrong(index, "UTF-8 text"))
    }

    /// Text to show. A number serves, and so does a string that was cut in the middle of a character.
    pub fn label(&self, index: usize) -> Result<Name> {
        match self.argument(index) {
            Item::Text(bytes) => Ok(String::from_utf8_lossy(bytes).into()),
            Item::Number(number) => Ok(smol_str::format_smolstr!("{number}")),
            _ => Err(self.wrong(index, "a string")),
        }
    }

    pub fn table(&self, index: usize) -> Result<usize> {
        if self.argument(index) == Item::Table { Ok(index) } else { Err(self.wrong(index, "a table")) }
    }

    /// A finite vector, or a list of three numbers, at any index.
    #[inline]
    pub fn as_vector(&self, index: usize) -> Option<Vec3> {
        let part = |position| {
            if let Some(Item::Number(number)) = self.peek_item(index, position) { Some(number as f32) } else { None }
        };
        let vector = match self.get(index) {
            Item::Vector(vector) => vector,
            Item::Table if self.length(index) == 3 => Vec3::new(part(1)?, part(2)?, part(3)?),
            _ => return None,
        };
        vector.is_finite().then_some(vector)
    }

    pub fn vector(&self, index: usize) -> Result<Vec3> {
        let wrong = || self.wrong(index, "a finite vector").help("make one with `vec(x, y, z)`");
        self.as_vector(index).filter(|_| index <= self.arguments()).ok_or_else(wrong)
    }

    /// An entity's handle, dead or alive.
    #[inline]
    pub fn handle(&self, index: usize) -> Result<Entity> {
        match self.argument(index) {
            Item::Entity(entity) => Ok(entity),
            _ if index == 1 => Err(self
                .wrong(index, "an entity")
                .help("call an entity's methods with a colon, as in `entity:destroy()`")),
            _ => Err(self.wrong(index, "an entity")),
        }
    }

    #[inline]
    pub fn entity(&self, index: usize, world: &World) -> Result<Entity> {
        let entity = self.handle(index)?;
        if world.is_alive(entity) { Ok(entity) } else { Err(destroyed(world, entity)) }
    }

    /// Pushes a result.
    #[inline]
    pub fn give<'a>(&self, value: impl Into<Item<'a>>) -> Result<()> {
        self.push(value.into());
        Ok(())
    }

    pub fn give_list<'a>(&mut self, count: usize, items: impl IntoIterator<Item = impl Into<Item<'a>>>) -> Result<()> {
        let list = self.new_table(count, 0);
        items.into_iter().zip(1..).for_each(|(item, position)| self.set_item(list, position, item.into()));
        Ok(())
    }

    /// Pushes a table with these fields.
    pub fn push_record(&mut self, fields: &[(&std::ffi::CStr, Item)]) -> usize {
        let table = self.new_table(0, fields.len());
        fields.iter().for_each(|(name, item)| self.set_field(table, name, *item));
        table
    }
}

macro_rules! items {
    ($($type:ty => |$value:ident| $item:expr,)*) => {
        $(impl<'a> From<$type> for Item<'a> {
            #[inline]
            fn from($value: $type) -> Self {
                $item
            }
        })*
    };
}

items! {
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
        value.map_or(Item::Nil, Into::into)
    }
}
