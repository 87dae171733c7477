//! Live editing: reloads the game when one of its files is saved.
//!
//! F5 starts a *rebuild*, which replays the scene from its start. That is spread over several frames, and this
//! file decides how much time it gets in each.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::{MAX_WORK_PER_FRAME, Play};
use crate::app::clock::TICK;
use crate::app::watcher::Watcher;

/// The time that a rebuild gets in a frame, as a multiple of the time that the rest of the frame took. So slow
/// drawing does not hold it up.
const REBUILD_TIME_FACTOR: u32 = 4;

/// The state that `Play::apply_edits` keeps from one frame to the next.
pub struct EditTracker {
    /// This is `None` until the first frame.
    watcher: Option<Watcher>,
    /// The watcher's thread sets this when a file has been saved.
    was_file_saved: Arc<AtomicBool>,
    /// When `Session::advance_rebuild` last returned.
    last_work_end: Instant,
    /// The reporter's revision as it was last seen. The session changes it to ask for a redraw.
    seen_revision: u64,
}

impl EditTracker {
    pub fn new() -> Self {
        Self { watcher: None, was_file_saved: Arc::default(), last_work_end: Instant::now(), seen_revision: 0 }
    }

    /// Starts watching these folders in place of any others, unless they are watched already.
    fn watch(&mut self, folders: Vec<PathBuf>) {
        if self.watcher.as_ref().is_some_and(|watcher| watcher.roots == folders) {
            return;
        }
        let was_file_saved = self.was_file_saved.clone();
        let player = std::thread::current();
        let on_save = move || {
            was_file_saved.store(true, Ordering::Release);
            player.unpark();
        };
        self.watcher = Some(Watcher::start(folders, on_save));
    }

    /// Returns whether a file has been saved since the last call.
    fn take_file_saved(&self) -> bool {
        self.was_file_saved.swap(false, Ordering::Acquire)
    }

    /// Returns how much time a rebuild may take in this frame.
    fn rebuild_budget(&self) -> Duration {
        let rest_of_frame = self.last_work_end.elapsed();
        (rest_of_frame * REBUILD_TIME_FACTOR).clamp(TICK, MAX_WORK_PER_FRAME)
    }
}

impl Play<'_> {
    /// Watches the game's files and applies what was saved. Call it every frame.
    pub fn apply_edits(&mut self) {
        // The folders change when the player turns a mod on or off.
        let folders = self.session.files().folders().map(PathBuf::from).collect();
        self.edits.watch(folders);

        let assets_before = self.session.assets();
        if self.edits.take_file_saved() {
            self.session.reload();
        }
        // A frame in which the user drags the timeline has no time to spare.
        let has_spare_time = !self.editor.is_scrubbing();
        let is_busy = self.session.advance_rebuild(self.edits.rebuild_budget());
        if has_spare_time && !is_busy && self.editor.is_open() {
            self.session.prepare_steps_back();
        }
        self.edits.last_work_end = Instant::now();

        let revision = self.session.reporter.revision();
        if revision == self.edits.seen_revision {
            return;
        }
        self.edits.seen_revision = revision;
        self.needs_drawing = true;

        let has_new_assets = !Rc::ptr_eq(&assets_before, &self.session.assets());
        // The renderer's problems were about the old assets.
        if has_new_assets {
            self.render_problems.clear();
        }
    }
}
