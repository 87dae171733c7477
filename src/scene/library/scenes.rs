//! A scene from its file, those that it extends, and the mods that attach scripts to it.

use std::rc::Rc;

use super::{Library, check_cycle, check_size};
use crate::base::{Name, Problems, Result};
use crate::data::{Node, Reader, Value, parse};
use crate::files;
use crate::scene::{ModManifest, Scene, Settings};

/// Whether a file in a scene's chain has the scene's own name, in any layer.
fn is_file_of(node: &Node, scene: &str) -> bool {
    node.place.source().and_then(|source| files::SCENE.name_of(&source.path)) == Some(scene)
}

impl Library {
    pub fn scene_names(&self) -> impl Iterator<Item = &str> {
        let names = self.files.names(files::SCENE.folder, files::SCENE.endings);
        names.into_iter().filter(|name| !name.starts_with("prefabs/"))
    }

    /// Each scene's name and title, by `order` and then by name.
    pub fn listings(&self) -> &[(Name, Name)] {
        self.listings.get_or_init(|| {
            let mut listed: Vec<(Name, Settings)> =
                self.scene_names().map(|name| (name.into(), self.listing(name))).collect();
            listed.sort_by(|(_, one), (_, other)| {
                one.order.unwrap_or(f64::MAX).total_cmp(&other.order.unwrap_or(f64::MAX))
            });
            listed.into_iter().map(|(name, settings)| (name, settings.title)).collect()
        })
    }

    /// A scene's title and order, without reading what it uses. A broken scene has the defaults, so that it is still
    /// listed, and explains itself when it is opened.
    fn listing(&self, name: &str) -> Settings {
        let mut settings = Settings { title: name.into(), ..Settings::default() };
        let chain = self.chain(name).unwrap_or_default();
        let own = chain.iter().filter(|node| is_file_of(node, name));
        for entry in own.flat_map(|node| node.entries().unwrap_or_default()) {
            settings.read_entry(entry, &mut Reader::default());
        }
        settings
    }

    pub fn scene(&self, name: &str) -> Result<Rc<Scene>, Problems> {
        if let Some(scene) = self.scenes.borrow().get(name) {
            return Ok(scene.clone());
        }
        let (scene, problems) = self.scene_with_problems(name);
        let scene = Rc::new(problems.or(scene)?);
        self.scenes.borrow_mut().insert(name.into(), scene.clone());
        Ok(scene)
    }

    /// As much of a scene as can be read, so that `check` can go on to its props.
    pub fn scene_with_problems(&self, name: &str) -> (Scene, Problems) {
        let (mut scene, mut reader) = (Scene { name: name.into(), ..Scene::default() }, Reader::default());
        let chain = match self.chain(name) {
            Ok(chain) => chain,
            Err(problem) => return (scene, problem.into()),
        };
        let mut script = None;
        for node in &chain {
            let is_own = is_file_of(node, name);
            if node.get("script").is_some_and(|script| script.value == Value::Bool(false)) {
                scene.props.clear();
            }
            for entry in node.entries().unwrap_or_default() {
                match entry.name() {
                    "props" => reader.read("props", &mut scene.props, &entry.value),
                    "script" => script = Some(&entry.value),
                    "title" | "order" if !is_own => {}
                    _ => scene.settings.read_with(
                        &mut scene.environment,
                        entry,
                        &mut reader,
                        &["extends", "script", "props", "entities"],
                    ),
                }
            }
            scene.written.push(node.place.clone());
        }
        if scene.settings.title.is_empty() {
            scene.settings.title = name.into();
        }
        if let Some(node) = script {
            let mut own = None::<Name>;
            reader.read("script", &mut own, node);
            scene.scripts.extend(own.map(|own| (own, node.place.clone())));
            scene.has_script = !scene.scripts.is_empty();
        }
        self.attach_scripts(&mut scene, &mut reader);
        scene.entities = self.siblings(&[], chain.iter().filter_map(|node| node.get("entities")), &mut reader);
        if let Err(problem) = check_size(scene.entities.iter().map(|entity| entity.descendants + 1).sum(), 0) {
            reader.note("", problem.at(&scene.written[chain.len() - 1]));
        }
        (scene, self.finish(reader, ()).err().unwrap_or_default())
    }

    fn attach_scripts(&self, scene: &mut Scene, reader: &mut Reader) {
        for layer in 1..self.files.layers().len() {
            match ModManifest::of_layer(&self.files, layer) {
                Ok(manifest) => {
                    for attached in manifest.attached_to(&scene.name) {
                        if scene.scripts.iter().all(|(name, _)| *name != attached.0) {
                            scene.scripts.push(attached);
                        }
                    }
                }
                Err(problems) => reader.problems.extend(problems),
            }
        }
        for (name, place) in &scene.scripts {
            if let Err(problem) = self.files.named(&files::SCRIPT, name, None) {
                reader.note("", problem.at(place));
            }
        }
    }

    /// The files that a scene is made from, its own last.
    fn chain(&self, name: &str) -> Result<Vec<Node>> {
        let mut sources = vec![self.files.named(&files::SCENE, name, None)?];
        let mut chain = Vec::new();
        loop {
            let source = &sources[chain.len()];
            let node = parse(source)?;
            node.entries().map_err(|problem| problem.help("a scene is written like (entities: [(mesh: \"cube\")])"))?;
            let extends = node.get("extends").filter(|extends| extends.value != Value::Nil).cloned();
            chain.push(node);
            let Some(extends) = extends else { break };
            let base = self.files.named(&files::SCENE, extends.text()?, Some(source));
            let base = base.and_then(|base| check_cycle(&sources, &base, "extends").map(|()| base));
            sources.push(base.map_err(|problem| problem.at(&extends.place))?);
        }
        chain.reverse();
        Ok(chain)
    }
}
