use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::{Blueprint, Manifest, ModManifest, Scene, Settings};
use crate::assets::Assets;
use crate::base::{Diagnostic, Name, Problems, Result, Source, advice, limits};
use crate::data::{Node, Reader, Value, parse};
use crate::files::{self, Files};
use crate::frame::Material;

/// Reads scenes and prefabs from one set of files, and keeps what it has read.
pub struct Library {
    pub files: Files,
    pub assets: Rc<Assets>,
    scenes: RefCell<FxHashMap<Name, Rc<Scene>>>,
    prefabs: RefCell<FxHashMap<PrefabKey, Result<Rc<Blueprint>, Problems>>>,
    /// The scripts that are known to exist.
    scripts: RefCell<FxHashSet<Name>>,
    spare: Cell<Blueprint>,
    /// How many lists of children are being read, one inside another.
    depth: Cell<usize>,
    listings: OnceCell<Vec<(Name, Name)>>,
    /// The prefabs being read, outermost first.
    reading: RefCell<Vec<Arc<Source>>>,
}

/// A name, and the layer of a mod's prefab that builds on its own name.
type PrefabKey = (Name, Option<usize>);

/// The entries of `entities` or `children` lists that describe one entity, and what it inherits.
struct Sibling<'a> {
    base: Option<Rc<Blueprint>>,
    nodes: SmallVec<[&'a Node; 1]>,
}

impl Library {
    pub fn new(files: Files) -> Self {
        Self::with_assets(Assets::new(files.clone()), files)
    }

    /// The library of a rescan of the files.
    pub fn reloaded(&self, files: Files) -> Self {
        Self::with_assets(self.assets.reloaded(files.clone()), files)
    }

    /// As `reloaded`, where only scenes have changed. Living entities go on sharing their prefabs with it.
    pub fn with_same_prefabs(&self, files: Files) -> Self {
        Self { prefabs: self.prefabs.clone(), ..self.reloaded(files) }
    }

    fn with_assets(assets: Assets, files: Files) -> Self {
        Self {
            files,
            assets: Rc::new(assets),
            scenes: RefCell::default(),
            prefabs: RefCell::default(),
            listings: OnceCell::new(),
            scripts: RefCell::default(),
            spare: Cell::default(),
            depth: Cell::new(0),
            reading: RefCell::default(),
        }
    }

    /// Ends a read: loads the assets that it named, and gives `value` if nothing was wrong.
    #[inline]
    pub fn finish<T>(&self, mut reader: Reader, value: T) -> Result<T, Problems> {
        for reference in &reader.references {
            if let Err(problem) = self.assets.check(reference) {
                reader.problems.push(problem);
            }
        }
        reader.problems.or(value)
    }

    /// Holds a material's `params` against its shader. A broken shader is reported by `finish`.
    pub fn check_material(&self, material: &Material, reader: &mut Reader) {
        if let Some(path) = material.shader.as_ref().filter(|path| self.assets.shader(path).is_ok())
            && let Err(problem) = self.assets.check_params(path, &material.params)
        {
            reader.note("", problem);
        }
    }

    pub fn manifest(&self) -> Result<Manifest, Problems> {
        let mut reader = Reader::default();
        let manifest = Manifest::read_from(&self.files, &mut reader);
        self.finish(reader, manifest)
    }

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
        let own = chain
            .iter()
            .filter(|node| node.place.source().and_then(|source| files::SCENE.name_of(&source.path)) == Some(name));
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
            let is_own = node.place.source().and_then(|source| files::SCENE.name_of(&source.path)) == Some(name);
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

