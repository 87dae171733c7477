//! The bar along the bottom that pauses, steps, slows, scrubs and loops the game.

use egui::{Align2, Button, ComboBox, Painter, PointerButton, Pos2, Rect, Sense, Stroke, StrokeKind, Ui, vec2};

use super::theme::{self, ACCENT, HIGHLIGHT, ROW_HEIGHT, SELECTED, SUNKEN, TEXT};
use crate::base::TICK;
use crate::runtime::{Session, Timeline};

/// The speeds in the menu, as fractions of real time.
const SPEEDS: [f32; 5] = [1.0, 0.5, 0.25, 0.1, 0.02];

/// The bar's own state. The session has the rest, as its [`Timeline`].
#[derive(Default)]
pub struct TimelineBar {
    /// The tick at one end of a loop whose other end is yet to be chosen.
    loop_mark: Option<u64>,
    /// Whether the handle was being dragged in the last pass.
    pub is_scrubbing: bool,
}

/// The part of the bar that stands for the scene's ticks, from the first to the last recorded.
struct Track {
    rect: Rect,
    /// The part of `rect` that the handle moves in.
    travel: Rect,
    /// How many ticks the whole track stands for. It is at least 1.
    ticks: f32,
}

/// Returns the tick that the handle is on. During a seek, that is where the game is heading.
fn shown_tick(timeline: &Timeline) -> u64 {
    timeline.seeking.unwrap_or(timeline.tick)
}

/// Pauses the game one tick earlier.
pub fn step_back(session: &mut Session) {
    session.seek(shown_tick(&session.timeline()).saturating_sub(1));
}

impl TimelineBar {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let timeline = session.timeline();
        show_pause_button(ui, session, &timeline);
        if ui.button("Back").on_hover_text("One tick back (comma)").clicked() {
            step_back(session);
        }
        if ui.add_enabled(!session.is_halted(), Button::new("Step")).on_hover_text("One tick on (full stop)").clicked()
        {
            session.step();
        }
        show_speed_menu(ui, session, &timeline);
        self.show_loop_button(ui, session, &timeline);
        self.show_track(ui, session, &timeline);
    }

    /// Shows the button that marks one end of a loop, then the other, and then ends the loop.
    fn show_loop_button(&mut self, ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
        if timeline.looped.is_some() {
            if loop_button_clicked(ui, theme::highlighted_button("End loop"), "Plays on from here") {
                session.set_loop(None);
            }
        } else if self.loop_mark.is_some() {
            let hint = "Plays the stretch from the mark over and over, under each new edit";
            if loop_button_clicked(ui, theme::highlighted_button("Loop to here"), hint) {
                self.loop_from_mark(session, shown_tick(timeline));
            }
        } else {
            let hint = "Marks this tick as one end of a loop. A right-drag on the bar marks both";
            if loop_button_clicked(ui, Button::new("Mark loop"), hint) {
                self.loop_mark = Some(shown_tick(timeline));
            }
        }
    }

    /// Loops the ticks between the mark and `end`, if there are any, and clears the mark.
    fn loop_from_mark(&mut self, session: &mut Session, end: u64) {
        if let Some(mark) = self.loop_mark.take()
            && mark != end
        {
            session.set_loop(Some(mark.min(end)..mark.max(end)));
        }
    }

    /// Shows the track. The left button scrubs on it, and a drag with the right one marks a loop.
    fn show_track(&mut self, ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
        let size = vec2(ui.available_width().max(20.0), ROW_HEIGHT);
        let (rect, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let track = Track { rect, travel: rect.shrink2(vec2(3.0, 0.0)), ticks: timeline.length.max(1) as f32 };
        let tick = shown_tick(timeline);

        if response.drag_started_by(PointerButton::Secondary) {
            self.loop_mark = ui.input(|input| input.pointer.press_origin()).map(|at| track.tick_at(at));
        }
        self.is_scrubbing = response.dragged_by(PointerButton::Primary);
        let pointed_tick = response.interact_pointer_pos().map(|at| track.tick_at(at));
        if let Some(pointed_tick) = pointed_tick {
            if response.drag_stopped_by(PointerButton::Secondary) {
                self.loop_from_mark(session, pointed_tick);
            } else if (self.is_scrubbing || response.clicked()) && pointed_tick != tick {
                session.seek(pointed_tick);
            }
        }

        let painter = ui.painter();
        // A seek in this pass has moved the game already.
        let tick = shown_tick(&session.timeline());
        track.paint_progress(painter, tick);
        if let Some(mark) = self.loop_mark {
            track.paint_loop(painter, mark, pointed_tick.unwrap_or(tick));
        } else if let Some(looped) = &timeline.looped {
            track.paint_loop(painter, looped.start, looped.end);
        }
        track.paint_handle(painter, tick, timeline.length);
    }
}

