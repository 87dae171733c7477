//! An entity's fields, as in `entity.position`: the `__index` and `__newindex` of a handle.
//!
//! `field` reads and writes each field, and `bulk` does so for a whole list of entities.
//!
//! These are the hottest calls in the runtime. Where a `match` has an arm for `Field::Position` that looks like the
//! general one, that is on purpose: it makes the compiler inline a copy of the code for the commonest field alone.

mod bulk;
mod field;
mod messages;

pub use self::bulk::{read_all, write_all};
use self::field::Field;
pub use self::messages::read_only_error;
use self::messages::{Access, unknown_field};
use super::{Entry, describe};
use crate::base::{Entity, Result};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

// Each entry is `"name": "Luau type", "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// Its name, or nil.
    "Entity.name": "string?", r#"entity.name = "hero""#;
    /// In metres, in the parent's space.
    "Entity.position": "vector", "entity.position += vec(0, 1, 0)";
    /// Pitch, yaw and roll in degrees. It reads back as written.
    "Entity.rotation": "vector", "entity.rotation = vec(0, 90, 0)";
    /// Reads as a vector. One number can be assigned too.
    "Entity.scale": "any", "entity.scale = 2";
    /// Reads as a vector of red, green and blue. Any colour can be assigned; a vector leaves `alpha` as it is.
    "Entity.color": "any", r#"entity.color = "tomato""#;
    /// From 0, which is clear, to 1.
    "Entity.alpha": "number", "entity.alpha = 0.5";
    /// Hiding an entity hides its children too.
    "Entity.visible": "boolean", "entity.visible = false";
    /// Its body's velocity, in the world's space. Without a body it reads as zero and cannot be set.
    "Entity.velocity": "vector", "entity.velocity = vec(0, 5, 0)";
    /// Setting it keeps the entity's position, rotation and scale in the world.
    "Entity.parent": "Entity?", "entity.parent = other";
    /// Its position in the world.
    "Entity.world_position": "vector", "entity.world_position = other.world_position";
    /// Its -z axis in the world. Read-only.
    "Entity.forward": "vector", "entity.position += entity.forward";
    /// Its +x axis in the world. Read-only.
    "Entity.right": "vector", "entity.position += entity.right";
    /// Its +y axis in the world. Read-only.
    "Entity.up": "vector", "entity.position += entity.up";
    /// False once it is destroyed or released. Read-only.
    "Entity.alive": "boolean", "assert(entity.alive)";
    /// Its script's `self`, or nil. Read-only.
    "Entity.script": "any", "local state = entity.script";
    /// What it stands on, or nil. Read-only.
    "Entity.ground": "Entity?", "local can_jump = entity.ground ~= nil";
};

/// The argument that holds the field's name, both here and in `bulk`.
const KEY: usize = 2;
/// The argument of `__newindex` that holds the new value.
const VALUE: usize = 3;

/// The upvalue of `__index` that holds the entity's methods, by name.
const METHODS_UPVALUE: u8 = 1;
/// The upvalue of `__index` that holds the `self` of each entity's script, by entity.
const SELVES_UPVALUE: u8 = 2;

/// Whether an entity has a field of this name that can be read but not set.
pub fn is_read_only(name: &str) -> bool {
    Field::named(name.into()).is_some_and(Field::is_read_only)
}

/// The `__index` of entities, which takes `(entity, key)`.
#[inline(always)]
pub fn index(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.handle(1)?;
    match Field::named(stack.get(KEY)) {
        Some(Field::Position) => stack.give(Field::Position.read(&mut host.stage, entity)?),
        Some(field) => stack.give(field.read(&mut host.stage, entity)?),
        None => index_script_or_method(host, stack, entity),
    }
}

/// Looks up the members that are kept in Lua tables, and not in the world.
#[inline(never)]
fn index_script_or_method(host: &mut Host, stack: &mut Stack, entity: Entity) -> Result<()> {
    if stack.get(KEY) == Item::Text(b"script") {
        // This only checks that the entity is alive.
        stack.entity(1, &host.stage.world)?;

        let selves = stack.push_own_upvalue(SELVES_UPVALUE);
        stack.push(entity.into());
        stack.look_up(selves);
    } else {
        let methods = stack.push_own_upvalue(METHODS_UPVALUE);
        // `__index` may have been called as a plain function with no key, and `push_copy` panics on a missing value.
        // The entity then stands in for the key, and the lookup finds nothing.
        stack.push_copy(KEY.min(stack.argument_count()));
        let method = stack.look_up(methods);
        if stack.get(method) == Item::Nil {
            return Err(unknown_field(stack.argument(KEY), Access::Read));
        }
    }
    stack.keep_last();
    Ok(())
}

/// The `__newindex` of entities, which takes `(entity, key, value)`.
#[inline(always)]
pub fn new_index(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.handle(1)?;
    let Some(field) = Field::named(stack.get(KEY)) else {
        return Err(unknown_field(stack.get(KEY), Access::Write));
    };

    if let Item::Vector(value) = stack.get(VALUE) {
        let is_written = match field {
            Field::Position => Field::Position.try_write_vector(&mut host.stage, entity, value),
            _ => field.try_write_vector(&mut host.stage, entity, value),
        };
        if is_written {
            return Ok(());
        }
    }
    field.write(host, entity, stack, VALUE)
}
