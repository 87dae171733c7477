//! The lettered circles in the viewport that stand for cameras, lights, particles and triggers with no mesh to click.

use egui::{Align2, Painter, Pos2, Stroke};

use super::projection::Projection;
use super::theme::{self, HIGHLIGHT, PANEL, TEXT};
use crate::base::Entity;
use crate::world::World;

/// A badge's radius, in points.
const RADIUS: f32 = 9.0;
const MAX_BADGES: usize = 200;
/// At most this many of an entity's children are searched for a mesh.
const MAX_CHILDREN_SEARCHED: usize = 200;

/// One entity's badge, at its place on the screen.
pub struct Badge {
    pub entity: Entity,
    centre: Pos2,
    letter: &'static str,
}

impl Badge {
    pub fn contains(&self, at: Pos2) -> bool {
        self.centre.distance(at) <= RADIUS
    }

    pub fn paint(&self, painter: &Painter, selected: Option<Entity>) {
        let color = if selected == Some(self.entity) { HIGHLIGHT } else { TEXT };
        painter.circle(self.centre, RADIUS, PANEL.gamma_multiply(0.8), Stroke::new(1.0, color));
        painter.text(self.centre, Align2::CENTER_CENTER, self.letter, theme::font(10.0), color);
    }
}

/// Returns the badges that are in front of the camera.
pub fn in_view(world: &World, projection: &Projection, blend: f32) -> Vec<Badge> {
    let cameras = world.cameras.iter().map(|(slot, _)| (world.entity_at(slot), "C"));
    let lights = world.lights.iter().map(|(slot, _)| (world.entity_at(slot), "L"));
    let emitters = world.emitters.iter().map(|(slot, _)| (world.entity_at(slot), "P"));
    let triggers = world.colliders().filter(|(_, collider)| collider.trigger).map(|(entity, _)| (entity, "T"));
    let candidates = cameras.chain(lights).chain(emitters).chain(triggers);

    let mut badges = Vec::new();
    for (entity, letter) in candidates.filter(|(entity, _)| needs_badge(world, *entity)).take(MAX_BADGES) {
        if let Some(centre) = projection.project(world.interpolated_pose(entity, blend).position()) {
            badges.push(Badge { entity, centre, letter });
        }
    }
    badges
}

/// Returns whether neither an entity nor its children have a mesh. Children count, as a badge would cover a small one.
fn needs_badge(world: &World, entity: Entity) -> bool {
    let is_drawn = |entity: Entity| world.looks.get(entity.slot()).is_some();
    !is_drawn(entity) && !world.children(entity).take(MAX_CHILDREN_SEARCHED).any(is_drawn)
}
