//! Checks every scene and prefab, and what the manifests say about scenes.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

use super::Rehearsal;
use crate::base::{Diagnostic, Name, Place, Result, Source, advice, limits};
use crate::files::{self, Files};
use crate::runtime::mods;
use crate::scene::{Blueprint, Collider, Library, Manifest, ModManifest, Shape};

/// Fails if the scene that the game starts with has no file that can be read.
pub fn check_start(files: &Files, manifest: &Manifest) -> Result<()> {
    let Err(problem) = files.find_by_name(&files::SCENE, &manifest.start, None) else { return Ok(()) };

    // If the problem has a place, the scene's file exists but cannot be read. Otherwise the name is wrong, so the
    // problem belongs at `start` in the manifest.
    if problem.place.source().is_some() {
        return Err(problem);
    }
    if let Some(place) = Manifest::place_of_start(files) {
        return Err(problem.at(&place));
    }

    // No manifest sets `start`, so it is the default scene that is missing.
    let top_of_manifest = Place::on_line(&Source::new("game.ron", "\n"), 1);
    let help = "create scenes/main.ron, or set `start` in game.ron; a mod needs a mod.ron instead";
    let problem = problem.help(help).at(&top_of_manifest);

    // A game that has other scenes still plays with `--scene`.
    let has_other_scenes = !files.list(files::SCENE.folder).is_empty();
    Err(if has_other_scenes { problem.warning() } else { problem })
}

/// Returns what would keep the mod in `layer` from being used, and a warning for each pattern in its `attach` that
/// matches no scene.
pub fn check_mod(library: &Library, layer: usize) -> Vec<Diagnostic> {
    let mut problems = mods::problems_of(&library.files, layer).0;
    let Ok(manifest) = ModManifest::of_layer(&library.files, layer) else { return problems };

    let scene_names: Vec<&str> = library.scene_names().collect();
    for entry in manifest.attach {
        let pattern = WildMatch::new(entry.name());
        if !scene_names.iter().any(|name| pattern.matches(name)) {
            let problem = entry.key.error(format!("no scene matches {:?}, so nothing is attached", entry.name()));
            problems.push(problem.help(advice(entry.name(), &scene_names)).warning());
        }
    }
    problems
}

/// Reads every scene and prefab, and loads its scripts in `rehearsal`. Returns the names of the scripts that they use.
///
/// The problems from reading are added to `problems`. Those from loading scripts go to `rehearsal.problems`.
pub fn check_all(library: &Library, rehearsal: &mut Rehearsal, problems: &mut Vec<Diagnostic>) -> FxHashSet<Name> {
    let mut attached_scripts = FxHashSet::default();

    for name in library.scene_names() {
        let (scene, scene_problems) = library.scene_with_problems(name);
        attached_scripts.extend(scene.scripts.iter().map(|script| script.name.clone()));
        attached_scripts.extend(scripts_of(&scene.entities));
        problems.extend(unused_radius_warnings(&scene.entities));
        rehearsal.check_scene(scene, &scene_problems.0);
        problems.extend(scene_problems.0);
    }

    for name in library.files.names(files::PREFAB.folder, files::PREFAB.extensions) {
        match library.prefab_named(name) {
            Ok(prefab) => {
                let entities = std::slice::from_ref(&prefab);
                attached_scripts.extend(scripts_of(entities));
                problems.extend(unused_radius_warnings(entities));
                rehearsal.check_prefab(prefab);
            }
            Err(prefab_problems) => problems.extend(prefab_problems.0),
        }
    }

    attached_scripts
}

/// Returns the names of the scripts of `entities` and of their descendants. A name may come more than once.
pub fn scripts_of(entities: &[Rc<Blueprint>]) -> impl Iterator<Item = Name> {
    Blueprint::with_descendants(entities).filter_map(|entity| entity.fields.script.clone())
}

fn unused_radius_warnings(entities: &[Rc<Blueprint>]) -> impl Iterator<Item = Diagnostic> {
    Blueprint::with_descendants(entities).filter_map(|entity| unused_radius_warning(entity)).take(limits::PROBLEMS)
}

/// Warns of a box collider that has a `radius` and no `size`. Its author has most likely left out `shape`.
fn unused_radius_warning(entity: &Blueprint) -> Option<Diagnostic> {
    let collider = entity.fields.collider.as_deref()?;
    let default = Collider::default();
    if collider.shape != Shape::Box || collider.radius == default.radius || collider.size != default.size {
        return None;
    }

    let place = entity.places.last()?;
    let problem = Diagnostic::new("this collider is a box, so its `radius` does nothing").at(place);
    Some(problem.help("add `shape: \"sphere\"`, or give the box a `size`").warning())
}
