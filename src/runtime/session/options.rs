//! How a session is to begin, as the command line says it.

use std::path::PathBuf;

use crate::base::Name;
use crate::data::Entry;
use crate::input::Event;
use crate::runtime::{Listener, Runtime};
use crate::scene::Manifest;
use crate::stage::{SaveData, Start};

#[derive(Clone, Default)]
pub struct Options {
    /// The first scene, in place of the manifest's.
    pub scene: Option<Name>,
    /// Props that override those of the first scene.
    pub props: Vec<Entry>,
    pub seed: u64,
    /// The player's language. It is English unless given.
    pub locale: Option<Name>,
    /// The screen's width and height, in place of the manifest's.
    pub size: Option<[u32; 2]>,
    /// A file to record the run to.
    pub record: Option<PathBuf>,
    /// A replay file to take the start and the input from.
    pub replay: Option<PathBuf>,
    /// Whether the session is over at the replay's end. If not, the player takes over.
    pub ends_with_replay: bool,
    /// Whether it may read and write the game's data folder, where the save is.
    pub uses_data_folder: bool,
    /// Whether someone is at a window, and so can be asked what to do about mods that stop the game.
    pub has_player: bool,
    /// Whether the overlay can open. Only then are stacks kept.
    pub has_overlay: bool,
    /// Whether nothing will tell the session of edits to its folders. It then need not be ready for them.
    pub is_unwatched: bool,
    /// How many of the replay's ticks to play at once, before the game pauses.
    pub seek: Option<u64>,
    /// Receives all that is printed and reported.
    pub listener: Option<Listener>,
}

impl Options {
    /// Whether the run reads and writes the player's save. A replay leaves that alone.
    pub(super) fn uses_save(&self) -> bool {
        self.uses_data_folder && self.replay.is_none()
    }

    /// Makes a new runtime keep the stacks of errors and pauses, if someone is there to see them.
    pub(super) fn prepare_runtime(&self, runtime: &mut Runtime, follows_edits: bool) {
        if follows_edits {
            runtime.follow_edits();
        }
        if self.has_overlay && self.has_player {
            runtime.vm().observer().keep_stacks();
        }
    }

    /// Returns how the first scene begins.
    pub(super) fn first_start(&self, manifest: &Manifest, save: SaveData) -> Start {
        let scene = self.scene.as_ref().unwrap_or(&manifest.start);
        let mut start = Start::new(scene, self.seed);
        start.props = self.props.clone();
        start.fullscreen = manifest.window.fullscreen;
        start.save = save;
        if let Some(locale) = &self.locale {
            start.locale = locale.clone();
        }
        // The screen's shape is input, so that a replay has it too. The first scene needs it before its first tick.
        let [width, height] = self.size.unwrap_or([manifest.window.width, manifest.window.height]);
        start.input.begin_tick(&[Event::Aspect(width as f32 / height as f32)]);
        start
    }
}
