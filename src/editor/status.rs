//! The card at the bottom of the viewport that says what the last command did.

use egui::{Align2, Area, Color32, Context, Id, Rect, Ui, vec2};

use super::theme::{self, BAD};
use crate::base::{Diagnostic, DiagnosticKind, Place, Result};

/// How long a message stays, unless it asks a question.
const SHOWN_SECONDS: f64 = 6.0;
/// Text that is typed into the overlay is parsed under this file name, which `sheet::parse_user_input` gives it.
const OVERLAY_SOURCE: &str = "overlay";

/// The message on show, if there is one.
#[derive(Default)]
pub struct Status {
    message: Option<Message>,
}

struct Message {
    text: String,
    border_color: Color32,
    /// egui's time when it was first shown, in seconds.
    shown_at: Option<f64>,
    /// Whether it reports a refused save that can be forced. Such a message has buttons, and stays until one is
    /// clicked.
    offers_save_anyway: bool,
}

/// The user's answer to a save that was refused for a conflict.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    SaveAnyway,
    Cancel,
}

/// Returns whether a place is in a file that the user could open, as opposed to text typed into the overlay.
pub fn is_in_file(place: &Place) -> bool {
    place.source().is_some_and(|source| source.path != OVERLAY_SOURCE)
}

/// Returns a problem's message and help, after its place if that is in a file.
pub fn explain(problem: &Diagnostic) -> String {
    let mut text = String::new();
    if is_in_file(&problem.place) {
        text += &format!("{}: ", problem.place);
    }
    text += &problem.message;
    if let Some(help) = &problem.help {
        text += &format!("\nhelp: {help}");
    }
    text
}

impl Status {
    /// Replaces the message.
    pub fn set(&mut self, text: String, border_color: Color32) {
        self.message = Some(Message { text, border_color, shown_at: None, offers_save_anyway: false });
    }

    pub fn set_error(&mut self, problem: &Diagnostic) {
        self.set(explain(problem), BAD);
    }

    pub fn show_if_error(&mut self, result: Result<()>) {
        if let Err(problem) = result {
            self.set_error(&problem);
        }
    }

    /// Says why a save failed. If the edits conflict with a change in the scene's file, it also offers to save anyway.
    pub fn set_refused_save(&mut self, problem: &Diagnostic) {
        self.message = Some(Message {
            text: format!("Not saved, and your edits are kept: {}", explain(problem)),
            border_color: BAD,
            shown_at: None,
            offers_save_anyway: problem.is(DiagnosticKind::Conflict),
        });
    }

    /// Returns whether a message is on show that will go away by itself.
    pub fn will_expire(&self) -> bool {
        self.message.as_ref().is_some_and(|message| !message.offers_save_anyway)
    }

    /// Shows the message, and returns the answer that was given to it in this pass, if any.
    pub fn show(&mut self, context: &Context, viewport: Rect) -> Option<Answer> {
        let message = self.message.as_mut()?;
        let area = Area::new(Id::unique(("status", &message.text)))
            .pivot(Align2::CENTER_BOTTOM)
            .fixed_pos(viewport.center_bottom() - vec2(0.0, 12.0))
            .interactable(message.offers_save_anyway);

        let mut answer = None;
        theme::floating_card(context, area, viewport, message.border_color, |ui| {
            ui.label(&message.text);
            if message.offers_save_anyway {
                answer = ui.horizontal(show_answers).inner;
            }
        });

        let now = context.input(|input| input.time);
        let shown_at = *message.shown_at.get_or_insert(now);
        let has_expired = !message.offers_save_anyway && now - shown_at > SHOWN_SECONDS;
        if answer.is_some() || has_expired {
            self.message = None;
        }
        answer
    }
}

fn show_answers(ui: &mut Ui) -> Option<Answer> {
    let mut clicked = None;
    for (name, answer) in [("Save anyway", Answer::SaveAnyway), ("Cancel", Answer::Cancel)] {
        if ui.button(name).clicked() {
            clicked = Some(answer);
        }
    }
    clicked
}
