//! The runtime's own words in the window: problems and notices. They take no theme, so that a game cannot hide them.

use egui::text::LayoutJob;
use egui::{Color32, FontFamily, Painter, Pos2, Rect, TextFormat, Vec2, vec2};

use super::panels::card;
use super::style::{Style, font};
use crate::base::Diagnostic;

const SHOWN_PROBLEMS: usize = 3;
const SHOWN_LINES: usize = 9;
const LINE_LETTERS: usize = 400;

const ERROR: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
const WARNING: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
const NOTICE: Color32 = Color32::from_rgb(0x79, 0xc0, 0xff);
const PLAIN: Color32 = Color32::from_rgb(0xe6, 0xe9, 0xef);

#[derive(Default)]
pub struct Messages {
    /// Each with the colour of its first line.
    texts: Vec<(String, Color32)>,
    /// A click folds them into a badge, and another opens them again.
    is_folded: bool,
    pub rect: Option<Rect>,
}

impl Messages {
    /// Returns whether they changed.
    pub fn set(&mut self, problems: &[Diagnostic], notice: Option<String>) -> bool {
        let tint = |problem: &Diagnostic| if problem.is_warning { WARNING } else { ERROR };
        let shown = problems.iter().take(SHOWN_PROBLEMS).map(|problem| (problem.to_string(), tint(problem)));
        let mut texts: Vec<_> = notice.map(|notice| (notice, NOTICE)).into_iter().chain(shown).collect();
        if problems.len() > SHOWN_PROBLEMS {
            texts.push((format!("and {} more: `coracle check` lists them", problems.len() - SHOWN_PROBLEMS), PLAIN));
        }
        let changed = texts != self.texts;
        if changed {
            (self.texts, self.is_folded) = (texts, false);
        }
        changed
    }

    pub fn toggle(&mut self) {
        self.is_folded = !self.is_folded;
    }

    pub fn paint(&mut self, painter: &Painter, unit: f32) {
        self.rect = None;
        let Some(&(_, tint)) = self.texts.iter().find(|(_, tint)| *tint == ERROR).or(self.texts.first()) else {
            return;
        };
        let (screen, unit) = (painter.clip_rect(), unit.max(0.85));
        let (padding, size) = (vec2(16.0, 12.0) * unit, 15.0 * unit);
        let format = |tint| TextFormat::simple(font(size, FontFamily::Monospace), tint);
        let mut job = LayoutJob::default();
        job.wrap.max_width = (screen.width() - padding.x * 4.0).clamp(size, 1060.0 * unit);
        job.wrap.max_rows = (screen.height() * 0.62 / size).max(1.0) as usize;
        let letter = painter.layout_no_wrap("0".repeat(100), format(tint).font_id, tint).size().x / 100.0;
        let columns = (job.wrap.max_width / letter) as usize;
        if self.is_folded {
            job.append("! show messages", 0.0, format(tint));
        }
        for (text, tint) in self.texts.iter().filter(|_| !self.is_folded) {
            for (index, line) in fitted(text, columns).into_iter().enumerate() {
                let breaks = if job.text.is_empty() {
                    ""
                } else if index == 0 {
                    "\n\n"
                } else {
                    "\n"
                };
                let is_carets = line.ends_with('^');
                let line: String = breaks.chars().chain(line.chars().take(LINE_LETTERS)).collect();
                job.append(&line, 0.0, format(if index == 0 || is_carets { *tint } else { PLAIN }));
            }
        }
        let galley = painter.layout_job(job);
        let extent: Vec2 = galley.size() + padding * 2.0;
        let rect = Rect::from_min_size(Pos2::new(screen.center().x - extent.x / 2.0, padding.y).round(), extent);
        card(painter, &Style { unit, ..Style::default() }, rect, Color32::from_rgb(0x16, 0x18, 0x1f), tint);
        painter.galley(rect.min + padding, galley, PLAIN);
        self.rect = Some(rect);
    }
}

/// The lines of a message. A line of source would part from its carets if it wrapped, so both are cut to `columns`.
fn fitted(text: &str, columns: usize) -> Vec<String> {
    const GUTTER: usize = "      | ".len();
    let mut lines: Vec<String> = text.lines().take(SHOWN_LINES).map(String::from).collect();
    let is_carets = |line: &String| line.trim_start().starts_with('|') && line.ends_with('^');
    if let Some(row @ 1..) = lines.iter().position(is_carets) {
        let room = columns.saturating_sub(GUTTER + 1).max(1);
        let (first, end) = (lines[row].find('^').unwrap_or(0), lines[row].len());
        let skipped = end.saturating_sub(GUTTER + room).min(first.saturating_sub(GUTTER));
        for line in &mut lines[row - 1..=row] {
            *line = line.chars().take(GUTTER).chain(line.chars().skip(GUTTER + skipped).take(room)).collect();
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carets_stay_under_their_word_in_a_narrow_window() {
        let text = "a.ron:1:21: error\n    1 | (mesh: 1, scale: 2, colour: 3)\n      |                     ^^^^^^";
        assert_eq!(fitted(text, 80).join("\n"), text);
        assert_eq!(fitted(text, 18)[1..], ["    1 | 2, colour", "      |    ^^^^^^"]);
    }
}
