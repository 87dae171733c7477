//! Reads a [`Scene`] from its file, the files that it extends, and the mods that attach scripts to it.
//!
//! A scene's *chain* is the parsed files that it is made from, starting with the deepest base and ending with its own.

use std::rc::Rc;
use std::sync::Arc;

use super::{Library, check_cycle, check_size};
use crate::base::{Name, Problems, Result, Source};
use crate::data::{Node, Reader, Value, parse};
use crate::files;
use crate::scene::{Blueprint, Listing, ModManifest, Scene, SceneScript, Settings};

/// The keys of a scene's file that are neither its settings nor its environment.
const STRUCTURE_KEYS: &[&str] = &["extends", "script", "props", "entities"];

impl Library {
    /// Returns the name of every scene. Prefabs live in a folder among the scenes, and are left out.
    pub fn scene_names(&self) -> impl Iterator<Item = &str> {
        let names = self.files.names(files::SCENE.folder, files::SCENE.extensions);
        names.into_iter().filter(|name| !name.starts_with("prefabs/"))
    }

    /// Returns the name and the title of every scene, sorted by `order` and then by name.
    pub fn listings(&self) -> &[Listing] {
        self.listings.get_or_init(|| {
            let mut scenes: Vec<(Name, Settings)> =
                self.scene_names().map(|name| (name.into(), self.settings_for_listing(name))).collect();

            // The names come sorted, and this sort is stable. Scenes without an `order` go last.
            let order_of = |settings: &Settings| settings.order.unwrap_or(f64::MAX);
            scenes.sort_by(|(_, one), (_, other)| order_of(one).total_cmp(&order_of(other)));

            scenes.into_iter().map(|(name, settings)| Listing { name, title: settings.title }).collect()
        })
    }

    /// Reads a scene's title and order, without loading its prefabs and assets.
    ///
    /// A broken scene gets the defaults, so that it is still listed, and shows its problems when it is opened.
    fn settings_for_listing(&self, name: &str) -> Settings {
        let mut settings = Settings { title: name.into(), ..Settings::default() };
        let chain = self.read_chain(name).unwrap_or_default();
        // `title` and `order` are not inherited from other scenes.
        for file in chain.iter().filter(|file| has_scene_name(file, name)) {
            for entry in file.entries().unwrap_or_default() {
                settings.read_entry(entry, &mut Reader::default());
            }
        }
        settings
    }

    /// Returns the scene of this name, or all the problems in it.
    pub fn scene(&self, name: &str) -> Result<Rc<Scene>, Problems> {
        if let Some(cached) = self.scenes.borrow().get(name) {
            return Ok(cached.clone());
        }
        let (scene, problems) = self.scene_with_problems(name);
        let scene = Rc::new(problems.into_result(scene)?);
        self.scenes.borrow_mut().insert(name.into(), scene.clone());
        Ok(scene)
    }

    /// Returns as much of a scene as can be read, with its problems, so that `check` can go on to look at its props.
    pub fn scene_with_problems(&self, name: &str) -> (Scene, Problems) {
        let mut scene = Scene { name: name.into(), ..Scene::default() };
        let chain = match self.read_chain(name) {
            Ok(chain) => chain,
            Err(problem) => return (scene, problem.into()),
        };
        let mut reader = Reader::default();

        for file in &chain {
            read_settings_and_props(&mut scene, file, &mut reader);
            scene.places.push(file.place.clone());
        }
        if scene.settings.title.is_empty() {
            scene.settings.title = name.into();
        }

        read_own_script(&mut scene, &chain, &mut reader);
        self.attach_scripts_of_mods(&mut scene, &mut reader);
        self.check_scripts_exist(&scene, &mut reader);

        let entity_lists = chain.iter().filter_map(|file| file.get("entities"));
        // The chain includes the lists of the extended scenes, so there is nothing more to inherit.
        let inherited = &[];
        scene.entities = self.merge_lists(inherited, entity_lists, &mut reader);

        // The height of each tree was checked as it was read, so only the total count is left.
        let entity_count = Blueprint::count_with_descendants(&scene.entities);
        let height = 0;
        if let Err(problem) = check_size(entity_count, height) {
            let own_file = &chain[chain.len() - 1];
            reader.report(problem.at(&own_file.place));
        }

        match self.finish_reading(reader, ()) {
            Ok(()) => (scene, Problems::default()),
            Err(problems) => (scene, problems),
        }
    }

