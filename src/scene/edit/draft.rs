//! A scene as its author wants it: its files, with the changes that are not yet in them.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::address::{find, mark, step_to};
use super::sheet::{self, at, entries, items, masked, same};
use crate::base::{Diagnostic, Place, Result, Source};
use crate::data::{Entry, Node, Value, parse};
use crate::input::{Address, Step};
use crate::scene::{Blueprint, Library, Scene};

/// The path of an added entity's text, until it is saved.
const UNSAVED: &str = "overlay";

#[derive(Clone, Debug)]
pub enum Change {
    /// `before` is what the draft had, by which a change made meanwhile in the text is noticed.
    Set {
        path: Vec<String>,
        value: Value,
        before: Value,
    },
    Add(String),
    Remove,
}

pub struct Draft {
    pub(super) library: Rc<Library>,
    pub(super) scene: Rc<Scene>,
    /// The file to change. None if the changes go into a new file that extends the scene.
    pub(super) own: Option<Arc<Source>>,
    pub root: Part,
}

/// The scene, or an entity that a change has reached.
pub struct Part {
    pub blueprint: Rc<Blueprint>,
    /// Its fields in the files, and as they are wanted.
    pub(super) before: Value,
    pub sheet: Value,
    pub(super) is_removed: bool,
    pub(super) parts: BTreeMap<Slot, Part>,
    /// The keys of its added children, in order.
    added: Vec<u64>,
}

/// A child, by its index in the files or by the key that it was added under.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Written(usize),
    Added(u64),
}

/// An entity from the text that adds it.
pub fn blueprint_of(library: &Library, text: &str) -> Result<Rc<Blueprint>> {
    let blueprint = library.blueprint(None, &parse(&Source::new(UNSAVED, text))?);
    Ok(Rc::new(blueprint?))
}

impl Part {
    fn new(blueprint: Rc<Blueprint>, sheet: Value) -> Self {
        Self { blueprint, before: sheet.clone(), sheet, is_removed: false, parts: BTreeMap::new(), added: Vec::new() }
    }

    fn of(blueprint: &Rc<Blueprint>) -> Self {
        Self::new(blueprint.clone(), sheet::of_entity(&blueprint.fields))
    }

    /// The children that it will have once it is saved, in order.
    pub fn children(&self) -> impl Iterator<Item = (Slot, &Rc<Blueprint>, Option<&Part>)> {
        let written = self.blueprint.children.iter().enumerate();
        let written = written.map(|(index, child)| (Slot::Written(index), child));
        let added = self.added.iter().map(|key| (Slot::Added(*key), &self.parts[&Slot::Added(*key)].blueprint));
        let all = written.chain(added).map(|(slot, child)| (slot, child, self.parts.get(&slot)));
        all.filter(|(.., part)| part.is_none_or(|part| !part.is_removed))
    }

    /// The entity as it is wanted.
    pub fn edited(&self) -> Result<Blueprint> {
        let fields = sheet::read_entity(&[self.sheet.clone().into()])?;
        Ok(Blueprint { fields, children: self.edited_children()?, ..(*self.blueprint).clone() })
    }

    pub(super) fn edited_children(&self) -> Result<Vec<Rc<Blueprint>>> {
        let edited = |(_, child, part): (_, &Rc<Blueprint>, Option<&Part>)| match part {
            Some(part) => part.edited().map(Rc::new),
            None => Ok(child.clone()),
        };
        self.children().map(edited).collect()
    }

    pub fn is_changed(&self) -> bool {
        let differs = |(slot, part): (&Slot, &Part)| match slot {
            Slot::Written(_) => part.is_removed || part.is_changed(),
            Slot::Added(_) => !part.is_removed,
        };
        !same(&self.before, &self.sheet) || self.parts.iter().any(differs)
    }

    fn slot_of(&self, step: &Step) -> Option<Slot> {
        match step {
            Step::Written(sibling) => find(&self.blueprint.children, sibling).map(Slot::Written),
            Step::Added(key) => Some(Slot::Added(*key)).filter(|slot| self.parts.contains_key(slot)),
        }
    }
}

