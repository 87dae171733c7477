//! The methods of an entity. Argument 1 of each is the entity. Its fields, such as `position`, are in `fields`.
//!
//! Some methods make callbacks due, as `destroy` does for `on_destroy`. A native cannot call Lua, so it returns
//! `Host::must_settle`. If that is true, the kernel's wrapper *settles*: it makes those calls before it returns.

use super::arguments::dead_entity_error;
use super::data::follow_path;
use super::{Entry, describe, private};
use crate::actions::Outcome;
use crate::animation::ClipOptions;
use crate::base::{Entity, Name, Result};
use crate::data::{Field, Node, Reader, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Stage;
use crate::world::World;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const ENTRIES: &[Entry] = describe! {
    /// Changes any of the fields that a scene file has. Components merge, and `false` drops one.
    "Entity.set": "(fields: Fields) -> ()"
        = set => "(entity: Entity, fields: unknown) -> MustSettle",
        r#"entity:set({ body = { bounce = 0.5 }, collider = false })"#;

    /// Any field that a scene file has. A path such as "body.bounce" reads a field of a component.
    "Entity.get": "(field: string) -> any" = get, r#"local bounce = entity:get("body.bounce")"#;

    /// Destroys it and its children, or returns it to its pool. A second call does nothing.
    "Entity.destroy": "() -> ()" = destroy => "(entity: Entity) -> MustSettle", "entity:destroy()";

    /// Whether it has this tag.
    "Entity.has_tag": "(tag: string) -> boolean" = has_tag, r#"if entity:has_tag("crate") then entity:destroy() end"#;

    /// Gives it a tag.
    "Entity.add_tag": "(tag: string) -> ()" = add_tag, r#"entity:add_tag("burning")"#;

    /// Takes a tag away.
    "Entity.remove_tag": "(tag: string) -> ()" = remove_tag, r#"entity:remove_tag("burning")"#;

    /// Its nearest descendant with this name, or nil. "arm/hand" goes down step by step.
    "Entity.find": "(name: string) -> Entity?" = find, r#"local hand = entity:find("hand")"#;

    /// Its children, in a new list.
    "Entity.children": "() -> { Entity }" = children, "for _, child in entity:children() do child:destroy() end";

    /// Turns it so that its `forward` points at a point in the world.
    "Entity.look_at": "(point: vector) -> ()" = look_at, "entity:look_at(other.world_position)";

    /// Moves it in the world's space, sliding along solids. Returns `blocker, hit`, or nil if nothing blocked it.
    "Entity.move": "(delta: vector) -> (Entity?, Hit?)" = slide, "local wall = entity:move(entity.forward * 0.1)";

    /// Sets `position` as a jump. Triggers along the way do not fire, and the move is not interpolated on screen.
    "Entity.teleport": "(position: vector) -> ()" = teleport, "entity:teleport(vec(0, 1, 0))";

    /// Starts an action. `on_end` is called with the outcome, however the run ends.
    "Entity.run": "(action: Action, on_end: ((outcome: Outcome) -> ())?) -> Run"
        = run => "(entity: Entity, steps: unknown) -> RunId",
        "entity:run(action.move_by(vec(1, 0, 0), { speed = 2 }))";

    /// Cancels all of its runs.
    "Entity.cancel_actions": "() -> ()" = cancel_actions => "(entity: Entity) -> MustSettle", "entity:cancel_actions()";

    /// Plays a clip of its model, fading from the one before. The run of a clip that does not loop ends with the clip.
    "Entity.animate": "(clip: string, options: ClipOptions?) -> Run"
        = animate => "(entity: Entity, clip: unknown, options: unknown) -> RunId",
        r#"entity:animate("run", { fade = 0.1 })"#;
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Returns what `tostring` shows for an entity.
    "entity_to_string": "(entity: Entity) -> string" = entity_to_string;
};

fn set(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let table = stack.table(2)?;

    host.with_data(stack, table, |host, fields| Ok(host.stage.set(entity, fields, &mut host.queues.new_props)?))?;
    stack.give(host.must_settle())
}

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let path = stack.text(2)?;

    let value = value_at_path(&host.stage, entity, path)?;
    stack.push_data(&value);
    Ok(())
}

