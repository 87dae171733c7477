//! Rehearses scenes: loads their scripts in a real runtime, and stops before play would begin.
//!
//! A rehearsal runs the top level of each script, checks the props against those that the script declares, and calls
//! `validate`. No `init` runs. A *runaway* is a script that is stopped at the limit of time or memory.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scenes::scripts_of;
use crate::base::{Diagnostic, DiagnosticKind, Name, Problems, Result};
use crate::data::Entry;
use crate::frame::Mesh;
use crate::platform::Platform;
use crate::runtime::Runtime;
use crate::scene::{Blueprint, Fields, Library, Manifest, Scene};
use crate::stage::Start;

/// After this many scenes have run past the limit of time or memory, no more are rehearsed. Each one can take the whole
/// time limit.
const MAX_RUNAWAYS: usize = 3;

/// The seed for random numbers. Any would do, as long as it is the same in every check.
const SEED: u64 = 1;

/// A cache for `strip_animation`: each blueprint's copy without animations, keyed by the address of the original.
/// Prefabs share their children, so one blueprint can come up many times.
type StrippedEntities = FxHashMap<*const Blueprint, Rc<Blueprint>>;

/// Rehearses the scenes and prefabs of one game, and collects their problems.
pub struct Rehearsal {
    pub platform: Platform,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
    /// The runtime that rehearsals share. It is made on first use, and made again after a script has run away.
    runtime: Option<Runtime>,
    /// For each scene that had a runaway, the set of all its scripts. A later scene that has every script of such a set
    /// would hit the limit too, so it is skipped.
    runaway_script_sets: Vec<FxHashSet<Name>>,
    /// The problems found so far, apart from those that a method has returned to its caller.
    pub problems: Vec<Diagnostic>,
}

