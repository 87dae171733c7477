//! The methods of `Vm` that start a scene, serve the overlay, and run a game's tests.
//!
//! Each calls one *entry point*, which is a Luau function listed in `kernel/entry_points.luau`, under a time limit of
//! its own.

use rustc_hash::FxHashMap;

use super::Vm;
use super::raw::{Item, Peek};
use crate::base::{Entity, Problems, Result};
use crate::data::{Node, Value};

/// How far `Vm::begin_scene` takes a scene's scripts.
#[derive(Clone, Copy, PartialEq)]
pub enum Startup {
    /// Loads them, checks their props and, if all is well, runs each `init`.
    RunInit,
    /// Loads them and checks their props.
    CheckOnly,
}

/// Where a Lua test stands after it has been resumed.
#[derive(Clone, Copy, PartialEq)]
pub enum TestProgress {
    /// It has yielded, and `Vm::testing` holds what it asks for.
    Waiting,
    Finished,
}

/// How much the scripts have registered with the kernel. Tests use it to detect leaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResourceCounts {
    /// The number of event handlers, including cancelled ones that have not been removed yet.
    pub handlers: usize,
    /// The number of subscriptions, timers and waiting tasks that scripts own.
    pub resources: usize,
}

/// A scene's start, and changes to it from outside.
impl Vm {
    /// Starts the scripts of a stage that has just been populated. Returns every problem that it finds.
    pub fn begin_scene(&self, startup: Startup) -> Result<(), Problems> {
        let requested_at = std::mem::take(&mut self.host().queues.scene_requested_at);

        let runs_init = startup == Startup::RunInit;
        self.host().is_loading = true;
        let result = self.keeping_texts(|| self.call("begin_scene", &[Value::Bool(runs_init)]));
        self.host().is_loading = false;

        let mut problems = std::mem::take(&mut self.errors().load_problems);
        if let Err(problem) = result {
            problems.push(problem);
        }
        // Props that were passed to `scene.load` are in no file, so a problem without a place points at that call.
        problems.at(&requested_at).into_result(())
    }

    /// Updates the scripts after the stage was changed from outside the game, as it is by the overlay.
    ///
    /// It starts the scripts of new entities, ends those of destroyed ones, and delivers contacts and the ends of runs.
    /// It also writes `new_props` into the `self` of each entity's running script.
    pub fn settle(&self, new_props: Vec<(Entity, Node)>) -> Result<()> {
        self.host().queues.new_props.extend(new_props);
        self.call("settle", &[])
    }
}

/// The overlay.
impl Vm {
    /// Copies one of the scene's props from the stage into the `self` of the scene's scripts. Other fields are kept.
    pub fn renew_scene_prop(&self, name: &str) -> Result<()> {
        self.call("renew_scene_prop", &[text(name)])
    }

    /// Runs a line of the console. Its results, or its error, go to the stage's output.
    pub fn run_console(&self, line: &str) -> Result<()> {
        self.call("run_console", &[text(line)])
    }
}

/// A game's Lua tests.
impl Vm {
    /// Runs a test file's top level, and returns the names of its tests.
    pub fn collect_tests(&self, path: &str) -> Result<Vec<String>> {
        self.keep_heap_between_scenes();
        self.ask("collect_tests", &[text(path)], texts_in_list)
    }

    /// Chooses the test that `resume_test` runs, by its index in the list from `collect_tests`.
    pub fn start_test(&self, index: usize) -> Result<()> {
        // Lua counts from 1.
        self.call("start_test", &[Value::Number(index as f64 + 1.0)])
    }

    /// Runs the test until it yields or returns.
    pub fn resume_test(&self) -> Result<TestProgress> {
        let has_finished = self.ask("resume_test", &[], |result| result.item() == Item::Bool(true))?;
        Ok(if has_finished { TestProgress::Finished } else { TestProgress::Waiting })
    }

    /// Returns `file:line` for where the test is waiting.
    pub fn test_line(&self) -> Result<Option<String>> {
        self.ask("test_line", &[], |line| line.text())
    }
}

/// Questions about the VM itself.
impl Vm {
    /// Returns the sorted members of each table of Luau's standard library, as games see it.
    pub fn standard_library(&self) -> Result<FxHashMap<String, Vec<String>>> {
        self.ask("standard_library", &[], |libraries| {
            libraries.entries().filter_map(|(name, members)| Some((name.text()?, texts_in_list(members)))).collect()
        })
    }

    /// Returns the name of every function of the API that games can reach, such as `scene.find`.
    pub fn api_names(&self) -> Result<Vec<String>> {
        self.ask("api_names", &[], texts_in_list)
    }

    pub fn count_resources(&self) -> Result<ResourceCounts> {
        let read = |counts: Peek| {
            let count = |name| counts.field(name).number().unwrap_or_default() as usize;
            ResourceCounts { handlers: count("handlers"), resources: count("resources") }
        };
        self.without_a_trace(|| self.ask("count_resources", &[], read))
    }
}

/// Makes a string to pass to an entry point.
pub(super) fn text(text: &str) -> Value {
    Value::Text(text.into())
}

/// Reads a list of strings that an entry point has returned.
pub(super) fn texts_in_list(list: Peek) -> Vec<String> {
    list.items().filter_map(Peek::text).collect()
}
