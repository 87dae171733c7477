//! The `Host`, which is the state that every native is given: the stage, and the data queued for or by the kernel.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use super::api::SpareBuffers;
use super::errors::Errors;
use super::observer::Observer;
use super::raw::{Roots, ScriptFrame};
use super::units::Units;
use super::watchdog::Watchdog;
use crate::base::{Diagnostic, Entity, Place};
use crate::data::Node;
use crate::input::TickInput;
use crate::platform::WallClock;
use crate::stage::{ClickRay, Stage, Start};

/// The state that the `Vm` shares with the Rust functions that Luau calls.
///
/// `errors`, `watchdog` and `observer` point at the same values as the host's fields, and can be used while the host is
/// borrowed.
pub struct Shared {
    pub host: RefCell<Host>,
    pub errors: Rc<RefCell<Errors>>,
    pub watchdog: Rc<Watchdog>,
    pub observer: Rc<Observer>,
    pub roots: Cell<Roots>,
}

/// The state that natives work on. Each native borrows it for the length of its call.
pub struct Host {
    pub stage: Stage,
    /// For the time limit on a scene's end. No game can reach it.
    pub wall_clock: Arc<dyn WallClock>,
    pub errors: Rc<RefCell<Errors>>,
    pub watchdog: Rc<Watchdog>,
    pub observer: Rc<Observer>,
    /// Whether a scene's scripts are loading. During a load, all problems are collected, and not only the first.
    pub is_loading: bool,
    pub units: Rc<RefCell<Units>>,
    /// Whether the texts that `loadstring` compiles become units, so that a live edit can copy their functions.
    pub keeps_texts: bool,
    pub queues: Queues,
    pub spare: SpareBuffers,
    pub testing: Testing,
}

/// What the host holds for the kernel, or from it, from one call to a later one.
#[derive(Clone, Default)]
pub struct Queues {
    /// The place of the `scene.load` that asked for the next scene.
    pub scene_requested_at: Place,
    /// The clicks of this tick that have not been delivered yet. The oldest is last.
    pub clicks: Vec<ClickRay>,
    /// New values for the props of entities whose scripts are running. The kernel writes them into each `self`.
    pub new_props: Vec<(Entity, Node)>,
    /// The calls of `action.loop` in the game's code. A loop stores an index into this list, so that the error for a
    /// loop that never advances can point at the call that made it.
    pub loop_sites: Vec<Option<ScriptFrame>>,
    /// The checksum of the scene scripts' fields, which the kernel adds to after `ui`.
    pub state_sum: u64,
}

/// The link between a Lua test and its runner.
#[derive(Default)]
pub struct Testing {
    /// What the test is waiting for the runner to do.
    pub request: Option<TestRequest>,
    /// Input for the next tick.
    pub input: TickInput,
    /// Input for the tick after that, such as the release of a click.
    pub later_input: TickInput,
    /// Whether the scripts received all of the last tick's input to widgets.
    pub widgets_answered: bool,
    /// Why the last request failed, for the test to raise.
    pub failure: Option<Diagnostic>,
}

impl Shared {
    pub fn new(host: Host) -> Self {
        Self {
            errors: host.errors.clone(),
            watchdog: host.watchdog.clone(),
            observer: host.observer.clone(),
            roots: Cell::default(),
            host: RefCell::new(host),
        }
    }
}

impl Host {
    pub fn new(wall_clock: Arc<dyn WallClock>, stage: Stage) -> Self {
        Self {
            stage,
            observer: Rc::new(Observer::new(wall_clock.clone())),
            wall_clock,
            errors: Rc::default(),
            watchdog: Rc::default(),
            is_loading: false,
            units: Rc::default(),
            keeps_texts: false,
            queues: Queues::default(),
            spare: SpareBuffers::default(),
            testing: Testing::default(),
        }
    }
}

/// What a Lua test asks its runner to do before it goes on.
pub enum TestRequest {
    /// Load a scene.
    Load(Box<Start>),
    /// Run this many ticks.
    Step(u64),
}
