//! Starts the animation clips of models, and ties them to actions.
//!
//! A clip that a script plays has two halves. `Animations` poses the model, and a run in `Actions` lasts as long as the
//! clip, so that the script can wait for it, cancel it or change its speed. These methods keep the two in step.

use super::Stage;
use super::entities::place_of;
use crate::actions::{Ended, Outcome, RunId, Step};
use crate::animation::ClipOptions;
use crate::base::{Diagnostic, Entity, Name, Result};
use crate::frame::Mesh;

impl Stage {
    /// Calls `start_default_clip` for `root` and each of its descendants.
    pub(super) fn start_default_clips(&mut self, root: Entity) -> Result<()> {
        let entities: Vec<Entity> = self.world.subtree(root).map(|(entity, _)| entity).collect();
        for entity in entities {
            self.start_default_clip(entity)?;
        }
        Ok(())
    }

    /// Starts looping the clip in the entity's `animation` field, if it has one. No run is made for it.
    pub(super) fn start_default_clip(&mut self, entity: Entity) -> Result<()> {
        let Some(look) = self.world.looks.get(entity.slot()) else { return Ok(()) };
        let Some(clip) = look.animation.clone() else { return Ok(()) };

        let place = self.world.origin(entity).map(|origin| place_of(origin)).unwrap_or_default();
        self.play_clip(entity, &clip, &ClipOptions::default()).map_err(|problem| problem.at(&place))?;
        Ok(())
    }

    /// Plays a clip of the entity's model, and returns the seconds until it ends.
    fn play_clip(&mut self, entity: Entity, clip: &Name, options: &ClipOptions) -> Result<f64> {
        let Some(Mesh::Model(path)) = self.mesh_of(entity) else {
            let problem = Diagnostic::new("this entity has no model to animate");
            return Err(problem.help("set its `mesh` to a glTF file that has clips"));
        };
        let model = self.library.assets.model(path)?;
        self.animations.play(entity, &model, clip, options, self.clock.now())
    }

    /// Plays a clip of the entity's model, and starts a run that ends when the clip does.
    pub fn animate(&mut self, entity: Entity, clip: &Name, options: &ClipOptions) -> Result<RunId> {
        let seconds = self.play_clip(entity, clip, options)?;

        // Keep the `animation` field up to date. Then a script's `get("animation")` names this clip, and setting the
        // field back to the earlier clip counts as a change and plays it.
        if let Some(look) = self.world.looks.get_mut(entity.slot()) {
            look.animation = Some(clip.clone());
        }
        self.actions.start(entity, &[Step::clip(seconds)])
    }

    /// Starts a run with the steps of one that `model` has, on another stage.
    pub fn start_run_like(&mut self, entity: Entity, steps: &[Step], model: (&Self, Entity)) -> Result<RunId> {
        let id = self.actions.start(entity, steps)?;
        self.copy_clip(id, entity, model);
        Ok(id)
    }

    /// Has a run begin again with the steps of one that `model` has, on another stage.
    pub fn restart_run_like(&mut self, id: RunId, steps: &[Step], model: (&Self, Entity)) {
        if let Some(entity) = self.actions.restart(id, steps, &mut self.world, (&model.0.world, model.1)) {
            self.copy_clip(id, entity, model);
        }
    }

    fn copy_clip(&mut self, id: RunId, entity: Entity, model: (&Self, Entity)) {
        if self.actions.is_clip(id) {
            self.animations.play_like(entity, (&model.0.animations, model.1), self.clock.now());
        }
    }

    /// Sets the speed of any run, and of its clip if it stands for one.
    pub fn set_run_speed(&mut self, id: RunId, speed: f64) {
        if let Some(animated_entity) = self.actions.set_speed(id, speed) {
            self.animations.set_speed(animated_entity, speed, self.clock.now());
        }
    }

    /// Removes and returns the oldest report of a run that has ended. If the run stood for a clip, the clip stops:
    /// where it is if the run was cancelled, or at its last pose if the run finished.
    pub fn next_ended_run(&mut self) -> Option<Ended> {
        let ended = self.actions.next_ended()?;
        if ended.was_clip {
            match ended.outcome {
                Outcome::Cancelled => self.animations.set_speed(ended.entity, 0.0, self.clock.now()),
                Outcome::Finished => self.animations.hold_last_pose(ended.entity),
                // Another clip has taken over, or the entity is gone.
                Outcome::Replaced | Outcome::Destroyed => {}
            }
        }
        Some(ended)
    }
}
