//! Makes every model, image and sound of the bundled games and the examples: `cargo run --example generate [ROOT]`.
//!
//! They go under `assets` and `examples` in ROOT, or in the present folder. Each run writes the same bytes.

#![allow(clippy::disallowed_methods, reason = "no tick depends on these numbers")]

mod examples;
mod figures;
mod glb;
mod landscapes;
mod mesh;
mod music;
mod objects;
mod rig;
mod sounds;
mod synth;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

/// The assets are embedded in every copy of the binary.
const BUDGET: usize = 2_000_000;

/// A path and its content.
type File = (String, Vec<u8>);

fn main() -> Result<(), Box<dyn Error>> {
    let root = PathBuf::from(std::env::args_os().nth(1).unwrap_or_default());
    let mut files = Vec::new();
    for (name, mesh) in figures::all() {
        files.push((format!("{name}.glb"), glb::rigged(&mesh)));
    }
    for (name, mesh) in objects::all().into_iter().chain(landscapes::all()) {
        files.push((format!("{name}.glb"), glb::still(&mesh)));
    }
    for (name, track) in sounds::all().into_iter().chain(music::all()) {
        files.push((format!("{name}.wav"), track.wav()?));
    }

    let total: usize = files.iter().map(|(_, bytes)| bytes.len()).sum();
    if total > BUDGET {
        return Err(format!("the assets take {total} bytes, which is over the budget of {BUDGET}").into());
    }
    write(&root.join("assets"), &files)?;
    write(&root.join("examples"), &examples::all()?)
}

fn write(folder: &Path, files: &[File]) -> Result<(), Box<dyn Error>> {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    println!("wrote {} files to {}", files.len(), folder.display());
    Ok(())
}
