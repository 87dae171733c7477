//! An entity's fields: one at a time through `entity.position`, or for a whole list through `scene.read` and `write`.

use glam::Vec3;

use super::arguments::destroyed;
use super::{Entry, describe, members_of};
use crate::base::{Color, Diagnostic, Entity, Name, Result, advice};
use crate::scene::Fields;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Stage;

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

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    Position,
    Rotation,
    Scale,
    Color,
    Alpha,
    Visible,
    Velocity,
    Parent,
    WorldPosition,
    Forward,
    Right,
    Up,
    Alive,
    Ground,
}

impl Field {
    #[inline(always)]
    fn named(key: Item) -> Option<Self> {
        let Item::Text(name) = key else { return None };
        Some(match name {
            _ if name == b"position" => Self::Position,
            _ if name == b"velocity" => Self::Velocity,
            b"name" => Self::Name,
            b"rotation" => Self::Rotation,
            b"scale" => Self::Scale,
            b"color" => Self::Color,
            b"alpha" => Self::Alpha,
            b"visible" => Self::Visible,
            b"parent" => Self::Parent,
            b"world_position" => Self::WorldPosition,
            b"forward" => Self::Forward,
            b"right" => Self::Right,
            b"up" => Self::Up,
            b"alive" => Self::Alive,
            b"ground" => Self::Ground,
            _ => return None,
        })
    }

    #[inline(always)]
    fn read(self, stage: &mut Stage, entity: Entity) -> Result<Item<'_>> {
        let world = &mut stage.world;
        if !world.is_alive(entity) {
            match self {
                Self::Alive => return Ok(false.into()),
                Self::Name | Self::WorldPosition if world.is_present(entity) => {}
                _ => return Err(destroyed(world, entity)),
            }
        }
        Ok(match self {
            Self::Position => world.position(entity).into(),
            Self::Velocity => world.bodies.get(entity.slot()).map_or(Vec3::ZERO, |body| body.velocity).into(),
            Self::Name => world.name(entity).into(),
            Self::Rotation => world.rotation(entity).into(),
            Self::Scale => world.scale(entity).into(),
            Self::Color => world.color(entity).rgb().into(),
            Self::Alpha => world.color(entity).alpha().into(),
            Self::Visible => world.visible(entity).into(),
            Self::Parent => world.parent(entity).into(),
            Self::WorldPosition => world.world_position(entity).into(),
            Self::Forward => world.forward(entity).into(),
            Self::Right => (world.pose(entity).orientation * Vec3::X).into(),
            Self::Up => (world.pose(entity).orientation * Vec3::Y).into(),
            Self::Alive => true.into(),
            Self::Ground => stage.physics.ground(world, entity).into(),
        })
    }

    fn is_read_only(self) -> bool {
        matches!(self, Self::Forward | Self::Right | Self::Up | Self::Alive | Self::Ground)
    }

    /// Writes a vector to a field that holds one. Returns false if it is not such a case, or not a sound one.
    #[inline(always)]
    fn write_vector(self, stage: &mut Stage, entity: Entity, value: Vec3) -> bool {
        let world = &mut stage.world;
        match self {
            _ if !(world.is_alive(entity) && value.is_finite()) => return false,
            Self::Position => world.set_position(entity, value),
            Self::Velocity => return world.bodies.get_mut(entity.slot()).map(|body| body.velocity = value).is_some(),
            Self::Rotation => world.set_rotation(entity, value),
            Self::Scale => world.set_scale(entity, value),
            Self::WorldPosition => world.set_world_position(entity, value),
            Self::Color => {
                world.set_color(entity, Color(value.clamp(Vec3::ZERO, Vec3::ONE).extend(world.color(entity).alpha())))
            }
            _ => return false,
        }
        true
    }

    /// Writes the value at `index`, whatever its form. The field's name is at 2.
    #[inline(never)]
    fn write(self, host: &mut Host, entity: Entity, stack: &mut Stack, index: usize) -> Result<()> {
        let (value, world) = (stack.get(index), &mut host.stage.world);
        let name = || stack.text(2).unwrap_or_default();
        let wrong =
            |wanted: &str| Diagnostic::new(format!("`{}` should be {wanted}, but it is {}", name(), value.describe()));
        match (self, value) {
            _ if !world.is_alive(entity) => return Err(destroyed(world, entity)),
            _ if self.is_read_only() => return Err(read_only(name())),
            (Self::Velocity, _) if world.bodies.get(entity.slot()).is_none() => {
                return Err(Diagnostic::new("this entity has no body, and so no `velocity`")
                    .help("give it one: `entity:set({ body = {} })`"));
            }
            (Self::Visible, Item::Bool(visible)) => world.set_visible(entity, visible),
            (Self::Visible, _) => return Err(wrong("true or false")),
            (Self::Alpha, Item::Number(alpha)) if alpha.is_finite() => {
                world.set_color(entity, Color(world.color(entity).0.with_w(alpha.clamp(0.0, 1.0) as f32)))
            }
            (Self::Alpha, _) => return Err(wrong("a finite number")),
            (Self::Parent, Item::Nil) => world.set_parent(entity, None)?,
            (Self::Parent, Item::Entity(parent)) if world.is_alive(parent) => world.set_parent(entity, Some(parent))?,
            (Self::Parent, Item::Entity(parent)) => return Err(destroyed(world, parent)),
            (Self::Parent, _) => return Err(wrong("an entity or nil")),
            (Self::Name, _) => {
                let name: Option<Name> = host.read(stack, index)?;
                host.stage.world.set_labels(entity, name, host.stage.world.tags(entity).clone());
            }
            (Self::Color, Item::Text(_) | Item::Table) => {
                let color = host.read(stack, index)?;
                host.stage.world.set_color(entity, color);
            }
            _ => {
                let vector = match (self, value) {
                    (Self::Scale, Item::Number(size)) => Some(Vec3::splat(size as f32)),
                    _ => stack.as_vector(index),
                };
                if !vector.is_some_and(|vector| self.write_vector(&mut host.stage, entity, vector)) {
                    let mut problem = wrong(if self == Self::Color { "a colour" } else { "a finite vector" });
                    problem.help = (value == Item::Table).then(|| "make one with `vec(x, y, z)`".into());
                    return Err(problem);
                }
            }
        }
        Ok(())
    }
}

