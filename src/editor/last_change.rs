//! "When did this last change?", which a click on a field's name in the inspector asks. The session does the search.

use super::status::Status;
use super::theme::{ACCENT, HIGHLIGHT};
use crate::base::Entity;
use crate::runtime::{LastChange, Session, Watched, WatchedField};

/// The last question that was asked.
#[derive(Default)]
pub struct ChangeFinder {
    watched: Option<Watched>,
    /// The tick that the answer has taken the game to.
    found_tick: Option<u64>,
    /// Whether the status says that the search is under way.
    is_shown_as_searching: bool,
}

impl ChangeFinder {
    /// Asks about a field of an entity, or of the scene for `None`. `path` leads to it, as `["body", "bounce"]` does. A
    /// path that starts with "self" or "props" is of a field of the script's `self`.
    pub fn ask(&mut self, session: &mut Session, entity: Option<Entity>, path: Vec<String>) {
        let field = match &path[..] {
            [holder, name] if holder == "self" || holder == "props" => WatchedField::OfScript(name.clone()),
            _ => WatchedField::OfEntity(path),
        };
        let watched = Watched { entity, field };

        // Asking again goes on to the change before the one that was found.
        let tick = session.timeline().tick;
        let is_repeat = self.watched.as_ref() == Some(&watched) && self.found_tick == Some(tick);
        session.find_last_change(watched.clone(), if is_repeat { tick } else { tick + 1 });
        *self = Self { watched: Some(watched), ..Self::default() };
    }

    /// Says how the search is going, or how it has ended. Call it in each pass.
    pub fn report(&mut self, session: &mut Session, status: &mut Status) {
        let Some(watched) = &self.watched else { return };
        let name = match &watched.field {
            WatchedField::OfScript(name) => format!("self.{name}"),
            WatchedField::OfEntity(path) => path.join("."),
        };

        let was_searching = std::mem::replace(&mut self.is_shown_as_searching, session.is_searching());
        if session.is_searching() {
            status.set(format!("Looking for the last change of {name}. Escape stops."), ACCENT);
        }
        match session.take_last_change() {
            Some(LastChange::At(tick)) => {
                self.found_tick = Some(tick);
                status.set(format!("{name} changed in tick {tick}. Click it again for the change before."), ACCENT);
            }
            Some(LastChange::Never) => {
                status.set(format!("{name} has no earlier change: it is as the scene began."), HIGHLIGHT);
            }
            // Escape, an edit or a move of the timeline has cancelled it.
            None if was_searching && !session.is_searching() => *status = Status::default(),
            None => {}
        }
    }
}
