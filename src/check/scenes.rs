//! Reads every scene, prefab and manifest.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

use super::Rehearsal;
use crate::base::{Diagnostic, Name, Place, Source, advice};
use crate::data::Value;
use crate::files::{self, Files};
use crate::runtime::mods;
use crate::scene::{Blueprint, Library, Manifest, ModManifest};

pub fn check_start(files: &Files, manifest: &Manifest) -> Option<Diagnostic> {
    let problem = files.named(&files::SCENE, &manifest.start, None).err()?;
    if problem.place.source().is_some() {
        return Some(problem);
    }
    Some(match Manifest::place_of_start(files) {
        Some(place) => problem.at(&place),
        // Such a game still plays with `--scene`.
        None => {
            let problem =
                problem.help("create scenes/main.ron, or set `start` in game.ron; a mod needs a mod.ron instead");
            let problem = problem.at(&Place::on_line(&Source::new("game.ron", "\n"), 1));
            if files.list(files::SCENE.folder).is_empty() { problem } else { problem.warning() }
        }
    })
}

/// What would keep a mod from being used, and patterns of `attach` that match nothing.
pub fn check_mod(library: &Library, layer: usize) -> Vec<Diagnostic> {
    if layer == 0 {
        return Vec::new();
    }
    let mut found = mods::problems_of(&library.files, layer).0;
    let names: Vec<&str> = library.scene_names().collect();
    for entry in ModManifest::of_layer(&library.files, layer).map(|manifest| manifest.attach).unwrap_or_default() {
        let pattern = WildMatch::new(entry.name());
        if !names.iter().any(|name| pattern.matches(name)) {
            let problem = entry.key.error(format!("no scene matches {:?}, so nothing is attached", entry.name()));
            found.push(problem.help(advice(entry.name(), &names)).warning());
        }
    }
    found
}

/// Adds the scripts of these entities and all below them. A prefab's children are shared, and are visited once.
pub fn add_scripts(entities: &[Rc<Blueprint>], scripts: &mut FxHashSet<Name>) {
    let (mut pending, mut seen): (Vec<_>, FxHashSet<_>) = (entities.iter().collect(), FxHashSet::default());
    while let Some(entity) = pending.pop() {
        scripts.extend(entity.fields.script.clone());
        pending.extend(entity.children.iter().filter(|child| seen.insert(Rc::as_ptr(child))));
    }
}

/// Returns the names of the scripts that scenes and prefabs use.
pub fn check_all(library: &Library, rehearsal: &mut Rehearsal, found: &mut Vec<Diagnostic>) -> FxHashSet<Name> {
    let mut attached = FxHashSet::default();
    for name in library.scene_names() {
        let (scene, problems) = library.scene_with_problems(name);
        attached.extend(scene.scripts.iter().map(|(script, _)| script.clone()));
        add_scripts(&scene.entities, &mut attached);
        rehearsal.check_scene(scene, &problems.0);
        found.extend(problems.0);
    }
    for name in library.files.names(files::PREFAB.folder, files::PREFAB.endings) {
        match library.prefab(&Value::Text(name.into()).into()) {
            Ok(prefab) => {
                add_scripts(std::slice::from_ref(&prefab), &mut attached);
                rehearsal.check_prefab(prefab);
            }
            Err(problems) => found.extend(problems.0),
        }
    }
    attached
}
