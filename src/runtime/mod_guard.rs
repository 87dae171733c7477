//! Gathers the signs that a mod is keeping the player from the game. `session::lockout` acts on them.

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

    /// Takes the input of each tick that the player is there for.
    pub fn count_tick(&mut self, events: &[Event]) {
        self.ticks = self.ticks.saturating_add(1);
        if events.iter().any(is_play) {
            self.last_input_tick = Some(self.ticks);
        }
    }

    /// Notes the first mod in whose files these errors lie.
    pub fn blame(&mut self, problems: &Problems) {
        let mut layers = problems.0.iter().filter_map(|problem| Some(problem.place.source()?.layer));
        self.blamed_layer = layers.find(|layer| *layer > 0);
    }
}

/// Whether an event shows that the player is playing. Shift does not, as it may be on its way to Shift+F1.
fn is_play(event: &Event) -> bool {
    match event {
        Event::Button(button, _) => !button.name().contains("shift"),
        Event::Widget { .. } => true,
        _ => false,
    }
}

/// Returns names as they stand in a message, such as "`a`, `b`".
pub fn quoted_list(names: &[String]) -> String {
    let quoted: Vec<String> = names.iter().map(|name| format!("`{name}`")).collect();
    quoted.join(", ")
}

/// Returns a platform whose `abort` also names these mods. If there is a `data_folder`, it leaves a marker there.
///
/// A script that cannot be interrupted takes the whole program with it, so nothing can be offered until the next start.
pub fn blaming_mods(platform: &Platform, mods: Vec<String>, data_folder: Option<&Path>) -> Platform {
    if mods.is_empty() {
        return platform.clone();
    }
    let marker = data_folder.map(|folder| folder.join(ABORT_MARKER));
    let process = ProcessWithMods { platform: platform.clone(), mods, marker };
    Platform { process: Arc::new(process), ..platform.clone() }
}

/// Whether the last run has left that marker. Only the first to ask gets true.
pub fn take_abort_marker(disk: &dyn Disk, data_folder: &Path) -> bool {
    disk.remove(&data_folder.join(ABORT_MARKER)).is_ok()
}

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
            // The message below still tells the player what to do.
            _ = self.platform.disk.replace(marker, b"");
        }
        let mut problem = problem.clone();
        let names = quoted_list(&self.mods);
        problem.message += &format!(". Mods were on: {names}. `--no-mods` starts it without installed mods");
        self.platform.process.abort(&problem)
    }
}
