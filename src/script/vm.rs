//! Creates the `Vm`, and calls the kernel's functions, turning their errors into diagnostics.
//!
//! An *entry point* is a function of the kernel that Rust may call. The typed methods that call them are in
//! `entry_points`, `ending` and `editing`.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;

use super::errors::Errors;
use super::host::{Host, Shared, Testing};
use super::raw::{BootObjects, Execution, Image, Item, Luau, Peek, Stack};
use super::{Observer, api, boot};
use crate::base::{Diagnostic, Result};
use crate::data::Value;
use crate::platform::Platform;
use crate::stage::{ClickRay, Stage};

/// The parts of a tick that run scripts.
#[derive(Clone, Copy)]
pub enum Phase {
    /// Sets the kernel's clock, and delivers clicks.
    Begin,
    Tasks,
    Update,
    Actions,
    Contacts,
    LateUpdate,
    Ui,
}

impl Phase {
    /// The name of the kernel's function that runs this phase.
    fn entry_point(self) -> &'static str {
        match self {
            Self::Begin => "begin_tick",
            Self::Tasks => "run_tasks",
            Self::Update => "update",
            Self::Actions => "run_actions",
            Self::Contacts => "deliver_contacts",
            Self::LateUpdate => "late_update",
            Self::Ui => "ui",
        }
    }
}

/// One Luau VM, and the stage that its scripts play on.
pub struct Vm {
    pub(super) luau: Luau,
    pub(super) shared: Rc<Shared>,
    pub(super) boot_objects: BootObjects,
    /// The heap as it was once the kernel had loaded. It is `None` if the heap has to last from scene to scene.
    fresh_heap: RefCell<Option<Image>>,
}

impl Vm {
    /// Starts a VM. It loads no script until `begin_scene`.
    pub fn new(platform: &Platform, stage: Stage) -> Result<Self> {
        let cannot_start = |cause: String| Diagnostic::new(format!("cannot start Luau: {cause}"));
        let shared = Rc::new(Shared::new(Host::new(platform.clock.clone(), stage)));
        let execution = if platform.allows_machine_code { Execution::MachineCode } else { Execution::Interpreted };

        let luau = Luau::new(&shared, execution).map_err(cannot_start)?;
        let boot_objects = luau.enter(boot::load_kernel).map_err(cannot_start)??;
        luau.start_collector();
        shared.watchdog.start(&platform.process, luau.interrupt()).map_err(|cause| cannot_start(cause.to_string()))?;

        let fresh_heap = RefCell::new(Some(luau.image(None)));
        Ok(Self { luau, shared, boot_objects, fresh_heap })
    }

    /// Sets the heap back to how it was before any script ran. Call it between two scenes. A scene then runs the same
    /// after other scenes as it does alone, which is how a rebuild or an error's replay runs it.
    pub fn renew_heap(&self) {
        if let Some(fresh_heap) = &*self.fresh_heap.borrow() {
            self.luau.restore(fresh_heap);
        }
    }

    /// Makes `renew_heap` do nothing from now on. A Lua test needs that, as it is itself in the heap.
    pub(super) fn keep_heap_between_scenes(&self) {
        self.fresh_heap.take();
    }

    pub fn observer(&self) -> &Observer {
        &self.shared.observer
    }

