//! Keeps a designer's edits in the recording: puts them in, carries them back in time, and takes them out when saved.

use super::undo::Act;
use super::{Session, Subject};
use crate::base::{Diagnostic, Result};
use crate::input::{Deed, Edit, Target};
use crate::runtime::author::gone;
use crate::runtime::recording::Record;
use crate::runtime::session::Halt;

fn serial_of(edit: &Edit) -> u64 {
    if let Edit::Author { serial, .. } = edit { *serial } else { 0 }
}

impl Session {
    pub(super) fn prepare_to_edit(&mut self) -> Result<()> {
        // A loop is rebuilt at each turn, and an edit should not have to miss that moment.
        if self.work(std::time::Duration::from_millis(250)) {
            return Err(Diagnostic::new("the game is being rebuilt").help("try again in a moment"));
        }
        if matches!(self.halt, Some(Halt::Load(_))) {
            return Err(Diagnostic::new("the scene has not loaded").help("fix the problem in its files first"));
        }
        self.carry_edits();
        Ok(())
    }

    fn target_of(&self, subject: &Subject) -> Result<Target> {
        Ok(match subject {
            Subject::Placed(address) => Target::Placed(address.clone()),
            Subject::Spawned { .. } => self.runtime.target_of_spawned(self.locate(subject).ok_or_else(gone)?),
        })
    }

    pub(super) fn deed_of(&self, subject: &Subject, act: &Act) -> Result<(Target, Deed)> {
        if let (Subject::Spawned { .. }, Act::Add { text, parent }) = (subject, act) {
            return Ok((self.target_of(parent)?, Deed::Spawn(text.clone())));
        }
        let target = self.target_of(subject)?;
        let deed = match act {
            Act::Set { path, live, .. } => Deed::Set {
                path: path.clone(),
                value: live.to_string(),
                over: self.runtime.written(&target, path, live),
            },
            Act::Add { text, .. } => Deed::Add(text.clone()),
            Act::Remove => Deed::Remove,
        };
        Ok((target, deed))
    }

    /// Does it to the game, and records it even if it fails, as it may have got halfway. One that `lasts` is to the level.
    pub(super) fn act(&mut self, subject: &Subject, act: &Act, lasts: bool) -> (Option<Edit>, Result<()>) {
        match self.deed_of(subject, act) {
            Ok((target, deed)) => {
                let edit = Edit::Author { serial: if lasts { self.next_number() } else { 0 }, target, deed };
                let result = self.record(&edit);
                self.deliver();
                (Some(edit), result)
            }
            Err(problem) => (None, Err(problem)),
        }
    }

    /// Runs a line of Lua. Returns what it printed, and then what it gave.
    pub fn run_console(&mut self, line: &str) -> Result<Vec<String>> {
        self.end_drag()?;
        self.prepare_to_edit()?;
        self.runtime.stage_mut().output.replies.clear();
        self.runtime.stage_mut().output.reply_is_error = false;
        let result = self.record(&Edit::Console(line.into()));
        let mut lines: Vec<String> = self.runtime.stage().output.printed.lines().map(String::from).collect();
        lines.append(&mut self.runtime.stage_mut().output.replies);
        self.deliver();
        let has_failed = self.runtime.stage().output.reply_is_error;
        result.and_then(|()| if has_failed { Err(Diagnostic::new(lines.join("\n"))) } else { Ok(lines) })
    }

    /// The ticks that lie ahead are kept, so that a loop, or scrubbing forward, shows them under the edit.
    fn record(&mut self, edit: &Edit) -> Result<()> {
        let (result, record) = (self.runtime.edit(edit), Record::Edit(edit.clone()));
        if self.history.is_following() && !self.history.is_at_end() {
            let played = self.history.scene_bytes_played();
            let mut records = self.history.scene_bytes()[..played].to_vec();
            record.write(&mut records);
            self.history.splice(self.history.scene_start().clone(), played, records);
            self.history.note_edit();
        } else {
            self.history.append(&record);
        }
        self.revision += 1;
        Ok(result?)
    }

    /// Gives the game the unsaved edits that it lacks, for having been rewound or restarted.
    pub(in crate::runtime::session) fn carry_edits(&mut self) {
        let Some(book) = self.authoring.books.get(&self.runtime.stage().start.scene) else { return };
        let had = book.log.partition_point(|(_, edits)| serial_of(&edits[0]) <= self.runtime.authored.serial);
        let mut missing: Vec<&(u64, Vec<Edit>)> = Vec::new();
        for step in &book.log[had..] {
            // A step and its undoing cancel out.
            if missing.pop_if(|last| last.0 == step.0).is_none() {
                missing.push(step);
            }
        }
        for edit in missing.into_iter().flat_map(|(_, edits)| edits.clone()).collect::<Vec<_>>() {
            _ = self.record(&edit);
            self.deliver();
        }
    }

    /// Takes the edits that were saved out of the recording, or a replay under the new file would make them twice.
    pub(super) fn forget_saved_edits(&mut self) {
        let log = std::mem::take(&mut self.book().log);
        let saved: rustc_hash::FxHashSet<u64> = log.iter().flat_map(|(_, edits)| edits).map(serial_of).collect();
        let without_saved = |bytes: &[u8]| {
            let (mut kept, mut at) = (Vec::new(), 0);
            while let Some((record, after)) = Record::read(bytes, at) {
                if !matches!(&record, Record::Edit(edit) if saved.contains(&serial_of(edit))) {
                    kept.extend(&bytes[at..after]);
                }
                at = after;
            }
            kept
        };
        let (start, all) = (self.history.scene_start().clone(), self.history.scene_bytes().len());
        let (played, ahead) = self.history.scene_bytes().split_at(self.history.scene_bytes_played());
        let (played, ahead) = (without_saved(played), without_saved(ahead));
        self.history.splice(start.clone(), all, [&played[..], &ahead].concat());
        self.history.splice(start, played.len(), played);
        self.history.note_edit();
    }
}
