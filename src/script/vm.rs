//! Creates the `Vm`, and calls the kernel's functions, turning their errors into diagnostics.
//!
//! An *entry point* is a function of the kernel that Rust may call. The typed methods that call them are in
//! `entry_points`, `ending`, `patch` and `trace`.

use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, LightUserData, Lua, MultiValue, Table, VmState};

use super::api;
use super::errors::Errors;
use super::host::{Host, Shared, Testing};
use super::raw::{self, ScriptFrame};
use crate::base::{Diagnostic, Entity, Name, Result, limits};
use crate::platform::Platform;
use crate::stage::{ClickRay, Stage};

/// The number of slots in the metatable of entities, far more than it needs. Luau looks `__index` up there for each use
/// of an entity's field, and spare slots make a hash collision unlikely.
const ENTITY_METATABLE_CAPACITY: usize = 64;

/// How many levels of the call stack are searched for the stack trace of a script that has run out of time.
const LEVELS_SEARCHED: usize = 32;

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
    /// Every phase, in the order of their declaration.
    const ALL: [Self; 7] =
        [Self::Begin, Self::Tasks, Self::Update, Self::Actions, Self::Contacts, Self::LateUpdate, Self::Ui];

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
    /// The kernel's `enter`, which calls an entry point and returns true with its results, or false with a message.
    enter: Function,
    /// The entry point of each `Phase`, looked up once as they run in every tick.
    phases: Vec<Function>,
    /// The kernel's functions that Rust may call, by name.
    entry_points: Table,
    lua: Lua,
    shared: Rc<Shared>,
}

impl Vm {
    /// Starts a VM. It loads no script until `begin_scene`.
    pub fn new(platform: &Platform, stage: Stage) -> Result<Self> {
        let host = Host::new(platform.clock.clone(), stage);
        let errors = host.errors.clone();
        let watchdog = host.watchdog.clone();
        let shared = Rc::new(Shared { host: RefCell::new(host), errors, watchdog });
        Self::boot(platform, shared).map_err(|cause| Diagnostic::new(format!("cannot start Luau: {cause}")))
    }

    fn boot(platform: &Platform, shared: Rc<Shared>) -> mlua::Result<Self> {
        let lua = Lua::new();
        let entry_points = load_kernel(&lua, &shared)?;
        start_watchdog(platform, &lua, &shared)?;
        lua.set_memory_limit(limits::SCRIPT_MEMORY)?;

        let enter = entry_points.get("enter")?;
        let phases = Phase::ALL.iter().map(|phase| entry_points.get(phase.entry_point()));
        let phases = phases.collect::<mlua::Result<_>>()?;
        Ok(Self { enter, phases, entry_points, lua, shared })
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
        let pending = &mut self.host().clicks;
        pending.clear();
        // The kernel pops clicks off the end, so the oldest goes last.
        pending.extend(clicks.rev());
    }

    /// Returns the checksum that the last `Phase::Ui` made of the scene scripts' state, and resets it to 0.
    /// It covers the numbers, booleans and strings in each `self`.
    pub fn take_state_sum(&self) -> u64 {
        std::mem::take(&mut self.host().state_sum)
    }

    /// Returns the time spent in each script since the last call. It is measured only while profiling is on.
    pub fn take_script_times(&self) -> Vec<(Name, Duration)> {
        self.host().script_times.drain().collect()
    }

    /// Returns the size of Luau's heap in bytes, including any garbage that has not been collected yet.
    pub fn memory(&self) -> usize {
        self.lua.used_memory()
    }

    /// Returns the bytes that Luau's objects take. That is less than `memory`, as its heap grows by whole pages.
    pub fn object_memory(&self) -> usize {
        let collect_garbage = self.lua.globals().get::<Function>("collectgarbage");
        let kibibytes = collect_garbage.and_then(|function| function.call::<f64>("count")).unwrap_or_default();
        (kibibytes * 1024.0) as usize
    }

    /// Sets the most bytes that Luau's heap may hold.
    pub(super) fn set_memory_limit(&self, bytes: usize) {
        // This fails only for a VM whose memory mlua does not manage.
        self.lua.set_memory_limit(bytes).ok();
    }

    /// Runs a full garbage collection of Luau's heap.
    pub fn collect_garbage(&self) {
        // Luau has no finalizers, so a collection runs no code that could fail.
        self.lua.gc_collect().ok();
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
        let entry_point = &self.phases[phase as usize];

        let (succeeded, message): (bool, mlua::Value) = self.diagnose(self.enter((entry_point, dt, now)))?;
        if succeeded { Ok(()) } else { Err(self.explain(&message)) }
    }

    /// Calls one of the kernel's entry points, under a time limit of its own.
    pub(super) fn call<R: FromLuaMulti>(&self, name: &str, arguments: impl IntoLuaMulti) -> Result<R> {
        self.timed(|| {
            let entry_point: Function = self.diagnose(self.entry_points.get(name))?;
            let (succeeded, results): (bool, MultiValue) = self.diagnose(self.enter((entry_point, arguments)))?;
            if !succeeded {
                return Err(self.explain(results.front().unwrap_or(&mlua::Nil)));
            }
            self.diagnose(R::from_lua_multi(results, &self.lua))
        })
    }