    pub fn stage(&self) -> Ref<'_, Stage> {
        Ref::map(self.shared.host.borrow(), |host| &host.stage)
    }

    /// Borrows the stage. Drop the borrow before any call that runs scripts.
    pub fn stage_mut(&self) -> RefMut<'_, Stage> {
        RefMut::map(self.host(), |host| &mut host.stage)
    }

    /// Borrows what a Lua test and its runner pass to each other.
    pub fn testing(&self) -> RefMut<'_, Testing> {
        RefMut::map(self.host(), |host| &mut host.testing)
    }

    pub(super) fn host(&self) -> RefMut<'_, Host> {
        self.shared.host.borrow_mut()
    }

    pub(super) fn errors(&self) -> RefMut<'_, Errors> {
        self.shared.errors.borrow_mut()
    }

    /// Sets the clicks that `Phase::Begin` delivers, oldest first.
    pub fn set_clicks(&self, clicks: impl DoubleEndedIterator<Item = ClickRay>) {
        let pending = &mut self.host().queues.clicks;
        pending.clear();
        // The kernel pops clicks off the end, so the oldest goes last.
        pending.extend(clicks.rev());
    }

    /// Returns the checksum that the last `Phase::Ui` made of the scene scripts' state, and resets it to 0.
    /// It covers the numbers, booleans and strings in each `self`.
    pub fn take_state_sum(&self) -> u64 {
        std::mem::take(&mut self.host().queues.state_sum)
    }

    /// Returns the size of Luau's heap in bytes, including any garbage that has not been collected yet.
    pub fn memory(&self) -> usize {
        self.luau.heap_bytes()
    }

    /// Returns the bytes that Luau's objects take. That is less than `memory`, as its heap grows by whole pages.
    pub fn object_memory(&self) -> usize {
        self.luau.object_bytes()
    }

    /// Sets the most bytes that Luau's heap may hold.
    pub(super) fn set_memory_limit(&self, bytes: usize) {
        self.luau.set_heap_limit(bytes);
    }

    /// Has the garbage collector do its share of work for what scripts have allocated. Call it after each tick.
    pub fn pay_collector(&self) {
        self.luau.pay_collector();
    }

    /// Runs a full garbage collection of Luau's heap. A weak table can show that, so it is no part of a normal tick.
    pub fn collect_garbage(&self) {
        self.luau.collect_all();
    }

    /// Runs `work` under one time limit, after which the watchdog stops any running script.
    ///
    /// The runtime wraps all the phases of a tick in one call of this. Every other entry point is timed by itself.
    pub fn timed<T>(&self, work: impl FnOnce() -> T) -> T {
        self.shared.watchdog.begin();
        let result = work();
        self.shared.watchdog.end();
        result
    }

    /// Runs one phase of a tick. Call it inside `timed`.
    pub fn run(&self, phase: Phase) -> Result<()> {
        let dt = self.stage().clock.dt();
        let now = self.stage().clock.now();
        self.enter(phase.entry_point(), &[Value::Number(dt), Value::Number(now)], |_, _| ())
    }

    /// Calls one of the kernel's entry points, under a time limit of its own.
    pub(super) fn call(&self, name: &str, arguments: &[Value]) -> Result<()> {
        self.ask(name, arguments, |_| ())
    }

    /// Does what `call` does, and returns what `read` makes of the first result.
    pub(super) fn ask<T>(&self, name: &str, arguments: &[Value], read: impl FnOnce(Peek) -> T) -> Result<T> {
        self.timed(|| self.enter(name, arguments, |stack, result| read(stack.peek(result))))
    }

    /// Calls an entry point through the kernel's `enter`. If it succeeds, `read` is given the index of its first
    /// result.
    pub(super) fn enter<T>(
        &self,
        name: &str,
        arguments: &[Value],
        read: impl FnOnce(&mut Stack, usize) -> T,
    ) -> Result<T> {
        self.shared.observer.begin_call();
        self.shared.watchdog.set_in_script(true);
        let outcome = self.luau.enter(|stack| {
            let roots = stack.push_roots();
            let enter = stack.push_field(roots, "enter");
            stack.push_field(roots, name);
            for argument in arguments {
                stack.push_data(argument);
            }
            stack.call(enter);

            // `enter` has returned true and the results, or false and a message.
            let succeeded = stack.get(enter) == Item::Bool(true);
            if succeeded { Ok(read(stack, enter + 1)) } else { Err(api::describe_error(stack, enter + 1)) }
        });
        self.shared.watchdog.set_in_script(false);
        self.diagnose(outcome.flatten())
    }

    /// Turns the text of an error that no script caught into a diagnostic.
    ///
    /// If a script has passed the limit of time or memory, this returns that problem, even if `result` is `Ok`.
    fn diagnose<T>(&self, result: Result<T, String>) -> Result<T> {
        if let Err(text) = &result {
            // There are no frames to add. The call is made because it records running out of memory as fatal.
            self.errors().add_frames(text, std::iter::empty());
        }
        let fatal = self.errors().take_fatal();
        if let Some(problem) = fatal {
            // The stopped script's garbage must not count against the memory limit of the next call.
            self.collect_garbage();
            return Err(problem);
        }
        result.map_err(|text| self.errors().explain(&text))
    }
}
