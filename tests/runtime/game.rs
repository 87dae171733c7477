//! A game in a temporary folder, played in this process or by the real binary.

use std::cell::RefCell;
use std::path::Path;
use std::process::{Command, Output};
use std::rc::Rc;
use std::time::Duration;

use coracle::app::native_platform;
use coracle::files::{Files, Layer};
use coracle::input::{Button, Click, Event, WidgetChange};
use coracle::platform::Platform;
use coracle::runtime::{Message, Options, Session};
use glam::Vec2;
use tempfile::TempDir;

use crate::support::seek;

pub struct Folder(TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| folder.write(path, text));
        folder
    }

    /// A scene whose script is `scripts/main.lua`.
    pub fn with_script(script: &str) -> Self {
        Self::with(&[("scenes/main.ron", r#"(script: "main")"#), ("scripts/main.lua", script)])
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }

    pub fn files(&self) -> Files {
        Files::new(Layer::open(&native_platform().disk, self.path()).unwrap())
    }

    /// The binary, in this folder, with its data under `data`, and at most 4 GiB and 60 s of processor time.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new("sh");
        command.arg("-c").arg(format!("ulimit -v 4194304; ulimit -t 60; exec \"$0\" {arguments}"));
        command
            .arg(env!("CARGO_BIN_EXE_coracle"))
            .current_dir(self.path())
            .env("XDG_DATA_HOME", self.path().join("data"));
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        let Output { status, stdout, stderr } =
            self.command(&format!("run . --headless {arguments}")).output().unwrap();
        Ran { status: status.code(), out: String::from_utf8(stdout).unwrap(), err: String::from_utf8(stderr).unwrap() }
    }

    pub fn play(self) -> Game {
        let files = self.files();
        Game::new(self, files, Options { has_overlay: true, ..Options::default() })
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    #[track_caller]
    pub fn fails_with(&self, parts: &[&str]) {
        assert_eq!(self.status, Some(1), "{self:?}");
        has_all(&self.err, parts);
    }
}

#[track_caller]
pub fn has_all(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}

pub struct Game {
    pub folder: Folder,
    pub session: Session,
    /// What was printed, and what was reported.
    heard: Rc<RefCell<[String; 2]>>,
}

impl Game {
    pub fn new(folder: Folder, files: Files, options: Options) -> Self {
        Self::on(native_platform(), folder, files, options)
    }

    pub fn on(platform: Platform, folder: Folder, files: Files, options: Options) -> Self {
        let heard = Rc::<RefCell<[String; 2]>>::default();
        let ears = heard.clone();
        let listener = move |message: Message| match message {
            Message::Printed(text) => ears.borrow_mut()[0] += text,
            Message::Problem(problem) => ears.borrow_mut()[1] += &format!("{problem}\n"),
            Message::Note(note) => ears.borrow_mut()[1] += &format!("{note}\n"),
        };
        let session = Session::open(platform, files, Options { listener: Some(Rc::new(listener)), ..options }).unwrap();
        Self { folder, session, heard }
    }

    pub fn printed(&self) -> String {
        std::mem::take(&mut self.heard.borrow_mut()[0])
    }

    pub fn reported(&self) -> String {
        std::mem::take(&mut self.heard.borrow_mut()[1])
    }

    /// Returns the last line printed.
    pub fn step(&mut self, ticks: usize) -> String {
        (0..ticks).for_each(|_| self.session.tick(Vec::new()));
        self.printed().lines().last().unwrap_or_default().into()
    }

    #[track_caller]
    pub fn seek(&mut self, tick: u64) {
        seek(&mut self.session, tick);
    }

    pub fn click(&mut self, x: f32, y: f32) {
        let click = Click { button: Button::MOUSE_LEFT, at: Vec2::new(x, y), aspect: 16.0 / 9.0, blend: 1.0 };
        self.session.tick(vec![Event::Click(click)]);
    }

    pub fn press(&mut self, id: &str) {
        self.session.tick(vec![Event::Widget { id: id.into(), change: WidgetChange::Pressed }]);
    }

    pub fn key(&mut self, name: &str, down: bool) {
        self.session.tick(vec![Event::Button(Button::named(name).unwrap(), down)]);
    }

    /// Returns what was reported.
    pub fn save(&mut self, path: &str, text: &str) -> String {
        self.folder.write(path, text);
        self.session.reload();
        self.session.advance_rebuild(Duration::MAX);
        self.reported()
    }

    #[track_caller]
    pub fn edit(&mut self, path: &str, old: &str, new: &str) -> String {
        let text = std::fs::read_to_string(self.folder.path().join(path)).unwrap();
        assert!(text.contains(old), "{old:?} is not in {path}");
        self.save(path, &text.replace(old, new))
    }

    /// Edits, and asserts that all of the edit has taken effect.
    #[track_caller]
    pub fn land(&mut self, path: &str, old: &str, new: &str) {
        assert_eq!(self.edit(path, old, new), format!("reloaded {path}\n"));
    }

    pub fn press_f5(&mut self) {
        self.session.apply_pending();
        self.session.advance_rebuild(Duration::MAX);
    }

    /// The value of a Lua expression, as the console shows it.
    pub fn ask(&mut self, expression: &str) -> String {
        let runtime = self.session.runtime_mut();
        runtime.edit(&coracle::input::Edit::Console(expression.into())).unwrap();
        std::mem::take(&mut runtime.stage_mut().output.replies).join(", ")
    }
}
