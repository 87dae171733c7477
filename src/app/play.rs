//! A session with its input, its UI and its latest frame: all that playing needs but a window.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::clock::TICK;
use super::collector::Collector;
use super::screens::Screens;
use super::shutdown;
use super::stillness::looks_the_same;
use super::watcher::Watcher;
use crate::base::{Diagnostic, limits};
use crate::editor::Editor;
use crate::frame::Frame;
use crate::frame::ui::Ui;
use crate::input::Event;
use crate::runtime::{ModFolder, Session};
use crate::ui::Gui;

/// Looking at a still game takes at most one part in this many of the time, however large its scene is.
const IDLE_SHARE: u32 = 30;
/// The longest that the window goes without a look at the game, or a turn of its events during a rebuild.
const LONGEST_GAP: Duration = Duration::from_millis(200);

pub struct Play<'a> {
    pub session: &'a mut Session,
    pub gui: Gui,
    pub editor: Editor,
    pub collector: Collector,
    /// The picture on screen is out of date.
    pub needs_drawing: bool,
    pub mod_folder: Option<ModFolder>,
    /// While these are open, the game stands still.
    screens: Option<Screens>,
    ticks_left: Option<u64>,
    /// The latest frame, and the one before.
    frames: [Frame; 2],
    /// That of the last tick but one, from which world labels move.
    earlier_ui: Rc<Ui>,
    next_look: Instant,
    last_work: Instant,
    revision: u64,
    watcher: Option<Watcher>,
    was_saved: Arc<AtomicBool>,
    /// What the renderer has found since the last reload.
    drawing_problems: Vec<Diagnostic>,
}

impl<'a> Play<'a> {
    pub fn new(session: &'a mut Session, ticks: Option<u64>) -> Self {
        Self {
            gui: Gui::new(session.assets()),
            editor: Editor::default(),
            session,
            collector: Collector::default(),
            needs_drawing: true,
            mod_folder: None,
            screens: None,
            ticks_left: ticks,
            frames: Default::default(),
            earlier_ui: Rc::default(),
            next_look: Instant::now(),
            last_work: Instant::now(),
            revision: 0,
            watcher: None,
            was_saved: Arc::default(),
            drawing_problems: Vec::new(),
        }
    }

    pub fn is_over(&self) -> bool {
        let is_out_of_ticks = self.ticks_left.is_some_and(|left| left == 0 || self.session.is_halted());
        shutdown::is_requested() || self.session.is_over() || self.editor.has_quit() || is_out_of_ticks
    }

    /// Whether ticks follow the wall clock. Otherwise they run as fast as they can.
    pub fn is_timed(&self) -> bool {
        self.ticks_left.is_none()
    }

    /// Runs up to `count` ticks. It stops early if they are slow, so that no game can keep the window from its events.
    pub fn run_ticks(&mut self, count: u32) {
        let began = Instant::now();
        for _ in 0..count {
            self.tick();
            if began.elapsed() > LONGEST_GAP {
                break;
            }
        }
    }

    pub fn tick(&mut self) {
        if self.is_over() {
            return;
        }
        let input = self.collector.take(&mut self.gui);
        if !input.is_empty() {
            self.next_look = Instant::now();
        }
        self.earlier_ui = self.session.runtime().stage().ui.shown().clone();
        self.ticks_left = self.ticks_left.map(|left| left - 1);
        if self.screens.is_some() {
            return self.tick_screens(&input);
        }
        self.editor.tick(self.session, input);
        if self.session.take_mods_request() {
            self.open_screens();
        }
    }

    /// Opens the runtime's screens for mods and saves, unless they are open or nobody is there to use them.
    pub fn open_screens(&mut self) {
        if let Some(folder) = &self.mod_folder
            && self.screens.is_none()
            && self.is_timed()
        {
            self.session.dismiss_problems();
            self.screens = Some(Screens::open(folder, self.session));
            self.needs_drawing = true;
        }
    }

    pub fn has_screens_open(&self) -> bool {
        self.screens.is_some()
    }

