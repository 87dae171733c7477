//! Ends a scene's scripts, so that one script's failure never keeps another from saving in its `on_destroy`.
//!
//! An *instance* is a script as one entity, or the scene, runs it. Each instance is ended by a separate call into the
//! kernel, with the full time limit and some spare memory, whatever the earlier calls have done. To bound the total
//! time, each layer (the game, or one mod) also has a time budget.

use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Vm;
use super::entry_points::texts_in_list;
use crate::base::{Diagnostic, DiagnosticKind, Place, Problems, Result, limits};
use crate::data::Value;

/// The bytes that `on_destroy` may use beyond the memory limit. The scene may be ending because its scripts have
/// reached that limit, and they must still be able to save.
const SPARE_MEMORY: usize = 4 * limits::SAVE;

/// The layer of the game's own files. Each mod has a higher one.
const GAME_LAYER: usize = 0;

impl Vm {
    /// Ends the scripts of the scene in play, and calls each `on_destroy`, newest first. Returns all of their errors.
    ///
    /// Call it before the stage is replaced, or as the game closes. The last tick need not have succeeded. The scene's
    /// scripts are gone afterwards, even if it returns errors.
    pub fn end_scene(&self) -> Result<(), Problems> {
        let mut ending = Ending::new(self);
        self.set_memory_limit(ending.memory_limit(GAME_LAYER));
        match self.ask("begin_ending", &[], texts_in_list) {
            Ok(chunks) => {
                for chunk in &chunks {
                    ending.end_next_instance(chunk);
                }
            }
            Err(problem) => ending.report(problem),
        }

        self.set_memory_limit(ending.memory_limit(GAME_LAYER));
        if let Err(problem) = self.discard_scene() {
            ending.report(problem);
        }

        // The next scene must not start with the heap full of this one's garbage.
        if self.memory() > limits::SCRIPT_MEMORY / 2 {
            self.collect_garbage();
        }
        self.set_memory_limit(limits::SCRIPT_MEMORY);
        ending.problems.into_result(())
    }

    /// Ends the scripts of the scene in play, and calls no `on_destroy`.
    pub fn discard_scene(&self) -> Result<()> {
        self.host().queues.loop_sites.clear();
        self.call("clear_scene", &[])
    }
}

/// The progress of `Vm::end_scene`.
struct Ending<'a> {
    vm: &'a Vm,
    /// The time that each layer's scripts have used.
    time_used: FxHashMap<usize, Duration>,
    /// The layers that have been reported for using up their time.
    reported_layers: FxHashSet<usize>,
    /// The files that have been stopped for passing a limit, by chunk name. Their other instances are skipped.
    stopped_files: FxHashSet<String>,
    problems: Problems,
    /// Each of `problems` as text, to detect duplicates.
    reported: FxHashSet<String>,
}

impl<'a> Ending<'a> {
    fn new(vm: &'a Vm) -> Self {
        Self {
            vm,
            time_used: FxHashMap::default(),
            reported_layers: FxHashSet::default(),
            stopped_files: FxHashSet::default(),
            problems: Problems::default(),
            reported: FxHashSet::default(),
        }
    }

    /// Ends the next instance in the kernel's queue, which is of the script `chunk`.
    fn end_next_instance(&mut self, chunk: &str) {
        let layer = self.vm.errors().chunks.get(chunk).map_or(GAME_LAYER, |source| source.layer);
        let is_out_of_time = self.time_used.get(&layer).is_some_and(|used| *used >= limits::SCENE_END_TIME);
        if is_out_of_time && self.reported_layers.insert(layer) {
            self.report(out_of_time(chunk));
        }
        let calls_on_destroy = !is_out_of_time && !self.stopped_files.contains(chunk);

        self.vm.set_memory_limit(self.memory_limit(layer));
        if layer == GAME_LAYER {
            self.make_room_to_print();
        }
        let began = self.vm.host().wall_clock.now();
        let result = self.vm.call("end_next_instance", &[Value::Bool(calls_on_destroy)]);
        // A longer time than the limit means that the computer has slept, which is not the script's fault.
        let mut time = self.vm.host().wall_clock.since(began).min(limits::SCRIPT_TIME);

        if let Err(problem) = result {
            if problem.is(DiagnosticKind::Runaway) {
                self.stopped_files.insert(chunk.into());
                // Each stop raises the memory limit. Charging the full time even for running out of memory limits the
                // number of stops, and so how far the memory limit can rise.
                time = limits::SCRIPT_TIME;
            }
            self.report(problem);
        }
        *self.time_used.entry(layer).or_default() += time;
    }

    /// Cuts a flood of output short. A `print` past the limit is an error, and would stop the script before it saves.
    fn make_room_to_print(&self) {
        let printed = &mut self.vm.stage_mut().output.printed;
        if printed.len() > limits::PRINTED / 2 {
            printed.truncate(printed.floor_char_boundary(limits::PRINTED / 4));
            printed.push_str("…\n");
        }
    }

    /// Returns the limit on Luau's heap, in bytes, for a layer's next call.
    ///
    /// The game's limit is higher than that of mods, so that a mod cannot use up the memory that the game needs.
    fn memory_limit(&self, layer: usize) -> usize {
        // A stopped script may still hold all the spare memory that it was allowed. For the game that is two shares.
        let held_by_stopped_files = self.stopped_files.len() * 2 * SPARE_MEMORY;
        let for_mods = limits::SCRIPT_MEMORY + held_by_stopped_files + SPARE_MEMORY;
        if layer == GAME_LAYER { for_mods + SPARE_MEMORY } else { for_mods }
    }

    /// Keeps a problem, but only once, as many instances of one script tend to fail alike.
    fn report(&mut self, problem: Diagnostic) {
        if self.reported.len() < limits::PROBLEMS && self.reported.insert(problem.to_string()) {
            self.problems.push(problem);
        }
    }
}

/// Returns the problem of a layer that has used up its time. `chunk` is the first script whose `on_destroy` is skipped.
fn out_of_time(chunk: &str) -> Diagnostic {
    let seconds = limits::SCENE_END_TIME.as_secs();
    let message =
        format!("`on_destroy` was skipped from here on, as this game or mod has used up its {seconds} seconds");
    Diagnostic::new(message).at(&Place::file(chunk)).help("do less in `on_destroy`").of_kind(DiagnosticKind::Runaway)
}
