//! Decides when a burst of file events is a finished save.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// The quiet after an ordinary save.
const BRIEF: Duration = Duration::from_millis(15);
/// The quiet for a file that is gone, or was seen empty: more is probably coming.
const PATIENT: Duration = Duration::from_millis(500);
/// The quiet for a file that its writer still has open.
const OPEN: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    Created,
    /// Data was written, and the system will say when the file is closed.
    Writing,
    /// The writer is done with it, or the system does not tell.
    Written,
    Removed,
    /// It now has another name in the game, so nothing waits for it to come back.
    Moved,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Found {
    Missing,
    Empty,
    Filled,
}

struct Unsettled {
    due: Instant,
    /// It did not exist before this burst, like an editor's temporary file.
    is_new: bool,
    was_emptied: bool,
}

#[derive(Default)]
pub struct Settle(HashMap<PathBuf, Unsettled>);

impl Settle {
    /// `found` is what is at `path` now.
    pub fn note(&mut self, path: PathBuf, change: Change, found: Found, now: Instant) {
        let fresh = Unsettled { due: now, is_new: change == Change::Created, was_emptied: false };
        let file = self.0.entry(path).or_insert(fresh);
        file.was_emptied |= change == Change::Written && found == Found::Empty;
        file.due = now
            + match (change, found) {
                (Change::Moved, _) => BRIEF,
                (_, Found::Missing) if file.is_new => BRIEF,
                (Change::Writing, _) => OPEN,
                (_, Found::Filled) if !file.was_emptied => BRIEF,
                _ => PATIENT,
            };
    }

    pub fn awaits(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    /// When every file will have settled, if nothing more happens. A reload reads them all, so it waits for all.
    pub fn due(&self) -> Option<Instant> {
        self.0.values().map(|file| file.due).max()
    }
}

#[cfg(test)]
mod tests {
    use super::Change::*;
    use super::Found::*;
    use super::*;

    /// The milliseconds at which reloads happen, for events at the given milliseconds.
    fn reloads(events: &[(u64, &str, Change, Found)]) -> Vec<u128> {
        let (start, mut settle, mut times) = (Instant::now(), Settle::default(), Vec::new());
        for &(at, path, change, found) in events {
            let now = start + Duration::from_millis(at);
            if settle.due().is_some_and(|due| due <= now) {
                times.extend(std::mem::take(&mut settle).due());
            }
            settle.note(path.into(), change, found, now);
        }
        times.into_iter().chain(settle.due()).map(|due| (due - start).as_millis()).collect()
    }

    #[test]
    fn r1_each_way_of_saving_gives_one_prompt_reload() {
        assert_eq!(reloads(&[(0, "a", Writing, Empty), (1, "a", Writing, Filled), (1, "a", Written, Filled)]), [16]);
        assert_eq!(
            reloads(&[(0, "a", Removed, Missing), (200, "a", Created, Empty), (201, "a", Written, Filled)]),
            [216]
        );
        let by_rename = [
            (0, "sed1X", Created, Empty),
            (0, "sed1X", Written, Filled),
            (1, "sed1X", Removed, Missing),
            (1, "a", Created, Filled),
        ];
        assert_eq!(reloads(&by_rename), [16]);
    }

    #[test]
    fn r2_a_file_written_in_parts_is_read_once_it_is_whole() {
        let kept_open = [(0, "a", Writing, Empty), (900, "a", Writing, Filled), (1800, "a", Written, Filled)];
        assert_eq!(reloads(&kept_open), [1815]);
        let appended = [(0, "a", Written, Empty), (200, "a", Written, Filled), (400, "a", Written, Filled)];
        assert_eq!(reloads(&appended), [900]);
    }

    #[test]
    fn a_file_that_stays_gone_or_open_is_reloaded_in_the_end() {
        assert_eq!(reloads(&[(0, "a", Removed, Missing)]), [500]);
        assert_eq!(reloads(&[(0, "a", Writing, Filled), (5, "b", Written, Filled)]), [3000]);
    }
}