    fn tick_screens(&mut self, input: &[Event]) {
        self.session.stand_by(input);
        let Some(mut screens) = self.screens.take() else { return };
        match screens.take_input(input, self.session) {
            Some(exit) => {
                self.mod_folder = Some(screens.close(exit, self.session));
                self.needs_drawing = true;
            }
            None => self.screens = Some(screens),
        }
    }

    /// Watches the game's files and applies what was saved. Call it every frame.
    pub fn follow_edits(&mut self) {
        let folders = Vec::from_iter(self.session.files().folders().map(PathBuf::from));
        if self.watcher.as_ref().is_none_or(|watcher| watcher.roots != folders) {
            let was_saved = self.was_saved.clone();
            self.watcher = Some(Watcher::start(folders, move || was_saved.store(true, Ordering::Release)));
        }
        let assets = self.session.assets();
        if self.was_saved.swap(false, Ordering::Acquire) {
            self.session.reload();
        }
        // A rebuild has two seconds in all, and slow frames must not use them up.
        self.session.work((self.last_work.elapsed() * 4).clamp(TICK, LONGEST_GAP));
        self.last_work = Instant::now();
        if self.revision != self.session.reporter.revision() {
            self.revision = self.session.reporter.revision();
            if !Rc::ptr_eq(&assets, &self.session.assets()) {
                self.drawing_problems.clear();
            }
            self.needs_drawing = true;
        }
    }

    pub fn frame(&self) -> &Frame {
        &self.frames[0]
    }

    /// Whether the game may look different from the last frame, and is worth a look.
    pub fn may_have_changed(&self) -> bool {
        let has_new_ui = !Rc::ptr_eq(&self.frame().ui, self.session.runtime().stage().ui.shown());
        self.needs_drawing
            || has_new_ui
            || self.gui.has_changed()
            || self.session.is_in_motion()
            || Instant::now() >= self.next_look
    }

    /// Takes a frame from the game, and hands its widgets to the UI.
    pub fn look(&mut self, blend: f32) {
        let (start, assets) = (Instant::now(), self.session.assets());
        self.frames.swap(0, 1);
        let frame = &mut self.frames[0];
        self.session.frame(if self.screens.is_some() { 1.0 } else { blend }, frame);
        if let Some(screens) = &self.screens {
            frame.ui = screens.ui.clone();
        }
        self.gui.set_inset(self.editor.decorate(self.session, frame));
        let manifest = self.session.manifest();
        match &self.screens {
            Some(screens) => self.gui.set_game(assets.clone(), &screens.theme, Vec::new()),
            None => {
                let fonts = manifest.fonts.iter().map(|path| (**path).into()).collect();
                self.gui.set_game(assets.clone(), &manifest.theme, fonts);
            }
        }
        self.gui.set_ui(&frame.ui);
        self.gui.place_world_labels(&self.earlier_ui, blend, &frame.view);
        let (problems, notice) =
            ([self.session.reporter.problems(), &self.drawing_problems].concat(), self.session.notice());
        if self.editor.is_open() {
            self.gui.set_messages(&[], None);
            self.needs_drawing |= self.editor.set_messages(&problems, notice);
        } else if self.screens.is_some() {
            // They would cover the screens, which show what is wrong with each mod.
            self.gui.set_messages(&[], None);
        } else {
            self.gui.set_messages(&problems, notice);
        }
        self.needs_drawing =
            self.needs_drawing || !self.is_timed() || !looks_the_same(&self.frames[1], &self.frames[0], &assets);
        self.next_look = if self.needs_drawing { start } else { start + LONGEST_GAP.min(start.elapsed() * IDLE_SHARE) };
    }

    /// Starts the UI afresh, for a painter that has none of its textures.
    pub fn renew_gui(&mut self) {
        self.gui = Gui::new(self.session.assets());
        self.drawing_problems.clear();
        self.needs_drawing = true;
    }

    pub fn report(&mut self, problems: Vec<Diagnostic>) {
        problems.iter().for_each(|problem| eprintln!("{problem}"));
        self.drawing_problems.extend(problems);
        self.drawing_problems.truncate(limits::PROBLEMS);
    }
}