/// Returns what a scene file would have for an entity at a path such as "body" or "body.bounce".
fn value_at_path(stage: &Stage, entity: Entity, path: &str) -> Result<Value> {
    let (field, inner_path) = match path.split_once('.') {
        Some((field, inner_path)) => (field, Some(inner_path)),
        None => (path, None),
    };

    let fields = stage.describe(entity);
    // `prefab` is not in the `Fields` record, so it is read from the entity's origin.
    let value = if field == "prefab" {
        let prefab = stage.world.origin(entity).and_then(|origin| origin.prefab.clone());
        prefab.write()
    } else if let Some(value) = fields.write_entry(field) {
        value
    } else {
        // There is no such field. `follow_path` fails here, with an error that suggests the valid names.
        follow_path(fields.write(), field)?
    };

    let Some(inner_path) = inner_path else { return Ok(value) };
    if field != "props" {
        return follow_path(value, inner_path);
    }
    // An entity holds only the props that it overrides, so any other name gives nil and not an error.
    match fields.props().iter().find(|prop| prop.name() == inner_path) {
        Some(prop) => Ok(prop.value.value.clone()),
        None => Ok(Value::Nil),
    }
}

fn destroy(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // `handle` accepts a dead entity, so that a second call is not an error.
    let entity = stack.handle(1)?;
    host.stage.destroy(entity);
    stack.give(host.must_settle())
}

fn has_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &host.stage.world;
    let entity = stack.handle(1)?;
    // A destroyed entity stays present until the tick ends, so that `on_exit` can still ask what it was.
    if !world.is_present(entity) {
        return Err(dead_entity_error(world, entity));
    }

    let tag = stack.text(2)?;
    stack.give(world.tags(entity).has(tag))
}

fn add_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &mut host.stage.world;
    let entity = stack.entity(1, world)?;
    let tag = Name::from(stack.text(2)?);
    world.check_data_limit()?;

    // `Field::read` appends a list to the existing tags. Going through it applies the same checks as a scene file gets.
    let mut tags = world.tags(entity).clone();
    let added = Node::from(vec![tag].write());
    tags.read(&added, &mut Reader::default())?;

    let name = world.name(entity).cloned();
    world.set_labels(entity, name, tags);
    Ok(())
}

fn remove_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &mut host.stage.world;
    let entity = stack.entity(1, world)?;
    let tag = stack.text(2)?;

    let name = world.name(entity).cloned();
    let tags = world.tags(entity).without(tag);
    world.set_labels(entity, name, tags);
    Ok(())
}

fn find(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let name = stack.text(2)?;
    stack.give(host.stage.world.find_below(entity, name))
}

fn children(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let initial_capacity = 0;
    stack.give_list(initial_capacity, host.stage.world.children(entity))
}

fn look_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let point = stack.vector(2)?;
    host.stage.world.look_at(entity, point);
    Ok(())
}

/// `Entity.move`, whose name is a keyword in Rust.
fn slide(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &mut host.stage;
    let entity = stack.entity(1, &stage.world)?;
    let delta = stack.vector(2)?;

    match stage.physics.move_and_slide(&mut stage.world, entity, delta) {
        Some(hit) => {
            stack.push(hit.entity.into());
            stack.push_hit(&hit);
        }
        None => stack.push(Item::Nil),
    }
    Ok(())
}

fn teleport(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &mut host.stage.world;
    let entity = stack.entity(1, world)?;
    let position = stack.vector(2)?;

    world.set_position(entity, position);
    world.mark_teleported(entity);
    Ok(())
}

fn run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let Some(steps) = stack.steps(2) else {
        return Err(stack
            .argument_error(2, "an action")
            .help("join several with `action.sequence` or `action.parallel`"));
    };

    let run_id = host.stage.actions.start(entity, steps)?;
    stack.give(run_id.0)
}

fn cancel_actions(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    host.stage.actions.end_all_on(entity, Outcome::Cancelled);
    stack.give(host.must_settle())
}

fn animate(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let clip = Name::from(stack.text(2)?);
    let options: ClipOptions = host.read(stack, 3)?;

    let run_id = host.stage.animate(entity, &clip, &options)?;
    stack.give(run_id.0)
}

fn entity_to_string(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = entity_text(&host.stage.world, stack.handle(1)?);
    stack.give(text.as_str())
}

/// Returns text such as `Entity("door", 12.1)`, where the numbers are the slot and the generation.
pub fn entity_text(world: &World, entity: Entity) -> String {
    let label = if !world.is_alive(entity) {
        "destroyed, ".into()
    } else if let Some(name) = world.name(entity) {
        format!("{name:?}, ")
    } else {
        String::new()
    };
    format!("Entity({label}{}.{})", entity.slot(), entity.generation())
}
