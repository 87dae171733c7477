//! `scene.read` and `scene.write`, which read or write one field of many entities in a single call from Lua.
//!
//! Each loop is inlined twice: once for `position`, which is the commonest field, and once for any field.

use super::KEY;
use super::field::Field;
use super::messages::{Access, unknown_field};
use crate::base::{Diagnostic, Entity, Result};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Stage;

/// The argument that holds the list of entities.
const ENTITIES: usize = 1;
/// The argument that holds the list of values: those to write, or the list to read into.
const VALUES: usize = 3;

/// `scene.read(entities, field, into)`.
pub fn read_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let count = stack.length(stack.table(ENTITIES)?);
    let field = field_argument(stack, Access::Read)?;

    if stack.is_nil(VALUES) {
        stack.new_list(count);
    } else {
        stack.push_copy(stack.table(VALUES)?);
    }
    let results = stack.top();

    // A list that is reused may hold more values than there are entities.
    for position in (count + 1..=stack.length(results)).rev() {
        stack.set_item(results, position, Item::Nil);
    }

    match field {
        Field::Position => read_each(Field::Position, &mut host.stage, stack, results, count),
        _ => read_each(field, &mut host.stage, stack, results, count),
    }
}

#[inline(always)]
fn read_each(field: Field, stage: &mut Stage, stack: &mut Stack, results: usize, count: usize) -> Result<()> {
    for position in 1..=count {
        let entity = entity_at(stack, position)?;
        let value = field.read(stage, entity)?;
        stack.set_item(results, position, value);
    }
    Ok(())
}

/// `scene.write(entities, field, values)`.
pub fn write_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let count = stack.length(stack.table(ENTITIES)?);
    let field = field_argument(stack, Access::Write)?;
    let value_count = stack.length(stack.table(VALUES)?);

    // These two fields accept nil, and a list with nils in it has no dependable length, so it is not checked.
    let accepts_nil = matches!(field, Field::Name | Field::Parent);
    if value_count != count && !accepts_nil {
        let problem = Diagnostic::new(format!("there are {count} entities, but {value_count} values"));
        return Err(problem.help("give one value for each entity"));
    }

    match field {
        Field::Position => write_each(Field::Position, host, stack, count),
        _ => write_each(field, host, stack, count),
    }
}

#[inline(always)]
fn write_each(field: Field, host: &mut Host, stack: &mut Stack, count: usize) -> Result<()> {
    for position in 1..=count {
        let entity = entity_at(stack, position)?;
        if let Some(Item::Vector(value)) = stack.peek_item(VALUES, position)
            && field.try_write_vector(&mut host.stage, entity, value)
        {
            continue;
        }

        let index = stack.push_item(VALUES, position);
        field.write(host, entity, stack, index)?;
        stack.truncate(index - 1);
    }
    Ok(())
}

fn field_argument(stack: &Stack, access: Access) -> Result<Field> {
    let key = stack.argument(KEY);
    Field::named(key).ok_or_else(|| unknown_field(key, access))
}

/// Returns the handle at a position of the list of entities.
#[inline(always)]
fn entity_at(stack: &mut Stack, position: usize) -> Result<Entity> {
    match stack.peek_item(ENTITIES, position) {
        Some(Item::Entity(entity)) => Ok(entity),
        _ => entity_at_slowly(stack, position),
    }
}

/// The slow path of `entity_at`, for an item that is outside the table's array or is no entity.
#[inline(never)]
fn entity_at_slowly(stack: &mut Stack, position: usize) -> Result<Entity> {
    let index = stack.push_item(ENTITIES, position);
    let Item::Entity(entity) = stack.get(index) else {
        let found = stack.get(index).describe();
        return Err(Diagnostic::new(format!("item {position} of the list should be an entity, but it is {found}")));
    };
    stack.truncate(index - 1);
    Ok(entity)
}
