//! Pictures are held against `reference/`. To accept a change, run with `CORACLE_BLESS=1` and look at the new files.

mod batching;
mod lighting;
mod materials;
mod models;
mod particles;
mod shaders;
mod sprites;
mod studio;