pub fn is_read_only(name: &str) -> bool {
    Field::named(name.into()).is_some_and(Field::is_read_only)
}

pub fn read_only(name: &str) -> Diagnostic {
    let problem = Diagnostic::new(format!("`{name}` is read-only"));
    match name {
        "forward" | "right" | "up" => problem.help("set `rotation`, or call `look_at`"),
        "alive" => problem.help("call `destroy`"),
        _ => problem,
    }
}

#[cold]
fn unknown(key: Item, setting: bool) -> Diagnostic {
    let Item::Text(name) = key else {
        return Diagnostic::new(format!("an entity cannot be indexed with {}", key.describe()));
    };
    let name = &*String::from_utf8_lossy(&name[..name.len().min(100)]);
    let help = match (name, setting) {
        ("script", true) => "use `entity:set({ script = ... })`".into(),
        _ if members_of("Entity").any(|member| member == name) => return read_only(name),
        (_, true) if Fields::NAMES.contains(&name) => format!("use `entity:set({{ {name} = ... }})`"),
        (_, false) if Fields::NAMES.contains(&name) => {
            format!("use `entity:get({name:?})`, and `entity:set({{ {name} = ... }})` to change it")
        }
        ("x" | "y" | "z", false) => format!("use `entity.position.{name}`"),
        ("x" | "y" | "z", true) => "assign the whole position, as in `entity.position += vec(1, 0, 0)`".into(),
        _ if let Some(component) = Fields::component_with(name) => match setting {
            true => format!("use `entity:set({{ {component} = {{ {name} = ... }} }})`"),
            false => format!("use `entity:get(\"{component}.{name}\")`"),
        },
        _ if name.len() > 2 && crate::base::closest(name, members_of("Entity")).is_some() => {
            advice(name, members_of("Entity"))
        }
        _ => "keep your own values on a script's `self`, or in a table keyed by the entity".into(),
    };
    Diagnostic::new(format!("an entity has no field `{name}` to {}", if setting { "set" } else { "read" })).help(help)
}

/// `__index`. Upvalue 1 is the methods, and upvalue 2 each entity's `self`.
#[inline(always)]
pub fn index(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.handle(1)?;
    match Field::named(stack.get(2)) {
        Some(Field::Position) => stack.give(Field::Position.read(&mut host.stage, entity)?),
        Some(field) => stack.give(field.read(&mut host.stage, entity)?),
        None => member(host, stack, entity),
    }
}

