//! Answers "when did this last change?" by replaying the past, one stretch after another, from the present backwards.
//!
//! A *stretch* runs from one moment to the next. Every tick is looked at, so a change that is soon undone is found too.

use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::Session;
use crate::base::Entity;
use crate::runtime::{Record, Runtime, Snapshot};
use crate::scene::edit::sheet;

/// A value whose changes can be searched for.
#[derive(Clone, PartialEq)]
pub struct Watched {
    /// `None` stands for the scene.
    pub entity: Option<Entity>,
    pub field: WatchedField,
}

#[derive(Clone, PartialEq)]
pub enum WatchedField {
    /// A field of the script's `self`, with all that is inside it.
    OfScript(String),
    /// A field of the entity or a setting of the scene, by its path, such as `["body", "velocity"]`.
    OfEntity(Vec<String>),
}

/// How a search has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LastChange {
    /// The value changed in this tick, and the game has gone there.
    At(u64),
    /// The value has been the same since the scene began.
    Never,
}

/// A search in progress.
pub(super) struct Search {
    watched: Watched,
    /// A change counts only if it came in a tick before this one.
    before_tick: u64,
    /// The offset in the scene's records at which the stretch in hand ends. All that is later has been searched.
    end_offset: usize,
    /// The stretch in hand, if its replay has begun.
    stretch: Option<Stretch>,
}

struct Stretch {
    start_offset: usize,
    /// How far the replay has got, and the game as it was there.
    offset: usize,
    snapshot: Option<Snapshot>,
    /// The last tick so far in which the value changed.
    last_change: Option<u64>,
}

impl Session {
    /// Pauses, and starts to look for the last tick before `before_tick` in which a value changed. `advance_rebuild`
    /// does the looking, and takes the game to that tick. `take_last_change` then gives the result.
    pub fn find_last_change(&mut self, watched: Watched, before_tick: u64) {
        self.playback.is_paused = true;
        self.undo_previews();
        self.last_change = None;
        self.search = Some(Search { watched, before_tick, end_offset: self.position().offset, stretch: None });
    }

    pub fn is_searching(&self) -> bool {
        self.search.is_some()
    }

    pub fn cancel_search(&mut self) {
        self.search = None;
    }

    /// Returns the result of the search that has ended since the last call, if one has.
    pub fn take_last_change(&mut self) -> Option<LastChange> {
        self.last_change.take()
    }

    /// Gives the search that is under way about this much time. Returns whether it, or the seek that follows it, needs
    /// more.
    pub(super) fn advance_search(&mut self, budget: Duration) -> bool {
        let Some(mut search) = self.search.take() else { return false };
        self.reporter.request_redraw();
        let Some(result) = self.on_excursion(|session| session.search_for(&mut search, budget)) else {
            self.search = Some(search);
            return true;
        };

        if let LastChange::At(tick) = result {
            self.begin_seek(tick);
        }
        self.last_change = Some(result);
        self.mode.seek_target().is_some()
    }

    /// Searches for about `budget`. Returns `None` if there is more to do.
    fn search_for(&mut self, search: &mut Search, budget: Duration) -> Option<LastChange> {
        let began = self.platform.clock.now();
        loop {
            let Some(mut stretch) = self.enter_stretch(search) else { return Some(LastChange::Never) };

            let mut value = search.watched.fingerprint(&self.runtime);
            while stretch.offset < search.end_offset {
                self.replay_and_compare(search, &mut stretch, &mut value);
                if self.platform.clock.since(began) > budget {
                    let nearest = self.moments.last_up_to_offset(stretch.offset);
                    stretch.snapshot = Some(self.runtime.snapshot(nearest.map(|moment| &moment.snapshot)));
                    search.stretch = Some(stretch);
                    return None;
                }
            }

            if let Some(tick) = stretch.last_change {
                return Some(LastChange::At(tick));
            }
            search.end_offset = stretch.start_offset;
        }
    }

    /// Sets the game to where the search goes on: in the stretch in hand, or at the start of the one before. Returns
    /// `None` if there is no earlier stretch.
    fn enter_stretch(&mut self, search: &mut Search) -> Option<Stretch> {
        if let Some(mut stretch) = search.stretch.take() {
            self.runtime.restore(&stretch.snapshot.take()?);
            return Some(stretch);
        }
        let start = self.moments.last_up_to_offset(search.end_offset.checked_sub(1)?)?;
        self.runtime.restore(&start.snapshot);
        let offset = start.position.offset;
        Some(Stretch { start_offset: offset, offset, snapshot: None, last_change: None })
    }

    /// Replays the stretch's next record, and notes whether that changes the watched value from `value`.
    fn replay_and_compare(&mut self, search: &Search, stretch: &mut Stretch, value: &mut u64) {
        let Some((record, next_offset)) = Record::read(self.history.scene_bytes(), stretch.offset) else {
            stretch.offset = search.end_offset;
            return;
        };
        // A tick that fails may still have changed the value, and may be just the one that the user is after.
        _ = self.replay_in_silence(&record);
        stretch.offset = next_offset;

        let tick = self.runtime.stage().clock.tick;
        let new_value = search.watched.fingerprint(&self.runtime);
        if new_value != *value && tick < search.before_tick {
            stretch.last_change = Some(tick);
        }
        *value = new_value;
    }
}

impl Watched {
    /// Returns a number that changes whenever the value does. It is 0 while the entity does not exist.
    fn fingerprint(&self, runtime: &Runtime) -> u64 {
        if self.entity.is_some_and(|entity| !runtime.stage().world.is_alive(entity)) {
            return 0;
        }
        match &self.field {
            WatchedField::OfScript(name) => runtime.vm().fingerprint_of_field(self.entity, name),
            WatchedField::OfEntity(path) => {
                let fields = runtime.fields_of(self.entity);
                xxh3_64(sheet::at(&fields, path).to_string().as_bytes())
            }
        }
    }
}
