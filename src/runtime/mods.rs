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
    let mut problems = Problems::from_iter(paths.filter_map(|path| check_readable(files, path, layer).err()));
    match ModManifest::of_layer(files, layer) {
        Ok(manifest) => {
            let scripts = manifest.attach.iter().flat_map(|entry| entry.value.items().unwrap_or_default());
            let missing = scripts
                .filter_map(|name| Some(files.named(&files::SCRIPT, name.text().ok()?, None).err()?.at(&name.place)));
            problems.extend(Problems::from_iter(missing));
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
            let name = &files.layers()[layer].name;
            let message = format!("the mod `{name}` is broken, so the game goes on without it");
            problems.push(Diagnostic::new(message).warning());
        }
    }
    (sound, problems)
}

/// The files of earlier mods that a mod replaces and does not build on, each with the layer that loses it.
pub fn replaced_by(files: &Files, position: usize) -> impl Iterator<Item = (&str, usize)> {
    let layer = &files.layers()[position];
    let paths = layer.paths().filter(|path| !path.starts_with("tests/") && !files::MANIFESTS.contains(path));
    paths.filter_map(move |path| {
        let twins = files::SCRIPT.name_of(path).into_iter().flat_map(|name| files::SCRIPT.paths_of(name));
        let held = twins.chain([path.to_owned()]).filter_map(|path| files.layer_of(&path, position));
        let beneath = held.max().filter(|beneath| *beneath > 0)?;
        let builds = files.text_in(path, position).is_ok_and(|source| builds_on_itself(files, &source));
        (!builds && layer.bytes(path).ok() != files.layers()[beneath].bytes(path).ok()).then_some((path, beneath))
    })
}

/// A warning for each such file.
pub fn conflicts(files: &Files) -> Vec<Diagnostic> {
    let warning = |position: usize, (path, beneath): (&str, usize)| {
        let (loser, winner) = (&files.layers()[beneath].name, &files.layers()[position].name);
        let message = format!("the mods `{loser}` and `{winner}` both replace this file, and `{winner}` wins");
        let help = "to keep both, have the later file `extends` or `require` its own name, or use `attach` in mod.ron";
        Diagnostic::new(message).at(&Place::file(path)).help(help).warning()
    };
    let of_layer = |position| replaced_by(files, position).map(move |lost| warning(position, lost));
    (2..files.layers().len()).flat_map(of_layer).collect()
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
        locate_module(files, name, Some(source)).is_ok_and(|found| {
            files::SCRIPT.name_of(&found.path) == files::SCRIPT.name_of(&source.path) && found.layer < source.layer
        })
    })
}
