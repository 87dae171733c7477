//! Traces a scene's start, so that a live edit can tell whether it touches anything that the start has used.
//!
//! `kernel/tracing.luau` notes what scripts read, and Luau's coverage counts show which functions ran.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use mlua::{FromLua, Function, LightUserData, Lua, Table};

use super::{LiveFunction, Vm};
use crate::base::{Entity, Result, Source};

/// What scripts ran, and what they read, while a scene started.
#[derive(Default)]
pub struct Trace {
    /// Whether the start was followed to its end.
    pub is_whole: bool,
    /// The functions that ran.
    pub ran: Vec<LiveFunction>,
    /// The functions that have no statement to count, and so may have run.
    pub empty: Vec<LiveFunction>,
    /// The fields and methods used on each entity, by its `Entity::id`.
    pub members: HashMap<u64, BTreeSet<String>>,
    /// What `scene.tagged` was asked for.
    pub tags: BTreeSet<String>,
    /// What `scene.find` was asked for.
    pub names: BTreeSet<String>,
    /// What `scene.get` was asked for.
    pub settings: BTreeSet<String>,
}

impl Vm {
    /// Starts to note what scripts run and read. Call it before any script has loaded, on a VM that is only for this.
    pub fn start_tracing(&self) -> Result<()> {
        self.host().counts_calls = true;
        self.call("start_tracing", ())
    }

    /// Returns what has been noted. `is_whole` says whether the scene's start ran to its end.
    pub fn take_trace(&self, is_whole: bool) -> Result<Trace> {
        let notes: Notes = self.call("take_trace", ())?;
        let mut trace =
            Trace { is_whole, tags: notes.tags, names: notes.names, settings: notes.settings, ..Trace::default() };

        for (handle, members) in notes.members.pairs::<LightUserData, BTreeSet<String>>().flatten() {
            trace.members.insert(Entity(handle.0 as u64).id(), members);
        }
        for (chunk, top_level) in &notes.top_levels {
            if let Some(source) = self.errors().chunks.get(chunk) {
                trace.add_functions(chunk, source, top_level);
            }
        }
        Ok(trace)
    }
}

impl Trace {
    /// Adds the functions of one file to `ran` or `empty`, by Luau's counts of how often each line has run.
    fn add_functions(&mut self, chunk: &str, source: &Arc<Source>, top_level: &Function) {
        top_level.coverage(|counts| {
            let is_top_level = counts.depth == 0;
            // A line with no statement has a count of -1.
            let highest_count = counts.hits.iter().copied().max().unwrap_or(-1);
            if is_top_level || highest_count == 0 {
                return;
            }

            let list = if highest_count > 0 { &mut self.ran } else { &mut self.empty };
            list.push(LiveFunction {
                chunk: chunk.into(),
                version: chunk.into(),
                source: source.clone(),
                line: counts.line_defined as usize,
                name: counts.function.unwrap_or_default(),
                is_waiting: false,
            });
        });
    }
}

/// What the kernel's `take_trace` returns.
struct Notes {
    /// The top level of each file that was loaded, by chunk name.
    top_levels: BTreeMap<String, Function>,
    /// The set of members used on each entity, by its handle.
    members: Table,
    tags: BTreeSet<String>,
    names: BTreeSet<String>,
    settings: BTreeSet<String>,
}

impl FromLua for Notes {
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
