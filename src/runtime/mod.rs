//! The game as a pure step, and all that is built on replaying it: tests, recordings, rewinding and live edits.

mod author;
mod game;
mod live;
mod mod_folder;
pub mod mods;
mod recording;
mod save_file;
mod session;
pub mod testing;

pub use author::{Placed, SceneRun, missing_entity};
pub use game::{Runtime, SYSTEMS};
pub use mod_folder::{Choice, ModFolder};
pub use recording::{Record, Recording};
pub use save_file::{SaveFile, data_folder};
pub use session::{Message, Options, SavedScene, Session, Timeline};
