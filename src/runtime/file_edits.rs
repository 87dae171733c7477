//! An edit to a game's files as a step of its run, which is recorded and replayed like a tick.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Runtime;
use super::live::Report;
use crate::base::Problems;
use crate::files::{FileChange, Files};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileEdit {
    pub changes: Vec<FileChange>,
    /// The serials of the editor's edits that the game has already, and that these changes write into its files.
    pub saved_serials: Vec<u64>,
}

impl Runtime {
    /// Tells the runtime of the newest files. A `FileEdit` takes from them each file that is not text.
    pub(super) fn set_newest_files(&mut self, files: Files) {
        self.newest_files = files;
    }

    /// Brings the game to edited files. If its scene cannot start under them, this fails and changes nothing.
    pub(super) fn edit_files(&mut self, edit: &FileEdit) -> Result<Report, Problems> {
        self.switch_files(self.files_after(edit), self.applied_edits(&edit.saved_serials))
    }

    /// Takes edited files for the scene that is about to load.
    pub(super) fn edit_files_between_scenes(&mut self, edit: &FileEdit) -> Result<(), Problems> {
        let library = Rc::new(self.stage().library.reloaded(self.files_after(edit)));
        self.stage_mut().manifest = Rc::new(library.manifest()?);
        self.stage_mut().library = library;
        Ok(())
    }

    fn files_after(&self, edit: &FileEdit) -> Files {
        let contents = edit.changes.iter().map(|change| (change.layer, change.path.as_str(), change.after.as_deref()));
        self.stage().library.files.with_contents(&self.newest_files, contents)
    }
}
