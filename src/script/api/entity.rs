use super::arguments::destroyed;
use super::data::follow_path;
use super::{Entry, describe, private};
use crate::actions::Outcome;
use crate::animation::ClipOptions;
use crate::base::{Name, Result};
use crate::data::{Field, Reader, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const ENTRIES: &[Entry] = describe! {
    /// Changes any of the fields that a scene file has. Components merge, and `false` drops one.
    "Entity.set": "(fields: Fields) -> ()" = set => "(entity: Entity, fields: unknown) -> MustSettle", r#"entity:set({ body = { bounce = 0.5 }, collider = false })"#;
    /// Any field that a scene file has. A dot reaches inside a component.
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
    /// Turns its forward to a point in the world.
    "Entity.look_at": "(point: vector) -> ()" = look_at, "entity:look_at(other.world_position)";
    /// Moves it in the world's space, sliding along solids. Returns the entity that blocked it, if any, and the contact.
    "Entity.move": "(delta: vector) -> (Entity?, Hit?)" = slide, "local wall = entity:move(entity.forward * 0.1)";
    /// Sets `position` with no sweep through triggers, and no streak on screen.
    "Entity.teleport": "(position: vector) -> ()" = teleport, "entity:teleport(vec(0, 1, 0))";
    /// Starts an action. `on_end` hears how it ended, whatever the way.
    "Entity.run": "(action: Action, on_end: ((outcome: Outcome) -> ())?) -> Run" = run => "(entity: Entity, steps: unknown) -> RunId", "entity:run(action.move_by(vec(1, 0, 0), { speed = 2 }))";
    /// Cancels all of its runs.
    "Entity.cancel_actions": "() -> ()" = cancel_actions => "(entity: Entity) -> MustSettle", "entity:cancel_actions()";
    /// Plays a clip of its model, fading from the one before. The run of a clip that does not loop ends with the clip.
    "Entity.animate": "(clip: string, options: ClipOptions?) -> Run" = animate => "(entity: Entity, clip: unknown, options: unknown) -> RunId", r#"entity:animate("run", { fade = 0.1 })"#;
};

pub const PRIVATE: &[Entry] = private! {
    /// Returns what `tostring` shows for an entity.
    "entity_to_string": "(entity: Entity) -> string" = entity_to_string;
};

fn set(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    host.with_data(stack, stack.table(2)?, |host, fields| Ok(host.stage.set(entity, fields, &mut host.new_props)?))?;
    stack.give(host.is_unsettled())
}

fn get(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, path) = (stack.entity(1, &host.stage.world)?, stack.text(2)?);
    let (field, inside) = path.split_once('.').map_or((path, None), |(field, inside)| (field, Some(inside)));
    let fields = host.stage.describe(entity);
    let value = match fields.write_entry(field) {
        _ if field == "prefab" => host.stage.world.origin(entity).and_then(|origin| origin.prefab.clone()).write(),
        Some(value) => value,
        None => follow_path(fields.write(), field)?,
    };
    let value = match inside {
        Some(name) if field == "props" => {
            fields.props().iter().find(|prop| prop.name() == name).map_or(Value::Nil, |prop| prop.value.value.clone())
        }
        Some(inside) => follow_path(value, inside)?,
        None => value,
    };
    stack.push_data(&value);
    Ok(())
}

fn destroy(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.destroy(stack.handle(1)?);
    stack.give(host.is_unsettled())
}

fn has_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.handle(1)?, &host.stage.world);
    if !world.is_present(entity) {
        return Err(destroyed(world, entity));
    }
    stack.give(world.tags(entity).has(stack.text(2)?))
}

fn add_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.entity(1, &host.stage.world)?, &mut host.stage.world);
    let mut tags = world.tags(entity).clone();
    tags.read(&vec![Name::from(stack.text(2)?)].write().into(), &mut Reader::default())?;
    world.set_labels(entity, world.name(entity).cloned(), tags);
    Ok(())
}

fn remove_tag(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.entity(1, &host.stage.world)?, &mut host.stage.world);
    world.set_labels(entity, world.name(entity).cloned(), world.tags(entity).without(stack.text(2)?));
    Ok(())
}

fn find(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.world.find_below(stack.entity(1, &host.stage.world)?, stack.text(2)?))
}

fn children(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    stack.give_list(0, host.stage.world.children(entity))
}

fn look_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    host.stage.world.look_at(entity, stack.vector(2)?);
    Ok(())
}

fn slide(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, stage) = (stack.entity(1, &host.stage.world)?, &mut host.stage);
    let hit = stage.physics.slide(&mut stage.world, entity, stack.vector(2)?);
    stack.push(hit.map(|hit| hit.entity).into());
    hit.inspect(|hit| stack.push_hit(hit));
    Ok(())
}

fn teleport(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.entity(1, &host.stage.world)?, &mut host.stage.world);
    world.set_position(entity, stack.vector(2)?);
    world.jump(entity);
    Ok(())
}

fn run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.entity(1, &host.stage.world)?;
    let steps = stack
        .steps(2)
        .ok_or_else(|| stack.wrong(2, "an action").help("join several with `action.sequence` or `action.parallel`"))?;
    stack.give(host.stage.actions.start(entity, steps)?.0)
}

fn cancel_actions(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.actions.end_all_on(stack.entity(1, &host.stage.world)?, Outcome::Cancelled);
    stack.give(host.is_unsettled())
}

fn animate(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, clip) = (stack.entity(1, &host.stage.world)?, Name::from(stack.text(2)?));
    let options: ClipOptions = host.read(stack, 3)?;
    stack.give(host.stage.animate(entity, &clip, &options)?.0)
}

fn entity_to_string(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.handle(1)?, &host.stage.world);
    let label = match world.is_alive(entity).then(|| world.name(entity)) {
        Some(Some(name)) => format!("{name:?}, "),
        Some(None) => String::new(),
        None => "destroyed, ".into(),
    };
    stack.give(Item::from(&*format!("Entity({label}{}.{})", entity.slot(), entity.generation())))
}
