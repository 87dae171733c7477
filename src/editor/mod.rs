//! The overlay on F1: a level editor around the running game. Its panels show a session, and change it through
//! `authoring`, which keeps the selection, the undo stack and the unsaved edits.
//!
//! In each frame, the window calls [`Editor::update`], [`Editor::tick`] for each tick that is due, [`Editor::decorate`]
//! on the game's frame, and then [`Editor::show`] in each pass of egui. A *pass* is one run of the UI code, which reads
//! the input and lays everything out. A frame may have several.

mod add_menu;
pub mod authoring;
mod badges;
mod bounds;
mod camera;
mod commands;
mod console;
mod fields;
mod gizmo;
mod inspector;
mod last_change;
mod layout;
mod messages;
mod monitor;
mod pick;
mod projection;
mod quit_prompt;
mod quitting;
mod recovery_card;
mod shortcuts;
mod stack;
mod status;
mod theme;
mod timeline;
mod toolbar;
mod trail;
mod tree;
mod viewport;

use egui::{Context, Rect, Ui};

use self::authoring::{Authoring, OnConflict, Subject};
use self::messages::Messages;
use self::status::Answer;
use crate::base::{Color, Diagnostic, Entity};
use crate::frame::{Frame, Line, View};
use crate::runtime::Session;
use crate::stage::Stage;
use crate::ui::Inset;

const PATH_COLOR: Color = Color::hex(0xf472b6);
/// The overlay keeps repainting for this many seconds after the last input or change, so that egui's layout can settle.
const SETTLING_SECONDS: f64 = 1.0;

/// The overlay, open or closed, and the edits that were made in it.
#[derive(Default)]
pub struct Editor {
    pub authoring: Authoring,
    /// `None` if there is no window, and so no user to ask anything.
    run_kind: Option<RunKind>,
    /// Whether `update` has been called.
    has_started: bool,
    /// Whether `show_stop` has been called.
    has_looked_for_stop: bool,
    /// Whether an error has opened the overlay, which then closes by itself when the game goes on.
    is_open_for_error: bool,
    quit: quitting::QuitState,

    is_open: bool,
    mode: Mode,
    shows_colliders: bool,
    shows_paths: bool,
    hides_side_panels: bool,
    drawer: Option<Drawer>,

    /// The camera of the frame on screen: the game's, or the free one. [`Editor::projection`] widens it to fill the
    /// viewport.
    view: View,
    /// How far the frame on screen is from one tick to the next, from 0 to 1.
    blend: f32,
    /// Where the frame on screen was drawn.
    inset: Option<Inset>,
    /// The area that the overlay is laid out in.
    window: Option<Rect>,

    /// Whether a text field had the focus at the end of the last pass. Asking egui during a pass would be too late, as
    /// it drops the focus on Escape before the pass begins.
    is_typing: bool,
    /// Whether a panel or a dialog has opened or closed since the last pass. egui takes a few passes to lay that out.
    is_unsettled: bool,
    /// The overlay keeps repainting until egui's clock reaches this time, in seconds.
    settles_at: f64,
    /// What the recovery card showed in the last pass.
    shown_topic: Option<recovery_card::Topic>,
    needs_repaint: bool,

    camera: camera::FreeCamera,
    gizmo: gizmo::Gizmo,
    tree: tree::Tree,
    inspector: inspector::Inspector,
    timeline: timeline::TimelineBar,
    console: console::Console,
    monitor: monitor::Monitor,
    stack: stack::StackView,
    status: status::Status,
    messages: Messages,
    recovery_card: recovery_card::RecoveryCard,
}

/// How the game in the window was started. Every kind of run copies its unsaved edits to a recovery file.
#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Interactive,
    /// A run that plays a replay. It does not offer to restore the edits of earlier runs, as they would change the
    /// replay.
    Replay,
    /// A run with `--ticks`. It must end by itself, so it neither prompts when the game quits nor offers to restore
    /// edits.
    FixedLength,
}

