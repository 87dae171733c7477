//! Brings a running game to newer files. Two rules say what that does:
//!
//! 1. Each closure of an edited function becomes the new function, wherever it is held.
//! 2. The scene is started under the old files and under the new. What differs between the two is written into the game
//!    in play, wherever play has not changed it.
//!
//! No file's text is judged. `baseline` makes the two starts, each as a `sample`. A `pass` then pairs their `entities`,
//! their objects (`matching`) and their `code`, and merges the `stage` and the heap (`merge`). `spawned` prepares a
//! second pass, for the scripts that play has started, and `made`, `copies`, `selections`, `timers` and `waits`
//! update the tables, timers and waits that it has made.

mod baseline;
mod call_sites;
mod changes;
mod closures;
mod code;
mod copies;
mod entities;
mod fields;
mod formulas;
mod frames;
mod groups;
mod likeness;
mod lineage;
mod lists;
mod made;
mod makers;
mod matching;
mod merge;
mod naming;
mod origins;
mod pass;
mod play_tables;
mod prefabs;
mod recipes;
mod records;
mod relocation;
mod renames;
mod sample;
mod selections;
mod slots;
mod sources;
mod spawned;
mod stage;
mod steps;
mod tables;
mod timers;
mod traces;
mod versions;
mod waits;
mod withdrawals;

use std::collections::BTreeSet;
use std::rc::Rc;

pub use baseline::Baseline;
use baseline::{Scenario, Scratch};
use pass::{Merged, Pass, Subject};
use rustc_hash::{FxHashMap, FxHashSet};
use sample::{Links, Sample};
use selections::Selections;
use spawned::{Rehearsal, follow_moved_scripts, rehearse, script_path, spawned_entities};
use stage::SoundLinks;

use super::Runtime;
use crate::base::{Diagnostic, Entity, Place, Problems, Result};
use crate::files::{self, Files};
use crate::input::Edit;
use crate::scene::{Library, Manifest};
use crate::script::graph::Graph;

/// What there is to say of an edit that has been applied.
#[derive(Default)]
pub struct Report {
    /// What has stayed old, each as a phrase for a message.
    pub old_parts: Vec<String>,
    /// The errors of the callbacks that the edit has caused, such as `on_reload`.
    pub problems: Problems,
    /// The entities whose props have changed. `None` is the scene.
    new_props: Vec<Option<Entity>>,
}

impl Report {
    /// Keeps the error of a callback, unless the edit cannot go on after it.
    fn go_on_after(&mut self, result: Result<()>, runtime: &Runtime) -> Result<()> {
        match result {
            Err(problem) if runtime.vm.is_collector_held() => self.problems.push(problem),
            other => other?,
        }
        Ok(())
    }

    fn settle(&mut self, runtime: &Runtime) -> Result<()> {
        self.go_on_after(runtime.vm.settle(Vec::new()), runtime)
    }
}

impl Runtime {
    /// Brings the game to other files. If the scene cannot start under those, it fails and changes nothing.
    /// `saved` has the editor's edits that those files hold, and that the game has already.
    pub(super) fn switch_files(&mut self, files: Files, saved: Vec<Edit>) -> Result<Report, Problems> {
        let old_library = self.stage().library.clone();
        let changed = files.changes_since(&old_library.files);
        let library = Rc::new(old_library.reloaded(files));
        let manifest = Rc::new(library.manifest()?);
        library.scene(&self.stage().start.scene)?;
        let Some(baseline) = self.progress.baseline.clone() else {
            return Err(Diagnostic::new("this run does not follow edits").into());
        };

        let before = self.snapshot(None);
        self.vm.hold_collector();
        let edit = Switch { baseline: &baseline, library, manifest, changed, saved };
        let result = edit.apply(self);
        if result.is_err() {
            self.restore(&before);
        }
        self.vm.units().borrow_mut().trim();
        result
    }
}

struct Switch<'a> {
    baseline: &'a Baseline,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
    /// The paths of the files that differ.
    changed: BTreeSet<String>,
    saved: Vec<Edit>,
}