impl Rehearsal {
    pub fn new(platform: &Platform, library: Rc<Library>, manifest: Rc<Manifest>) -> Self {
        Self {
            platform: platform.clone(),
            library,
            manifest,
            runtime: None,
            runaway_script_sets: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Rehearses a scene, and adds its problems to `self.problems`. It leaves out those in `already_found`, which were
    /// found when the scene's file was read.
    pub fn check_scene(&mut self, scene: Scene, already_found: &[Diagnostic]) {
        let Some(place) = scene.places.last().cloned() else { return };

        for problem in self.rehearse(scene, Vec::new()) {
            // Only the ends are compared, because a message may have gained a prefix, such as the name of a field.
            let is_repeat = already_found.iter().any(|earlier| problem.message.ends_with(&earlier.message));
            if !is_repeat {
                self.problems.push(problem.at(&place));
            }
        }
    }

    /// Rehearses a prefab alone in an empty scene, and keeps the problems that it would have in any scene.
    pub fn check_prefab(&mut self, prefab: Rc<Blueprint>) {
        let Some(place) = prefab.places.last().cloned() else { return };
        let sets_no_props = prefab.fields.props().is_empty();

        for problem in self.entity_problems(prefab) {
            // A prefab that sets no props may expect its spawner to give them. It is no fault if `validate` then
            // rejects the defaults.
            let is_due_to_defaults = sets_no_props && problem.is(DiagnosticKind::Rejection);
            if !is_due_to_defaults && !may_be_due_to_empty_scene(&problem) {
                self.problems.push(problem.at(&place));
            }
        }
    }

    /// Rehearses one entity in an empty scene, and returns its problems.
    pub fn entity_problems(&mut self, entity: Rc<Blueprint>) -> Vec<Diagnostic> {
        self.rehearse(Scene { entities: vec![entity], ..Scene::default() }, Vec::new())
    }

    /// Returns the problems that `scene.load(name, props)` would meet in the scene's own scripts. The scene's entities
    /// are left out.
    pub fn load_problems(&mut self, name: &str, props: Vec<Entry>) -> Vec<Diagnostic> {
        let Ok(scene) = self.library.scene(name) else { return Vec::new() };
        let without_entities = Scene {
            name: scene.name.clone(),
            scripts: scene.scripts.clone(),
            has_script: scene.has_script,
            props: scene.props.clone(),
            ..Scene::default()
        };
        self.rehearse(without_entities, props)
    }

    /// Rehearses a scene, with `props` overriding its own, and returns its problems. Problems with animations and
    /// runaways are not returned: they are added to `self.problems`.
    fn rehearse(&mut self, mut scene: Scene, props: Vec<Entry>) -> Vec<Diagnostic> {
        let mut stripped = StrippedEntities::default();
        scene.entities = self.strip_animations(&scene.entities, &mut stripped);

        let mut scripts: FxHashSet<Name> = scene.scripts.iter().map(|script| script.name.clone()).collect();
        scripts.extend(scripts_of(&scene.entities));
        let would_run_away = self.runaway_script_sets.iter().any(|runaway| runaway.is_subset(&scripts));
        if would_run_away || self.runaway_script_sets.len() == MAX_RUNAWAYS {
            return Vec::new();
        }

        let start = Start { props, ..Start::new(&scene.name, SEED) };
        let Err(problems) = self.run(scene, start) else { return Vec::new() };

        let (runaways, others): (Vec<_>, Vec<_>) =
            problems.0.into_iter().partition(|problem| problem.is(DiagnosticKind::Runaway));
        if !runaways.is_empty() {
            self.record_runaway(scripts, runaways);
        }
        others
    }

    fn run(&mut self, scene: Scene, start: Start) -> Result<(), Problems> {
        let runtime = self.runtime()?;
        let result = runtime.rehearse(Rc::new(scene), start);
        // Nothing consumes the output of the scripts, so clear it before it piles up.
        runtime.stage_mut().output = Default::default();
        result
    }

    /// Records that a scene with these scripts ran past a limit, and discards the runtime that it ran in.
    fn record_runaway(&mut self, scripts: FxHashSet<Name>, problems: Vec<Diagnostic>) {
        self.runtime = None;
        self.runaway_script_sets.push(scripts);
        self.problems.extend(problems);

        if self.runaway_script_sets.len() == MAX_RUNAWAYS {
            let problem = Diagnostic::new(format!("{MAX_RUNAWAYS} scripts ran past a limit, so no more were run"));
            self.problems.push(problem.help("fix these, and check again to have all props checked").warning());
        }
    }

    /// Returns `entities` with no `animation` on them or on their descendants, and checks each animation on its own.
    ///
    /// A clip that cannot play would stop the scene before any script loads, and so hide the scripts' problems.
    fn strip_animations(&mut self, entities: &[Rc<Blueprint>], stripped: &mut StrippedEntities) -> Vec<Rc<Blueprint>> {
        entities.iter().map(|entity| self.strip_animation(entity, stripped)).collect()
    }

    fn strip_animation(&mut self, entity: &Rc<Blueprint>, stripped: &mut StrippedEntities) -> Rc<Blueprint> {
        if entity.fields.animation.is_none() && entity.children.is_empty() {
            return entity.clone();
        }
        if let Some(copy) = stripped.get(&Rc::as_ptr(entity)) {
            return copy.clone();
        }

        let mut copy = Blueprint::clone(entity);
        copy.fields.animation = None;
        copy.children = self.strip_animations(&entity.children, stripped);
        self.check_animation(entity);

        let copy = Rc::new(copy);
        stripped.insert(Rc::as_ptr(entity), copy.clone());
        copy
    }

    /// Checks that the entity's clip can play, by spawning an entity that has only its mesh and its animation.
    fn check_animation(&mut self, entity: &Blueprint) {
        // A model that does not load has been reported already.
        if let Some(Mesh::Model(path)) = &entity.fields.mesh
            && self.library.assets.model(path).is_err()
        {
            return;
        }
        let Some(clip) = &entity.fields.animation else { return };
        let Some(place) = entity.places.last() else { return };

        let fields = Fields { mesh: entity.fields.mesh.clone(), animation: Some(clip.clone()), ..Fields::default() };
        let animated = Blueprint { fields, ..Blueprint::default() };
        let spawned = self.runtime().and_then(|runtime| runtime.stage_mut().spawn(&animated, None, None));
        if let Err(problem) = spawned {
            self.problems.push(problem.at(place));
        }
    }

    /// Returns the shared runtime, and makes it if there is none.
    fn runtime(&mut self) -> Result<&mut Runtime> {
        let runtime = match self.runtime.take() {
            Some(runtime) => runtime,
            None => Runtime::new(&self.platform, self.library.clone(), self.manifest.clone(), Start::new("", SEED))?,
        };
        Ok(self.runtime.insert(runtime))
    }
}

/// Returns whether a problem may have arisen only because a script looked for something in the scene, and found nil.
fn may_be_due_to_empty_scene(problem: &Diagnostic) -> bool {
    const SCENE_LOOKUPS: [&str; 3] = ["scene.find", "scene.tagged", "scene.script"];

    let Some(script) = problem.place.source() else { return false };
    problem.is(DiagnosticKind::WrongValue) && SCENE_LOOKUPS.iter().any(|lookup| script.text.contains(lookup))
}