/// Who gets the clicks and keys outside the panels.
#[derive(Clone, Copy, Default, PartialEq)]
enum Mode {
    /// The overlay gets them.
    #[default]
    Edit,
    /// The game gets them, apart from shortcuts with Ctrl.
    Play,
}

/// The panels that can open under the viewport, one at a time.
#[derive(Clone, Copy, PartialEq)]
enum Drawer {
    Console,
    Events,
    Times,
    Stack,
}

/// What is selected.
struct Selection {
    subject: Subject,
    /// `None` for the scene, and for an entity that does not exist at this moment.
    entity: Option<Entity>,
}

impl Selection {
    fn of(authoring: &mut Authoring, session: &Session) -> Self {
        let subject = authoring.selected(session);
        Self { entity: subject.entity(session), subject }
    }
}

impl Editor {
    /// Makes the editor for a window. A run with no window uses `Editor::default()`, which keeps no recovery file.
    pub fn for_window(run_kind: RunKind) -> Self {
        Self { run_kind: Some(run_kind), ..Self::default() }
    }

    /// Keeps the recovery file up to date with the unsaved edits, and applies any restored edits that wait for this
    /// scene. The first call also looks for the unsaved edits of earlier runs.
    pub fn update(&mut self, session: &mut Session) {
        let Some(run_kind) = self.run_kind else { return };
        if !self.has_started {
            self.has_started = true;
            self.authoring.enable_recovery(session);
            if run_kind == RunKind::Interactive {
                self.offer_recovered_edits(session);
            }
        }
        self.authoring.catch_up_with_restored_edits(session);
        self.collect_restore_report(session);
        self.authoring.maintain_recovery_file(session);
    }

    /// Returns whether the panels are open.
    pub fn is_open(&self) -> bool {
        self.is_open
    }

    /// Returns whether the editor shows anything: the panels, the recovery card or the quit prompt.
    pub fn is_visible(&self) -> bool {
        self.is_open || self.is_asking_to_quit() || self.recovery_topic().is_some()
    }

    /// Opens or closes the overlay. `window` is the window's area, in egui's points.
    pub fn toggle(&mut self, session: &mut Session, window: Rect) {
        self.is_open = !self.is_open;
        self.is_open_for_error = false;
        self.is_unsettled = true;
        self.window = Some(layout::at_least_minimum_size(window));
        if !self.is_open {
            self.end_drag(session);
            session.runtime_mut().set_profiling(false);
        }
    }

    /// Opens the overlay on the stack if the game has come to an error or a `debug.pause()`. It also opens it for a
    /// session that began at some tick of a replay. Returns whether anything has changed.
    pub fn show_stop(&mut self, session: &mut Session, window: Rect) -> bool {
        let was_open = self.is_open;
        let is_first_call = !std::mem::replace(&mut self.has_looked_for_stop, true);
        let stop = session.take_stop();

        let opens_for_replay = is_first_call && session.was_opened_at_a_tick() && session.has_overlay();
        if (stop.is_some() || opens_for_replay) && !was_open {
            self.toggle(session, window);
        }
        if let Some(stop) = stop {
            self.stack.set(stop);
            self.drawer = Some(Drawer::Stack);
            self.mode = Mode::Edit;
            self.is_open_for_error |= !was_open && self.stack.is_of_error();
            self.is_unsettled = true;
            return true;
        }

        // A saved fix lets the game go on, and the player then needs the keys back.
        let is_mended = !session.is_halted() && !session.timeline().is_paused;
        if self.is_open_for_error && is_mended {
            self.stack = stack::StackView::default();
            self.drawer = self.drawer.filter(|drawer| *drawer != Drawer::Stack);
            self.toggle(session, window);
        }
        self.is_open != was_open
    }

    /// Returns whether the user is dragging the timeline's handle.
    pub fn is_scrubbing(&self) -> bool {
        self.is_open && self.timeline.is_scrubbing
    }

