//! Detects a mod that stops the player from playing: one that makes the game fail, hang, or quit as it starts.
//! `session::lockout` then offers to go on without it.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::base::{Diagnostic, Problems, TICK_RATE};
use crate::input::Event;
use crate::platform::{Disk, Job, Platform, Process};
use crate::stage::SaveData;

/// For how many ticks a game counts as just starting.
const START_TICKS: u32 = 10 * TICK_RATE;
/// A quit within this many ticks of a press is taken to be the answer to that press.
const ANSWER_TICKS: u32 = TICK_RATE;
/// The file in a game's data folder which says that the last run had to be ended with mods on.
const ABORT_MARKER: &str = "ended-with-mods";
/// The end of each message that names the mods as a possible cause.
pub const NO_MODS_HINT: &str = "`--no-mods` starts it without installed mods";

/// What has happened in this run that tells whether a mod is at fault, and whether the player has any progress to lose.
pub struct ModGuard {
    /// The layer of the mod in whose file the game has failed, if it has.
    pub blamed_layer: Option<usize>,
    /// The save before any script of this run had touched it.
    pub first_save: SaveData,
    /// How many ticks the run has had.
    ticks: u32,
    /// The tick in which the player last pressed or released something.
    last_input_tick: Option<u32>,
}

impl ModGuard {
    pub fn new(first_save: SaveData) -> Self {
        Self { blamed_layer: None, first_save, ticks: 0, last_input_tick: None }
    }

    /// Whether the game has only just begun, and the player has not done anything in it.
    pub fn is_starting(&self) -> bool {
        self.ticks <= START_TICKS && self.last_input_tick.is_none()
    }

    /// Whether a quit at this moment would come soon after the start, and not in answer to the player.
    pub fn is_quit_unasked(&self) -> bool {
        self.ticks <= START_TICKS && self.last_input_tick.is_none_or(|tick| self.ticks - tick > ANSWER_TICKS)
    }

    /// Counts a live tick, and notes whether the player did anything in it.
    pub fn count_tick(&mut self, events: &[Event]) {
        self.ticks = self.ticks.saturating_add(1);
        if events.iter().any(is_player_action) {
            self.last_input_tick = Some(self.ticks);
        }
    }

    /// Sets `blamed_layer` to the first mod that has one of these problems in its files, or to `None`.
    pub fn blame(&mut self, problems: &Problems) {
        let mut layers = problems.0.iter().filter_map(|problem| Some(problem.place.source()?.layer));
        self.blamed_layer = layers.find(|layer| *layer > 0);
    }
}

/// Whether an event shows that the player is playing. Shift does not count, as it may be the start of Shift+F1, which
/// opens the list of mods.
fn is_player_action(event: &Event) -> bool {
    match event {
        Event::Button(button, _) => !button.name().contains("shift"),
        Event::Widget { .. } => true,
        _ => false,
    }
}

/// Formats names for a message, such as "`a`, `b`".
pub fn quoted_list(names: &[String]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

/// Returns a platform whose `abort` adds these mods to its message, and creates `ABORT_MARKER` in `data_folder`.
///
/// `abort` ends the program when a script hangs and cannot be interrupted. The player cannot be offered anything then,
/// so the marker tells the next run to start without mods.
pub fn blaming_mods(platform: &Platform, mods: Vec<String>, data_folder: Option<&Path>) -> Platform {
    if mods.is_empty() {
        return platform.clone();
    }
    let marker = data_folder.map(|folder| folder.join(ABORT_MARKER));
    let process = ProcessWithMods { platform: platform.clone(), mods, marker };
    Platform { process: Arc::new(process), ..platform.clone() }
}

/// Deletes `ABORT_MARKER`, and returns whether it was there.
pub fn take_abort_marker(disk: &dyn Disk, data_folder: &Path) -> bool {
    disk.remove(&data_folder.join(ABORT_MARKER)).is_ok()
}

/// The `Process` of `blaming_mods`. It changes `abort`, and passes the other calls on to `platform`.
struct ProcessWithMods {
    platform: Platform,
    mods: Vec<String>,
    marker: Option<PathBuf>,
}

impl Process for ProcessWithMods {
    fn spawn(&self, job: Box<dyn FnOnce() + Send>) -> Box<dyn Job> {
        self.platform.process.spawn(job)
    }

    fn repeat(&self, period: Duration, check: Box<dyn FnMut() + Send>) -> io::Result<Box<dyn Any>> {
        self.platform.process.repeat(period, check)
    }

    fn abort(&self, problem: &Diagnostic) -> ! {
        if let Some(marker) = &self.marker {
            // A failure is ignored, as the message below still tells the player what to do.
            _ = self.platform.disk.replace(marker, b"");
        }
        let mut problem = problem.clone();
        let names = quoted_list(&self.mods);
        problem.message += &format!(". Mods were on: {names}. {NO_MODS_HINT}");
        self.platform.process.abort(&problem)
    }
}
