//! Finds a game's data folder, and loads the save that is in it. The save is `save.ron`, together with the *journals*:
//! files of the changes that `save.ron` does not hold yet.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::file::{self, Content};
use super::journal;
use crate::base::{Diagnostic, Place};
use crate::files::Files;
use crate::platform::{Disk, Lock, Platform, is_absent};
use crate::scene::{Library, Manifest};
use crate::stage::SaveData;

const SAVE_FILE: &str = "save.ron";
/// How long to wait for another process of the same game to finish its write.
const LOCK_PATIENCE: Duration = Duration::from_secs(2);
/// How often to try reading a save at the start, and the pause after each failure. A virus scanner or a backup program
/// may have the file open for a moment.
const LOAD_TRIES: usize = 4;
const LOAD_PAUSE: Duration = Duration::from_millis(50);
/// The age at which a temporary file is taken to be left over from a crash.
const ABANDONED_AGE: Duration = Duration::from_secs(60);

/// Returns where a game keeps its save, its mods and the replays of its errors.
pub fn data_folder(platform: &Platform, files: &Files, manifest: &Manifest) -> Option<PathBuf> {
    let id = match &manifest.id {
        Some(id) => id.to_string(),
        None => folder_name_for(&files.layers()[0].name),
    };
    Some(platform.data_home.as_ref()?.join(id))
}

/// Returns the data folder that the game's own manifest names, so that no broken mod can hide it. Returns `None` if
/// that manifest is broken.
pub fn own_data_folder(platform: &Platform, files: &Files) -> Option<PathBuf> {
    let manifest = Library::new(files.with_mods([])).manifest().ok()?;
    data_folder(platform, files, &manifest)
}

/// Makes a game's name safe to use as the name of a folder.
fn folder_name_for(game_name: &str) -> String {
    if game_name.is_empty() {
        return "game".into();
    }
    game_name.replace(|letter: char| !letter.is_alphanumeric() && !"-_ ".contains(letter), "_")
}

/// A game's data folder, with the means to reach it. Clones can be sent to a background job.
#[derive(Clone)]
pub struct SaveFolder {
    pub platform: Platform,
    pub path: PathBuf,
}

/// The save that a run begins with.
#[derive(Default)]
pub struct Loaded {
    pub data: SaveData,
    /// Whether some of `data` came from a journal, and is not in `save.ron` yet.
    pub has_journal: bool,
    /// Whether there is a save that could not be read. It may be perfectly good.
    pub is_unread: bool,
    pub warning: Option<Diagnostic>,
}

impl SaveFolder {
    pub fn new(platform: &Platform, path: PathBuf) -> Self {
        Self { platform: platform.clone(), path }
    }

    pub fn disk(&self) -> &dyn Disk {
        &*self.platform.disk
    }

    pub fn now(&self) -> Duration {
        self.platform.clock.now()
    }

    pub fn save_path(&self) -> PathBuf {
        self.path.join(SAVE_FILE)
    }

    /// Keeps other processes of the same game from writing the save, until the lock is dropped.
    pub fn lock(&self) -> io::Result<Lock> {
        let lock = self.disk().lock(&self.path.join(".lock"), LOCK_PATIENCE)?;
        lock.ok_or_else(|| io::Error::other("another running copy of the game does not let go of it"))
    }

    /// Returns the names in this folder or in one inside it. A folder that is not there has none.
    pub fn names_in(&self, folder: &Path) -> io::Result<Vec<String>> {
        let names = self.disk().list_if_present(folder)?;
        Ok(names.into_iter().filter_map(|name| name.into_string().ok()).collect())
    }

