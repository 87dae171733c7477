//! Keeps a copy of the unsaved edits in a *recovery file* in the game's data folder, so that they survive any exit.
//!
//! It also finds the files that earlier runs have left. Their edits are the *offer*: the overlay asks the user whether
//! to restore or to discard them. `restoring` turns them back into edits.

mod folder;
mod format;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::time::Duration;

use folder::{AbandonedFile, LockedFile, RecoveryFolder};

use super::{Authoring, UnsavedStep};
use crate::base::{Diagnostic, Name};
use crate::platform::Platform;
use crate::runtime::Session;

/// How long after a failed write the next try comes.
const RETRY_DELAY: Duration = Duration::from_secs(2);

/// The content of a recovery file: the unsaved steps of each scene that has some, oldest first.
type StepsByScene = BTreeMap<Name, Vec<UnsavedStep>>;

/// This run's recovery file, and the files of earlier runs that it has locked.
pub(super) struct Recovery {
    platform: Platform,
    folder: RecoveryFolder,
    /// The reporter's revision when `folder` was last looked up. The lookup is repeated only when the revision changes.
    checked_revision: u64,
    /// This run's recovery file. It is `None` while there is nothing unsaved.
    own_file: Option<LockedFile>,
    /// The files of earlier runs that wait for the user's answer, oldest first.
    offered: Vec<AbandonedFile>,
    /// Files to remove. That waits until `own_file` is up to date, as they may hold the only copy of some edits.
    obsolete: Vec<LockedFile>,
    failure: Option<WriteFailure>,
}

/// Why the recovery file could not be brought up to date, and when to try again.
struct WriteFailure {
    problem: Diagnostic,
    /// A time of the platform's clock.
    retry_at: Duration,
    is_reported: bool,
}

/// The edits that earlier runs left unsaved.
#[derive(Default)]
pub struct RecoveryOffer {
    /// How many steps each scene has.
    pub counts: BTreeMap<Name, usize>,
    /// The labels of the steps, oldest first within a scene.
    pub labels: Vec<String>,
}

impl Recovery {
    /// Writes `steps` to `own_file`, or removes that file if there are none. Then it removes the obsolete files.
    fn write(&mut self, steps: &StepsByScene) -> io::Result<()> {
        if steps.is_empty() {
            self.retire_own_file();
        } else {
            let file = match self.own_file.take() {
                Some(file) => file,
                None => self.folder.claim_unused_file(&*self.platform.disk)?,
            };
            let file = self.own_file.insert(file);
            self.platform.disk.replace(&file.path, &format::encode(steps))?;
        }

        // A file stays in the list until it is gone, so that a failed removal is tried again.
        while let Some(file) = self.obsolete.last() {
            file.remove(&*self.platform.disk)?;
            self.obsolete.pop();
        }
        Ok(())
    }

    /// Stops using `own_file`, and marks it for removal.
    fn retire_own_file(&mut self) {
        if let Some(file) = self.own_file.take() {
            self.obsolete.push(file);
        }
    }

    /// Remembers a failed write, and schedules the next try. A series of failures is reported only once.
    fn note_failure(&mut self, cause: &io::Error) {
        let folder = self.folder.path().display();
        let problem = Diagnostic::new(format!("cannot keep a copy of the unsaved edits in {folder}: {cause}"));
        let is_reported = self.failure.as_ref().is_some_and(|earlier| earlier.is_reported);
        self.failure = Some(WriteFailure { problem, retry_at: self.platform.clock.now() + RETRY_DELAY, is_reported });
    }

    /// Switches to another folder if the game's id, which names its data folder, was changed in the manifest. Returns
    /// whether it switched.
    fn follow_data_folder(&mut self, session: &Session) -> bool {
        if self.checked_revision == session.reporter.revision() {
            return false;
        }
        self.checked_revision = session.reporter.revision();

        let Some(folder) = RecoveryFolder::of(session) else { return false };
        if folder.path() == self.folder.path() {
            return false;
        }
        self.folder = folder;
        self.retire_own_file();
        true
    }
}

