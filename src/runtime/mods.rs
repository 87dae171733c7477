//! Finds mods that are broken, and mods that undo each other.

use crate::base::{Diagnostic, Place, Problems, Result, Source};
use crate::data::parse;
use crate::files::{self, Files};
use crate::scene::ModManifest;
use crate::script::{check_syntax, locate_module};

/// Whether a script or a RON file can be read at all. Other files pass.
pub fn check_readable(files: &Files, path: &str, layer: usize) -> Result<()> {
    match path {
        _ if path.ends_with(".ron") => parse(&files.text_in(path, layer)?).map(drop),
        _ if files::SCRIPT.name_of(path).is_some() => check_syntax(&files.text_in(path, layer)?),
        _ => Ok(()),
    }
}

/// What is wrong with a mod, as far as can be told without running it.
pub fn problems_of(files: &Files, layer: usize) -> Problems {
    let paths = files.layers()[layer].paths().filter(|path| !path.starts_with("tests/") && *path != "mod.ron");
    let mut problems = Problems(paths.filter_map(|path| check_readable(files, path, layer).err()).collect());
    match ModManifest::of_layer(files, layer) {
        Ok(manifest) => {
            let scripts = manifest.attach.iter().flat_map(|entry| entry.value.items().unwrap_or_default());
            let missing = scripts
                .filter_map(|name| Some(files.named(&files::SCRIPT, name.text().ok()?, None).err()?.at(&name.place)));
            problems.extend(Problems(missing.collect()));
        }
        Err(found) => problems.extend(found),
    }
    problems
}

/// The files without those of `layers` that are broken, and what was wrong with them.
pub fn without_broken(files: &Files, layers: impl Iterator<Item = usize>) -> (Files, Problems) {
    let (mut sound, mut problems) = (files.clone(), Problems::default());
    for layer in layers {
        let found = problems_of(files, layer);
        if !found.0.is_empty() {
            sound = sound.without(layer);
            problems.extend(found);
            problems.push(
                Diagnostic::new(format!(
                    "the mod `{}` is broken, so the game goes on without it",
                    files.layers()[layer].name
                ))
                .warning(),
            );
        }
    }
    (sound, problems)
}

/// A warning for each file of one mod that a later one replaces and does not build on.
pub fn conflicts(files: &Files) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for (position, layer) in files.layers().iter().enumerate().skip(2) {
        for path in layer.paths().filter(|path| !path.starts_with("tests/") && !["mod.ron", "game.ron"].contains(path))
        {
            let Some(beneath) =
                files.layer_of(path, position).filter(|beneath| *beneath > 0).map(|beneath| &files.layers()[beneath])
            else {
                continue;
            };
            let builds = files.text_in(path, position).is_ok_and(|source| builds_on_itself(files, &source));
            if !builds && layer.bytes(path).ok() != beneath.bytes(path).ok() {
                let message = format!(
                    "the mods `{}` and `{}` both replace this file, and `{}` wins",
                    beneath.name, layer.name, layer.name
                );
                let help =
                    "to keep both, have the later file `extends` or `require` its own name, or use `attach` in mod.ron";
                warnings.push(Diagnostic::new(message).at(&Place::file(path)).help(help).warning());
            }
        }
    }
    warnings
}

fn builds_on_itself(files: &Files, source: &std::sync::Arc<Source>) -> bool {
    let names_itself = |field: &str, kind: &files::Kind| {
        let named = parse(source).ok().and_then(|node| node.get(field)?.text().ok().cloned());
        named.is_some_and(|name| kind.name_of(&source.path) == Some(&name))
    };
    if source.path.ends_with(".ron") {
        return names_itself("extends", &files::SCENE) || names_itself("prefab", &files::PREFAB);
    }
    let mut required = source.text.split("require").skip(1).filter_map(|rest| rest.split(['"', '\'']).nth(1));
    required.any(|name| {
        locate_module(files, name, Some(source))
            .is_ok_and(|found| found.path == source.path && found.layer < source.layer)
    })
}
