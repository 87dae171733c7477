//! The runtime with no window: scenes, the Lua API, live edits, replays, saves and limits.

mod api;
mod debugging;
mod endings;
mod exact_replays;
pub mod game;
mod habits;
mod heap;
mod limits;
mod live_constructors;
mod live_made;
mod live_progress;
mod live_property;
mod live_scenes;
mod live_scripts;
mod live_styles;
mod mistakes;
mod numbers;
mod replays;
mod restoring;
mod saves;
mod scene_files;
mod scene_loads;
mod stage_snapshots;
mod stress;
mod timeline;