impl Switch<'_> {
    fn apply(self, runtime: &mut Runtime) -> Result<Report, Problems> {
        let mut report = Report::default();
        let played = runtime.vm.read_graph();
        let old_library = runtime.stage().library.clone();
        let mut links = self.baseline.living_links(runtime, &played);
        let old_units = versions::units_in(&played, &runtime.vm);

        let is_named = versions::names_in_use(&played, &runtime.vm, &self.library.files);
        let mut scenario = self.baseline.scenario_of(&played, &links, is_named);
        let moves = versions::moved_scripts(&old_library.files, &self.library.files, &self.changed);
        let theirs = scenario.after(&moves).run(runtime, self.library.clone(), self.manifest.clone())?;
        scenario.edits.clone_from(&self.saved);
        let base = self.base_for(&scenario, &mut links, runtime, &played)?;
        self.check_modules(&base, &theirs, &mut report)?;

        let selections = Selections::of(runtime, &played);
        let mut spawned = spawned_entities(&played, &links.objects.iter().flatten().copied().collect());
        // One whose script has been deleted plays on in its old code.
        spawned.retain(|entity| {
            script_path(&runtime.stage(), *entity)
                .is_some_and(|path| moves.contains_key(&path) || self.library.files.exists(&path))
        });
        let mut rehearsed = None;
        if !spawned.is_empty() {
            let rehearsal = rehearse(runtime, &played, &spawned);
            rehearsed = Some(rehearsal.map(|old| (old.all_links(runtime, &played, &spawned, &links), old)));
        }

        follow_moved_scripts(&mut runtime.stage_mut(), &spawned, &moves);
        runtime.stage_mut().library = self.library.clone();
        runtime.stage_mut().manifest = self.manifest.clone();
        let mut code = versions::code_map(&old_units, &base.graph, &theirs.sample.graph, &moves, &runtime.vm);
        let sound_links = self.merge_output(runtime, &base, &theirs.sample)?;
        let none = Links::default();
        let rehearsed_links =
            rehearsed.iter().flatten().flat_map(|(links, old)| links.objects.iter().zip(&old.links.objects));
        let made_by_inits = rehearsed_links.filter_map(|(link, own)| link.filter(|_| own.is_none())).collect();
        let (base, code) = (&*base, &mut code);
        let pass = Pass {
            subject: Subject::Start { rehearsed: &made_by_inits },
            base,
            theirs: &theirs.sample,
            base_links: &links,
            their_links: &none,
            shared: &none,
            code,
            sound_links: &sound_links,
        };
        let merged = pass.run(runtime, Some(played), &mut report)?;

        let from_start = merged.links.entities.values().copied().collect();
        let followers = prefabs::follow_prefabs(&mut runtime.stage_mut(), &old_library, from_start)?;
        report.new_props.extend(followers.into_iter().map(Some));
        report.settle(runtime)?;
        if let Some(old) = rehearsed {
            merge_spawned(runtime, old, &spawned, &merged, code, &mut report)?;
        }

        report.old_parts.extend(selections.update(runtime)?);
        report.settle(runtime)?;

        runtime.forget_saved_edits(&self.saved);
        let baseline = Baseline { sample: theirs.sample, links: merged.links, sound_links, scenario: theirs.scenario };
        runtime.progress.baseline = Some(Rc::new(baseline));
        self.finish(runtime, &mut report);
        Ok(report)
    }

    /// Returns the start under the old files, with a scenario's steps taken, and brings `links` up to date for it.
    fn base_for(
        &self,
        scenario: &Scenario,
        links: &mut Links,
        runtime: &Runtime,
        played: &Graph,
    ) -> Result<Rc<Sample>, Problems> {
        if self.baseline.covers(scenario) {
            return Ok(self.baseline.sample.clone());
        }
        let (library, manifest) = (runtime.stage().library.clone(), runtime.stage().manifest.clone());
        let base = scenario.run(runtime, library, manifest)?;
        *links = self.baseline.links_of(&base, links, runtime, played);
        Ok(base.sample)
    }

    /// Fails if the edit has broken a module that play has loaded.
    fn check_modules(&self, base: &Sample, theirs: &Scratch, report: &mut Report) -> Result<(), Problems> {
        // Taking this edit would drop the module's table, with all that play has put in it.
        if let Some(chunk) = versions::module_without_result(&base.graph, &theirs.sample.graph) {
            let source = self.library.files.text_of_chunk(chunk)?;
            let problem = Diagnostic::new("this module no longer returns the value that other files use");
            let problem = problem.at(&Place::on_line(&source, source.last_line()));
            return Err(problem.help("end the file with `return` and that value").into());
        }
        for (chunk, problems) in &theirs.failures {
            if versions::has_module(&base.graph, chunk) {
                return Err(problems.clone());
            }
            if self.changed.contains(chunk) {
                report
                    .old_parts
                    .push(format!("the values at the top level of {chunk}, which cannot run as the scene starts"));
            }
        }
        Ok(())
    }

    /// Prints the lines that only the new start has printed, and merges the sounds. Returns the links for theirs.
    fn merge_output(&self, runtime: &Runtime, base: &Sample, theirs: &Sample) -> Result<SoundLinks> {
        let stage = &mut *runtime.stage_mut();
        let mut old_lines: FxHashMap<&str, usize> = FxHashMap::default();
        for line in base.stage.output.printed.lines() {
            *old_lines.entry(line).or_default() += 1;
        }
        for line in theirs.stage.output.printed.lines() {
            match old_lines.get_mut(line) {
                Some(count @ 1..) => *count -= 1,
                _ => stage.output.print(line)?,
            }
        }
        let sounds = [&base.lasting_sounds()[..], &theirs.lasting_sounds(), runtime.lasting_sounds()];
        Ok(stage::merge_sounds(sounds, &self.baseline.sound_links, stage))
    }

    /// Lets the collector run again, names the old code that is left, and calls `on_reload`.
    fn finish(&self, runtime: &Runtime, report: &mut Report) {
        runtime.vm.follow_files();
        runtime.vm.collect_garbage();
        report.old_parts.extend(naming::name_old_code(&runtime.vm.read_graph(), &runtime.vm));
        let mut seen = FxHashSet::default();
        report.old_parts.retain(|part| seen.insert(part.clone()));

        let scripts = self.changed.iter().filter(|path| files::SCRIPT.name_of(path).is_some());
        let layers = 0..self.library.files.layers().len();
        let chunks = scripts.flat_map(|path| layers.clone().map(|layer| self.library.files.chunk_name(path, layer)));
        if let Err(problem) = runtime.vm.announce_edit(&chunks.collect::<Vec<_>>(), &report.new_props) {
            report.problems.push(problem);
        }
    }
}

