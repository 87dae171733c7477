//! Reads and writes one field of one entity.

use glam::Vec3;

use super::KEY;
use super::messages::{read_only_error, wrong_value};
use crate::base::{Color, Diagnostic, Entity, Name, Result};
use crate::script::api::arguments::dead_entity_error;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Stage;

/// A field of an entity, as in `entity.position`. `script` is not listed, because its value is kept in a Lua table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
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
    /// Returns the field that a Lua key names, if any.
    #[inline(always)]
    pub fn named(key: Item) -> Option<Self> {
        let Item::Text(name) = key else { return None };

        // The commonest two go first, since `==` compares all eight bytes at once and `match` goes byte by byte.
        if name == b"position" {
            return Some(Self::Position);
        }
        if name == b"velocity" {
            return Some(Self::Velocity);
        }
        match name {
            b"name" => Some(Self::Name),
            b"rotation" => Some(Self::Rotation),
            b"scale" => Some(Self::Scale),
            b"color" => Some(Self::Color),
            b"alpha" => Some(Self::Alpha),
            b"visible" => Some(Self::Visible),
            b"parent" => Some(Self::Parent),
            b"world_position" => Some(Self::WorldPosition),
            b"forward" => Some(Self::Forward),
            b"right" => Some(Self::Right),
            b"up" => Some(Self::Up),
            b"alive" => Some(Self::Alive),
            b"ground" => Some(Self::Ground),
            _ => None,
        }
    }

    pub fn is_read_only(self) -> bool {
        matches!(self, Self::Forward | Self::Right | Self::Up | Self::Alive | Self::Ground)
    }

    /// Returns the field's value. The stage is mutable only because `ground` is a query of the physics.
    #[inline(always)]
    pub fn read(self, stage: &mut Stage, entity: Entity) -> Result<Item<'_>> {
        let world = &mut stage.world;
        if !world.is_alive(entity) {
            match self {
                Self::Alive => return Ok(false.into()),
                // A destroyed entity stays present until the tick ends. Until then, these two can still be read.
                Self::Name | Self::WorldPosition if world.is_present(entity) => {}
                _ => return Err(dead_entity_error(world, entity)),
            }
        }

        let value = match self {
            Self::Position => world.position(entity).into(),
            Self::Velocity => match world.bodies.get(entity.slot()) {
                Some(body) => body.velocity.into(),
                None => Vec3::ZERO.into(),
            },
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
        };
        Ok(value)
    }

    /// Writes a vector to a field that holds one, which is the fast path of `write`.
    ///
    /// Returns false, having changed nothing, if the write is not valid. `write` can then say why.
    #[inline(always)]
    pub fn try_write_vector(self, stage: &mut Stage, entity: Entity, value: Vec3) -> bool {
        let world = &mut stage.world;
        if !world.is_alive(entity) || !value.is_finite() {
            return false;
        }

        match self {
            Self::Position => world.set_position(entity, value),
            Self::Velocity => match world.bodies.get_mut(entity.slot()) {
                Some(body) => body.velocity = value,
                None => return false,
            },
            Self::Rotation => world.set_rotation(entity, value),
            Self::Scale => world.set_scale(entity, value),
            Self::WorldPosition => world.set_world_position(entity, value),
            Self::Color => {
                let rgb = value.clamp(Vec3::ZERO, Vec3::ONE);
                let alpha = world.color(entity).alpha();
                world.set_color(entity, Color(rgb.extend(alpha)));
            }
            _ => return false,
        }
        true
    }

    /// Writes the value at `index` on the stack, in any form that the field accepts.
    #[inline(never)]
    pub fn write(self, host: &mut Host, entity: Entity, stack: &mut Stack, index: usize) -> Result<()> {
        let world = &mut host.stage.world;
        if !world.is_alive(entity) {
            return Err(dead_entity_error(world, entity));
        }

        let value = stack.get(index);
        match self {
            Self::Forward | Self::Right | Self::Up | Self::Alive | Self::Ground => {
                return Err(read_only_error(key_text(stack)));
            }
            Self::Visible => match value {
                Item::Bool(visible) => world.set_visible(entity, visible),
                _ => return Err(wrong_value(key_text(stack), "true or false", value)),
            },
            Self::Alpha => match value {
                Item::Number(alpha) if alpha.is_finite() => {
                    let rgba = world.color(entity).0.with_w(alpha.clamp(0.0, 1.0) as f32);
                    world.set_color(entity, Color(rgba));
                }
                _ => return Err(wrong_value(key_text(stack), "a finite number", value)),
            },
            Self::Parent => match value {
                Item::Nil => world.set_parent(entity, None)?,
                Item::Entity(parent) if world.is_alive(parent) => world.set_parent(entity, Some(parent))?,
                Item::Entity(parent) => return Err(dead_entity_error(world, parent)),
                _ => return Err(wrong_value(key_text(stack), "an entity or nil", value)),
            },
            Self::Name => {
                let name: Option<Name> = host.read(stack, index)?;
                let tags = host.stage.world.tags(entity).clone();
                host.stage.world.set_labels(entity, name, tags);
            }
            Self::Color if matches!(value, Item::Text(_) | Item::Table) => {
                let color = host.read(stack, index)?;
                host.stage.world.set_color(entity, color);
            }
            Self::Velocity if world.bodies.get(entity.slot()).is_none() => {
                let problem = Diagnostic::new("this entity has no body, and so no `velocity`");
                return Err(problem.help("give it one: `entity:set({ body = {} })`"));
            }
            Self::Position | Self::Rotation | Self::Scale | Self::Color | Self::Velocity | Self::WorldPosition => {
                self.write_as_vector(&mut host.stage, entity, stack, index)?;
            }
        }
        Ok(())
    }

    /// Writes the value at `index` to a field that holds a vector. A list of three numbers serves too, and for `scale`
    /// so does one number.
    fn write_as_vector(self, stage: &mut Stage, entity: Entity, stack: &Stack, index: usize) -> Result<()> {
        let value = stack.get(index);
        let vector = match value {
            Item::Number(size) if self == Self::Scale => Some(Vec3::splat(size as f32)),
            _ => stack.as_vector(index),
        };
        if let Some(vector) = vector
            && self.try_write_vector(stage, entity, vector)
        {
            return Ok(());
        }

        let wanted = if self == Self::Color { "a colour" } else { "a finite vector" };
        let problem = wrong_value(key_text(stack), wanted, value);
        if value == Item::Table { Err(problem.help("make one with `vec(x, y, z)`")) } else { Err(problem) }
    }
}

/// Returns the name of the field that is being written, for a message.
fn key_text(stack: &Stack) -> &str {
    stack.text(KEY).unwrap_or_default()
}
