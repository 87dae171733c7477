//! The card at the top of the viewport with the game's own problems and notice. With the overlay closed, `ui` shows
//! them instead.

use egui::{Align2, Area, Color32, Context, Id, Rect, RichText, vec2};

use super::theme::{self, ACCENT, BAD, DIM, HIGHLIGHT};
use crate::base::Diagnostic;

const SHOWN_PROBLEMS: usize = 2;
const LINES_PER_PROBLEM: usize = 7;

/// The paragraphs of the card. With none, there is no card.
#[derive(Default, PartialEq)]
pub struct Messages(Vec<Paragraph>);

#[derive(PartialEq)]
struct Paragraph {
    text: String,
    color: Color32,
}

impl Messages {
    pub fn new(problems: &[Diagnostic], notice: Option<String>) -> Self {
        let mut paragraphs = Vec::new();
        if let Some(text) = notice {
            paragraphs.push(Paragraph { text, color: ACCENT });
        }
        for problem in problems.iter().take(SHOWN_PROBLEMS) {
            let whole = problem.to_string();
            let lines: Vec<&str> = whole.lines().take(LINES_PER_PROBLEM).collect();
            let color = if problem.is_warning { HIGHLIGHT } else { BAD };
            paragraphs.push(Paragraph { text: lines.join("\n"), color });
        }
        if problems.len() > SHOWN_PROBLEMS {
            paragraphs.push(Paragraph { text: format!("and {} more", problems.len() - SHOWN_PROBLEMS), color: DIM });
        }
        Self(paragraphs)
    }

    pub fn show(&self, context: &Context, viewport: Rect) {
        let Some(first) = self.0.first() else { return };
        let area = Area::new(Id::unique("messages"))
            .pivot(Align2::CENTER_TOP)
            .fixed_pos(viewport.center_top() + vec2(0.0, 36.0))
            .interactable(false);

        theme::floating_card(context, area, viewport, first.color, |ui| {
            for paragraph in &self.0 {
                ui.label(RichText::new(&paragraph.text).monospace().color(paragraph.color));
            }
        });
    }
}
