//! Editing a level in the running game, and saving it.

mod history;
mod panels;
mod property;
mod text;
mod window;

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use coracle::base::Entity;
use coracle::data::{Field, Value};
use coracle::files::{Files, Layer};
use coracle::runtime::{Options, Session, Subject};
use coracle::scene::edit::sheet;
use coracle::stage::Stage;
use tempfile::TempDir;

use crate::window::harness::{folder, write};

const MAIN: &str = "scenes/main.ron";

/// A game in a folder of its own, in play.
struct Bench {
    folder: TempDir,
    session: Session,
}

fn open(folder: &TempDir, options: Options) -> Session {
    let files = Files::new(Layer::open(folder.path()).unwrap());
    let session = Session::open(files, Options { listener: Some(Rc::new(|_| {})), ..options }).unwrap();
    assert!(session.problems().is_empty(), "{:?}", session.problems());
    session
}

impl Bench {
    fn new(files: &[(&str, &str)]) -> Self {
        let folder = folder(files);
        Self { session: open(&folder, Options::default()), folder }
    }

    fn path(&self) -> PathBuf {
        self.folder.path().join(MAIN)
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.path()).unwrap()
    }

    /// As a text editor would, with no reload.
    fn retype(&self, from: &str, to: &str) {
        assert!(self.text().contains(from));
        write(&self.path(), self.text().replacen(from, to, 1));
    }

    fn reload(&mut self) {
        self.session.reload();
        self.session.work(Duration::MAX);
    }

    /// By name. The empty name is the scene.
    fn subject(&self, name: &str) -> Subject {
        let entity = self.session.runtime().stage().world.find(name);
        assert!(entity.is_some() || name.is_empty(), "there is no {name}");
        entity.map_or(Subject::SCENE, |entity| self.session.subject(entity))
    }

    /// By its place in the order of slots.
    fn nth(&self, index: usize) -> Subject {
        let entity = self.session.runtime().stage().world.entities().nth(index).unwrap();
        self.session.subject(entity)
    }

    #[track_caller]
    fn set(&mut self, name: &str, path: &str, value: &str) {
        self.set_on(&self.subject(name), path, value);
    }

    #[track_caller]
    fn set_on(&mut self, subject: &Subject, path: &str, value: &str) {
        self.session.set_field(subject, &path.split('.').collect::<Vec<_>>(), &sheet::typed(value).unwrap()).unwrap();
    }

    fn get(&mut self, name: &str, path: &str) -> String {
        let fields = self.session.fields_of(&self.subject(name)).unwrap();
        sheet::at(&fields, &path.split('.').collect::<Vec<_>>()).to_string()
    }

    /// Returns the new text.
    #[track_caller]
    fn save(&mut self) -> String {
        self.session.save_scene(false).unwrap();
        self.reload();
        assert!(self.session.problems().is_empty(), "{:?}", self.session.problems());
        self.text()
    }

    fn play(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.session.tick(Vec::new());
            self.session.work(Duration::MAX);
        }
    }

    fn seek(&mut self, tick: u64) {
        self.session.seek(tick);
        self.session.work(Duration::MAX);
        assert_eq!(self.session.timeline().tick, tick);
    }

    fn world(&self) -> String {
        dump(&self.session)
    }

    /// What a new run of the files gives.
    fn saved_world(&self) -> String {
        dump(&open(&self.folder, Options::default()))
    }
}

/// The settings and every entity, whatever their order.
fn dump(session: &Session) -> String {
    fn lines(stage: &Stage, entities: impl Iterator<Item = Entity>, indent: &str) -> String {
        let line = |entity| {
            let mut fields = stage.describe(entity);
            fields.props.iter_mut().for_each(|props| Rc::make_mut(props).sort_by_key(|prop| prop.name().to_owned()));
            let written = sheet::of_entity(&fields);
            let set = sheet::entries(&written).iter().filter(|entry| entry.value.value != Value::Nil);
            let children = lines(stage, stage.world.children(entity), &format!("{indent}  "));
            format!("{indent}{}\n{children}", Value::Map(set.cloned().collect()))
        };
        let mut lines: Vec<String> = entities.filter(|entity| !stage.is_spare_camera(*entity)).map(line).collect();
        lines.sort();
        lines.concat()
    }
    let stage = session.runtime().stage();
    let roots = stage.world.entities().filter(|entity| stage.world.parent(*entity).is_none());
    format!("{} {}\n{}", stage.settings.write(), stage.environment.write(), lines(&stage, roots, ""))
}
