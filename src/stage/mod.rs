//! One scene in play: the world, its systems, and all else that scripts can see or change. It knows nothing of Lua.

mod checksum;
mod clock;
mod entities;
mod output;
mod picture;
mod save;
mod start;
mod ui;
mod view;

use std::rc::Rc;

pub use clock::Clock;
pub use entities::Attached;
pub use output::Output;
pub use save::SaveData;
pub use start::Start;
pub use ui::{Group, UiBuilder};
pub use view::Aim;

use crate::actions::Actions;
use crate::animation::Animations;
use crate::base::{Entity, Name, Problems, Random, Result, Sparse};
use crate::data::{Entry, merge_entries};
use crate::frame::Environment;
use crate::input::InputState;
use crate::nav::Nav;
use crate::particles::Particles;
use crate::physics::{Physics, Report};
use crate::scene::{Library, Manifest, Scene, Settings};
use crate::world::World;

pub struct Stage {
    pub library: Rc<Library>,
    pub manifest: Rc<Manifest>,
    pub scene: Rc<Scene>,
    /// All that it takes to begin this scene again.
    pub start: Start,
    pub settings: Settings,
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

    /// The entities that the scene file made, beside `scene.entities`.
    pub roots: Vec<Entity>,
    pub scripts: Sparse<Attached>,
    /// Entities whose scripts have yet to start, and destroyed ones whose scripts have yet to end.
    pub starting: Vec<Entity>,
    pub ending: Vec<Entity>,
    /// Physics' reports that scripts have yet to hear.
    pub reports: Vec<Report>,
    /// The camera of a scene that has none.
    spare_camera: Option<Entity>,
    destroyed: Vec<Entity>,
}

impl Stage {
    /// A stage with the scene's settings, and no entity yet. `epoch` counts scene loads.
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
            spare_camera: None,
            destroyed: Vec::new(),
            library,
            manifest,
            scene,
            start,
        }
    }

    /// Creates the scene's entities. Their scripts wait in `starting`.
    pub fn populate(&mut self) -> Result<(), Problems> {
        for blueprint in &self.scene.clone().entities {
            let entity = self.spawn(blueprint, Some(blueprint), None)?;
            self.roots.push(entity);
        }
        self.camera()?;
        Ok(())
    }

    /// The props of the scene's scripts: the file's, under those that it was loaded with.
    pub fn props(&self) -> Vec<Entry> {
        let mut props = self.scene.props.clone();
        merge_entries(&mut props, &self.start.props);
        props
    }

    /// How the next scene begins, if this one ends now.
    pub fn hand_over(&mut self, scene: Name, props: Vec<Entry>) -> Start {
        let (seed, locale, fullscreen) = (self.random.bits(), self.start.locale.clone(), self.output.fullscreen);
        Start { scene, props, seed, locale, fullscreen, save: self.save.clone(), input: self.input.clone() }
    }

    pub fn advance_actions(&mut self) {
        self.world.finish_placing();
        self.actions.advance(&mut self.world, self.clock.dt());
    }

    pub fn step_physics(&mut self) -> Result<()> {
        let (gravity, dt) = (self.settings.gravity, self.clock.dt());
        self.world.holding_steered(|world| self.physics.step(world, gravity, dt, &mut self.reports));
        self.particles.step(&self.world, dt);
        self.physics.check_limits()
    }
}