/// Whether a save may change these brackets.
pub(super) fn is_own(own: Option<&Arc<Source>>, place: &Place) -> bool {
    let is_file = |source: &Arc<Source>| own.is_some_and(|own| (&own.path, own.layer) == (&source.path, source.layer));
    place.source().is_some_and(|source| source.path == UNSAVED || is_file(source))
}

fn node_at(place: &Place) -> Option<Node> {
    let source = place.source()?;
    parse(&Source::in_layer(&source.path, source.text.get(place.span())?, source.layer, None)).ok()
}

/// The fields that it gets from other files.
pub(super) fn beneath(own: Option<&Arc<Source>>, blueprint: &Blueprint, is_scene: bool) -> Result<Value> {
    let others = blueprint.written.iter().filter(|place| !is_own(own, place));
    sheet::read(is_scene, &others.filter_map(node_at).collect::<Vec<_>>())
}

/// Whether it would still be there without its own entry.
pub(super) fn is_inherited(library: &Library, own: Option<&Arc<Source>>, blueprint: &Blueprint) -> bool {
    let Some(place) = blueprint.written.last().filter(|place| is_own(own, place)) else { return true };
    let prefab = node_at(place).and_then(|node| library.prefab(node.get("prefab")?).ok());
    blueprint.written.len() > 1 + prefab.map_or(0, |prefab| prefab.written.len())
}

fn label(blueprint: &Blueprint) -> String {
    blueprint.fields.name.as_ref().map_or("an entity".into(), |name| format!("`{name}`"))
}

