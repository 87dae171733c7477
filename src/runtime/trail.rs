//! Where one entity goes during a loop, in the pass that is playing and in the one before.

use glam::Vec3;

use crate::base::Entity;
use crate::stage::Stage;

/// Each pass has a position for each tick from the loop's start, or `None` where the entity was not alive.
#[derive(Default)]
pub struct Trail {
    entity: Option<Entity>,
    pub this_pass: Vec<Option<Vec3>>,
    /// The last pass that reached the loop's end.
    pub pass_before: Vec<Option<Vec3>>,
}

impl Trail {
    /// Follows another entity, or none, from now on.
    pub(super) fn follow(&mut self, entity: Option<Entity>) {
        if entity != self.entity {
            *self = Self { entity, ..Self::default() };
        }
    }

    /// Notes where the entity is now, in a loop that starts at `first_tick`.
    pub(super) fn note(&mut self, stage: &Stage, first_tick: u64) {
        let (Some(entity), Some(ticks_played)) = (self.entity, stage.clock.tick.checked_sub(first_tick)) else {
            return;
        };
        self.this_pass.resize(ticks_played as usize, None);
        self.this_pass.push(stage.world.is_alive(entity).then(|| stage.world.world_position(entity)));
    }

    pub(super) fn end_pass(&mut self) {
        self.pass_before = std::mem::take(&mut self.this_pass);
    }

    pub(super) fn clear(&mut self) {
        self.this_pass.clear();
        self.pass_before.clear();
    }
}
