//! Loads scripts as a scene would, to hold props against what they declare and to call `validate`. No `init` runs.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::scenes::add_scripts;
use crate::base::{Diagnostic, Fault, Name, Problems, Result};
use crate::data::Entry;
use crate::frame::Mesh;
use crate::platform::Platform;
use crate::runtime::Runtime;
use crate::scene::{Blueprint, Fields, Library, Manifest, Scene};
use crate::stage::Start;

/// Each takes the whole time limit to find.
const RUNAWAYS: usize = 3;

/// Each entity that has been seen, without its clips. Prefabs share their children.
type Tried = FxHashMap<*const Blueprint, Rc<Blueprint>>;

pub struct Rehearsal {
    pub platform: Platform,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
    runtime: Option<Runtime>,
    /// The scripts of each scene that ran away. Another that has them all would too.
    runaways: Vec<FxHashSet<Name>>,
    pub problems: Vec<Diagnostic>,
}

/// Whether it may be due only to the empty scene that a prefab is tried in.
fn needs_a_scene(problem: &Diagnostic) -> bool {
    let looks_around =
        |text: &str| ["scene.find", "scene.tagged", "scene.script"].iter().any(|name| text.contains(name));
    problem.is(Fault::WrongValue) && problem.place.source().is_some_and(|source| looks_around(&source.text))
}

impl Rehearsal {
    pub fn new(platform: &Platform, library: Rc<Library>, manifest: Rc<Manifest>) -> Self {
        Self {
            platform: platform.clone(),
            library,
            manifest,
            runtime: None,
            runaways: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// `known` is what reading the scene found.
    pub fn check_scene(&mut self, scene: Scene, known: &[Diagnostic]) {
        let Some(place) = scene.written.last().cloned() else { return };
        let mut problems = self.rehearse(scene, Vec::new());
        problems.retain(|problem| known.iter().all(|known| !problem.message.ends_with(&known.message)));
        self.problems.extend(problems.into_iter().map(|problem| problem.at(&place)));
    }

    pub fn check_prefab(&mut self, prefab: Rc<Blueprint>) {
        let Some(place) = prefab.written.last().cloned() else { return };
        // A prefab that sets no props may leave them to whoever spawns it.
        let is_complete = !prefab.fields.props().is_empty();
        let mut problems = self.entity_problems(prefab);
        problems.retain(|problem| (is_complete || !problem.is(Fault::Rejection)) && !needs_a_scene(problem));
        self.problems.extend(problems.into_iter().map(|problem| problem.at(&place)));
    }

    pub fn entity_problems(&mut self, entity: Rc<Blueprint>) -> Vec<Diagnostic> {
        self.rehearse(Scene { entities: vec![entity], ..Scene::default() }, Vec::new())
    }

    /// What is wrong with the props that a script hands to `scene.load`.
    pub fn load_problems(&mut self, name: &str, props: Vec<Entry>) -> Vec<Diagnostic> {
        let Ok(whole) = self.library.scene(name) else { return Vec::new() };
        let (name, scripts, has_script) = (whole.name.clone(), whole.scripts.clone(), whole.has_script);
        self.rehearse(Scene { name, scripts, has_script, props: whole.props.clone(), ..Scene::default() }, props)
    }

    /// A clip that cannot play would stop the scene before any script loads, so each is tried alone and then dropped.
    fn try_clips(&mut self, entity: &Rc<Blueprint>, tried: &mut Tried) -> Rc<Blueprint> {
        if entity.fields.animation.is_none() && entity.children.is_empty() {
            return entity.clone();
        }
        if let Some(still) = tried.get(&Rc::as_ptr(entity)) {
            return still.clone();
        }
        let mut still = Blueprint::clone(entity);
        still.children = entity.children.iter().map(|child| self.try_clips(child, tried)).collect();
        let (mesh, animation) = (still.fields.mesh.clone(), still.fields.animation.take());
        let is_loaded = !matches!(&mesh, Some(Mesh::Model(path)) if self.library.assets.model(path).is_err());
        if let (Some(place), true) = (entity.written.last(), animation.is_some() && is_loaded) {
            let alone = Blueprint { fields: Fields { mesh, animation, ..Fields::default() }, ..Blueprint::default() };
            let failure = self.runtime().and_then(|runtime| runtime.stage_mut().spawn(&alone, None, None)).err();
            self.problems.extend(failure.map(|problem| problem.at(place)));
        }
        tried.entry(Rc::as_ptr(entity)).or_insert(still.into()).clone()
    }

    fn rehearse(&mut self, mut scene: Scene, props: Vec<Entry>) -> Vec<Diagnostic> {
        let mut tried = Tried::default();
        scene.entities = scene.entities.iter().map(|entity| self.try_clips(entity, &mut tried)).collect();
        let mut scripts = scene.scripts.iter().map(|(name, _)| name.clone()).collect();
        add_scripts(&scene.entities, &mut scripts);
        if self.runaways.len() == RUNAWAYS || self.runaways.iter().any(|runaway| runaway.is_subset(&scripts)) {
            return Vec::new();
        }
        let start = Start { props, ..Start::new(&scene.name, 1) };
        let (runaways, problems): (Vec<_>, _) = self
            .run(scene, start)
            .err()
            .unwrap_or_default()
            .0
            .into_iter()
            .partition(|problem| problem.is(Fault::Runaway));
        if !runaways.is_empty() {
            self.runtime = None;
            self.runaways.push(scripts);
            self.problems.extend(runaways);
            if self.runaways.len() == RUNAWAYS {
                let problem = Diagnostic::new(format!("{RUNAWAYS} scripts ran past a limit, so no more were run"));
                self.problems.push(problem.help("fix these, and check again to have all props checked").warning());
            }
        }
        problems
    }

    fn runtime(&mut self) -> Result<&mut Runtime> {
        let fresh = || Runtime::new(&self.platform, self.library.clone(), self.manifest.clone(), Start::new("", 1));
        let runtime = self.runtime.take().map_or_else(fresh, Ok)?;
        Ok(self.runtime.insert(runtime))
    }

    fn run(&mut self, scene: Scene, start: Start) -> Result<(), Problems> {
        let runtime = self.runtime()?;
        let result = runtime.rehearse(Rc::new(scene), start);
        runtime.stage_mut().output = Default::default();
        result
    }
}