impl Authoring {
    /// Starts to keep a copy of the unsaved edits on disk. It touches no file until there is an edit.
    pub fn enable_recovery(&mut self, session: &Session) {
        self.recovery = RecoveryFolder::of(session).map(|folder| Recovery {
            platform: session.platform().clone(),
            folder,
            checked_revision: session.reporter.revision(),
            own_file: None,
            offered: Vec::new(),
            obsolete: Vec::new(),
            failure: None,
        });
    }

    /// Looks for edits that earlier runs have left, for `recovery_offer`. A file that cannot be used is reported.
    pub fn find_recoverable_edits(&mut self, session: &mut Session) {
        let Some(recovery) = &mut self.recovery else { return };
        let (files, warnings) = recovery.folder.claim_abandoned_files(&*recovery.platform.disk);
        recovery.offered.extend(files);
        session.reporter.report(warnings);
    }

    /// Returns the edits of earlier runs that wait for `restore_offered_edits` or `discard_offered_edits`, if any do.
    pub fn recovery_offer(&self) -> Option<RecoveryOffer> {
        if !self.has_recovery_offer() {
            return None;
        }
        let mut offer = RecoveryOffer::default();
        for (scene, steps) in self.recovery.as_ref()?.offered.iter().flat_map(|file| &file.steps) {
            *offer.counts.entry(scene.clone()).or_default() += steps.len();
            offer.labels.extend(steps.iter().map(|step| step.label.clone()));
        }
        Some(offer)
    }

    pub fn has_recovery_offer(&self) -> bool {
        self.recovery.as_ref().is_some_and(|recovery| !recovery.offered.is_empty())
    }

    /// Deletes the edits of earlier runs that are on offer.
    pub fn discard_offered_edits(&mut self) {
        self.take_offered_steps();
        self.write_recovery_file();
    }

    /// Ends the offer, and returns the steps of each of its files. The next successful write removes those files.
    pub(super) fn take_offered_steps(&mut self) -> Vec<StepsByScene> {
        let Some(recovery) = &mut self.recovery else { return Vec::new() };
        let mut steps = Vec::new();
        for offered in recovery.offered.drain(..) {
            steps.push(offered.steps);
            recovery.obsolete.push(offered.file);
        }
        steps
    }

    /// Brings the recovery file up to date. Call it after each change to what is unsaved.
    pub fn write_recovery_file(&mut self) {
        let Some(recovery) = &mut self.recovery else { return };
        let mut steps = StepsByScene::new();
        for (scene, edits) in &self.scenes {
            if edits.unsaved_step_count() > 0 {
                steps.insert(scene.clone(), [&edits.unsaved[..], &edits.waiting].concat());
            }
        }

        match recovery.write(&steps) {
            Ok(()) => recovery.failure = None,
            Err(cause) => recovery.note_failure(&cause),
        }
    }

    /// Reports a failed write once, and tries it again from time to time. It also moves the recovery file if the game's
    /// data folder has changed. Call it in every frame.
    pub fn maintain_recovery_file(&mut self, session: &Session) {
        let Some(recovery) = &mut self.recovery else { return };
        let mut needs_write = recovery.follow_data_folder(session);
        if let Some(failure) = &mut recovery.failure {
            if !failure.is_reported {
                failure.is_reported = true;
                session.reporter.note(&format!("{}; it will be tried again", failure.problem.message));
            }
            needs_write |= recovery.platform.clock.now() >= failure.retry_at;
        }

        if needs_write {
            self.write_recovery_file();
        }
    }

    /// Returns why the recovery file is out of date, if its last write failed.
    pub fn recovery_problem(&self) -> Option<&Diagnostic> {
        Some(&self.recovery.as_ref()?.failure.as_ref()?.problem)
    }

    /// Returns the file that holds all the unsaved edits, if there is one and it is up to date.
    pub fn recovery_file(&self) -> Option<&Path> {
        let recovery = self.recovery.as_ref()?;
        if recovery.failure.is_some() {
            return None;
        }
        recovery.own_file.as_ref().map(|file| file.path.as_path())
    }
}