    /// Reads `save.ron` and the journals beside it, and tries a few times if that fails. A damaged save is renamed, and
    /// what a crash has left of temporary files is deleted.
    pub fn load(&self) -> Loaded {
        // A failure to lock is ignored. In a folder that is read-only or not there yet, nobody is writing either.
        let _lock = self.lock();
        self.remove_abandoned_files();

        let mut warning = None;
        let mut result = self.try_load(&mut warning);
        for _ in 1..LOAD_TRIES {
            if result.is_ok() {
                break;
            }
            self.platform.clock.sleep(LOAD_PAUSE);
            result = self.try_load(&mut warning);
        }
        match result {
            Ok(loaded) => Loaded { warning, ..loaded },
            Err(cause) => {
                let message = format!(
                    "this save cannot be used ({cause}), so it is left as it is and the game starts without it"
                );
                Loaded { is_unread: true, warning: Some(self.warning(message)), ..Loaded::default() }
            }
        }
    }

    fn try_load(&self, warning: &mut Option<Diagnostic>) -> io::Result<Loaded> {
        let mut data = self.read_save(warning)?.unwrap_or_default();
        let journals = journal::find_all(self)?;
        for path in &journals {
            // On Windows, the journal of another running process cannot be read. That is no error: the process will
            // merge its journal itself.
            if let Err(cause) = journal::apply(self, path, &mut data)
                && !journal::is_in_use(self, path)?
            {
                return Err(cause);
            }
        }
        Ok(Loaded { data, has_journal: !journals.is_empty(), ..Loaded::default() })
    }

    /// Reads `save.ron`, if there is one. A damaged one is set aside, with a `warning`, and then there is none.
    pub fn read_save(&self, warning: &mut Option<Diagnostic>) -> io::Result<Option<SaveData>> {
        match file::read(self.disk(), &self.save_path())? {
            Content::Valid(data) => Ok(Some(data)),
            Content::Missing if self.has_broken_link()? => {
                Err(io::Error::other("it is a link to a file that is not there"))
            }
            Content::Missing => Ok(None),
            Content::Damaged(reason) => {
                let aside = self.set_save_aside()?;
                let message = format!("this save is damaged ({reason}), so it was set aside as {}", aside.display());
                let help = "Shift+F1 in the game's window lists the earlier saves that you can go back to";
                *warning = Some(self.warning(message).help(help));
                Ok(None)
            }
        }
    }

    /// Whether `save.ron`, which could not be found, is listed in the folder all the same. It is then a broken link,
    /// perhaps to a drive that is unplugged.
    fn has_broken_link(&self) -> io::Result<bool> {
        Ok(self.names_in(&self.path)?.iter().any(|name| name == SAVE_FILE))
    }

    /// Replaces the content of `save.ron`. If that is a link, such as one into a synced folder, its target is replaced
    /// and the link stays.
    pub fn write_save(&self, data: &SaveData) -> io::Result<()> {
        let path = match self.disk().canonicalize(&self.save_path()) {
            Err(cause) if is_absent(&cause) => self.save_path(),
            result => result?,
        };
        self.disk().replace(&path, file::text_of(data)?.as_bytes())
    }

    /// Renames `save.ron` to a name that no file has, and returns that.
    fn set_save_aside(&self) -> io::Result<PathBuf> {
        let taken = self.names_in(&self.path)?;
        let mut names = (1..).map(|number| format!("save.damaged-{number}.ron"));
        let aside = self.path.join(names.find(|name| !taken.contains(name)).unwrap_or_default());
        self.disk().rename(&self.save_path(), &aside)?;
        Ok(aside)
    }

    fn warning(&self, message: String) -> Diagnostic {
        Diagnostic::new(message).at(&Place::file(&self.save_path().display().to_string())).warning()
    }

    /// Deletes the temporary files that a crash in the middle of a write has left. What cannot be deleted does no harm.
    fn remove_abandoned_files(&self) {
        let now = self.platform.clock.since_epoch();
        for folder in [self.path.clone(), super::copies::folder_of(self)] {
            let names = self.names_in(&folder).unwrap_or_default();
            for name in names.iter().filter(|name| name.starts_with(".tmp")) {
                let path = folder.join(name);
                let modified = self.disk().metadata(&path).ok().and_then(|metadata| metadata.modified);
                if modified.is_some_and(|modified| now.saturating_sub(modified) > ABANDONED_AGE) {
                    _ = self.disk().remove_if_present(&path);
                }
            }
        }
    }
}
