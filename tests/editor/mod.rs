//! Editing a level in the running game, and saving it.

mod debugging;
mod history;
mod overlay;
mod panels;
mod property;
mod quitting;
mod recovery;
mod text;
mod window;

use std::cell::RefCell;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use coracle::app::native_platform;
use coracle::base::{Entity, Result};
use coracle::data::{Field, Value};
use coracle::editor::authoring::{EditSummary, OnConflict, RestoreReport, Subject};
use coracle::editor::{Editor, RunKind};
use coracle::files::{Files, Layer};
use coracle::platform::Platform;
use coracle::runtime::{Message, Options, Session};
use coracle::scene::edit::sheet;
use coracle::stage::Stage;
use tempfile::TempDir;

use crate::support::seek;
use crate::window::harness::{folder, write};

const MAIN: &str = "scenes/main.ron";

/// A game in a folder of its own, in play.
struct Bench {
    folder: Rc<TempDir>,
    /// Stands for the folder that holds each game's data folder.
    data_home: Rc<TempDir>,
    session: Session,
    editor: Editor,
    /// The notes and problems that would have gone to standard error.
    notes: Rc<RefCell<String>>,
}

fn open(folder: &TempDir, options: Options) -> Session {
    let files = Files::new(Layer::open(&native_platform().disk, folder.path()).unwrap());
    let session =
        Session::open(native_platform(), files, Options { listener: Some(Rc::new(|_| {})), ..options }).unwrap();
    assert!(session.reporter.problems().is_empty(), "{:?}", session.reporter.problems());
    session
}

impl Bench {
    fn new(files: &[(&str, &str)]) -> Self {
        let bench = Self::start(Rc::new(folder(files)), Rc::new(folder(&[])), Editor::default());
        assert!(bench.session.reporter.problems().is_empty(), "{:?}", bench.session.reporter.problems());
        bench
    }

    /// As `new`, with the editor that a window has.
    fn in_window(files: &[(&str, &str)]) -> Self {
        Self::start(Rc::new(folder(files)), Rc::new(folder(&[])), Editor::for_window(RunKind::Interactive))
    }

    fn start(folder: Rc<TempDir>, data_home: Rc<TempDir>, mut editor: Editor) -> Self {
        let notes: Rc<RefCell<String>> = Rc::default();
        let heard = notes.clone();
        let listener = Rc::new(move |message: Message| match message {
            Message::Note(note) => *heard.borrow_mut() += &format!("{note}\n"),
            Message::Problem(problem) => *heard.borrow_mut() += &format!("{problem}\n"),
            Message::Printed(_) => {}
        });

        let platform = Platform { data_home: Some(data_home.path().into()), ..native_platform() };
        let files = Files::new(Layer::open(&platform.disk, folder.path()).unwrap());
        let options = Options { listener: Some(listener), has_overlay: true, has_player: true, ..Options::default() };
        let mut session = Session::open(platform, files, options).unwrap();
        editor.update(&mut session);
        Self { folder, data_home, session, editor, notes }
    }

    /// Starts the same game again in a window, while this run goes on.
    fn second_copy(&self) -> Self {
        Self::start(self.folder.clone(), self.data_home.clone(), Editor::for_window(RunKind::Interactive))
    }

    /// Ends this run with no warning, and starts the game again in a window.
    fn crash(self) -> Self {
        self.crash_into(Editor::for_window(RunKind::Interactive))
    }

    fn crash_into(self, editor: Editor) -> Self {
        let folder = self.folder.clone();
        let data_home = self.data_home.clone();
        drop(self);
        Self::start(folder, data_home, editor)
    }

