//! Takes frames from the game, hands their widgets to the UI, and decides whether the screen must be drawn again.
//!
//! To *capture* a frame is to ask the session what it would draw. If the result looks like the previous frame, nothing
//! is drawn. Capturing takes time too, so a game that is standing still is captured less often.

use std::rc::Rc;
use std::time::{Duration, Instant};

use super::Play;
use crate::app::clock::BLEND_AT_LAST_TICK;
use crate::app::stillness::looks_the_same;
use crate::frame::Frame;
use crate::frame::ui::Ui;
use crate::runtime::Session;

/// The interval between captures of a still game, as a multiple of the time that one takes. This keeps their share of
/// the CPU small, however large the scene is.
const IDLE_INTERVAL_FACTOR: u32 = 30;
/// The longest interval between captures of a still game.
const MAX_IDLE_INTERVAL: Duration = Duration::from_millis(200);

/// The last two frames that were captured, and when to capture the next.
pub struct Frames {
    latest: Frame,
    previous: Frame,
    /// The UI as it was before the last tick. World labels are interpolated from their positions in it.
    ui_before_tick: Rc<Ui>,
    /// When to capture a frame even if nothing is known to have changed.
    next_capture: Instant,
}

impl Frames {
    pub fn new() -> Self {
        Self {
            latest: Frame::default(),
            previous: Frame::default(),
            ui_before_tick: Rc::default(),
            next_capture: Instant::now(),
        }
    }

    /// Makes the next capture due at once.
    pub fn request_capture(&mut self) {
        self.next_capture = Instant::now();
    }

    pub fn remember_ui_before_tick(&mut self, session: &Session) {
        self.ui_before_tick = session.runtime().stage().ui.shown().clone();
    }
}

impl Play<'_> {
    /// Returns the frame that was captured last.
    pub fn frame(&self) -> &Frame {
        &self.frames.latest
    }

    /// Returns whether the game may look different from the last frame, so that another is worth capturing.
    pub fn may_have_changed(&self) -> bool {
        let has_new_ui = !Rc::ptr_eq(&self.frame().ui, self.session.runtime().stage().ui.shown());
        self.needs_drawing
            || has_new_ui
            || self.gui.needs_repaint()
            || self.session.is_in_motion()
            || Instant::now() >= self.frames.next_capture
    }

    /// Takes a frame from the game and hands its widgets to the UI. Sets `needs_drawing` if it looks different.
    pub fn capture_frame(&mut self, blend: f32) {
        let start = Instant::now();
        std::mem::swap(&mut self.frames.latest, &mut self.frames.previous);
        self.fill_latest_frame(blend);
        self.update_gui(blend);
        self.show_messages();

        // With `--ticks` the game does not run in real time, and every tick is drawn.
        if !self.needs_drawing {
            self.needs_drawing = !self.is_real_time() || self.has_world_changed();
        }

        self.frames.next_capture = start;
        if !self.needs_drawing {
            let idle_interval = start.elapsed() * IDLE_INTERVAL_FACTOR;
            self.frames.next_capture += idle_interval.min(MAX_IDLE_INTERVAL);
        }
    }

    /// Writes the game into the latest frame. If the screens for mods and saves are open, their widgets replace the
    /// game's. If the overlay is open, it adds its view and debug lines, and says which part of the window (the
    /// *inset*) its panels leave for the game.
    fn fill_latest_frame(&mut self, blend: f32) {
        let frame = &mut self.frames.latest;
        match &self.screens {
            Some(screens) => {
                // The game is paused behind the screens, so it is shown as its last tick left it.
                self.session.frame(BLEND_AT_LAST_TICK, frame);
                frame.ui = screens.ui.clone();
            }
            None => self.session.frame(blend, frame),
        }
        let inset = self.editor.decorate(self.session, frame);
        self.gui.set_inset(inset);
    }

    /// Gives the UI the latest frame's widgets, and the theme and fonts to show them in.
    fn update_gui(&mut self, blend: f32) {
        let assets = self.session.assets();
        match &self.screens {
            Some(screens) => self.gui.set_game(assets, &screens.theme, Vec::new()),
            None => {
                let manifest = self.session.manifest();
                let fonts = manifest.fonts.iter().map(|path| (**path).into()).collect();
                self.gui.set_game(assets, &manifest.theme, fonts);
            }
        }

        let frame = &self.frames.latest;
        self.gui.set_ui(&frame.ui);
        self.gui.place_world_labels(&self.frames.ui_before_tick, blend, &frame.view);
    }

    /// Shows the problems and the session's notice, in the overlay if it is open and otherwise over the game.
    fn show_messages(&mut self) {
        let problems = [self.session.reporter.problems(), &self.render_problems].concat();
        let notice = self.session.notice();

        if self.editor.is_open() {
            self.hide_messages_over_game();
            self.needs_drawing |= self.editor.set_messages(&problems, notice);
        } else if self.has_screens_open() {
            // Messages would cover the screens, which themselves show what is wrong with each mod.
            self.hide_messages_over_game();
        } else {
            // With the timeline hidden, nothing else would say why the game stands still.
            let is_paused = self.session.has_overlay() && self.session.timeline().is_paused;
            let pause_notice = is_paused.then(|| "Paused. F1 shows the timeline.".into());
            self.gui.set_messages(&problems, notice.or(pause_notice));
        }
    }

    fn hide_messages_over_game(&mut self) {
        self.gui.set_messages(&[], None);
    }

    /// Returns whether the last two frames look different, apart from their UI.
    fn has_world_changed(&self) -> bool {
        !looks_the_same(&self.frames.previous, &self.frames.latest, &self.session.assets())
    }
}
