//! The game as a pure step, and all that is built on it: tests, recordings, rewinding, live edits and saves.
//!
//! Start at `Runtime`, which runs one tick, and then at `Session`, which is a whole game in play.

mod author;
mod file_edits;
mod game;
mod history;
mod lasting_sounds;
mod live;
mod mod_folder;
mod mod_guard;
pub mod mods;
mod moments;
mod notice;
mod playback;
mod rebuild;
mod recording;
mod reloader;
mod reporter;
mod save;
mod session;
mod snapshot;
mod system;
pub mod testing;
mod trail;

pub use author::{Placed, SceneRun, missing_entity};
pub use file_edits::FileEdit;
pub use game::Runtime;
pub use mod_folder::{Choice, ModFolder};
pub use recording::{Record, RecordedTick, Recording};
pub use reporter::{Listener, Message, Reporter};
pub use save::{CopyReason, ModSet, SaveCopy, SaveLink, SaveStore, data_folder};
pub use session::{Editing, Ending, LastChange, Options, SavedScene, Session, Stop, Timeline, Watched, WatchedField};
pub use snapshot::Snapshot;
pub use system::System;
pub use trail::Trail;