#[inline(never)]
fn member(host: &mut Host, stack: &mut Stack, entity: Entity) -> Result<()> {
    if stack.get(2) == Item::Text(b"script") {
        stack.entity(1, &host.stage.world)?;
        let selves = stack.push_own_upvalue(2);
        stack.push(entity.into());
        stack.look_up(selves);
    } else {
        let methods = stack.push_own_upvalue(1);
        stack.push_copy(stack.arguments().min(2));
        let found = stack.look_up(methods);
        if stack.get(found) == Item::Nil {
            return Err(unknown(stack.argument(2), false));
        }
    }
    stack.keep_last();
    Ok(())
}

/// `__newindex`.
#[inline(always)]
pub fn new_index(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let entity = stack.handle(1)?;
    match (Field::named(stack.get(2)), stack.get(3)) {
        (Some(Field::Position), Item::Vector(value))
            if Field::Position.write_vector(&mut host.stage, entity, value) =>
        {
            Ok(())
        }
        (Some(field), Item::Vector(value)) if field.write_vector(&mut host.stage, entity, value) => Ok(()),
        (Some(field), _) => field.write(host, entity, stack, 3),
        (None, _) => Err(unknown(stack.get(2), true)),
    }
}

/// The entity at a position of the list at 1.
#[inline(always)]
fn listed(stack: &mut Stack, position: usize) -> Result<Entity> {
    #[inline(never)]
    fn slowly(stack: &mut Stack, position: usize) -> Result<Entity> {
        let index = stack.push_item(1, position);
        let Item::Entity(entity) = stack.get(index) else {
            return Err(Diagnostic::new(format!(
                "item {position} of the list should be an entity, but it is {}",
                stack.get(index).describe()
            )));
        };
        stack.truncate(index - 1);
        Ok(entity)
    }
    if let Some(Item::Entity(entity)) = stack.peek_item(1, position) { Ok(entity) } else { slowly(stack, position) }
}

fn for_field(stack: &Stack, setting: bool) -> Result<Field> {
    Field::named(stack.argument(2)).ok_or_else(|| unknown(stack.argument(2), setting))
}

/// Here and in `write_all`, the loop is compiled twice: once for the commonest field, and once for any.
pub fn read_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    #[inline(always)]
    fn each(field: Field, stage: &mut Stage, stack: &mut Stack, into: usize, count: usize) -> Result<()> {
        for position in 1..=count {
            let entity = listed(stack, position)?;
            stack.set_item(into, position, field.read(stage, entity)?);
        }
        Ok(())
    }
    let (count, field) = (stack.length(stack.table(1)?), for_field(stack, false)?);
    if stack.is_nil(3) {
        _ = stack.new_table(count, 0)
    } else {
        stack.push_copy(stack.table(3)?)
    }
    let into = stack.top();
    (count + 1..=stack.length(into)).rev().for_each(|position| stack.set_item(into, position, Item::Nil));
    match field {
        Field::Position => each(Field::Position, &mut host.stage, stack, into, count),
        _ => each(field, &mut host.stage, stack, into, count),
    }
}

pub fn write_all(host: &mut Host, stack: &mut Stack) -> Result<()> {
    #[inline(always)]
    fn each(field: Field, host: &mut Host, stack: &mut Stack, count: usize) -> Result<()> {
        for position in 1..=count {
            let entity = listed(stack, position)?;
            if !matches!(stack.peek_item(3, position), Some(Item::Vector(value)) if field.write_vector(&mut host.stage, entity, value))
            {
                let index = stack.push_item(3, position);
                field.write(host, entity, stack, index)?;
                stack.truncate(index - 1);
            }
        }
        Ok(())
    }
    let (count, field, values) =
        (stack.length(stack.table(1)?), for_field(stack, true)?, stack.length(stack.table(3)?));
    if values != count && !matches!(field, Field::Name | Field::Parent) {
        return Err(Diagnostic::new(format!("there are {count} entities, but {values} values"))
            .help("give one value for each entity"));
    }
    match field {
        Field::Position => each(Field::Position, host, stack, count),
        _ => each(field, host, stack, count),
    }
}
