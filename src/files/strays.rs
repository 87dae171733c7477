//! Files that were surely meant to be part of the game, and that it does not read.

use std::collections::BTreeMap;

use super::path::{MANIFESTS, is_litter};
use super::{FOLDERS, Files, Layer, PREFAB, SCENE, SCRIPT, is_text};
use crate::base::{Diagnostic, Place, Source, limits};

/// What to do about a name at the top of a game's folder.
fn remedy_at_top(layer: &Layer, name: &str) -> Option<String> {
    let plain = name.to_lowercase();
    let plain = plain.strip_suffix(".txt").unwrap_or(&plain);
    let lacks = |start: &str| !layer.paths().any(|path| path.starts_with(start));
    if FOLDERS.contains(&plain) || MANIFESTS.contains(&plain) {
        return (name != plain && lacks(plain)).then(|| format!("rename it to `{plain}`"));
    }
    let is_script = SCRIPT.endings.iter().any(|ending| name.ends_with(ending));
    let homes = [
        (name.ends_with(".ron"), SCENE.folder, SCENE.folder),
        (name == "prefabs", PREFAB.folder, SCENE.folder),
        (is_script, SCRIPT.folder, SCRIPT.folder),
    ];
    let (_, _, home) = homes.into_iter().find(|(fits, place, _)| *fits && lacks(place))?;
    Some(format!("move it into `{home}`"))
}

impl Files {
    /// A warning for each.
    pub fn strays(&self) -> Vec<Diagnostic> {
        let (mut found, mut beneath) = (Vec::new(), BTreeMap::new());
        for (position, layer) in self.layers.iter().enumerate() {
            let mut warn = |path: &str, message: &str, help: String| {
                let source = Source::in_layer(path, "", position, (position > 0).then(|| layer.name.clone()));
                found.push(Diagnostic::new(message).at(&Place::on_line(&source, 1)).help(help).warning());
            };
            for name in layer.top_level_names().into_iter().take(limits::FILES) {
                if let Some(help) = remedy_at_top(layer, &name).filter(|_| !is_litter(&name)) {
                    warn(&name, "the game does not read this", help);
                }
            }
            for path in layer.paths() {
                if let Some(meant) = path.strip_suffix(".txt").filter(|meant| is_text(meant) && !layer.holds(meant)) {
                    warn(path, "the game does not read this", format!("rename it to `{meant}`"));
                } else if let Some(twin) = path.strip_suffix('u').filter(|twin| is_text(twin) && layer.holds(twin)) {
                    warn(path, &format!("the game reads `{twin}` in place of this"), "keep one of the two".into());
                } else if let Some(other) = beneath.get(&path.to_lowercase()).filter(|other| **other != path) {
                    let help = format!("letter case counts on every system: to replace that file, name this `{other}`");
                    warn(path, &format!("this differs from `{other}` only in letter case"), help);
                }
            }
            if position + 1 < self.layers.len() {
                beneath.extend(layer.paths().map(|path| (path.to_lowercase(), path)));
            }
        }
        found.truncate(limits::PROBLEMS);
        found
    }
}