impl Track {
    fn tick_at(&self, at: Pos2) -> u64 {
        let fraction = (at.x - self.travel.left()) / self.travel.width();
        (fraction.clamp(0.0, 1.0) * self.ticks).round() as u64
    }

    fn x_of(&self, tick: u64) -> f32 {
        self.travel.left() + self.travel.width() * (tick as f32 / self.ticks).min(1.0)
    }

    /// Returns the part of the track between two ticks, which may come in either order.
    fn between(&self, one: u64, other: u64) -> Rect {
        Rect::from_x_y_ranges(self.x_of(one.min(other))..=self.x_of(one.max(other)), self.rect.y_range())
    }

    /// Paints the background, filled up to `tick`.
    fn paint_progress(&self, painter: &Painter, tick: u64) {
        painter.rect_filled(self.rect, 4, SUNKEN);
        painter.rect_filled(self.between(0, tick).with_min_x(self.rect.left()), 4, SELECTED.gamma_multiply(0.55));
    }

    fn paint_loop(&self, painter: &Painter, start: u64, end: u64) {
        let rect = self.between(start, end).expand2(vec2(1.0, 0.0));
        painter.rect(rect, 2, HIGHLIGHT.gamma_multiply(0.3), Stroke::new(1.0, HIGHLIGHT), StrokeKind::Inside);
    }

    /// Paints the handle, and the time as text at the end of the track that is further from it.
    fn paint_handle(&self, painter: &Painter, tick: u64, length: u64) {
        painter.rect_filled(self.between(tick, tick).expand(2.0), 2, ACCENT);

        let text = format!("{:.2} s   tick {tick} of {length}", tick as f64 * TICK);
        let side = if self.x_of(tick) > self.rect.center().x { Align2::LEFT_CENTER } else { Align2::RIGHT_CENTER };
        let at = side.pos_in_rect(&self.rect.shrink2(vec2(10.0, 0.0)));
        painter.with_clip_rect(self.rect).text(at, side, text, theme::font(11.5), TEXT);
    }
}

fn show_pause_button(ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
    let is_rewound = timeline.tick < timeline.length && timeline.looped.is_none();
    let (name, hint) = if session.is_halted() && !timeline.is_paused {
        ("Stopped", "The game goes on when a fix is saved. Click to keep it paused then (Space)")
    } else if !timeline.is_paused {
        ("Pause", "Space")
    } else if is_rewound {
        ("Play on", "Plays on from here, in place of what came after (Space)")
    } else {
        ("Resume", "Space")
    };

    let button = Button::new(name).selected(timeline.is_paused).min_size(vec2(64.0, ROW_HEIGHT));
    if ui.add(button).on_hover_text(hint).clicked() {
        session.set_paused(!timeline.is_paused);
    }
}

fn show_speed_menu(ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
    let menu = ComboBox::from_id_salt("speed").selected_text(format!("{}×", timeline.speed)).width(58.0);
    menu.show_ui(ui, |ui| {
        for speed in SPEEDS {
            if ui.selectable_label(speed == timeline.speed, format!("{speed}×")).clicked() {
                session.set_speed(speed);
            }
        }
    });
}

/// Shows the loop button, and returns whether it was clicked. Its width is fixed, so that the track does not move when
/// the button's text changes.
fn loop_button_clicked(ui: &mut Ui, button: Button, hint: &str) -> bool {
    ui.add(button.min_size(vec2(88.0, ROW_HEIGHT))).on_hover_text(hint).clicked()
}
