//! Turns a `Frame` into pixels: one pass for each shadow map, and then one for the picture.
//!
//! A frame is drawn in three stages:
//!
//! 1. `collect` culls the frame and fills a `queue` of instanced draw calls, without touching the GPU.
//! 2. `gpu_assets` and `pipelines` create whatever those calls need for the first time, and `bindings` uploads the
//!    frame's uniforms.
//! 3. `passes` records the calls.
//!
//! The *picture* is the image that the camera sees, as opposed to a shadow map. Depth is reversed throughout: 1 is
//! nearest and 0 is farthest.

mod bindings;
mod camera;
mod collect;
mod features;
mod flat;
mod gpu;
mod gpu_assets;
mod instance;
mod materials;
mod mesh_builder;
mod mesh_draw;
mod mipmaps;
mod offscreen;
mod passes;
mod pipelines;
mod primitives;
mod problems;
mod queue;
mod renderer;
mod shadows;
mod uniform;

pub use gpu::Gpu;
pub use offscreen::Offscreen;
pub use renderer::{Antialiasing, Renderer, Stats};
