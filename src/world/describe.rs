//! Converts a living entity to `Fields`, and applies `Fields` to one. A script's `get` and `set`, and live edits, all
//! go through here.

use super::World;
use crate::base::Entity;
use crate::scene::{Fields, Scale};

impl World {
    /// Returns the entity's current fields. The world does not store `script` and `props`: `Stage::describe` adds them.
    pub fn describe(&self, entity: Entity) -> Fields {
        let slot = entity.slot();
        let look = self.looks.get(slot);
        Fields {
            name: self.name(entity).cloned(),
            tags: self.tags(entity).clone(),
            position: self.position(entity),
            rotation: self.rotation(entity),
            look_at: None,
            scale: Scale(self.scale(entity)),
            visible: self.visible(entity),
            mesh: look.and_then(|look| look.mesh.clone()),
            color: self.color(entity),
            material: look.and_then(|look| look.material.clone()),
            animation: look.and_then(|look| look.animation.clone()),
            collider: self.collider(entity).cloned(),
            body: self.bodies.get(slot).cloned(),
            script: None,
            props: None,
            camera: self.cameras.get(slot).cloned(),
            light: self.lights.get(slot).cloned(),
            particles: self.emitters.get(slot).cloned(),
        }
    }

    /// Makes the entity match `fields`. Its name, tags and transform are set only where they differ, so that an
    /// unchanged entity does not count as moved.
    pub fn apply(&mut self, entity: Entity, fields: &Fields) {
        if self.name(entity) != fields.name.as_ref() || *self.tags(entity) != fields.tags {
            self.set_labels(entity, fields.name.clone(), fields.tags.clone());
        }
        if self.position(entity) != fields.position {
            self.set_position(entity, fields.position);
        }
        if self.rotation(entity) != fields.rotation {
            self.set_rotation(entity, fields.rotation);
        }
        if self.scale(entity) != fields.scale.0 {
            self.set_scale(entity, fields.scale.0);
        }
        self.set_visible(entity, fields.visible);
        self.set_color(entity, fields.color);
        self.set_components(entity, fields);
    }
}
