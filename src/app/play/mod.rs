//! A game in play: its session, its input, its UI and its latest frame. This is all that playing needs but a window,
//! so a headless run uses it too.
//!
//! This file runs the ticks. `capture` takes frames from the game, and `edits` applies the files that are saved. *The
//! screens* are the runtime's own menus for mods and saves.

mod capture;
mod edits;

use std::time::{Duration, Instant};

use self::capture::Frames;
use self::edits::EditTracker;
use super::collector::Collector;
use super::screens::Screens;
use super::shutdown;
use crate::base::{Diagnostic, limits};
use crate::editor::Editor;
use crate::input::Event;
use crate::runtime::{ModFolder, Session};
use crate::ui::Gui;

/// The most time that ticks, or a rebuild, get in one frame. After that the window handles its events again.
const MAX_WORK_PER_FRAME: Duration = Duration::from_millis(200);

/// A session, with everything that feeds it input and shows its frames.
pub struct Play<'a> {
    pub session: &'a mut Session,
    pub gui: Gui,
    pub editor: Editor,
    /// The input that has arrived since the last tick.
    pub collector: Collector,
    /// Whether the picture on screen is out of date.
    pub needs_drawing: bool,
    /// The installed mods, and which of them are on. Without it, the screens do not open.
    pub mod_folder: Option<ModFolder>,
    /// The screens for mods and saves, while they are open. The game is paused meanwhile.
    screens: Option<Screens>,
    /// How many ticks remain of a run of fixed length. This is `None` for a run in real time.
    ticks_left: Option<u64>,
    frames: Frames,
    edits: EditTracker,
    /// The problems that the renderer has found since the assets were last reloaded.
    render_problems: Vec<Diagnostic>,
}

impl<'a> Play<'a> {
    /// Prepares a run of `ticks` ticks, or with `None` a run in real time.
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
            frames: Frames::new(),
            edits: EditTracker::new(),
            render_problems: Vec::new(),
        }
    }

    /// Returns whether the run must end.
    pub fn is_over(&self) -> bool {
        if shutdown::is_requested() || self.session.is_over() || self.editor.has_quit() {
            return true;
        }
        match self.ticks_left {
            Some(ticks_left) => ticks_left == 0 || self.session.is_halted(),
            // A halted game waits for the edit that mends it.
            None => false,
        }
    }

    /// Returns whether ticks follow the wall clock. Otherwise they run as fast as they can.
    pub fn is_real_time(&self) -> bool {
        self.ticks_left.is_none()
    }

    /// Runs up to `count` ticks. It stops early if they are slow, so that no game can keep the window from its events.
    pub fn run_ticks(&mut self, count: u32) {
        let start = Instant::now();
        for _ in 0..count {
            self.tick();
            if start.elapsed() > MAX_WORK_PER_FRAME {
                break;
            }
        }
    }

    /// Runs one tick of the game, or of the screens while they are open, with the input collected since the last.
    pub fn tick(&mut self) {
        if self.is_over() {
            return;
        }

        let input = self.collector.take(&mut self.gui);
        if !input.is_empty() {
            self.frames.request_capture();
        }
        self.frames.remember_ui_before_tick(self.session);
        if let Some(ticks_left) = &mut self.ticks_left {
            *ticks_left -= 1;
        }

        if self.has_screens_open() {
            self.tick_screens(&input);
            return;
        }
        // The editor ticks the session, unless the overlay has paused it.
        self.editor.tick(self.session, input);
        if self.session.take_mods_request() {
            self.open_screens();
        }
    }

    /// Opens the overlay if the game has come to an error or a `debug.pause()`, or was started with `--seek`.
    pub fn show_stop(&mut self) {
        // The window's size is known only after the first pass of egui.
        if self.has_screens_open() || self.gui.context().cumulative_pass_nr() == 0 {
            return;
        }
        let window = self.gui.context().content_rect();
        self.needs_drawing |= self.editor.show_stop(self.session, window);
    }

    /// Opens the screens for mods and saves, unless they are open or nobody is there to use them.
    pub fn open_screens(&mut self) {
        let Some(folder) = &self.mod_folder else { return };
        if self.has_screens_open() || !self.is_real_time() {
            return;
        }
        self.session.dismiss_problems();
        self.screens = Some(Screens::open(folder, self.session));
        self.needs_drawing = true;
    }

    pub fn has_screens_open(&self) -> bool {
        self.screens.is_some()
    }

    /// Gives a tick's input to the screens, and closes them if the player has left.
    fn tick_screens(&mut self, input: &[Event]) {
        // The session runs no tick, but it must still track which buttons are held.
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

    /// Starts the UI afresh, for a painter that has none of its textures.
    pub fn reset_gui(&mut self) {
        self.gui = Gui::new(self.session.assets());
        self.render_problems.clear();
        self.needs_drawing = true;
    }

    /// Prints problems that the renderer has found, and keeps them to show beside the game's own.
    pub fn report_render_problems(&mut self, problems: Vec<Diagnostic>) {
        for problem in &problems {
            eprintln!("{problem}");
        }
        self.render_problems.extend(problems);
        self.render_problems.truncate(limits::PROBLEMS);
    }
}