    /// Adds the scripts that mods attach to the scene. No script is added twice.
    fn attach_scripts_of_mods(&self, scene: &mut Scene, reader: &mut Reader) {
        // Layer 0 is the game itself.
        for layer in 1..self.files.layers().len() {
            let manifest = match ModManifest::of_layer(&self.files, layer) {
                Ok(manifest) => manifest,
                Err(problems) => {
                    reader.problems.extend(problems);
                    continue;
                }
            };
            for (name, place) in manifest.attached_to(&scene.name) {
                let is_attached = scene.scripts.iter().any(|script| script.name == name);
                if !is_attached {
                    scene.scripts.push(SceneScript { name, place });
                }
            }
        }
    }

    fn check_scripts_exist(&self, scene: &Scene, reader: &mut Reader) {
        for SceneScript { name, place } in &scene.scripts {
            if let Err(problem) = self.files.find_by_name(&files::SCRIPT, name, None) {
                reader.report(problem.at(place));
            }
        }
    }

    /// Parses the scene's file and follows its `extends`. The result is never empty, and each of its nodes is a map.
    fn read_chain(&self, name: &str) -> Result<Vec<Node>> {
        let mut chain = Vec::new();
        let mut sources = Vec::new();

        let mut next_source = Some(self.files.find_by_name(&files::SCENE, name, None)?);
        while let Some(source) = next_source {
            let file = parse(&source)?;
            if let Err(problem) = file.entries() {
                return Err(problem.help("a scene is written like (entities: [(mesh: \"cube\")])"));
            }
            sources.push(source);
            next_source = self.find_base(&file, &sources)?;
            chain.push(file);
        }

        chain.reverse();
        Ok(chain)
    }

    /// Returns the file that `file` extends, if any. `visited` holds the files read so far, this one last.
    fn find_base(&self, file: &Node, visited: &[Arc<Source>]) -> Result<Option<Arc<Source>>> {
        let Some(extends) = file.get("extends") else { return Ok(None) };
        if extends.value == Value::Nil {
            return Ok(None);
        }

        // A mod's scene may extend its own name. `find_by_name` then finds the scene that the mod replaces.
        let naming_file = visited.last().map(Arc::as_ref);
        let base = self.files.find_by_name(&files::SCENE, extends.text()?, naming_file);
        let base = base.map_err(|problem| problem.at(&extends.place))?;
        check_cycle(visited, &base, "extends").map_err(|problem| problem.at(&extends.place))?;
        Ok(Some(base))
    }
}

/// Returns whether a file of a chain has the scene's own name. More than one file has it if a mod replaces the scene
/// with one that extends the original.
fn has_scene_name(file: &Node, scene_name: &str) -> bool {
    let Some(source) = file.place.source() else { return false };
    files::SCENE.name_of(&source.path) == Some(scene_name)
}

/// Reads the settings, the environment and the props in one file of the chain over those that `scene` has so far.
fn read_settings_and_props(scene: &mut Scene, file: &Node, reader: &mut Reader) {
    // Dropping the inherited script drops the props that were meant for it.
    if file.get("script").is_some_and(|script| script.value == Value::Bool(false)) {
        scene.props.clear();
    }

    let is_other_scene = !has_scene_name(file, &scene.name);
    for entry in file.entries().unwrap_or_default() {
        match entry.name() {
            "props" => reader.read("props", &mut scene.props, &entry.value),
            // These two are not inherited.
            "title" | "order" if is_other_scene => {}
            _ => scene.settings.read_with(&mut scene.environment, entry, reader, STRUCTURE_KEYS),
        }
    }
}

/// Gives the scene the script of the last file in `chain` that has a `script` field, unless that field is `false`.
fn read_own_script(scene: &mut Scene, chain: &[Node], reader: &mut Reader) {
    let Some(node) = chain.iter().rev().find_map(|file| file.get("script")) else { return };

    let mut script = None::<Name>;
    reader.read("script", &mut script, node);
    if let Some(script) = script {
        scene.scripts.push(SceneScript { name: script, place: node.place.clone() });
        scene.has_script = true;
    }
}
