//! The overlay on F1. Its panels show a session, and change it through `authoring`, which keeps the selection, the
//! undo stack and the unsaved edits.

mod add;
pub mod authoring;
mod camera;
mod commands;
mod console;
mod fields;
mod gizmo;
mod inspector;
mod layout;
mod lens;
mod monitor;
mod pick;
mod status;
mod theme;
mod timeline;
mod toolbar;
mod tree;
mod viewport;

use egui::{Context, Rect, Ui};

use self::authoring::{Authoring, OnConflict, Subject};
use self::layout::Layout;
use crate::base::{Color, Diagnostic, Entity};
use crate::frame::{Frame, Line, View};
use crate::runtime::Session;
use crate::stage::Stage;
use crate::ui::Inset;

const PATH: Color = Color::hex(0xf472b6);
const UNSAVED: &str = "There are unsaved edits. Ctrl+S saves them, and closing again gives them up.";
/// For how many seconds after the last input the overlay may still be moving.
const SETTLING: f64 = 1.0;

#[derive(Default)]
pub struct Editor {
    pub authoring: Authoring,
    is_open: bool,
    /// Whether clicks and keys outside the panels go to the game.
    is_playing: bool,
    shows_colliders: bool,
    shows_paths: bool,
    drawer: Option<Drawer>,
    /// Those of the frame on screen.
    view: View,
    blend: f32,
    /// What the game was drawn into for that frame.
    inset: Option<Inset>,
    window: Option<Rect>,
    hides_panels: bool,
    /// At the end of the last pass. egui drops the focus for an Escape before the next one sees the key.
    is_typing: bool,
    last_input: f64,
    is_restless: bool,

    camera: camera::FreeCamera,
    gizmo: gizmo::Gizmo,
    tree: tree::Tree,
    inspector: inspector::Inspector,
    timeline: timeline::Bar,
    console: console::Console,
    monitor: monitor::Monitor,
    status: status::Status,
    messages: status::Messages,
}

#[derive(Clone, Copy, PartialEq)]
enum Drawer {
    Console,
    Events,
    Times,
}

/// What is selected. The scene has no entity, and nor has what does not exist at this moment.
struct Selection {
    subject: Subject,
    entity: Option<Entity>,
}

impl Selection {
    fn of(authoring: &mut Authoring, session: &Session) -> Self {
        let subject = authoring.selected(session);
        Self { entity: subject.entity(session), subject }
    }
}

impl Editor {
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Closes the overlay and forgets its layout. The edits stay.
    pub fn reset_overlay(&mut self) {
        *self = Self { authoring: std::mem::take(&mut self.authoring), ..Self::default() };
    }

    pub fn toggle(&mut self, session: &mut Session, window: Rect) {
        self.is_open = !self.is_open;
        self.is_restless = true;
        self.window = Some(layout::usable(window));
        if !self.is_open {
            self.gizmo.release();
            self.status.check(self.authoring.end_drag(session));
            session.runtime_mut().set_profiling(false);
        }
    }

    /// The first try at closing the window over unsaved edits only opens the overlay, to say so.
    pub fn lets_window_close(&mut self, session: &mut Session, window: Rect) -> bool {
        if !self.authoring.has_unsaved_edits() || self.status.is_saying(UNSAVED) {
            return true;
        }
        if !self.is_open {
            self.toggle(session, window);
        }
        self.status.say(UNSAVED.into(), theme::HIGHLIGHT);
        self.is_restless = true;
        false
    }

    /// Whether clicks in the world select, so that the game must not hold the pointer.
    pub fn is_selecting(&self) -> bool {
        self.is_open && !self.is_playing
    }

    /// Whether a key that is pressed now is kept from the game.
    pub fn takes_key(&self, is_shortcut: bool) -> bool {
        self.is_selecting() || self.is_open && is_shortcut
    }

    /// Whether it may look different from its last pass, with no input since.
    pub fn is_restless(&self) -> bool {
        self.is_open && self.is_restless
    }

    /// Takes the problems and the notice that the panels would hide. Returns whether they have changed.
    pub fn set_messages(&mut self, problems: &[Diagnostic], notice: Option<String>) -> bool {
        let messages = status::words(problems, notice);
        let has_changed = messages != self.messages;
        self.messages = messages;
        has_changed
    }