    /// Closes the overlay and forgets its layout. The edits stay.
    pub fn reset_overlay(&mut self) {
        *self = Self { authoring: std::mem::take(&mut self.authoring), ..Self::default() };
    }

    /// Returns whether the editor needs the pointer, for selecting or for the quit prompt. If so, the game must not
    /// lock it.
    pub fn needs_pointer(&self) -> bool {
        self.is_asking_to_quit() || (self.is_open && self.mode == Mode::Edit)
    }

    /// Returns whether a key that is pressed now is kept from the game. A shortcut is a key with Ctrl or Cmd held.
    pub fn takes_key(&self, is_shortcut: bool) -> bool {
        self.needs_pointer() || (self.is_open && is_shortcut)
    }

    /// Returns whether the overlay may look different from its last pass, even with no input since.
    pub fn needs_repaint(&self) -> bool {
        self.needs_repaint || self.is_unsettled || self.recovery_topic() != self.shown_topic
    }

    /// Sets the game's problems and notice. The open overlay shows them itself, as its panels would cover the game's
    /// own box of messages. Returns whether they have changed.
    pub fn set_messages(&mut self, problems: &[Diagnostic], notice: Option<String>) -> bool {
        let messages = Messages::new(problems, notice);
        let has_changed = messages != self.messages;
        self.messages = messages;
        has_changed
    }

    /// Puts the overlay's view and debug lines into a frame, and removes the game's UI if the free camera is in use.
    /// The game itself is not changed. Returns where to draw the frame, or `None` for the whole window.
    pub fn decorate(&mut self, session: &Session, frame: &mut Frame) -> Option<Inset> {
        if !self.is_open {
            return None;
        }
        let window = self.window?;
        self.inset = Some(self.layout(window).inset(window));
        self.blend = session.shown_blend();

        match &self.camera.view {
            Some(free_view) => {
                self.view = free_view.clone();
                frame.ui = Default::default();
            }
            None => self.view = frame.view.clone(),
        }
        frame.view = self.projection()?.view;

        let stage = session.runtime().stage();
        if self.shows_colliders {
            crate::physics::draw_wireframes(&stage.world, self.blend, &mut frame.lines);
        }
        if self.shows_paths {
            add_path_lines(&stage, self.blend, &mut frame.lines);
        }
        self.inset
    }

    /// Runs one pass of egui: handles the input, and draws the panels and any dialog.
    pub fn show(&mut self, ui: &Ui, session: &mut Session) {
        let context = ui.ctx();
        if self.is_visible() {
            let style_of_game = context.global_style();
            context.set_global_style(theme::STYLE.clone());
            if self.is_open {
                self.show_overlay(context, ui.max_rect(), session);
            } else if !self.is_asking_to_quit() {
                self.show_recovery_card(context, ui.max_rect(), session);
            }
            self.show_quit_prompt(context, session);
            context.set_global_style(style_of_game);
        }
        self.update_needs_repaint(context, session);
    }

    fn show_overlay(&mut self, context: &Context, window: Rect, session: &mut Session) {
        self.monitor.gather(session);
        self.inspector.change_finder.report(session, &mut self.status);
        let mut wants_save = false;
        if self.is_asking_to_quit() {
            // The prompt takes all the keys. Dropping the focus also commits any half-typed text in a field.
            shortcuts::drop_focus(context);
        } else {
            wants_save = self.handle_keys(context, session);
        }

        self.show_panels(context, layout::at_least_minimum_size(window), session);
        if !context.input(|input| input.pointer.any_down()) {
            self.status.show_if_error(self.authoring.end_drag(session));
        }
        // Save after showing the panels, as that is when a field commits its half-typed text.
        if wants_save {
            self.save(session, OnConflict::Fail);
        }
        self.is_typing = context.text_edit_focused();
    }

