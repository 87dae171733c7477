//! The overlay on F1: a level editor around the running game. Its panels show a session, and change it through
//! `authoring`, which keeps the selection, the undo stack and the unsaved edits.
//!
//! In each frame, the window calls [`Editor::update`], [`Editor::tick`] for each tick that is due, [`Editor::decorate`]
//! on the game's frame, and then [`Editor::show`] in each pass of egui.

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
mod layout;
mod messages;
mod monitor;
mod pick;
mod projection;
mod quit_prompt;
mod quitting;
mod recovery_card;
mod shortcuts;
mod status;
mod theme;
mod timeline;
mod toolbar;
mod tree;
mod viewport;

use egui::{Context, Rect, Ui};

use self::authoring::{Authoring, OnConflict, Subject};
use self::layout::Layout;
use self::messages::Messages;
use self::status::Answer;
use crate::base::{Color, Diagnostic, Entity};
use crate::frame::{Frame, Line, View};
use crate::runtime::Session;
use crate::stage::Stage;
use crate::ui::Inset;

const PATH_COLOR: Color = Color::hex(0xf472b6);
/// For how many seconds after the last input or change the overlay may still be moving.
const SETTLING_SECONDS: f64 = 1.0;

/// The overlay, open or closed, and the edits that were made in it.
#[derive(Default)]
pub struct Editor {
    pub authoring: Authoring,
    /// `None` if there is no window, and so no user to ask anything.
    run_kind: Option<RunKind>,
    /// Whether `update` has been called.
    has_started: bool,
    quit: quitting::QuitState,

    is_open: bool,
    mode: Mode,
    shows_colliders: bool,
    shows_paths: bool,
    hides_side_panels: bool,
    drawer: Option<Drawer>,

    /// The view of the frame on screen, before it is widened to fill the viewport.
    view: View,
    /// How far the frame on screen is from one tick to the next, from 0 to 1.
    blend: f32,
    /// Where the frame on screen was drawn.
    inset: Option<Inset>,
    /// The area that the overlay is laid out in.
    window: Option<Rect>,

    /// Whether a text field had the focus at the end of the last pass. egui drops the focus for an Escape before the
    /// next pass sees the key.
    is_typing: bool,
    /// Whether something has appeared or gone since the last pass. egui takes a few passes to lay that out.
    is_unsettled: bool,
    /// egui's time, in seconds, until which passes may still differ with no new input.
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
    status: status::Status,
    messages: Messages,
    recovery_card: recovery_card::RecoveryCard,
}

/// The kinds of run that a window can show. In each, unsaved edits are kept on disk.
#[derive(Clone, Copy, PartialEq)]
pub enum RunKind {
    Interactive,
    /// The edits of earlier runs are not offered, as they would change the replay.
    Replay,
    /// A run with `--ticks`. It must end by itself, so it asks nothing when the game quits, and offers nothing.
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
    /// Makes the editor for a window. The default one is for a run without, and leaves the disk alone until a save.
    pub fn for_window(run_kind: RunKind) -> Self {
        Self { run_kind: Some(run_kind), ..Self::default() }
    }

    /// Looks after the copy of the unsaved edits on disk. The first call also looks for those of earlier runs.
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

    /// Returns whether it shows anything: the panels, the recovery card or the quit prompt.
    pub fn is_visible(&self) -> bool {
        self.is_open || self.is_asking_to_quit() || self.recovery_topic().is_some()
    }

    /// Opens or closes the overlay. `window` is the window's area, in egui's points.
    pub fn toggle(&mut self, session: &mut Session, window: Rect) {
        self.is_open = !self.is_open;
        self.is_unsettled = true;
        self.window = Some(layout::at_least_minimum_size(window));
        if !self.is_open {
            self.end_drag(session);
            session.runtime_mut().set_profiling(false);
        }
    }

    /// Closes the overlay and forgets its layout. The edits stay.
    pub fn reset_overlay(&mut self) {
        *self = Self { authoring: std::mem::take(&mut self.authoring), ..Self::default() };
    }

    /// Returns whether clicks select or answer the quit prompt, so that the game must not hold the pointer.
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

    /// Takes over the game's problems and notice, which the panels would hide. Returns whether they have changed.
    pub fn set_messages(&mut self, problems: &[Diagnostic], notice: Option<String>) -> bool {
        let messages = Messages::new(problems, notice);
        let has_changed = messages != self.messages;
        self.messages = messages;
        has_changed
    }

    /// Puts the overlay's view and debug lines into a frame, without the game's knowing. Returns where to draw the
    /// frame, or `None` for the whole window.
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
        let mut wants_save = false;
        if self.is_asking_to_quit() {
            // The keys are the prompt's. A field that loses the focus hands over what was being typed in it.
            shortcuts::drop_focus(context);
        } else {
            wants_save = self.handle_keys(context, session);
        }

        self.show_panels(context, layout::at_least_minimum_size(window), session);
        if !context.input(|input| input.pointer.any_down()) {
            self.status.show_if_error(self.authoring.end_drag(session));
        }
        // The save comes after the panels, which first hand over what was being typed.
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
        let layout: Layout = self.layout(window);
        self.window = Some(window);

        // The inspector goes first, so that what was typed there reaches the entity that was selected at the time.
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
        for (drawer, name) in [(Drawer::Times, "Times"), (Drawer::Events, "Events"), (Drawer::Console, "Console")] {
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

/// Adds lines that show where each running move has yet to go.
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
