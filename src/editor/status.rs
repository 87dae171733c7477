//! Words over the game: what the last command did, and the game's own problems.

use egui::{Align2, Area, Color32, Context, Id, Order, Rect, RichText, Ui, vec2};

use super::theme::{self, ACCENT, BAD, GOOD, HIGHLIGHT};
use crate::base::{Diagnostic, Fault, Place, Result};

const SHOWN_SECONDS: f64 = 6.0;
const SHOWN_PROBLEMS: usize = 2;

#[derive(Default)]
pub struct Status {
    shown: Option<(String, Color32)>,
    since: Option<f64>,
    /// A refused save stays until it is answered.
    is_refusal: bool,
}

/// What was typed into the overlay has a place too, but none that the user could open.
pub fn is_in_file(place: &Place) -> bool {
    place.source().is_some_and(|source| source.path != "overlay")
}

/// The message and its help, with the place if it is in a file.
pub fn explain(problem: &Diagnostic) -> String {
    let place = is_in_file(&problem.place).then(|| format!("{}: ", problem.place));
    let help = problem.help.as_ref().map(|help| format!("\nhelp: {help}"));
    format!("{}{}{}", place.unwrap_or_default(), problem.message, help.unwrap_or_default())
}

impl Status {
    pub fn say(&mut self, text: String, tint: Color32) {
        *self = Self { shown: Some((text, tint)), since: None, is_refusal: false };
    }

    pub fn done(&mut self, text: String) {
        self.say(text, GOOD);
    }

    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|problem| self.say(explain(&problem), BAD)).ok()
    }

    pub fn refuse_save(&mut self, problem: &Diagnostic) {
        self.say(format!("Not saved, and your edits are kept: {}", explain(problem)), BAD);
        self.is_refusal = problem.is(Fault::Conflict);
    }

    pub fn is_saying(&self, words: &str) -> bool {
        self.shown.as_ref().is_some_and(|(text, _)| text == words)
    }

    pub fn is_fading(&self) -> bool {
        self.shown.is_some() && !self.is_refusal
    }

    /// Returns whether the user has chosen to save anyway.
    pub fn show(&mut self, context: &Context, clear: Rect) -> bool {
        let Some((text, tint)) = &self.shown else { return false };
        let (now, mut answer) = (context.input(|input| input.time), None);
        let area = Area::new(Id::unique(("status", text))).pivot(Align2::CENTER_BOTTOM).interactable(self.is_refusal);
        floating(context, area.fixed_pos(clear.center_bottom() - vec2(0.0, 12.0)), clear, *tint, |ui| {
            ui.label(text);
            if self.is_refusal {
                ui.horizontal(|ui| {
                    for (name, saves) in [("Save anyway", true), ("Cancel", false)] {
                        if ui.button(name).clicked() {
                            answer = Some(saves);
                        }
                    }
                });
            }
        });
        if answer.is_some() || !self.is_refusal && now - *self.since.get_or_insert(now) > SHOWN_SECONDS {
            *self = Self::default();
        }
        answer == Some(true)
    }
}

fn floating(context: &Context, area: Area, clear: Rect, tint: Color32, content: impl FnOnce(&mut Ui)) {
    let width = (clear.width() - 48.0).max(160.0);
    area.order(Order::Foreground).fade_in(false).default_width(width).show(context, |ui| {
        ui.set_max_width(width);
        theme::card(tint).show(ui, content);
    });
}

pub type Messages = Vec<(String, Color32)>;

pub fn words(problems: &[Diagnostic], notice: Option<String>) -> Messages {
    let shown = problems.iter().take(SHOWN_PROBLEMS).map(|problem| {
        let text = problem.to_string().lines().take(7).collect::<Vec<_>>().join("\n");
        (text, if problem.is_warning { HIGHLIGHT } else { BAD })
    });
    let more = (problems.len() > SHOWN_PROBLEMS).then(|| format!("and {} more", problems.len() - SHOWN_PROBLEMS));
    notice.map(|notice| (notice, ACCENT)).into_iter().chain(shown).chain(more.map(|more| (more, theme::DIM))).collect()
}

pub fn messages(context: &Context, clear: Rect, messages: &Messages) {
    let Some((_, tint)) = messages.first() else { return };
    let area = Area::new(Id::unique("messages")).pivot(Align2::CENTER_TOP).interactable(false);
    floating(context, area.fixed_pos(clear.center_top() + vec2(0.0, 36.0)), clear, *tint, |ui| {
        messages.iter().for_each(|(text, tint)| _ = ui.label(RichText::new(text).monospace().color(*tint)));
    });
}
