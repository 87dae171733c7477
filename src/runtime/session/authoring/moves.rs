//! The edits that a designer can make, each as the moves that do it and the moves that undo it.

use std::rc::Rc;

use super::undo::{Act, Entry, Move};
use super::{Session, Subject};
use crate::base::{Entity, Name, Result};
use crate::data::{Field, Value};
use crate::input::Step;
use crate::runtime::author::gone;
use crate::scene::Blueprint;
use crate::scene::edit::sheet::{self, at, masked, same};
use crate::scene::edit::{blueprint_of, describe};
use crate::stage::Stage;

/// A value that is being dragged. The game has it, and the recording does not.
pub struct Gesture {
    subject: Subject,
    path: Vec<String>,
    /// The subject's fields when it began.
    before: Value,
    /// The props that it had been given then, which leaves out those that have their defaults.
    given: Value,
    value: Value,
}

impl Gesture {
    /// Each field that changes, its value before, and its value after.
    fn sets(&self) -> Vec<(Vec<String>, Value, Value)> {
        let (before, aim) = (at(&self.before, &self.path), at(&self.before, &["look_at"]));
        let other = |name: &str, after: &Value| (vec![name.into()], at(&self.before, &[name]).clone(), after.clone());
        let whole = (self.path.clone(), before.clone(), self.value.clone());
        let sparse = sheet::sparse(before, &self.value);
        let own = (self.path.clone(), masked(before, &sparse), sparse);
        match self.path[0].as_str() {
            "position" if *aim != Value::Nil => vec![other("look_at", aim), own, other("look_at", aim)],
            "rotation" if *aim != Value::Nil => vec![other("look_at", &Value::Nil), whole],
            "look_at" if *aim == Value::Nil || self.value == Value::Nil => {
                vec![other("rotation", at(&self.before, &["rotation"])), whole]
            }
            "script" => vec![(vec!["props".into()], self.given.clone(), Value::Nil), whole],
            "props" if *at(&self.given, &self.path[1..]) == Value::Nil => {
                vec![(self.path.clone(), Value::Nil, Value::Nil), whole]
            }
            "props" | "look_at" => vec![whole],
            _ => vec![own],
        }
    }
}

impl Session {
    /// Changes a field of the scene or an entity, as one step. `path` is such as `["body", "bounce"]`.
    pub fn set_field(&mut self, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        let dragged = self.drag_field(subject, path, value);
        self.end_drag().and(dragged)
    }

    /// As `set_field`, but the step stays open, and the game waits, until `end_drag`.
    pub fn drag_field(&mut self, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        if self.authoring.gesture.as_ref().is_some_and(|open| open.subject != *subject || open.path != path) {
            self.end_drag()?;
        }
        self.prepare_to_edit()?;
        let (before, given) = match &self.authoring.gesture {
            Some(open) => (open.before.clone(), open.given.clone()),
            None => {
                let fields = self.fields_of(subject).ok_or_else(gone)?;
                (fields, at(&self.runtime.sheet(self.locate(subject)), &["props"]).clone())
            }
        };
        let changed = sheet::with(&before, *subject == Subject::SCENE, path, value)?;
        // A field of a component that is not there brings the component, and an undo takes that away again.
        let path = if path[0] != "props" && *at(&before, &path[..1]) == Value::Nil { &path[..1] } else { path };
        let value = at(&changed, path).clone();
        let path = path.iter().map(ToString::to_string).collect();
        let (gesture, last) =
            (Gesture { subject: subject.clone(), path, before, given, value }, self.authoring.gesture.take());
        last.iter().for_each(|last| _ = self.show(last, false));
        let shown = self.show(&gesture, true);
        if shown.is_ok() {
            self.authoring.gesture = Some(gesture);
        } else {
            _ = self.show(&gesture, false);
            last.iter().for_each(|last| _ = self.show(last, true));
            self.authoring.gesture = last;
        }
        shown
    }

    /// Gives the game a gesture's value, or takes it back. A script starts only once, so that waits for the gesture's end.
    fn show(&mut self, gesture: &Gesture, forward: bool) -> Result<()> {
        let mut sets = if gesture.path == ["script"] { Vec::new() } else { gesture.sets() };
        if !forward {
            sets.reverse();
        }
        self.revision += 1;
        sets.into_iter().try_for_each(|(path, before, after)| {
            let act = Act::Set { path, live: if forward { after } else { before }, written: Value::Nil };
            let (target, deed) = self.deed_of(&gesture.subject, &act)?;
            self.runtime.author(0, &target, &deed)
        })
    }

    /// Takes back the value that is being dragged.
    pub fn cancel_drag(&mut self) {
        let Some(gesture) = self.authoring.gesture.take() else { return };
        _ = self.show(&gesture, false);
        // Physics was told that the entity jumped, so a replay must tell it too.
        for (path, live, _) in gesture.sets().into_iter().rev().filter(|_| gesture.path != ["script"]) {
            _ = self.act(&gesture.subject, &Act::Set { path, live, written: Value::Nil }, false);
        }
    }

