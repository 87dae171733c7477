//! One scene in play: the world, its systems, and everything else that scripts can see or change.
//!
//! The stage knows nothing of Lua. Where a script must run, it adds to a queue, such as `Stage::starting` or
//! `Stage::reports`, which the `script` module drains. `runtime` calls the parts of a tick in order.

mod checksum;
mod clips;
mod clock;
mod draw;
mod entities;
mod fields;
mod output;
mod save;
mod snapshot;
mod start;
mod ui;
mod view;

use std::rc::Rc;

pub use checksum::FieldValue;
pub use clock::Clock;
pub use entities::AttachedScript;
pub use output::Output;
pub use save::{Room, SaveData};
pub use snapshot::StageSnapshot;
pub use start::Start;
pub use ui::{Group, UiBuilder};
pub use view::ClickRay;

use crate::actions::Actions;
use crate::animation::Animations;
use crate::base::{Entity, Name, Problems, Random, Result, Sparse, impl_state};
use crate::data::{Entry, merge_entries};
use crate::frame::Environment;
use crate::input::InputState;
use crate::nav::Nav;
use crate::particles::Particles;
use crate::physics::{Physics, Report};
use crate::scene::{Library, Manifest, Scene, Settings};
use crate::world::World;

/// The whole state of one scene in play, other than what lives in the script VM. Each scene load makes a new one.
#[derive(Clone)]
pub struct Stage {
    /// The game's scenes, prefabs and assets.
    pub library: Rc<Library>,
    /// The contents of `game.ron`.
    pub manifest: Rc<Manifest>,
    /// The scene as its files describe it.
    pub scene: Rc<Scene>,
    /// The conditions under which the scene began, which are enough to begin it again in the same way.
    pub start: Start,
    /// The scene's current settings, such as gravity. They begin as the file's, and scripts may change them.
    pub settings: Settings,
    /// The scene's current sky, fog and exposure, which scripts may change too.
    pub environment: Environment,

    pub world: World,
    pub actions: Actions,
    pub physics: Physics,
    pub nav: Nav,
    pub particles: Particles,
    pub animations: Animations,

    pub clock: Clock,
    pub input: InputState,
    pub random: Random,
    pub save: SaveData,
    pub ui: UiBuilder,
    pub output: Output,
    /// The scene to load at the tick's end, and its props.
    pub next_scene: Option<(Name, Vec<Entry>)>,

    /// The entity that was spawned for each of `scene.entities`, in the same order. Some may have been destroyed.
    pub roots: Vec<Entity>,
    /// The script of each entity that has one, by the entity's slot.
    pub scripts: Sparse<AttachedScript>,
    /// The queue of entities whose scripts have yet to start.
    pub starting: Vec<Entity>,
    /// The queue of entities whose scripts have yet to end, because the entity was destroyed or lost its script.
    pub ending: Vec<Entity>,
    /// The queue of contacts and trigger events that have yet to be delivered to scripts.
    pub reports: Vec<Report>,
    /// The camera that `Stage::ensure_camera` spawned because the scene had none.
    fallback_camera: Option<Entity>,
    /// Scratch space for `Stage::destroy`, kept to avoid allocating.
    just_destroyed: Vec<Entity>,
}

impl_state! {
    Stage {
        library, manifest, scene, start, settings, environment, world, actions, physics, nav, particles, animations,
        clock, input, random, save, ui, output, next_scene, roots, scripts, starting, ending, reports, fallback_camera,
        just_destroyed,
    }
}

impl Stage {
    /// Makes a stage that has the scene's settings but no entities: call `populate` next. `epoch` counts scene loads.
    pub fn new(library: Rc<Library>, manifest: Rc<Manifest>, scene: Rc<Scene>, start: Start, epoch: u32) -> Self {
        Self {
            settings: scene.settings.clone(),
            environment: scene.environment.clone(),
            world: World::new(epoch),
            actions: Actions::default(),
            physics: Physics::default(),
            nav: Nav::default(),
            particles: Particles::default(),
            animations: Animations::default(),
            clock: Clock::default(),
            input: start.input.clone(),
            random: Random::new(start.seed),
            save: start.save.clone(),
            ui: UiBuilder::default(),
            output: Output { fullscreen: start.fullscreen, ..Output::default() },
            next_scene: None,
            roots: Vec::new(),
            scripts: Sparse::default(),
            starting: Vec::new(),
            ending: Vec::new(),
            reports: Vec::new(),
            fallback_camera: None,
            just_destroyed: Vec::new(),
            library,
            manifest,
            scene,
            start,
        }
    }

    /// Spawns the scene's entities, and a camera if it has none. Their scripts are queued in `starting`.
    pub fn populate(&mut self) -> Result<(), Problems> {
        let scene = Rc::clone(&self.scene);
        for blueprint in &scene.entities {
            // The entity keeps a link to its entry in the scene, so that an edit to the file reaches it.
            let origin = Some(blueprint);
            let parent = None;
            let entity = self.spawn(blueprint, origin, parent)?;
            self.roots.push(entity);
        }
        self.ensure_camera()?;
        Ok(())
    }

    /// Returns the props for the scene's own scripts: those in its file, overridden by those that it was loaded with.
    pub fn props(&self) -> Vec<Entry> {
        let mut props = self.scene.props.clone();
        merge_entries(&mut props, &self.start.props);
        props
    }

    /// Returns the `Start` of the scene that follows this one. Its seed is drawn from this scene's random numbers.
    pub fn next_start(&mut self, scene: Name, props: Vec<Entry>) -> Start {
        Start {
            scene,
            props,
            seed: self.random.bits(),
            locale: self.start.locale.clone(),
            fullscreen: self.output.fullscreen,
            save: self.save.clone(),
            input: self.input.clone(),
        }
    }

    /// Lets this tick's time pass for actions. The caller must then drain `Actions::next_request`.
    pub fn advance_actions(&mut self) {
        // Scripts have had their chance to position new colliders. What actions do to them next counts as movement.
        self.world.finish_placing();
        self.actions.advance(&mut self.world, self.clock.dt());
    }

    /// Steps physics and particles by one tick, and queues contacts in `reports`. Fails if physics passed a limit.
    pub fn step_physics(&mut self) -> Result<()> {
        let gravity = self.settings.gravity;
        let dt = self.clock.dt();
        // A body that an action is moving must not also fall.
        self.world.with_steered_bodies_frozen(|world| self.physics.step(world, gravity, dt, &mut self.reports));
        self.particles.step(&self.world, dt);
        self.physics.check_limits()
    }
}