    /// Calls the kernel's `enter` with an entry point and its arguments. The watchdog is told that Luau is running.
    fn enter<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        self.shared.watchdog.set_in_script(true);
        let results = self.enter.call(arguments);
        self.shared.watchdog.set_in_script(false);
        results
    }

    /// Turns mlua's error into a diagnostic.
    ///
    /// If a script has passed the limit of time or memory, this returns that problem, even if `result` is `Ok`.
    fn diagnose<T>(&self, result: mlua::Result<T>) -> Result<T> {
        if let Err(mlua::Error::MemoryError(message)) = &result {
            // There are no frames to add. The call is made because it records running out of memory as fatal.
            self.errors().add_frames(message, std::iter::empty());
        }
        let fatal = self.errors().take_fatal();
        if let Some(problem) = fatal {
            // The stopped script's garbage must not count against the memory limit of the next call.
            self.collect_garbage();
            return Err(problem);
        }
        result.map_err(|cause| Diagnostic::new(cause.to_string()))
    }

    /// Returns the diagnostic for the message of an error that no script caught.
    fn explain(&self, message: &mlua::Value) -> Diagnostic {
        let text = message.as_string().map(|text| text.to_string_lossy()).unwrap_or_default();
        self.errors().explain(&text)
    }
}

/// Returns an entity as scripts hold it: a light userdata whose address is the bits of the `Entity`.
pub(super) fn entity_handle(entity: Entity) -> LightUserData {
    LightUserData(entity.0 as _)
}

/// Runs the kernel, and returns its entry points.
fn load_kernel(lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<Table> {
    let natives = natives_table(lua, shared)?;
    // This turns off only mlua's own compiling. `Stack::load` chooses which chunks become machine code.
    lua.enable_jit(false);
    lua.load(include_str!("kernel/boot.luau")).set_name("@kernel/boot").call(natives)
}

/// Builds the table of all that Rust gives the kernel. The type `Natives` in `kernel/natives.luau` describes it.
fn natives_table(lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<Table> {
    let natives = lua.create_table()?;
    // This makes an empty table, in which the kernel keeps its own modules as it loads them.
    inner_table(lua, &natives, "kernel_modules")?;

    let entity_metatable = lua.create_table_with_capacity(0, ENTITY_METATABLE_CAPACITY)?;
    natives.set("entity_metatable", &entity_metatable)?;
    lua.set_type_metatable::<LightUserData>(Some(entity_metatable));

    let wrapped = inner_table(lua, &natives, "wrapped")?;
    let globals = inner_table(lua, &natives, "api_globals")?;
    let handles = inner_table(lua, &natives, "api_handles")?;
    let entity_methods = inner_table(lua, &handles, "Entity")?;
    // This maps each entity to the `self` of its script, so that `entity.script` needs no call into the kernel.
    let selves = inner_table(lua, &natives, "selves")?;

    // Each native goes into the table that its name says: `host.fail` is private to the kernel, `Entity.move` is a
    // method of a handle, `scene.find` is in a module, and `vec` is a global.
    raw::install(lua, shared, &entity_methods, &selves, |name, native| {
        if let Some(private_name) = name.strip_prefix("host.") {
            return inner_table(lua, &natives, "host")?.set(private_name, native);
        }

        // The kernel may replace a public native with a wrapper of its own, which finds the original here.
        wrapped.set(name, &native)?;
        match name.split_once('.') {
            Some((kind, method)) if api::is_handle(kind) => inner_table(lua, &handles, kind)?.set(method, native),
            Some((module, member)) => inner_table(lua, &globals, module)?.set(member, native),
            None => globals.set(name, native),
        }
    })?;
    Ok(natives)
}

/// Returns the table `outer[name]`, creating it if it does not exist.
fn inner_table(lua: &Lua, outer: &Table, name: &str) -> mlua::Result<Table> {
    if !outer.contains_key(name)? {
        outer.set(name, lua.create_table()?)?;
    }
    outer.get(name)
}

/// Gives the watchdog an interrupt with which to stop scripts.
fn start_watchdog(platform: &Platform, lua: &Lua, shared: &Rc<Shared>) -> mlua::Result<()> {
    let weak = Rc::downgrade(shared);
    let interrupt = lua.set_interrupt_oneshot(move |lua| match weak.upgrade() {
        Some(shared) if shared.watchdog.must_stop() => Err(stop_script(lua, &shared)),
        _ => Ok(VmState::Continue),
    });
    Ok(shared.watchdog.start(&platform.process, interrupt)?)
}

/// Records where the running script is, and returns the error that stops it.
///
/// The interrupt raises this error again and again until the script has unwound, so a `pcall` cannot swallow it.
fn stop_script(lua: &Lua, shared: &Shared) -> mlua::Error {
    let seconds = limits::SCRIPT_TIME.as_secs();
    let message = format!("this script was stopped, as it ran past the time limit of {seconds} seconds in one tick");
    let problem =
        Diagnostic::new(message).help("look for an endless loop, or spread long work over ticks with `task.wait`");

    let mut frames = Vec::new();
    for level in 0..LEVELS_SEARCHED {
        let Some(call) = lua.inspect_stack(level, script_frame) else { break };
        if let Some(frame) = call {
            frames.push(frame);
        }
    }

    shared.errors.borrow_mut().set_fatal(problem, frames);
    shared.watchdog.abort();
    mlua::Error::runtime("stopped")
}

/// Describes a call in progress, if it is in game code. Only a game's chunks have names that start with `=`.
fn script_frame(call: &mlua::debug::Debug) -> Option<ScriptFrame> {
    let chunk = call.source().source?.strip_prefix('=')?.to_owned();
    Some(ScriptFrame { chunk, line: call.current_line()?, function: call.names().name.map(String::from) })
}
