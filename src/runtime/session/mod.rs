//! A game in play, as the window, the command line and the editor see it.
//!
//! A `Session` only coordinates. Each of its parts has one job, and is defined beside this module: the `Runtime` runs
//! ticks, `History` records them, `Playback` paces them, `Moments` keeps snapshots, the `Reloader` follows the files,
//! the `SaveLink` takes the save to disk, and the `Reporter` tells the user. The files here hold what involves several
//! parts at once.

mod editing;
mod ending;
mod excursions;
mod faults;
mod last_change;
mod lockout;
mod mode;
mod opening;
mod options;
mod rebuilding;
mod reloading;
mod seeking;
mod stops;
mod ticking;
mod timeline;
mod timings;
mod verifying;

use std::rc::Rc;

pub use editing::{Editing, SavedScene};
pub use ending::Ending;
use last_change::Search;
pub use last_change::{LastChange, Watched, WatchedField};
use mode::Mode;
pub use options::Options;
pub use stops::Stop;
pub use timeline::Timeline;
use timings::Timings;

use super::history::History;
use super::mod_guard::ModGuard;
use super::moments::Moments;
use super::playback::{Devices, Playback};
use super::reloader::Reloader;
use super::save::SaveLink;
use super::{Reporter, Runtime, Snapshot, Trail};
use crate::assets::Assets;
use crate::files::Files;
use crate::frame::{Frame, SoundCommand};
use crate::platform::Platform;
use crate::scene::{Library, Manifest};

/// A game in play. Call `tick` sixty times a second, `frame` to draw, `advance_rebuild` often, and `finish` last.
pub struct Session {
    platform: Platform,
    options: Options,
    mode: Mode,
    runtime: Runtime,
    history: History,
    /// Whether the files may be edited during the run, or have been during the replay.
    follows_edits: bool,
    /// The files with which the scene in play began, and those with which the scene before it ended.
    scene_library: Rc<Library>,
    files_before_scene: Files,
    moments: Moments,
    /// The search for a value's last change that is under way, and the result of the last one.
    search: Option<Search>,
    last_change: Option<LastChange>,
    /// The error or pause that the overlay has yet to show.
    stop: Option<Stop>,
    /// The game as it was before the overlay began to preview an edit.
    before_previews: Option<Snapshot>,
    /// Whether a copy of the save has been kept since the game last ran live.
    has_kept_save: bool,
    /// How many ticks remain to be played for `Options::seek`.
    ticks_to_skip: u64,
    playback: Playback,
    trail: Trail,
    /// What the player is really holding down, so that the game can catch up after a pause.
    devices: Devices,
    reloader: Reloader,
    pub save: SaveLink,
    /// Detects a mod that stops the player from playing.
    mod_guard: ModGuard,
    pub reporter: Reporter,
    /// The game's sound commands, kept until `take_sounds`.
    sounds: Vec<SoundCommand>,
    timings: Timings,
}

impl Session {
    /// Fills `frame` with the game at `blend` of the way from the last call of `tick` to the next.
    pub fn frame(&mut self, blend: f32, frame: &mut Frame) {
        // In slow motion, or while the game stands still, not every call of `tick` runs a tick.
        let tick_blend =
            if self.is_standing_still() { self.playback.blend_at_rest() } else { self.playback.blend_in_motion(blend) };
        self.runtime.stage().draw(tick_blend, frame);
    }

    /// Whether a frame drawn now could differ from one drawn before the last tick, apart from its UI.
    pub fn is_in_motion(&self) -> bool {
        if self.is_standing_still() {
            return false;
        }
        let stage = self.runtime.stage();
        stage.world.is_in_motion() || (!stage.clock.is_paused() && stage.is_animated())
    }

    /// Whether no tick runs by itself at the moment.
    fn is_standing_still(&self) -> bool {
        !matches!(self.mode, Mode::Running) || self.playback.is_paused || self.playback.is_held_for_edit
    }

    pub fn platform(&self) -> &Platform {
        &self.platform
    }

    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    pub fn runtime_mut(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    pub fn manifest(&self) -> Rc<Manifest> {
        self.runtime.stage().manifest.clone()
    }

    /// Returns the game's manifest with no mod laid over it. A broken one gives the defaults.
    pub fn own_manifest(&self) -> Manifest {
        Library::new(self.files().with_mods([])).manifest().unwrap_or_default()
    }

    pub fn assets(&self) -> Rc<Assets> {
        self.runtime.stage().library.assets.clone()
    }

    /// Returns the files as they were last read, with their broken edits and broken mods.
    pub fn files(&self) -> &Files {
        &self.reloader.latest
    }

    /// Returns the line that `--timings` prints.
    pub fn timings(&self) -> impl std::fmt::Display {
        self.timings
    }

    /// Returns the game's sound commands since the last call.
    pub fn take_sounds(&mut self) -> Vec<SoundCommand> {
        std::mem::take(&mut self.sounds)
    }

    /// Whether one of the topmost `count` mods is left out for being broken.
    pub fn lacks_one_of_last_mods(&self, count: usize) -> bool {
        self.reloader.lacks_one_of_last_mods(count)
    }

    /// Whether the session was opened at some tick of a replay, to be looked at there.
    pub fn was_opened_at_a_tick(&self) -> bool {
        self.options.seek.is_some()
    }

    pub fn has_overlay(&self) -> bool {
        self.options.has_overlay
    }

    /// Whether the session was opened to play a replay file.
    pub fn is_replay(&self) -> bool {
        self.options.replay.is_some()
    }

    pub fn wants_quit(&self) -> bool {
        self.runtime.stage().output.quit
    }

    pub fn wants_pointer_locked(&self) -> bool {
        self.runtime.stage().output.pointer_locked && !self.is_standing_still()
    }

    pub fn wants_fullscreen(&self) -> bool {
        self.runtime.stage().output.fullscreen
    }

    /// Whether the game has asked for the mods screen since the last call. A replayed request does not count.
    pub fn take_mods_request(&mut self) -> bool {
        let has_asked = std::mem::take(&mut self.runtime.stage_mut().output.show_mods);
        has_asked && !self.history.is_playing_back()
    }

    /// Whether the game has quit, or a replay that ends the run has reached its end.
    pub fn is_over(&self) -> bool {
        let has_replay_ended = self.is_replay() && self.history.is_at_end();
        self.wants_quit() || (self.options.ends_with_replay && has_replay_ended)
    }
}