    /// The prefab that `name` names.
    pub fn prefab(&self, name: &Node) -> Result<Rc<Blueprint>, Problems> {
        let (text, asker) = (name.text()?, name.place.source());
        let own_layer = asker.filter(|asker| files::PREFAB.name_of(&asker.path) == Some(text)).map(|asker| asker.layer);
        let key = (text.clone(), own_layer);
        if let Some(known) = self.prefabs.borrow().get(&key) {
            return known.clone();
        }
        let source = self.files.named(&files::PREFAB, text, asker.map(Arc::as_ref));
        let source = source.and_then(|source| check_cycle(&self.reading.borrow(), &source, "prefab").map(|()| source));
        let source = source.map_err(|problem| problem.at(&name.place))?;
        self.reading.borrow_mut().push(source.clone());
        let read = parse(&source).map_err(Problems::from).and_then(|node| self.blueprint(None, &node));
        self.reading.borrow_mut().pop();
        let read = read.map(|blueprint| Rc::new(Blueprint { prefab: Some(text.clone()), ..blueprint }));
        self.prefabs.borrow_mut().insert(key, read.clone());
        read
    }

    /// One entity from its fields, laid over `base`.
    pub fn blueprint(&self, base: Option<&Blueprint>, node: &Node) -> Result<Blueprint, Problems> {
        let mut reader = Reader::default();
        let blueprint = self.entity(base, &[node], &mut reader);
        self.finish(reader, blueprint)
    }

    /// Takes back a blueprint that has served, so that the next needs no memory of its own.
    pub fn recycle(&self, blueprint: Blueprint) {
        self.spare.set(blueprint);
    }

    fn check_script(&self, name: &Name) -> Result<()> {
        if !self.scripts.borrow().contains(name) {
            self.files.named(&files::SCRIPT, name, None)?;
            self.scripts.borrow_mut().insert(name.clone());
        }
        Ok(())
    }

    fn entity(&self, base: Option<&Blueprint>, nodes: &[&Node], reader: &mut Reader) -> Blueprint {
        let prefab = nodes.iter().rev().find_map(|node| node.get("prefab")).filter(|name| name.value != Value::Nil);
        let names_prefab = prefab.is_some();
        let prefab =
            prefab.and_then(|name| self.prefab(name).map_err(|problems| reader.problems.extend(problems)).ok());
        let mut blueprint =
            prefab.as_deref().or(base).map_or_else(Blueprint::default, |base| base.copy_into(self.spare.take()));
        for node in nodes {
            // Only Lua can name a parent, and the caller attaches it.
            let from_file = node.place.source().is_some();
            blueprint.fields.lay(node, reader, if from_file { &[] } else { &["parent"] });
            if from_file {
                blueprint.written.reserve_exact(1);
                blueprint.written.push(node.place.clone());
            }
            if let Some(script @ Node { value: Value::Text(name), .. }) = node.get("script") {
                blueprint.script_place = script.place.clone();
                if let Err(problem) = self.check_script(name) {
                    reader.note("", problem.at(&script.place));
                }
            }
        }
        if nodes.iter().any(|node| node.get("material").is_some()) {
            blueprint.fields.material.iter().for_each(|material| self.check_material(material, reader));
        }
        // A prefab that could not be read may well have a script.
        let is_whole = names_prefab == prefab.is_some();
        if let (true, None, Some(prop)) = (is_whole, &blueprint.fields.script, blueprint.fields.props().first()) {
            let problem =
                prop.key.error(format!("the prop `{}` is not declared, as this entity has no script", prop.name()));
            reader.note("", problem.help("give it a `script` that declares the prop"));
        }
        let mut lists = nodes.iter().filter_map(|node| node.get("children")).peekable();
        if let Some(&first) = lists.peek() {
            // Each level of children, through any number of prefabs, is a level of the native stack.
            if self.depth.get() >= limits::NESTING {
                reader.note("", first.error(format!("children nest past the limit of {} in files", limits::NESTING)));
                return blueprint;
            }
            self.depth.update(|depth| depth + 1);
            blueprint.children = self.siblings(&blueprint.children, lists, reader);
            self.depth.update(|depth| depth - 1);
            blueprint.descendants = blueprint.children.iter().map(|child| child.descendants + 1).sum();
            blueprint.height = blueprint.children.iter().map(|child| child.height + 1).max().unwrap_or(0);
            if let Err(problem) = check_size(blueprint.descendants + 1, blueprint.height) {
                reader.note("", problem.at(&first.place));
                (blueprint.children, blueprint.descendants, blueprint.height) = (Vec::new(), 0, 0);
            }
        }
        blueprint
    }

