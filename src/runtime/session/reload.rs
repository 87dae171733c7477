//! Takes in saved edits: sets the broken ones aside, and patches or rebuilds for the rest.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::time::Duration;

use super::rebuild::Purpose;
use super::{Halt, Message, Offer, Session, first_start};
use crate::base::{Problems, Result, limits};
use crate::files::{self, Files};
use crate::runtime::live::{self, Plan};
use crate::runtime::{Runtime, SaveFile, mods};
use crate::scene::{Library, Manifest};

/// Most rebuilds fit in this, and then no frame shows the game between two versions.
const FIRST_SLICE: Duration = Duration::from_millis(50);

/// Newer files that are known to be sound, and how to bring the running game to them.
pub struct Update {
    library: Rc<Library>,
    manifest: Rc<Manifest>,
    changed: BTreeSet<String>,
    plan: Plan,
}

impl Update {
    pub fn names(&self) -> String {
        const SHOWN: usize = 5;
        let shown = self.changed.iter().take(SHOWN).map(String::as_str).collect::<Vec<_>>().join(", ");
        if self.changed.len() > SHOWN { format!("{shown} and {} more", self.changed.len() - SHOWN) } else { shown }
    }
}

impl Session {
    /// Looks at the files again, and applies what has changed. Unchanged content does nothing.
    pub fn reload(&mut self) {
        let seen = match self.seen.rescan() {
            Ok(seen) if seen.changes_since(&self.seen).is_empty() => return,
            Ok(seen) => seen,
            Err(problem) => return self.report(problem.into()),
        };
        let seeking = self.timeline().seeking;
        self.abandon_rebuild();
        let (files, mod_problems) = mods::without_broken(&seen, self.mods_off.iter().copied());
        self.mods_off.retain(|&layer| !Rc::ptr_eq(&files.layers()[layer], &seen.layers()[layer]));
        (self.seen, self.revision) = (seen, self.revision + 1);
        self.history.note_edit();
        let fault = std::mem::take(&mut self.problems);
        self.report(mod_problems);
        if matches!(self.halt, Some(Halt::Load(_))) {
            return self.load_again(files);
        }
        match self.sound_update(files) {
            Some(update) => self.apply(update),
            // Nothing new runs, so the error that stopped the game still stands.
            None if self.halt.is_some() => {
                self.problems.extend(fault.into_iter().filter(|problem| !problem.trace.is_empty()))
            }
            None => {}
        }
        if let Some(tick) = seeking {
            self.begin_rebuild(Purpose::Seek(tick));
        }
    }

    /// There is no running version to keep, so the scene simply begins.
    fn load_again(&mut self, files: Files) {
        let library = Rc::new(self.runtime.stage().library.reloaded(files));
        let manifest = match library.manifest() {
            Ok(manifest) => Rc::new(manifest),
            Err(problems) => return self.report(problems),
        };
        if self.history.is_before_first_tick() && self.options.replay.is_none() {
            // The manifest may have been the broken file, and it names the save and the first scene.
            let (save_file, warning) = SaveFile::open(
                &self.platform,
                self.options.data_folder(&self.platform, &self.seen, &manifest).as_deref(),
            );
            self.halt = Some(Halt::Load(first_start(&self.options, &manifest, save_file.data.clone()).into()));
            self.save_file = save_file;
            self.report(Problems::from_iter(warning));
        }
        self.rebuild_under(library, manifest, Purpose::Present);
        self.work(Duration::MAX);
    }

    /// The newest files in which each broken edit has been put back to its last good version. None if that leaves no change.
    fn sound_update(&mut self, newest: Files) -> Option<Update> {
        let running = self.runtime.stage().library.clone();
        let mut broken = BTreeSet::new();
        loop {
            let files = newest.reverting(&running.files, &broken);
            let changed = files.changes_since(&running.files);
            if changed.is_empty() {
                if broken.is_empty() {
                    self.say(Message::Note("the files are back to the version that is running"));
                }
                return None;
            }
            let library = Rc::new(running.reloaded(files));
            let problems = match self.rehearse(&library, &changed) {
                Ok((manifest, plan)) => return Some(Update { library, manifest, changed, plan }),
                Err(problems) => problems,
            };
            let blamed =
                problems.0.iter().filter_map(|problem| problem.place.source()).map(|source| source.path.clone());
            let blamed: BTreeSet<String> = blamed.filter(|path| changed.contains(path)).collect();
            // A deleted file has no line to blame, and should not hold back the other edits.
            let is_deleted = |path: &&String| newest.top_layer(path).is_none();
            let deleted = changed.iter().filter(is_deleted).cloned().collect();
            broken.extend([blamed, deleted, changed].into_iter().find(|paths| !paths.is_empty()).unwrap_or_default());
            self.report(problems);
        }
    }