    /// Returns the files under the data folder, apart from locks.
    fn data_files(&self) -> Vec<PathBuf> {
        let entries = walkdir::WalkDir::new(self.data_home.path()).into_iter().flatten();
        let files = entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.path().to_owned());
        files.filter(|path| path.extension().is_none_or(|extension| extension != "lock")).collect()
    }

    /// Returns the labels of the edits on offer from earlier runs.
    fn offered(&self) -> Vec<String> {
        self.editor.authoring.recovery_offer().unwrap_or_default().labels
    }

    fn restore(&mut self) -> RestoreReport {
        self.editor.authoring.restore_offered_edits(&mut self.session);
        self.editor.authoring.take_restore_report().unwrap()
    }

    fn go_to(&mut self, scene: &str) {
        self.run_console(&format!("scene.load('{scene}')")).unwrap();
        self.play(2);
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
        self.session.advance_rebuild(Duration::MAX);
    }

    /// By name. The empty name is the scene.
    fn subject(&self, name: &str) -> Subject {
        let entity = self.session.runtime().stage().world.find(name);
        assert!(entity.is_some() || name.is_empty(), "there is no {name}");
        Subject::of_entity_or_scene(&self.session, entity)
    }

    /// By its place in the order of slots.
    fn nth(&self, index: usize) -> Subject {
        let entity = self.session.runtime().stage().world.entities().nth(index).unwrap();
        Subject::of(&self.session, entity)
    }

    #[track_caller]
    fn set(&mut self, name: &str, path: &str, value: &str) {
        self.set_on(&self.subject(name), path, value);
    }

    #[track_caller]
    fn set_on(&mut self, subject: &Subject, path: &str, value: &str) {
        self.set_field(subject, &path.split('.').collect::<Vec<_>>(), &sheet::parse_user_input(value).unwrap())
            .unwrap();
    }

    fn get(&mut self, name: &str, path: &str) -> String {
        let fields = self.fields_of(&self.subject(name)).unwrap();
        sheet::at(&fields, &path.split('.').collect::<Vec<_>>()).to_string()
    }

    /// Returns the new text.
    #[track_caller]
    fn save(&mut self) -> String {
        self.save_scene(OnConflict::Fail).unwrap();
        self.reload();
        assert!(self.session.reporter.problems().is_empty(), "{:?}", self.session.reporter.problems());
        self.text()
    }

    fn play(&mut self, ticks: u64) {
        for _ in 0..ticks {
            self.editor.tick(&mut self.session, Vec::new());
            self.session.advance_rebuild(Duration::MAX);
        }
    }

    fn seek(&mut self, tick: u64) {
        seek(&mut self.session, tick);
    }

    fn world(&self) -> String {
        dump(&self.session)
    }

    /// What a new run of the files gives.
    fn saved_world(&self) -> String {
        dump(&open(&self.folder, Options::default()))
    }
}

/// The editor's commands, on the bench's session.
impl Bench {
    fn set_field(&mut self, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        self.editor.authoring.set_field(&mut self.session, subject, path, value)
    }

    fn drag_field(&mut self, subject: &Subject, path: &[&str], value: &Value) -> Result<()> {
        self.editor.authoring.drag_field(&mut self.session, subject, path, value)
    }

    fn end_drag(&mut self) -> Result<()> {
        self.editor.authoring.end_drag(&mut self.session)
    }

    fn cancel_drag(&mut self) {
        self.editor.authoring.cancel_drag(&mut self.session);
    }

    fn add_entity(&mut self, parent: &Subject, fields: &str) -> Result<()> {
        self.editor.authoring.add_entity(&mut self.session, parent, fields)
    }

    fn duplicate(&mut self, subject: &Subject) -> Result<()> {
        self.editor.authoring.duplicate(&mut self.session, subject)
    }

    fn delete(&mut self, subject: &Subject) -> Result<()> {
        self.editor.authoring.delete(&mut self.session, subject)
    }

    fn undo(&mut self) -> Result<String> {
        self.editor.authoring.undo(&mut self.session)
    }

    fn redo(&mut self) -> Result<String> {
        self.editor.authoring.redo(&mut self.session)
    }

    fn run_console(&mut self, line: &str) -> Result<Vec<String>> {
        self.editor.authoring.run_console(&mut self.session, line)
    }

    fn save_scene(&mut self, on_conflict: OnConflict) -> Result<Option<PathBuf>> {
        self.editor.authoring.save_scene(&mut self.session, on_conflict)
    }

    fn selected(&mut self) -> Subject {
        self.editor.authoring.selected(&self.session)
    }

    fn fields_of(&self, subject: &Subject) -> Option<Value> {
        self.editor.authoring.fields_of(&self.session, subject)
    }

    fn summary(&self) -> EditSummary {
        self.editor.authoring.summary(&self.session)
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
        let mut lines: Vec<String> = entities.filter(|entity| !stage.is_fallback_camera(*entity)).map(line).collect();
        lines.sort();
        lines.concat()
    }
    let stage = session.runtime().stage();
    let roots = stage.world.entities().filter(|entity| stage.world.parent(*entity).is_none());
    format!("{} {}\n{}", stage.settings.write(), stage.environment.write(), lines(&stage, roots, ""))
}
