//! The drawer that shows the stack at an error or a `debug.pause()`: its calls on the left, and the variables of the
//! chosen call on the right.
//!
//! It shows a copy, so it stays while the user steps back to see how the game got there.

use egui::collapsing_header::CollapsingState;
use egui::text::LayoutJob;
use egui::{Button, FontId, Label, RichText, ScrollArea, TextFormat, Ui, vec2};

use super::theme::{self, ACCENT, BAD, DIM, ROW_HEIGHT, TEXT};
use crate::runtime::{Session, Stop};
use crate::script::{StackFrame, Variable};

/// The share of the drawer's width that the calls take.
const CALLS_SHARE: f32 = 0.38;

#[derive(Default)]
pub struct StackView {
    stop: Option<Stop>,
    /// The index of the call whose variables are shown.
    chosen_call: usize,
}

impl StackView {
    pub fn set(&mut self, stop: Stop) {
        *self = Self { stop: Some(stop), chosen_call: 0 };
    }

    pub fn is_empty(&self) -> bool {
        self.stop.is_none()
    }

    pub fn is_of_error(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.error.is_some())
    }

    pub fn show(&mut self, ui: &mut Ui, session: &Session) {
        let Some(stop) = &self.stop else { return };
        show_heading(ui, stop, session.timeline().tick);
        ui.separator();

        let size = ui.available_size();
        ui.horizontal_top(|ui| {
            ui.allocate_ui(vec2(size.x * CALLS_SHARE, size.y), |ui| {
                ui.vertical(|ui| show_calls(ui, &stop.frames, &mut self.chosen_call));
            });
            ui.separator();
            ui.vertical(|ui| show_variables(ui, &stop.frames[self.chosen_call], self.chosen_call));
        });
    }
}

fn show_heading(ui: &mut Ui, stop: &Stop, present_tick: u64) {
    let when = if stop.tick == 0 { "as the scene began".into() } else { format!("in tick {}", stop.tick) };
    let (text, color) = match &stop.error {
        Some(message) => (format!("Error {when}: {}", message.replace('\n', " ")), BAD),
        None => (format!("Paused by debug.pause() {when}"), ACCENT),
    };

    let mut job = LayoutJob::default();
    if present_tick != stop.tick {
        job.append("The game has moved since.  ", 0.0, TextFormat::simple(theme::font(12.5), DIM));
    }
    job.append(&text, 0.0, TextFormat::simple(theme::font(12.5), color));
    ui.add(Label::new(job).truncate());
}

fn show_calls(ui: &mut Ui, frames: &[StackFrame], chosen_call: &mut usize) {
    ScrollArea::vertical().id_salt("calls").auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, frame) in frames.iter().enumerate() {
            let text = match &frame.function {
                Some(function) => format!("{function}  {}", frame.place),
                None => frame.place.to_string(),
            };
            let button = Button::selectable(index == *chosen_call, text).truncate();
            if ui.add(button.right_text("").min_size(vec2(ui.available_width(), ROW_HEIGHT))).clicked() {
                *chosen_call = index;
            }
        }
    });
}

fn show_variables(ui: &mut Ui, frame: &StackFrame, call: usize) {
    ScrollArea::vertical().id_salt(("variables", call)).auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.spacing_mut().interact_size.y = 0.0;
        if let Some(source) = frame.place.source() {
            let line = source.text[frame.place.span()].trim();
            ui.add(Label::new(RichText::new(line).monospace().color(DIM)).truncate());
            ui.add_space(3.0);
        }

        ui.push_id("locals", |ui| show_list(ui, &frame.locals));
        if !frame.upvalues.is_empty() {
            ui.add_space(3.0);
            ui.label(theme::dim("From outside the function").small());
            ui.push_id("upvalues", |ui| show_list(ui, &frame.upvalues));
        }
    });
}

fn show_list(ui: &mut Ui, variables: &[Variable]) {
    for (index, variable) in variables.iter().enumerate() {
        if variable.entries.is_empty() {
            ui.horizontal(|ui| {
                // This lines the name up with those that have an arrow before them.
                ui.add_space(ui.spacing().indent);
                show_row(ui, variable);
            });
            continue;
        }

        let is_open_at_first = false;
        let state = CollapsingState::load_with_default_open(ui.ctx(), ui.make_persistent_id(index), is_open_at_first);
        state.show_header(ui, |ui| show_row(ui, variable)).body(|ui| {
            ui.push_id(index, |ui| show_list(ui, &variable.entries));
            if variable.is_cut {
                ui.label(theme::dim("and more").small());
            }
        });
    }
}

fn show_row(ui: &mut Ui, variable: &Variable) {
    let font = FontId::monospace(12.0);
    let mut job = LayoutJob::default();
    job.append(&variable.name, 0.0, TextFormat::simple(font.clone(), ACCENT));
    job.append(" = ", 0.0, TextFormat::simple(font.clone(), DIM));
    job.append(&variable.shown, 0.0, TextFormat::simple(font, TEXT));
    ui.add(Label::new(job).truncate());
}