    pub fn end_drag(&mut self) -> Result<()> {
        let Some(gesture) = self.authoring.gesture.take_if(|open| !same(at(&open.before, &open.path), &open.value))
        else {
            self.cancel_drag();
            return Ok(());
        };
        _ = self.show(&gesture, false);
        let subject = &gesture.subject;
        let written = match subject {
            Subject::Placed(address) => self.draft().reach(address, false).map(|part| part.sheet.clone()).ok(),
            Subject::Spawned { .. } => None,
        };
        let (mut forward, mut backward) = (Vec::new(), Vec::new());
        for (path, before, after) in gesture.sets() {
            let was = written.as_ref().map_or(before.clone(), |written| masked(at(written, &path), &after));
            // A field that is set to what it has is only there for the game, unless it takes over from a `look_at`.
            let is_passive = path != gesture.path && before == after && gesture.value != Value::Nil;
            let wanted = if is_passive { was.clone() } else { after.clone() };
            let set =
                |live, written| Move { subject: subject.clone(), act: Act::Set { path: path.clone(), live, written } };
            forward.push(set(after, wanted));
            backward.insert(0, set(before, was));
        }
        let label = format!("{} of {}", gesture.path.join("."), self.label(subject));
        self.begin_entry(Entry::new(label, forward, backward))
    }

    /// Adds an entity from its RON fields, and selects it. It gets a name that nothing else has.
    pub fn add_entity(&mut self, parent: &Subject, fields: &str) -> Result<()> {
        let blueprint = blueprint_of(&self.runtime.stage().library, fields)?;
        self.add_blueprint("add", parent, Rc::unwrap_or_clone(blueprint))
    }

    /// The copy is of the entity as it is written, at the place where it now is.
    pub fn duplicate(&mut self, subject: &Subject) -> Result<()> {
        self.end_drag()?;
        let entity = self.locate(subject).ok_or_else(gone)?;
        let mut blueprint = self.blueprint(subject, entity);
        blueprint.fields.position = self.runtime.stage().world.position(entity);
        self.add_blueprint("duplicate as", &self.parent_of(entity), blueprint)
    }

    pub fn delete(&mut self, subject: &Subject) -> Result<()> {
        self.end_drag()?;
        self.prepare_to_edit()?;
        let entity = self.locate(subject).ok_or_else(gone)?;
        let blueprint = self.blueprint(subject, entity);
        let text = describe(&self.runtime.stage().library, &blueprint).to_string();
        let backward = Move { subject: subject.clone(), act: Act::Add { text, parent: self.parent_of(entity) } };
        let forward = Move { subject: subject.clone(), act: Act::Remove };
        self.begin_entry(Entry::new(format!("delete {}", self.label(subject)), vec![forward], vec![backward]))?;
        self.select(Subject::SCENE);
        Ok(())
    }

    fn add_blueprint(&mut self, verb: &str, parent: &Subject, mut blueprint: Blueprint) -> Result<()> {
        self.end_drag()?;
        self.prepare_to_edit()?;
        let name = self.free_name(&blueprint);
        blueprint.fields.name = Some(name.clone());
        let text = describe(&self.runtime.stage().library, &blueprint).to_string();
        let key = self.next_number();
        let subject = match parent {
            Subject::Placed(address) => Subject::Placed([&address[..], &[Step::Added(key)]].concat()),
            // It learns its id when it is made.
            Subject::Spawned { .. } => Subject::Spawned { id: key, era: Default::default() },
        };
        let forward = Move { subject: subject.clone(), act: Act::Add { text, parent: parent.clone() } };
        self.begin_entry(Entry::new(format!("{verb} {name}"), vec![forward], vec![Move { subject, act: Act::Remove }]))
    }

    fn free_name(&self, blueprint: &Blueprint) -> Name {
        let mesh = if let Value::Text(mesh) = blueprint.fields.mesh.write() { Some(mesh) } else { None };
        let known = blueprint.fields.name.as_ref().or(blueprint.prefab.as_ref()).or(mesh.as_ref());
        let known = known.and_then(|name| name.rsplit('/').next()?.split('.').next()).unwrap_or("entity");
        let stem = known.rsplit_once('_').filter(|(_, end)| end.parse::<u32>().is_ok()).map_or(known, |(stem, _)| stem);
        let stage = self.runtime.stage();
        let written: rustc_hash::FxHashSet<_> =
            stage.scene.entities.iter().flat_map(|root| &root.fields.name).collect();
        let mut names = [Name::from(known)].into_iter().chain((2..).map(|number| format!("{stem}_{number}").into()));
        names.find(|name| stage.world.find(name).is_none() && !written.contains(name)).unwrap_or_default()
    }

    fn parent_of(&self, entity: Entity) -> Subject {
        self.runtime.stage().world.parent(entity).map_or(Subject::SCENE, |parent| self.subject(parent))
    }

    /// The entity as its author has it, or as it is if a script made it.
    fn blueprint(&mut self, subject: &Subject, entity: Entity) -> Blueprint {
        let written = match subject {
            Subject::Placed(address) => self.draft().reach(address, false).and_then(|part| part.edited()).ok(),
            Subject::Spawned { .. } => None,
        };
        written.unwrap_or_else(|| as_it_is(&self.runtime.stage(), entity))
    }

    fn label(&self, subject: &Subject) -> String {
        self.locate(subject).map_or("the scene".into(), |entity| self.runtime.stage().label(entity).into())
    }
}

fn as_it_is(stage: &Stage, entity: Entity) -> Blueprint {
    Blueprint {
        fields: stage.describe(entity),
        children: stage.world.children(entity).map(|child| as_it_is(stage, child).into()).collect(),
        ..stage.world.origin(entity).map(|origin| (**origin).clone()).unwrap_or_default()
    }
}