    /// Puts the overlay's view and lines into a frame, which the game knows nothing of. Returns where to draw it.
    pub fn decorate(&mut self, session: &Session, frame: &mut Frame) -> Option<Inset> {
        let (window, blend) = (self.window.filter(|_| self.is_open)?, session.shown_blend());
        self.inset = Some(self.layout(window).inset(window));
        (self.view, self.blend) = (self.camera.view.clone().unwrap_or_else(|| frame.view.clone()), blend);
        frame.view = self.lens()?.view;
        if self.camera.view.is_some() {
            frame.ui = Default::default();
        }
        let stage = session.runtime().stage();
        if self.shows_colliders {
            crate::physics::outline(&stage.world, blend, &mut frame.lines);
        }
        if self.shows_paths {
            add_paths(&stage, blend, &mut frame.lines);
        }
        self.inset
    }

    /// One pass of egui.
    pub fn show(&mut self, ui: &Ui, session: &mut Session) {
        if !self.is_open {
            return;
        }
        let (context, games_style) = (ui.ctx(), ui.ctx().global_style());
        context.set_global_style(theme::STYLE.clone());
        self.monitor.gather(session);
        let saves = self.take_keys(context, session);
        self.panels(context, layout::usable(ui.max_rect()), session);
        if !context.input(|input| input.pointer.any_down()) {
            self.status.check(self.authoring.end_drag(session));
        }
        if saves {
            self.save(session, OnConflict::Fail);
        }
        self.is_typing = context.text_edit_focused();
        context.set_global_style(games_style);

        let (now, had_input) =
            context.input(|input| (input.time, !input.events.is_empty() || input.pointer.any_down()));
        if had_input {
            self.last_input = now;
        }
        let timeline = session.timeline();
        let is_running = timeline.seeking.is_some() || !timeline.is_paused && !session.is_halted();
        self.is_restless = is_running || now - self.last_input < SETTLING || self.status.is_fading();
    }

    fn panels(&mut self, context: &Context, window: Rect, session: &mut Session) {
        let Layout { top, bottom, left, right, drawer, clear } = self.layout(window);
        self.window = Some(window);
        // The inspector goes first, so that what was typed there reaches the entity that was selected at the time.
        if !self.hides_panels {
            theme::panel(context, "inspector", right, |ui| {
                self.inspector.show(ui, &mut self.authoring, session, &mut self.status)
            });
        }
        self.viewport(context, session);
        if !self.hides_panels
            && theme::panel(context, "tree", left, |ui| self.tree.show(ui, &mut self.authoring, session))
        {
            self.frame_selection(session);
        }
        let standing = self.authoring.summary(session);
        theme::bar(context, "toolbar", top, |ui| self.toolbar(ui, session, &standing));
        theme::bar(context, "timeline", bottom, |ui| {
            self.drawer_tabs(ui);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| self.timeline.show(ui, session));
        });
        if let Some(shown) = self.drawer {
            theme::panel(context, "drawer", drawer, |ui| match shown {
                Drawer::Console => self.console.show(ui, &mut self.authoring, session),
                Drawer::Events => self.monitor.events(ui),
                Drawer::Times => self.monitor.times(ui),
            });
        }
        status::messages(context, clear, &self.messages);
        if self.status.show(context, clear) {
            self.save(session, OnConflict::Overwrite);
        }
    }

    fn drawer_tabs(&mut self, ui: &mut Ui) {
        for (drawer, name) in [(Drawer::Times, "Times"), (Drawer::Events, "Events"), (Drawer::Console, "Console")] {
            if ui.selectable_label(self.drawer == Some(drawer), name).clicked() {
                self.toggle_drawer(drawer);
            }
        }
        ui.separator();
    }

    fn toggle_drawer(&mut self, drawer: Drawer) {
        self.drawer = Some(drawer).filter(|_| self.drawer != Some(drawer));
        self.console.wants_focus = self.drawer == Some(Drawer::Console);
    }
}

/// Where each running move has yet to go.
fn add_paths(stage: &Stage, blend: f32, lines: &mut Vec<Line>) {
    for (entity, path) in stage.actions.paths() {
        let parent = stage.world.parent(entity).map(|parent| stage.world.drawn_pose(parent, blend).transform);
        let mut from = stage.world.drawn_pose(entity, blend).position();
        for to in path.into_iter().map(|point| parent.unwrap_or_default().transform_point3(point)) {
            lines.push(Line { from, to, color: PATH });
            from = to;
        }
    }
}
