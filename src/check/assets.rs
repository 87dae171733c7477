//! Loads every asset and shader, whether or not anything names it.

use crate::assets::Assets;
use crate::base::{Diagnostic, Place};
use crate::data::{AssetKind, Reference};
use crate::scene::Library;

fn kind_of(path: &str) -> Option<AssetKind> {
    Some(match path.rsplit_once('.')?.1.to_lowercase().as_str() {
        "png" | "jpg" | "jpeg" => AssetKind::Image,
        "glb" | "gltf" => AssetKind::Model,
        "wav" | "ogg" | "mp3" => AssetKind::Sound,
        "ttf" | "otf" | "ttc" => AssetKind::Font,
        "wgsl" => AssetKind::Shader,
        _ => return None,
    })
}

pub fn check_all(library: &Library) -> Vec<Diagnostic> {
    let files = &library.files;
    let check = |path: &str| {
        let reference = Reference { kind: kind_of(path)?, path: path.into(), place: Place::default() };
        library.assets.check(&reference).err()?;
        // The limit on memory is for the assets that are in use together, and these may never be.
        Some(Assets::new(files.clone()).check(&reference).err()?.at(&Place::file(path)))
    };
    let paths = files.list("assets/").into_iter().chain(files.list("shaders/"));
    paths.filter(|path| !path.starts_with("shaders/runtime/")).filter_map(check).collect()
}