/// An entity from another file is overridden by its name.
fn check_nameable(own: Option<&Arc<Source>>, siblings: &[Rc<Blueprint>], index: usize) -> Result<()> {
    let entity = &siblings[index];
    let Some(place) = entity.written.last().filter(|place| !is_own(own, place)) else { return Ok(()) };
    let fault = match &entity.fields.name {
        None => "has no name to override it by".into(),
        name if siblings[..index].iter().any(|earlier| earlier.fields.name == *name) => {
            format!("shares the name {} with an earlier one", label(entity))
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::new(format!("the entity at {place} is in another file, and {fault}"))
        .help("give it a name of its own there"))
}

fn lost(step: &Step) -> Diagnostic {
    match step {
        Step::Added(_) => Diagnostic::new("it was added where no file can hold it"),
        Step::Written(sibling) => {
            let name = sibling.name.as_ref().map_or("an unnamed entity".into(), |name| format!("`{name}`"));
            Diagnostic::new(format!("{name} has an edit, but the file has changed and it can no longer be found there"))
        }
    }
}

fn conflict(what: String) -> Diagnostic {
    Diagnostic::new(format!("{what} was changed both here and in the file"))
}

impl Draft {
    /// `in_place` says whether the scene's own file can be written to.
    pub fn new(library: Rc<Library>, scene: Rc<Scene>, in_place: bool) -> Self {
        let own = scene.written.last().and_then(Place::source).filter(|_| in_place).cloned();
        let whole =
            Blueprint { children: scene.entities.clone(), written: scene.written.clone(), ..Default::default() };
        let root = Part::new(whole.into(), sheet::of_scene(&scene.settings, &scene.environment, &scene.props));
        Self { library, scene, own, root }
    }

    /// With `to_change`, it fails for an entity that this scene's file has no way to name.
    pub fn reach(&mut self, address: &[Step], to_change: bool) -> Result<&mut Part> {
        let own = self.own.as_ref();
        address.iter().try_fold(&mut self.root, |part, step| {
            let slot = part.slot_of(step).ok_or_else(|| lost(step))?;
            if let Slot::Written(index) = slot {
                if to_change {
                    check_nameable(own, &part.blueprint.children, index)?;
                }
                part.parts.entry(slot).or_insert_with(|| Part::of(&part.blueprint.children[index]));
            }
            part.parts.get_mut(&slot).ok_or_else(|| lost(step))
        })
    }

    /// Fails, and says why, if no text could express the change. Unless it `overrules`, it also fails if the text has
    /// changed in the same place.
    pub fn apply(&mut self, address: &[Step], change: &Change, overrules: bool) -> Result<()> {
        let (library, own, is_scene) = (self.library.clone(), self.own.clone(), address.is_empty());
        match (change, address.split_last()) {
            (Change::Add(text), Some((Step::Added(key), parent))) => {
                let (parent, part) = (self.reach(parent, true)?, Part::of(&blueprint_of(&library, text)?));
                if parent.parts.insert(Slot::Added(*key), part).is_none() {
                    parent.added.push(*key);
                }
            }
            (Change::Add(_), _) => self.reach(address, true)?.is_removed = false,
            (Change::Remove, last) => {
                let part = self.reach(address, true)?;
                if !overrules && matches!(last, Some((Step::Written(seen), _)) if seen.mark != mark(&part.blueprint)) {
                    return Err(conflict(label(&part.blueprint)));
                }
                part.is_removed = true;
            }
            (Change::Set { path, value, before }, _) => {
                let part = self.reach(address, true)?;
                let now = masked(at(&part.sheet, path), value);
                if !overrules && !same(&now, before) && !same(&now, value) {
                    let owner = if is_scene { "the scene".into() } else { label(&part.blueprint) };
                    return Err(conflict(format!("`{}` of {owner}", path.join("."))));
                }
                let changed = sheet::with(&part.sheet, is_scene, path, value)?;
                if path == &["name"] && is_inherited(&library, own.as_ref(), &part.blueprint) {
                    return Err(Diagnostic::new("an inherited entity is found by its name, so it keeps it")
                        .help("rename it in the file that it comes from"));
                }
                if !is_scene || *value == Value::Nil {
                    check_additive(&beneath(own.as_ref(), &part.blueprint, is_scene)?, &changed)?;
                }
                part.sheet = changed;
            }
        }
        Ok(())
    }

    /// Where an entity is in `saved`, which this draft was written as. One that was removed counts as yet to be added.
    pub fn translate(&self, address: &[Step], saved: &Scene) -> Address {
        let (mut translated, mut part) = (Vec::new(), Some(&self.root));
        let (mut old, mut new) = (&self.root.blueprint.children, &saved.entities);
        for step in address {
            let found = match (part, step) {
                (Some(part), _) => part.slot_of(step).and_then(|wanted| {
                    let mut children = part.children().enumerate();
                    children.find_map(|(index, (slot, child, part))| (slot == wanted).then_some((index, child, part)))
                }),
                (None, Step::Written(sibling)) => find(old, sibling).map(|index| (index, &old[index], None)),
                (None, Step::Added(_)) => None,
            };
            let Some((index, child, inner)) = found.filter(|(index, ..)| *index < new.len()) else {
                translated.push(match step {
                    Step::Written(sibling) => find(old, sibling)
                        .map_or(step.clone(), |index| Step::Added(mark(&old[index]).wrapping_add(index as u64))),
                    Step::Added(_) => step.clone(),
                });
                break;
            };
            translated.push(step_to(new, index));
            (part, old, new) = (inner, &child.children, &new[index].children);
        }
        translated.extend_from_slice(&address[translated.len()..]);
        translated
    }
}

/// Tags and free names add to inherited ones, and nothing takes one away.
fn check_additive(beneath: &Value, wanted: &Value) -> Result<()> {
    let refusal = |message| Err(Diagnostic::new(message).help("change it in the file that it comes from"));
    let inherited = at(beneath, &["tags"]);
    if !items(at(wanted, &["tags"])).starts_with(items(inherited)) {
        return refusal(format!("it inherits the tags {inherited}, and a scene can only add others after them"));
    }
    for path in [&["props"][..], &["material", "params"]] {
        let (inherited, wanted) = (at(beneath, path), at(wanted, path));
        let is_missing = |entry: &&Entry| *wanted != Value::Nil && *at(wanted, &[entry.name()]) == Value::Nil;
        if let Some(entry) = entries(inherited).iter().find(is_missing) {
            return refusal(format!("it inherits `{}`, which a scene can change but not take away", entry.name()));
        }
    }
    Ok(())
}
