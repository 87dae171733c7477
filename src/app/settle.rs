//! Decides when a burst of file events is a finished save, so that the watcher never reloads a half-written file.
//!
//! A file has settled once it has had no event for a while. How long that is depends on its last event.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The delay after an ordinary save.
const SHORT_DELAY: Duration = Duration::from_millis(10);
/// The delay for a file that is gone or was seen empty. An editor is probably about to write it again.
const LONG_DELAY: Duration = Duration::from_millis(500);
/// The delay for a file that its writer still has open.
const OPEN_FILE_DELAY: Duration = Duration::from_secs(3);

/// What an event says has happened to a file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Created,
    /// Data was written, and the system will say when the file is closed.
    Writing,
    /// The writer is done with it, or the system does not tell.
    Written,
    Removed,
    /// The file was renamed to another path in the game, so nothing waits for the old path to come back.
    Moved,
}

/// What is at a path when its event is handled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileState {
    Missing,
    Empty,
    /// A file with content, or a folder.
    Filled,
}

/// A file that has changed since the last reload.
struct PendingFile {
    settles_at: Instant,
    /// Whether it did not exist before this burst, like an editor's temporary file.
    is_new: bool,
    /// Whether a writer closed it while it was empty. Its content may then come in several appends.
    was_emptied: bool,
}

impl PendingFile {
    /// Returns how long the file must stay quiet after this event.
    fn delay_after(&self, change: Change, state: FileState) -> Duration {
        match (change, state) {
            (Change::Moved, _) => SHORT_DELAY,
            // A temporary file will not come back.
            (_, FileState::Missing) if self.is_new => SHORT_DELAY,
            (Change::Writing, _) => OPEN_FILE_DELAY,
            (_, FileState::Filled) if !self.was_emptied => SHORT_DELAY,
            _ => LONG_DELAY,
        }
    }
}

/// The files that have changed since the last reload, and when each will have settled.
#[derive(Default)]
pub struct Debouncer {
    pending: HashMap<PathBuf, PendingFile>,
}

impl Debouncer {
    /// Records an event for `path`, and starts its delay again.
    pub fn record(&mut self, path: PathBuf, change: Change, state: FileState, now: Instant) {
        let is_new = change == Change::Created;
        let file = self.pending.entry(path).or_insert(PendingFile { settles_at: now, is_new, was_emptied: false });
        if change == Change::Written && state == FileState::Empty {
            file.was_emptied = true;
        }
        file.settles_at = now + file.delay_after(change, state);
    }

    /// Asks for a prompt reload, for a change that no event of a single file describes.
    pub fn request_reload(&mut self, now: Instant) {
        // The empty path stands for no file, so this cannot cut a real file's delay short.
        // `Moved` is used only because it always gets the short delay.
        self.record(PathBuf::new(), Change::Moved, FileState::Filled, now);
    }

    pub fn is_pending(&self, path: &Path) -> bool {
        self.pending.contains_key(path)
    }

    /// Returns when every file will have settled if nothing more happens, or `None` if none has changed. A reload
    /// reads them all, so it waits for all.
    pub fn deadline(&self) -> Option<Instant> {
        self.pending.values().map(|file| file.settles_at).max()
    }

    /// Forgets every change. Call it on each reload.
    pub fn clear(&mut self) {
        self.pending.clear();
    }
}

#[cfg(test)]
mod tests {
    use super::Change::*;
    use super::FileState::*;
    use super::*;

    /// Returns the milliseconds at which reloads happen, for events at the given milliseconds.
    fn reloads(events: &[(u64, &str, Change, FileState)]) -> Vec<u128> {
        let start = Instant::now();
        let mut debouncer = Debouncer::default();
        let mut times = Vec::new();
        for &(millis, path, change, state) in events {
            let now = start + Duration::from_millis(millis);
            if let Some(deadline) = debouncer.deadline()
                && deadline <= now
            {
                times.push(deadline);
                debouncer.clear();
            }
            debouncer.record(path.into(), change, state, now);
        }
        times.extend(debouncer.deadline());
        times.into_iter().map(|time| (time - start).as_millis()).collect()
    }

    #[test]
    fn each_way_of_saving_gives_one_prompt_reload() {
        assert_eq!(reloads(&[(0, "a", Writing, Empty), (1, "a", Writing, Filled), (1, "a", Written, Filled)]), [11]);
        assert_eq!(
            reloads(&[(0, "a", Removed, Missing), (200, "a", Created, Empty), (201, "a", Written, Filled)]),
            [211]
        );
        let by_rename = [
            (0, "sed1X", Created, Empty),
            (0, "sed1X", Written, Filled),
            (1, "sed1X", Removed, Missing),
            (1, "a", Created, Filled),
        ];
        assert_eq!(reloads(&by_rename), [11]);
    }

    #[test]
    fn a_file_written_in_parts_is_read_once_it_is_whole() {
        let kept_open = [(0, "a", Writing, Empty), (900, "a", Writing, Filled), (1800, "a", Written, Filled)];
        assert_eq!(reloads(&kept_open), [1810]);
        let appended = [(0, "a", Written, Empty), (200, "a", Written, Filled), (400, "a", Written, Filled)];
        assert_eq!(reloads(&appended), [900]);
    }

    #[test]
    fn a_file_that_stays_gone_or_open_is_reloaded_in_the_end() {
        assert_eq!(reloads(&[(0, "a", Removed, Missing)]), [500]);
        assert_eq!(reloads(&[(0, "a", Writing, Filled), (5, "b", Written, Filled)]), [3000]);
    }
}