    fn update_needs_repaint(&mut self, context: &Context, session: &Session) {
        let now = context.input(|input| input.time);
        let has_input = context.input(|input| !input.events.is_empty() || input.pointer.any_down());
        let topic = self.recovery_topic();
        if self.is_unsettled || topic != self.shown_topic || (has_input && self.is_visible()) {
            self.settles_at = now + SETTLING_SECONDS;
        }
        self.is_unsettled = false;
        self.shown_topic = topic;

        self.needs_repaint = now < self.settles_at || self.recovery_card.will_expire();
        if self.is_open && !self.is_asking_to_quit() {
            let timeline = session.timeline();
            let is_running = timeline.seeking.is_some() || (!timeline.is_paused && !session.is_halted());
            self.needs_repaint |= is_running || self.status.will_expire();
        }
    }

    fn show_panels(&mut self, context: &Context, window: Rect, session: &mut Session) {
        let layout = self.layout(window);
        self.window = Some(window);

        // Show the inspector first. Its half-typed text must be committed before a click elsewhere changes the
        // selection.
        if !self.hides_side_panels {
            theme::panel(context, "inspector", layout.inspector, |ui| {
                self.inspector.show(ui, &mut self.authoring, session, &mut self.status);
            });
        }
        self.show_viewport(context, session);
        if !self.hides_side_panels {
            let was_double_clicked =
                theme::panel(context, "tree", layout.tree, |ui| self.tree.show(ui, &mut self.authoring, session));
            if was_double_clicked {
                self.frame_selection(session);
            }
        }

        let summary = self.authoring.summary(session);
        theme::bar(context, "toolbar", layout.toolbar, |ui| self.show_toolbar(ui, session, &summary));
        theme::bar(context, "timeline", layout.timeline, |ui| {
            self.show_drawer_tabs(ui);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| self.timeline.show(ui, session));
        });
        if let Some(drawer) = self.drawer {
            theme::panel(context, "drawer", layout.drawer, |ui| match drawer {
                Drawer::Console => self.console.show(ui, &mut self.authoring, session),
                Drawer::Events => self.monitor.show_events(ui),
                Drawer::Times => self.monitor.show_times(ui),
                Drawer::Stack => self.stack.show(ui, session),
            });
        }

        self.messages.show(context, layout.viewport);
        if self.is_asking_to_quit() {
            return;
        }
        let above_card = self.show_recovery_card(context, layout.viewport, session);
        if self.status.show(context, above_card) == Some(Answer::SaveAnyway) {
            self.save(session, OnConflict::Overwrite);
        }
    }

    /// Shows the buttons that open the drawers, from right to left.
    fn show_drawer_tabs(&mut self, ui: &mut Ui) {
        let mut tabs = vec![(Drawer::Times, "Times"), (Drawer::Events, "Events"), (Drawer::Console, "Console")];
        if !self.stack.is_empty() {
            tabs.push((Drawer::Stack, "Stack"));
        }
        for (drawer, name) in tabs {
            if ui.selectable_label(self.drawer == Some(drawer), name).clicked() {
                self.toggle_drawer(drawer);
            }
        }
        ui.separator();
    }

    fn toggle_drawer(&mut self, drawer: Drawer) {
        self.drawer = if self.drawer == Some(drawer) { None } else { Some(drawer) };
        self.console.wants_focus = self.drawer == Some(Drawer::Console);
    }
}

/// Adds lines along the remaining path of each entity that an action is moving.
fn add_path_lines(stage: &Stage, blend: f32, lines: &mut Vec<Line>) {
    for (entity, path) in stage.actions.paths() {
        // A path's points are in the space of the entity's parent.
        let parent = stage.world.parent(entity);
        let to_world = parent.map(|parent| stage.world.interpolated_pose(parent, blend).transform).unwrap_or_default();

        let mut from = stage.world.interpolated_pose(entity, blend).position();
        for point in path {
            let to = to_world.transform_point3(point);
            lines.push(Line { from, to, color: PATH_COLOR });
            from = to;
        }
    }
}
