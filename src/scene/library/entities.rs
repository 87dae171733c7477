//! Entities and prefabs, merged by name and field by field.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Library, check_cycle, check_size};
use crate::base::{Diagnostic, Fault, Name, Problems, Result, advice, limits};
use crate::data::{Node, Reader, Value, parse};
use crate::files;
use crate::scene::Blueprint;

/// The entries of `entities` or `children` lists that describe one entity, and what it inherits.
struct Sibling<'a> {
    base: Option<Rc<Blueprint>>,
    nodes: SmallVec<[&'a Node; 1]>,
}

impl Library {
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

    /// The same, for a name that was written in no file.
    pub fn prefab_named(&self, name: &str) -> Result<Rc<Blueprint>, Problems> {
        self.prefab(&Value::Text(name.into()).into())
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
            reader.note("", problem.help("give it a `script` that declares the prop").of_kind(Fault::Prop));
        }
        let mut lists = nodes.iter().filter_map(|node| node.get("children")).peekable();
        if let Some(&first) = lists.peek()
            && let Err(problem) = self.lay_children(&mut blueprint, lists, reader)
        {
            reader.note("", problem.at(&first.place));
        }
        blueprint
    }

    fn lay_children<'a>(
        &self,
        blueprint: &mut Blueprint,
        lists: impl Iterator<Item = &'a Node>,
        reader: &mut Reader,
    ) -> Result<()> {
        // Each level of children, through any number of prefabs, is a level of the native stack.
        if self.depth.get() >= limits::NESTING {
            return Err(Diagnostic::new(format!("children nest past the limit of {} in files", limits::NESTING)));
        }
        self.depth.update(|depth| depth + 1);
        blueprint.children = self.siblings(&blueprint.children, lists, reader);
        self.depth.update(|depth| depth - 1);
        blueprint.descendants = blueprint.children.iter().map(|child| child.descendants + 1).sum();
        blueprint.height = blueprint.children.iter().map(|child| child.height + 1).max().unwrap_or(0);
        check_size(blueprint.descendants + 1, blueprint.height)
            .inspect_err(|_| (blueprint.children, blueprint.descendants, blueprint.height) = (Vec::new(), 0, 0))
    }

    /// Merges lists of entities into inherited ones, by name. Two entities of one list are never merged together.
    pub(super) fn siblings<'a>(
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
            let nodes = list.items().map_err(|problem| reader.note("", problem.help("entities go in a list")));
            for node in nodes.unwrap_or_default() {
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