    /// Tries the files out in a runtime of their own, as far as can be done without playing.
    fn rehearse(
        &mut self,
        library: &Rc<Library>,
        changed: &BTreeSet<String>,
    ) -> Result<(Rc<Manifest>, Plan), Problems> {
        check_changed_files(&self.runtime.stage().library, library, changed)?;
        let (manifest, start) = (Rc::new(library.manifest()?), self.history.scene_start().clone());
        let scene = library.scene(&start.scene)?;
        let plan = live::plan(&self.runtime, library, &scene, &mut self.outlines)?;
        if plan.touches_scripts() {
            let mut trial = Runtime::new(&self.platform, library.clone(), manifest.clone(), start.clone())?;
            trial.rehearse(scene, start)?;
            plan.edited_modules().iter().try_for_each(|patch| trial.vm.try_module(patch))?;
        }
        Ok((manifest, plan))
    }

    fn apply(&mut self, mut update: Update) {
        self.report(Problems(update.library.assets.reload_problems()));
        if matches!(self.halt, Some(Halt::Tick { lost_work: true } | Halt::Departure)) {
            update.plan.stale.push("what the error cut short".into());
        }
        if let Some(Offer::Rebuild { stale, .. }) = &self.offer {
            update.plan.stale.retain(|new| !stale.contains(new));
            update.plan.stale.splice(..0, stale.iter().take(limits::PROBLEMS).cloned());
        }
        if update.plan.stale.is_empty() {
            return self.patch(update, None);
        }
        self.rebuild_under(update.library.clone(), update.manifest.clone(), Purpose::Edit(update.into()));
        self.work(FIRST_SLICE);
    }

    /// The game has the `changed` files already, but what is `stale`, if anything, needs a rebuild.
    pub(super) fn rebuild_for(&mut self, stale: Vec<String>, changed: BTreeSet<String>) {
        if !stale.is_empty() {
            let (library, manifest) = (self.runtime.stage().library.clone(), self.manifest.clone());
            self.apply(Update { library, manifest, changed, plan: Plan::only_stale(&self.runtime, stale) });
        }
    }

    /// Patches in what can be. `no_rebuild` says why the rest was not rebuilt.
    pub(super) fn patch(&mut self, update: Update, no_rebuild: Option<String>) {
        self.say(Message::Note(&format!("reloaded {}", update.names())));
        self.manifest = update.manifest.clone();
        self.offer = no_rebuild.map(|reason| Offer::Rebuild { stale: update.plan.stale.clone(), reason });
        self.halt = None;
        let Update { library, manifest, changed, plan } = update;
        let patched = live::apply(&self.runtime, library, manifest, plan);
        self.deliver();
        if let (Ok(more), Some(Offer::Rebuild { stale, .. })) = (&patched, &mut self.offer) {
            stale.extend(more.iter().cloned());
        }
        if let Some(notice) = self.notice() {
            self.say(Message::Note(&notice));
        }
        match patched {
            Ok(_) if self.offer.is_some() => {}
            Ok(stale) => self.rebuild_for(stale, changed),
            Err(problems) => self.stop(Halt::Tick { lost_work: true }, problems),
        }
    }
}

/// Reads the files that have changed, as the scene in play may not use them all.
fn check_changed_files(running: &Library, newer: &Library, changed: &BTreeSet<String>) -> Result<(), Problems> {
    let files = &newer.files;
    let in_play = changed.iter().filter(|path| !path.starts_with("tests/"));
    let present: Vec<(&String, usize)> = in_play.filter_map(|path| Some((path, files.top_layer(path)?))).collect();
    let unreadable = present.iter().filter_map(|(path, layer)| mods::check_readable(files, path, *layer).err());
    Problems::from_iter(unreadable).or(())?;
    for name in present.iter().filter_map(|(path, _)| files::PREFAB.name_of(path)) {
        newer.prefab_named(name)?;
    }
    // Any prefab may have needed a file that is gone.
    if changed.iter().any(|path| files.top_layer(path).is_none()) {
        for name in files.names(files::PREFAB.folder, files::PREFAB.endings) {
            if running.prefab_named(name).is_ok() {
                newer.prefab_named(name)?;
            }
        }
    }
    Ok(())
}
