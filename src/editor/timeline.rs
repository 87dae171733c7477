//! The bar that pauses, steps, slows, scrubs and loops.

use egui::{Align2, Button, ComboBox, PointerButton, Rect, RichText, Sense, Ui, vec2};

use super::theme::{self, ACCENT, CHOSEN, HIGHLIGHT, ROW, TEXT, WELL};
use crate::base::TICK;
use crate::runtime::{Session, Timeline};

const SPEEDS: [f32; 5] = [1.0, 0.5, 0.25, 0.1, 0.02];

#[derive(Default)]
pub struct Bar {
    /// Where a stretch that is being marked begins.
    mark: Option<u64>,
}

fn shown_tick(timeline: &Timeline) -> u64 {
    timeline.seeking.unwrap_or(timeline.tick)
}

pub fn step_back(session: &mut Session) {
    session.seek(shown_tick(&session.timeline()).saturating_sub(1));
}

impl Bar {
    pub fn show(&mut self, ui: &mut Ui, session: &mut Session) {
        let timeline = session.timeline();
        let (name, hint) = match timeline.is_paused {
            false => ("Pause", "Space"),
            true if timeline.tick < timeline.length && timeline.looped.is_none() => {
                ("Play on", "Plays on from here, in place of what came after (Space)")
            }
            true => ("Resume", "Space"),
        };
        let button = Button::new(name).selected(timeline.is_paused).min_size(vec2(64.0, ROW));
        if ui.add(button).on_hover_text(hint).clicked() {
            session.set_paused(!timeline.is_paused);
        }
        if ui.button("Back").on_hover_text("One tick back (comma)").clicked() {
            step_back(session);
        }
        if ui.button("Step").on_hover_text("One tick on (full stop)").clicked() {
            session.step();
        }
        ComboBox::from_id_salt("speed").selected_text(format!("{}×", timeline.speed)).width(58.0).show_ui(ui, |ui| {
            for speed in SPEEDS {
                if ui.selectable_label(speed == timeline.speed, format!("{speed}×")).clicked() {
                    session.set_speed(speed);
                }
            }
        });
        self.loop_button(ui, session, &timeline);
        self.track(ui, session, &timeline);
    }

    fn loop_button(&mut self, ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
        let (name, hint) = match (&timeline.looped, self.mark) {
            (Some(_), _) => ("End loop", "Plays on from here"),
            (None, Some(_)) => ("Loop to here", "Plays the stretch from the mark over and over, under each new edit"),
            (None, None) => ("Mark loop", "Marks this tick as one end of a loop. A right-drag on the bar marks both"),
        };
        let is_lit = timeline.looped.is_some() || self.mark.is_some();
        let button =
            if is_lit { Button::new(RichText::new(name).color(WELL)).fill(HIGHLIGHT) } else { Button::new(name) };
        if ui.add(button.min_size(vec2(88.0, ROW))).on_hover_text(hint).clicked() {
            match (&timeline.looped, self.mark) {
                (Some(_), _) => session.set_loop(None),
                (None, Some(_)) => self.close_loop(session, shown_tick(timeline)),
                (None, None) => self.mark = Some(shown_tick(timeline)),
            }
        }
    }

    fn close_loop(&mut self, session: &mut Session, end: u64) {
        if let Some(mark) = self.mark.take().filter(|mark| *mark != end) {
            session.set_loop(Some(mark.min(end)..mark.max(end)));
        }
    }

    fn track(&mut self, ui: &mut Ui, session: &mut Session, timeline: &Timeline) {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width().max(20.0), ROW), Sense::click_and_drag());
        let (track, length, tick) = (rect.shrink2(vec2(3.0, 0.0)), timeline.length.max(1) as f32, shown_tick(timeline));
        let tick_at =
            |at: egui::Pos2| (((at.x - track.left()) / track.width()).clamp(0.0, 1.0) * length).round() as u64;
        let pointed = response.interact_pointer_pos().map(tick_at);
        if response.drag_started_by(PointerButton::Secondary) {
            self.mark = ui.input(|input| input.pointer.press_origin()).map(tick_at);
        }
        match pointed {
            Some(end) if response.drag_stopped_by(PointerButton::Secondary) => self.close_loop(session, end),
            Some(wanted) if (response.clicked() || response.dragged_by(PointerButton::Primary)) && wanted != tick => {
                session.seek(wanted);
            }
            _ => {}
        }

        let x_of = |tick: u64| track.left() + track.width() * (tick as f32 / length).min(1.0);
        let between =
            |one: u64, other: u64| Rect::from_x_y_ranges(x_of(one.min(other))..=x_of(one.max(other)), rect.y_range());
        let painter = ui.painter();
        painter.rect_filled(rect, 4, WELL);
        painter.rect_filled(between(0, tick).with_min_x(rect.left()), 4, CHOSEN.gamma_multiply(0.55));
        let marked = self.mark.map(|mark| (mark, pointed.unwrap_or(tick)));
        if let Some((start, end)) = marked.or(timeline.looped.clone().map(|stretch| (stretch.start, stretch.end))) {
            let stretch = between(start, end).expand2(vec2(1.0, 0.0));
            painter.rect(
                stretch,
                2,
                HIGHLIGHT.gamma_multiply(0.3),
                egui::Stroke::new(1.0, HIGHLIGHT),
                egui::StrokeKind::Inside,
            );
        }
        painter.rect_filled(between(tick, tick).expand(2.0), 2, ACCENT);
        let text = format!("{:.2} s   tick {tick} of {}", tick as f64 * TICK, timeline.length);
        // The text keeps out of the handle's way.
        let side = if x_of(tick) > rect.center().x { Align2::LEFT_CENTER } else { Align2::RIGHT_CENTER };
        let at = side.pos_in_rect(&rect.shrink2(vec2(10.0, 0.0)));
        painter.with_clip_rect(rect).text(at, side, text, theme::font(11.5), TEXT);
    }
}