/// Rehearses the spawned entities' `init` under the new code, and merges what differs from the `old` rehearsal.
fn merge_spawned(
    runtime: &mut Runtime,
    old: Result<(Links, Rehearsal)>,
    spawned: &[Entity],
    first_pass: &Merged,
    code: &mut code::CodeMap,
    report: &mut Report,
) -> Result<()> {
    let played = runtime.vm.read_graph();
    let both = old.and_then(|old| Ok((old, rehearse(runtime, &played, spawned)?)));
    let ((mut links, mut old), new) = match both {
        Ok(both) => both,
        Err(problem) => {
            report
                .old_parts
                .push(format!("what `init` has made for spawned entities, as it now fails: {}", problem.message));
            return Ok(());
        }
    };
    let failed_before: FxHashSet<Entity> = old.failures.iter().map(|(entity, _)| *entity).collect();
    if let Some((entity, problem)) = new.failures.iter().find(|(entity, _)| !failed_before.contains(entity)) {
        report.old_parts.push(format!(
            "what `init` has made for spawned entities, as that of `{}` now fails",
            runtime.stage().label(*entity)
        ));
        report.problems.push(problem.clone());
        return Ok(());
    }
    let [old_sounds, new_sounds] = [&old.sample, &new.sample]
        .map(|sample| -> Vec<_> { sample.lasting_sounds().iter().map(|sound| sound.with_id(0)).collect() });
    if old_sounds != new_sounds {
        report.old_parts.push("the sounds that the `init` of spawned entities has started".into());
    }

    for address in links.objects.iter_mut().chain(&mut old.links.objects).flatten() {
        *address = first_pass.moves.get(address).copied().unwrap_or(*address);
    }
    let sound_links = &SoundLinks::default();
    let pass = Pass {
        subject: Subject::Spawned,
        base: &old.sample,
        theirs: &new.sample,
        base_links: &links,
        their_links: &new.links,
        shared: &old.links,
        code,
        sound_links,
    };
    pass.run(runtime, Some(played), report)?;
    report.settle(runtime)
}
