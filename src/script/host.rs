use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::api::Spare;
use super::compile::Bytecode;
use super::errors::Errors;
use super::raw::ScriptFrame;
use super::watchdog::Watchdog;
use crate::base::{Diagnostic, Entity, Name, Place, Source};
use crate::data::Node;
use crate::input::TickInput;
use crate::stage::{Aim, Stage, Start};

/// What the VM's callbacks can reach.
pub struct Shared {
    pub host: RefCell<Host>,
    pub errors: Rc<RefCell<Errors>>,
    pub watchdog: Rc<Watchdog>,
}

/// What the API's functions work on.
pub struct Host {
    pub stage: Stage,
    pub errors: Rc<RefCell<Errors>>,
    pub watchdog: Rc<Watchdog>,
    /// Whether a scene's scripts are being checked, so that every problem is wanted.
    pub is_loading: bool,
    /// The call that asked for the next scene.
    pub scene_requested_at: Place,
    /// By chunk name, with the text that each was made from.
    pub compiled: FxHashMap<String, (Arc<Source>, Rc<Bytecode>)>,
    /// Whether scripts are compiled to count their calls, for a `Trace`.
    pub counts_calls: bool,
    /// The clicks of this tick that scripts have yet to hear, oldest last.
    pub clicks: Vec<Aim>,
    /// Props to lay over entities' running scripts.
    pub new_props: Vec<(Entity, Node)>,
    /// Where each `action.loop` was made.
    pub loop_sites: Vec<Option<ScriptFrame>>,
    pub spare: Spare,
    pub state_sum: u64,
    /// Time spent in each script, while the overlay asks for it.
    pub script_times: FxHashMap<Name, Duration>,
    pub testing: Testing,
}

/// The link between a Lua test and its runner.
#[derive(Default)]
pub struct Testing {
    /// What the test is waiting for the runner to do.
    pub request: Option<TestRequest>,
    /// Input for the next tick, and for the one after.
    pub input: TickInput,
    pub later_input: TickInput,
    /// Whether each use of a widget in the last tick reached its script.
    pub widgets_answered: bool,
    /// Why the last request failed, for the test to raise.
    pub failure: Option<Diagnostic>,
}

impl Host {
    pub fn new(stage: Stage) -> Self {
        Self {
            stage,
            errors: Rc::default(),
            watchdog: Rc::default(),
            is_loading: false,
            scene_requested_at: Place::default(),
            compiled: FxHashMap::default(),
            counts_calls: false,
            clicks: Vec::new(),
            new_props: Vec::new(),
            loop_sites: Vec::new(),
            spare: Spare::default(),
            state_sum: 0,
            script_times: FxHashMap::default(),
            testing: Testing::default(),
        }
    }
}

pub enum TestRequest {
    Load(Box<Start>),
    Step(u64),
}
