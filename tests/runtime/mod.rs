//! The runtime with no window: scenes, the Lua API, live edits, replays, saves and limits.

mod api;
mod endings;
pub mod game;
mod limits;
mod live_scenes;
mod live_scripts;
mod live_styles;
mod mistakes;
mod numbers;
mod replays;
mod saves;
mod scene_files;
mod scene_loads;
mod stage_snapshots;
mod stress;
mod timeline;
