//! Reads every scene, prefab and manifest.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

use super::Rehearsal;
use crate::base::{Diagnostic, Name, Place, Source, advice, limits};
use crate::data::Value;
use crate::files::{self, Files};
use crate::runtime::mods;
use crate::scene::{Blueprint, Collider, Library, Manifest, ModManifest, Shape};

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

pub fn add_scripts(entities: &[Rc<Blueprint>], scripts: &mut FxHashSet<Name>) {
    scripts.extend(Blueprint::with_descendants(entities).filter_map(|entity| entity.fields.script.clone()));
}

/// A radius that does nothing, as the collider is a box for lack of a `shape`.
fn idle_radii(entities: &[Rc<Blueprint>]) -> impl Iterator<Item = Diagnostic> {
    let warning = |entity: &Rc<Blueprint>| {
        let collider = entity.fields.collider.as_deref()?;
        let is_idle = collider.shape == Shape::Box && collider.radius != Collider::default().radius;
        let place = entity.written.last().filter(|_| is_idle && collider.size == Collider::default().size)?;
        let problem = Diagnostic::new("this collider is a box, so its `radius` does nothing").at(place);
        Some(problem.help("add `shape: \"sphere\"`, or give the box a `size`").warning())
    };
    Blueprint::with_descendants(entities).filter_map(warning).take(limits::PROBLEMS)
}

/// Returns the names of the scripts that scenes and prefabs use.
pub fn check_all(library: &Library, rehearsal: &mut Rehearsal, found: &mut Vec<Diagnostic>) -> FxHashSet<Name> {
    let mut attached = FxHashSet::default();
    for name in library.scene_names() {
        let (scene, problems) = library.scene_with_problems(name);
        attached.extend(scene.scripts.iter().map(|(script, _)| script.clone()));
        add_scripts(&scene.entities, &mut attached);
        found.extend(idle_radii(&scene.entities));
        rehearsal.check_scene(scene, &problems.0);
        found.extend(problems.0);
    }
    for name in library.files.names(files::PREFAB.folder, files::PREFAB.endings) {
        match library.prefab(&Value::Text(name.into()).into()) {
            Ok(prefab) => {
                add_scripts(std::slice::from_ref(&prefab), &mut attached);
                found.extend(idle_radii(std::slice::from_ref(&prefab)));
                rehearsal.check_prefab(prefab);
            }
            Err(problems) => found.extend(problems.0),
        }
    }
    attached
}
