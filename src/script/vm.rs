use std::cell::{Ref, RefCell, RefMut};
use std::rc::Rc;
use std::time::Duration;

use mlua::{FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table, VmState};

use super::host::{Host, Shared, Testing};
use super::raw::{self, ScriptFrame};
use crate::base::{Diagnostic, Entity, Name, Problems, Result, limits};
use crate::data::Node;
use crate::stage::{Aim, Stage};

/// The parts of a tick that run scripts.
#[derive(Clone, Copy)]
pub enum Phase {
    Begin,
    Tasks,
    Update,
    Actions,
    Contacts,
    LateUpdate,
    Ui,
}

/// The kernel's function for each `Phase`, in the same order.
const PHASES: [&str; 7] = ["begin_tick", "run_tasks", "update", "run_actions", "deliver_contacts", "late_update", "ui"];

/// One field of a script's `self`.
pub struct StateRow {
    pub name: String,
    pub shown: String,
    /// The value as RON, if it is a prop.
    pub prop: Option<String>,
}

/// One Luau VM, and the stage that its scripts play on.
pub struct Vm {
    /// Calls a function of the kernel, and gives false and a message if that fails.
    enter: Function,
    phases: Vec<Function>,
    kernel: Table,
    lua: Lua,
    shared: Rc<Shared>,
}

impl Vm {
    pub fn new(stage: Stage) -> Result<Self> {
        let host = Host::new(stage);
        let shared =
            Rc::new(Shared { errors: host.errors.clone(), watchdog: host.watchdog.clone(), host: RefCell::new(host) });
        Self::boot(shared).map_err(|cause| Diagnostic::new(format!("cannot start Luau: {cause}")))
    }

    fn boot(shared: Rc<Shared>) -> mlua::Result<Self> {
        let lua = Lua::new();
        let (api, methods, selves) = (lua.create_table()?, lua.create_table()?, lua.create_table()?);
        api.set("Entity", &methods)?;
        raw::install(&lua, &shared, [&methods, &selves], |name, function| {
            let Some((module, name)) = name.split_once('.') else { return api.set(name, function) };
            if !api.contains_key(module)? {
                api.set(module, lua.create_table()?)?;
            }
            api.get::<Table>(module)?.set(name, function)
        })?;
        // Luau looks `__index` up for each use of a field, and in a roomy table that takes one step.
        let metatable = lua.create_table_with_capacity(0, 64)?;
        lua.set_type_metatable::<mlua::LightUserData>(Some(metatable.clone()));
        lua.enable_jit(false);
        let kernel: Table =
            lua.load(include_str!("kernel/boot.luau")).set_name("@kernel/boot").call((api, selves, metatable))?;

        let weak = Rc::downgrade(&shared);
        let interrupt = lua.set_interrupt_oneshot(move |lua| match weak.upgrade() {
            Some(shared) if shared.watchdog.must_stop() => Err(stop(lua, &shared)),
            _ => Ok(VmState::Continue),
        });
        shared.watchdog.start(interrupt)?;
        lua.set_memory_limit(limits::SCRIPT_MEMORY)?;
        let phases = PHASES.iter().map(|name| kernel.get(*name)).collect::<mlua::Result<_>>()?;
        Ok(Self { enter: kernel.get("enter")?, phases, kernel, lua, shared })
    }