    /// Merges lists of entities into inherited ones, by name. Two entities of one list are never merged together.
    fn siblings<'a>(
        &self,
        inherited: &[Rc<Blueprint>],
        lists: impl Iterator<Item = &'a Node>,
        reader: &mut Reader,
    ) -> Vec<Rc<Blueprint>> {
        let inherit = |base: &Rc<Blueprint>| Some(Sibling { base: Some(base.clone()), nodes: SmallVec::new() });
        let mut siblings: Vec<Option<Sibling>> = inherited.iter().map(inherit).collect();
        for list in lists {
            let named = siblings
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(at, sibling)| Some((self.name_of(sibling.as_ref()?)?, at)));
            let mut earlier: FxHashMap<Name, usize> = named.collect();
            for node in list
                .items()
                .map_err(|problem| reader.note("", problem.help("entities go in a list")))
                .unwrap_or_default()
            {
                let name = node.get("name").and_then(|name| name.text().ok());
                let mut remove = false;
                node.get("remove").inspect(|flag| reader.read("remove", &mut remove, flag));
                match (name.and_then(|name| earlier.remove(name)), remove) {
                    (Some(at), true) => siblings[at] = None,
                    (Some(at), false) => siblings[at].iter_mut().for_each(|sibling| sibling.nodes.push(node)),
                    (None, false) => siblings.push(Some(Sibling { base: None, nodes: smallvec![node] })),
                    (None, true) => {
                        let name = name.map_or("", Name::as_str);
                        let mut known: Vec<&Name> = earlier.keys().collect();
                        known.sort();
                        let problem = node.error(format!("there is no inherited entity named {name:?} to remove"));
                        reader.note("", problem.help(advice(name, known)));
                    }
                }
            }
        }
        let resolve = |sibling: Sibling| match sibling.base {
            Some(base) if sibling.nodes.is_empty() => base,
            base => Rc::new(self.entity(base.as_deref(), &sibling.nodes, reader)),
        };
        siblings.into_iter().flatten().map(resolve).collect()
    }

    fn name_of(&self, sibling: &Sibling) -> Option<Name> {
        let written = sibling.nodes.iter().find_map(|node| node.get("name")?.text().ok().cloned());
        let from_prefab = || self.prefab(sibling.nodes.first()?.get("prefab")?).ok()?.fields.name.clone();
        written.or_else(|| sibling.base.as_ref()?.fields.name.clone()).or_else(from_prefab)
    }
}

fn check_cycle(chain: &[Arc<Source>], next: &Source, field: &str) -> Result<()> {
    if let Some(start) = chain.iter().position(|source| source.path == next.path && source.layer == next.layer) {
        let paths: Vec<&str> =
            chain[start..].iter().map(|source| source.path.as_str()).chain([next.path.as_str()]).collect();
        return Err(Diagnostic::new(format!("`{field}` forms a cycle: {}", paths.join(" -> ")))
            .help("remove one of these links"));
    }
    if chain.len() >= limits::NESTING {
        return Err(Diagnostic::new(format!("`{field}` nests past the limit of {} files", limits::NESTING)));
    }
    Ok(())
}

fn check_size(entities: usize, height: usize) -> Result<()> {
    let message = match (entities > limits::ENTITIES, height > limits::HIERARCHY_DEPTH) {
        (true, _) => format!("this expands to more than the limit of {} entities", limits::ENTITIES),
        (_, true) => format!("children nest past the limit of {}", limits::HIERARCHY_DEPTH),
        _ => return Ok(()),
    };
    Err(Diagnostic::new(message).help("look for prefabs that each hold many copies of the next"))
}
