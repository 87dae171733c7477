//! Records which functions run, and which parts of the scene they read, while a scene starts.
//!
//! A patch does not run `init` again. So an edit to something that the scene's start has used needs a rebuild, and
//! `runtime::live` uses a [`Trace`] to detect that. It makes one by starting the scene again in a second VM.
//!
//! The reads come from `kernel/tracing.luau`, which hooks the API. The functions come from Luau's coverage counters,
//! which count how often each statement has run.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::entry_points::texts_in_set;
use super::raw::{FunctionCoverage, Item, Peek, Stack};
use super::{LiveFunction, Vm};
use crate::base::{Result, Source};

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
        self.keep_heap_between_scenes();
        self.call("start_tracing", &[])
    }

    /// Returns what has been recorded since `start_tracing`. The caller supplies [`Trace::is_whole`].
    pub fn take_trace(&self, is_whole: bool) -> Result<Trace> {
        let read = |stack: &mut Stack, kernel_trace: usize| {
            let mut trace = read_uses(stack.peek(kernel_trace));
            trace.is_whole = is_whole;

            // This has the top-level function of each file, by chunk name. Luau's counters are read through those.
            let top_levels = stack.push_field(kernel_trace, "top_levels");
            for chunk in texts_in_set(stack.peek(top_levels)) {
                let top_level = stack.push_field(top_levels, &chunk);
                if let Some(source) = self.errors().chunks.get(&chunk) {
                    trace.add_functions(&chunk, source, stack.coverage(top_level));
                }
                stack.truncate(top_levels);
            }
            trace
        };
        self.timed(|| self.enter("take_trace", &[], read))
    }
}

/// Reads what the scene's start has used from the table that the kernel's `take_trace` returns.
fn read_uses(kernel_trace: Peek) -> Trace {
    let mut members = HashMap::new();
    for (handle, used_members) in kernel_trace.field("members").entries() {
        if let Item::Entity(entity) = handle.item() {
            members.insert(entity.id(), texts_in_set(used_members));
        }
    }
    Trace {
        members,
        tags: texts_in_set(kernel_trace.field("tags")),
        names: texts_in_set(kernel_trace.field("names")),
        settings: texts_in_set(kernel_trace.field("settings")),
        ..Trace::default()
    }
}

impl Trace {
    /// Adds the functions of one file to `ran` or `empty`. A function that has statements but never ran is left out.
    fn add_functions(&mut self, chunk: &str, source: &Arc<Source>, functions: Vec<FunctionCoverage>) {
        for function in functions {
            let is_top_level = function.depth == 0;
            if is_top_level || function.most_runs == Some(0) {
                continue;
            }

            let list = if function.most_runs.is_none() { &mut self.empty } else { &mut self.ran };
            list.push(LiveFunction {
                chunk: chunk.into(),
                // A traced VM is never patched, so each file has only its original version.
                version: chunk.into(),
                source: source.clone(),
                line: function.line,
                name: function.name,
                is_waiting: false,
            });
        }
    }
}