    pub fn stage(&self) -> Ref<'_, Stage> {
        Ref::map(self.shared.host.borrow(), |host| &host.stage)
    }

    pub fn stage_mut(&self) -> RefMut<'_, Stage> {
        RefMut::map(self.shared.host.borrow_mut(), |host| &mut host.stage)
    }

    pub(super) fn errors(&self) -> RefMut<'_, super::errors::Errors> {
        self.shared.errors.borrow_mut()
    }

    pub(super) fn count_calls(&self) {
        self.shared.host.borrow_mut().counts_calls = true;
    }

    pub fn testing(&self) -> RefMut<'_, Testing> {
        RefMut::map(self.shared.host.borrow_mut(), |host| &mut host.testing)
    }

    /// Runs `work` under one limit of time.
    pub fn timed<T>(&self, work: impl FnOnce() -> T) -> T {
        self.shared.watchdog.begin();
        let result = work();
        self.shared.watchdog.end();
        result
    }

    pub fn set_clicks(&self, clicks: impl DoubleEndedIterator<Item = Aim>) {
        let pending = &mut self.shared.host.borrow_mut().clicks;
        pending.clear();
        pending.extend(clicks.rev());
    }

    pub fn run(&self, phase: Phase) -> Result<()> {
        let (now, dt) = {
            let clock = &self.stage().clock;
            (clock.now(), clock.dt())
        };
        let (succeeded, message): (bool, mlua::Value) =
            self.outcome(self.enter((&self.phases[phase as usize], dt, now)))?;
        if succeeded { Ok(()) } else { Err(self.explain(&message)) }
    }

    /// A sum of the plain fields of the scene's scripts, as they were after the last `ui`.
    pub fn take_state_sum(&self) -> u64 {
        std::mem::take(&mut self.shared.host.borrow_mut().state_sum)
    }

    /// Calls a function of the kernel. Call it inside `timed`.
    pub fn call<R: FromLuaMulti>(&self, function: &str, arguments: impl IntoLuaMulti) -> Result<R> {
        let called = self.kernel.get::<Function>(function).and_then(|function| self.enter((function, arguments)));
        let (succeeded, results): (bool, MultiValue) = self.outcome(called)?;
        if !succeeded {
            return Err(self.explain(results.front().unwrap_or(&mlua::Nil)));
        }
        self.outcome(R::from_lua_multi(results, &self.lua))
    }

    fn enter<R: FromLuaMulti>(&self, arguments: impl IntoLuaMulti) -> mlua::Result<R> {
        self.shared.watchdog.set_in_script(true);
        let results = self.enter.call(arguments);
        self.shared.watchdog.set_in_script(false);
        results
    }

    fn outcome<T>(&self, called: mlua::Result<T>) -> Result<T> {
        if let Err(mlua::Error::MemoryError(message)) = &called {
            self.errors().note(message, std::iter::empty());
        }
        let fatal = self.errors().take_fatal();
        if let Some(problem) = fatal {
            // What the stopped script left behind must not count against the next.
            _ = self.lua.gc_collect();
            return Err(problem);
        }
        called.map_err(|cause| Diagnostic::new(cause.to_string()))
    }

    fn explain(&self, message: &mlua::Value) -> Diagnostic {
        let text = message.as_string().map(|text| text.to_string_lossy()).unwrap_or_default();
        self.errors().explain(&text)
    }

    /// Ends the scripts of the scene in play. Call it before the stage is replaced.
    pub fn end_scene(&self, with_callbacks: bool) -> Result<()> {
        self.shared.host.borrow_mut().loop_sites.clear();
        self.call("end_scene", with_callbacks)
    }

    /// Loads the scripts of a populated stage, and checks their props. If all is well and `start` is set, runs each `init`.
    pub fn begin_scene(&self, start: bool) -> Result<(), Problems> {
        // Props that `scene.load` gave have no place of their own.
        let caller = std::mem::take(&mut self.shared.host.borrow_mut().scene_requested_at);
        self.shared.host.borrow_mut().is_loading = true;
        let result = self.call::<()>("begin_scene", start);
        self.shared.host.borrow_mut().is_loading = false;
        let mut problems = std::mem::take(&mut self.errors().kept);
        problems.extend(Problems::from_iter(result.err()));
        problems.at(&caller).or(())
    }

    /// Starts and ends scripts, and tells them, after the stage was changed from outside.
    pub fn settle(&self, new_props: Vec<(Entity, Node)>) -> Result<()> {
        self.shared.host.borrow_mut().new_props.extend(new_props);
        self.call("settle", ())
    }

    /// The fields of an entity's `self`, or with None those of the scene's scripts, by name.
    pub fn script_state(&self, entity: Option<Entity>) -> Vec<StateRow> {
        let handle = entity.map(|entity| mlua::LightUserData(entity.0 as _));
        let rows: Vec<Vec<mlua::LuaString>> = self.timed(|| self.call("script_state", handle)).unwrap_or_default();
        let row = |texts: Vec<mlua::LuaString>| {
            let mut texts = texts.iter().map(|text| text.to_string_lossy());
            Some(StateRow { name: texts.next()?, shown: texts.next()?, prop: texts.next() })
        };
        rows.into_iter().filter_map(row).collect()
    }

    /// The time spent in each script since the last call.
    pub fn take_script_times(&self) -> Vec<(Name, Duration)> {
        self.shared.host.borrow_mut().script_times.drain().collect()
    }

    /// Bytes of Luau's heap. With `collect`, only those still in use.
    pub fn memory(&self, collect: bool) -> usize {
        if collect {
            _ = self.lua.gc_collect();
        }
        self.lua.used_memory()
    }
}

/// The interrupt's error. It is raised again at every step, until the script has unwound.
fn stop(lua: &Lua, shared: &Shared) -> mlua::Error {
    let frame = |call: &mlua::debug::Debug| {
        let chunk = call.source().source?.strip_prefix('=')?.to_owned();
        Some(ScriptFrame { chunk, line: call.current_line()?, function: call.names().name.map(String::from) })
    };
    let frames = (0..32).map_while(|level| lua.inspect_stack(level, frame)).flatten().collect();
    let message = format!(
        "this script was stopped, as it ran past the time limit of {} seconds in one tick",
        limits::SCRIPT_TIME.as_secs()
    );
    let problem =
        Diagnostic::new(message).help("look for an endless loop, or spread long work over ticks with `task.wait`");
    shared.errors.borrow_mut().stop(problem, frames);
    shared.watchdog.abort();
    mlua::Error::runtime("stopped")
}
