//! What the overlay learns as scripts run: their times, their events, and the stack at an error or a `debug.pause()`.
//!
//! None of it is part of the game. The kernel makes the same calls whether or not anything is observed, and the
//! observer only reads the heap. So turning it on cannot change a run, and snapshots leave it out.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;

use super::host::Shared;
use super::raw::{Call, Item};
use super::show::{Variable, Variables};
use crate::base::{Name, Place, limits};
use crate::platform::WallClock;
use crate::world::World;

/// The most calls that are kept of one stack.
const MAX_CALLS: usize = 24;

pub struct Observer {
    clock: Arc<dyn WallClock>,
    is_profiling: Cell<bool>,
    keeps_stacks: Cell<bool>,
    /// The script that is running while profiling is on, and since when.
    running: RefCell<Option<(Name, Duration)>>,
    script_times: RefCell<FxHashMap<Name, Duration>>,
    events: RefCell<Vec<EmittedEvent>>,
    /// The text of the error that is on its way up, and the stack where it was raised.
    error: RefCell<Option<(String, Vec<StackFrame>)>>,
    /// The stack at the first `debug.pause()` since `take_pause`.
    pause: RefCell<Option<Vec<StackFrame>>>,
}

/// One call of `events.emit`.
pub struct EmittedEvent {
    pub tick: u64,
    /// The event's name and arguments.
    pub text: String,
}

/// A call of game code, as it was at an error or a pause.
pub struct StackFrame {
    /// The line that it had reached.
    pub place: Place,
    pub function: Option<String>,
    pub locals: Vec<Variable>,
    /// The variables of enclosing functions, and of the file, that the function uses.
    pub upvalues: Vec<Variable>,
}

impl Observer {
    pub fn new(clock: Arc<dyn WallClock>) -> Self {
        Self {
            clock,
            is_profiling: Cell::new(false),
            keeps_stacks: Cell::new(false),
            running: RefCell::default(),
            script_times: RefCell::default(),
            events: RefCell::default(),
            error: RefCell::default(),
            pause: RefCell::default(),
        }
    }

    /// Call it before each call from Rust into the kernel. The last may have been cut short.
    pub(super) fn begin_call(&self) {
        self.running.take();
    }
}

/// Times and events.
impl Observer {
    #[inline]
    pub fn is_profiling(&self) -> bool {
        self.is_profiling.get()
    }

    /// Turns the timing of scripts and the log of events on or off.
    pub fn set_profiling(&self, on: bool) {
        self.is_profiling.set(on);
    }

    /// Gives the time from now on to the script with this name, or to none. Returns the script that had it so far.
    pub(super) fn switch_script(&self, name: Item) -> Option<Name> {
        let now = self.clock.now();
        let next = match name {
            Item::Text(name) => Some((String::from_utf8_lossy(name).into(), now)),
            _ => None,
        };
        let (previous, began) = self.running.replace(next)?;
        *self.script_times.borrow_mut().entry(previous.clone()).or_default() += now.saturating_sub(began);
        Some(previous)
    }

    /// Returns the time spent in each script since the last call.
    pub fn take_script_times(&self) -> Vec<(Name, Duration)> {
        self.script_times.borrow_mut().drain().collect()
    }

    /// Adds an event to the log, unless that is full.
    pub(super) fn log_event(&self, tick: u64, describe: impl FnOnce() -> String) {
        let mut events = self.events.borrow_mut();
        if events.len() < limits::PROBLEMS {
            events.push(EmittedEvent { tick, text: describe() });
        }
    }

    /// Returns the events that were emitted since the last call.
    pub fn take_events(&self) -> Vec<EmittedEvent> {
        self.events.take()
    }
}

/// Stacks.
impl Observer {
    /// Makes it keep the stack at each error and each `debug.pause()` from now on.
    pub fn keep_stacks(&self) {
        self.keeps_stacks.set(true);
    }

    /// Keeps the stack of an error. It is raised again as it leaves each callback or coroutine, perhaps with another
    /// place before it, and only the first time has the whole stack.
    pub(super) fn note_error<'heap>(&self, shared: &Shared, text: &str, calls: impl FnOnce() -> Vec<Call<'heap>>) {
        let is_known = self.error.borrow().as_ref().is_some_and(|(known, _)| text.ends_with(known));
        if !self.keeps_stacks.get() || is_known {
            return;
        }
        // The host is borrowed only while a file loads, and Luau ignores the errors that it meets then.
        let Ok(host) = shared.host.try_borrow() else { return };
        let frames = copy_calls(calls(), &host.stage.world, |call| shared.errors.borrow().place_of(&call.frame));
        self.error.replace(Some((text.into(), frames)));
    }

    /// Forgets the stack of an error that a script has caught.
    pub(super) fn forget_error(&self) {
        self.error.take();
    }

    /// Returns the stack of the last error, innermost call first. It is empty if none was kept.
    pub fn take_error_stack(&self) -> Vec<StackFrame> {
        self.error.take().map(|(_, frames)| frames).unwrap_or_default()
    }

    /// Whether a `debug.pause()` would be kept.
    pub(super) fn wants_pause(&self) -> bool {
        self.keeps_stacks.get() && self.pause.borrow().is_none()
    }

    pub(super) fn note_pause(&self, frames: Vec<StackFrame>) {
        self.pause.replace(Some(frames));
    }

    /// Returns the stack at the first `debug.pause()` since the last call, if there was one.
    pub fn take_pause(&self) -> Option<Vec<StackFrame>> {
        self.pause.take()
    }
}

/// Copies calls, with their variables, out of the heap.
pub(super) fn copy_calls(calls: Vec<Call>, world: &World, place_of: impl Fn(&Call) -> Place) -> Vec<StackFrame> {
    let copy = |call: &Call| StackFrame {
        place: place_of(call),
        function: call.frame.function.clone(),
        locals: Variables::new(world).copy_all(&call.locals),
        upvalues: Variables::new(world).copy_all(&call.upvalues),
    };
    calls.iter().take(MAX_CALLS).map(copy).collect()
}
