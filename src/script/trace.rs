//! Records which functions run, and which parts of the scene they read, while a scene starts.
//!
//! A patch does not run `init` again. So an edit to something that the scene's start has used needs a rebuild, and
//! `runtime::live` uses a [`Trace`] to detect that. It makes one by starting the scene again in a second VM.
//!
//! The reads come from `kernel/tracing.luau`, which hooks the API. The functions come from Luau's coverage counters,
//! which count how often each statement has run.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mlua::{FromLua, Function, LightUserData, Lua, Table};

use super::{LiveFunction, Vm};
use crate::base::{Entity, Result, Source};

/// The count that Luau's coverage gives to a line that has no statement.
const NO_STATEMENT: i32 = -1;

/// The functions that ran, and the parts of the scene that they read, while a scene started.
#[derive(Default)]
pub struct Trace {
    /// Whether the scene started without an error. If not, the trace lacks whatever would have come after the error.
    pub is_whole: bool,
    /// The functions that ran. A file's top level is not listed.
    pub ran: Vec<LiveFunction>,
    /// The functions with an empty body. They have no coverage counter, so it is unknown whether they ran.
    pub empty: Vec<LiveFunction>,
    /// The names of the fields that were read, and of the methods that were used, on each entity. The key is its
    /// `Entity::id`, which is the same in the running game.
    pub members: HashMap<u64, BTreeSet<String>>,
    /// The tags that were passed to `scene.tagged`.
    pub tags: BTreeSet<String>,
    /// The entity names that were passed to `scene.find`.
    pub names: BTreeSet<String>,
    /// The settings that were read with `scene.get`. For "sky.top", this holds `sky`.
    pub settings: BTreeSet<String>,
}

impl Vm {
    /// Starts recording a trace. Call it before any script has loaded.
    ///
    /// Tracing slows scripts down and cannot be turned off, so use a VM that is thrown away afterwards.
    pub fn start_tracing(&self) -> Result<()> {
        self.host().counts_calls = true;
        self.call("start_tracing", ())
    }

    /// Returns what has been recorded since `start_tracing`. The caller supplies [`Trace::is_whole`].
    pub fn take_trace(&self, is_whole: bool) -> Result<Trace> {
        let KernelTrace { top_levels, members, tags, names, settings } = self.call("take_trace", ())?;
        let mut trace = Trace { is_whole, tags, names, settings, ..Trace::default() };

        for pair in members.pairs::<LightUserData, BTreeSet<String>>() {
            let Ok((handle, used_members)) = pair else { continue };
            // Scripts hold an entity as a light userdata, whose address is the bits of the `Entity`.
            let entity = Entity(handle.0 as u64);
            trace.members.insert(entity.id(), used_members);
        }

        for (chunk, top_level) in &top_levels {
            if let Some(source) = self.errors().chunks.get(chunk) {
                trace.add_functions(chunk, source, top_level);
            }
        }
        Ok(trace)
    }
}

impl Trace {
    /// Adds the functions of one file to `ran` or `empty`. A function that has statements but never ran is left out.
    fn add_functions(&mut self, chunk: &str, source: &Arc<Source>, top_level: &Function) {
        // `coverage` calls the closure for the top level, and for each function that is defined anywhere inside it.
        top_level.coverage(|counts| {
            let is_top_level = counts.depth == 0;
            if is_top_level {
                return;
            }

            // `hits` has a count for each line.
            let highest_count = counts.hits.iter().copied().max().unwrap_or(NO_STATEMENT);
            let never_ran = highest_count == 0;
            if never_ran {
                return;
            }

            let list = if highest_count == NO_STATEMENT { &mut self.empty } else { &mut self.ran };
            list.push(LiveFunction {
                chunk: chunk.into(),
                // A traced VM is never patched, so each file has only its original version.
                version: chunk.into(),
                source: source.clone(),
                line: counts.line_defined as usize,
                name: counts.function.unwrap_or_default(),
                is_waiting: false,
            });
        });
    }
}

/// The table that the kernel's `take_trace` returns. All fields but the first become those of a `Trace`.
struct KernelTrace {
    /// The top-level function of each file that was loaded, by chunk name. Luau's counters are read through it.
    top_levels: BTreeMap<String, Function>,
    /// Maps each entity's handle to the set of the fields and methods that were used on it.
    members: Table,
    tags: BTreeSet<String>,
    names: BTreeSet<String>,
    settings: BTreeSet<String>,
}

impl FromLua for KernelTrace {
    fn from_lua(value: mlua::Value, lua: &Lua) -> mlua::Result<Self> {
        let table = Table::from_lua(value, lua)?;
        Ok(Self {
            top_levels: table.get("top_levels")?,
            members: table.get("members")?,
            tags: table.get("tags")?,
            names: table.get("names")?,
            settings: table.get("settings")?,
        })
    }
}
