//! Shows the runtime's own problems and notices in a box at the top of the window. The box ignores the game's theme, so
//! that a game cannot hide it.

use egui::text::LayoutJob;
use egui::{Color32, FontFamily, FontId, Painter, Pos2, Rect, TextFormat, vec2};

use super::panels::paint_card;
use super::style::Style;
use super::text::font_id;
use crate::base::Diagnostic;

const MAX_PROBLEMS: usize = 3;
const MAX_LINES_PER_MESSAGE: usize = 9;
const MAX_CHARS_PER_LINE: usize = 400;

/// The box shrinks with the window only down to this scale, so that it stays readable.
const MIN_SCALE: f32 = 0.85;
/// The size and the greatest width of the text, in points of a screen 720 high.
const FONT_SIZE: f32 = 15.0;
const MAX_TEXT_WIDTH: f32 = 1060.0;

const ERROR_COLOR: Color32 = Color32::from_rgb(0xff, 0x7b, 0x72);
const WARNING_COLOR: Color32 = Color32::from_rgb(0xf2, 0xc1, 0x4e);
const NOTICE_COLOR: Color32 = Color32::from_rgb(0x79, 0xc0, 0xff);
const TEXT_COLOR: Color32 = Color32::from_rgb(0xe6, 0xe9, 0xef);
const BACKGROUND_COLOR: Color32 = Color32::from_rgb(0x16, 0x18, 0x1f);

/// The box of messages.
#[derive(Default)]
pub struct Messages {
    messages: Vec<Message>,
    /// A click collapses the box to one line, and another opens it again.
    is_collapsed: bool,
    /// Where the box was last painted, if it was.
    rect: Option<Rect>,
}

/// One problem or notice, which may have several lines.
#[derive(PartialEq)]
struct Message {
    text: String,
    /// The colour of its first line, and of the carets that mark a place in the source.
    color: Color32,
}

impl Messages {
    /// Replaces the messages, and opens the box if they differ from before. Returns whether they do.
    pub fn set(&mut self, problems: &[Diagnostic], notice: Option<String>) -> bool {
        let mut messages = Vec::new();
        if let Some(text) = notice {
            messages.push(Message { text, color: NOTICE_COLOR });
        }
        for problem in problems.iter().take(MAX_PROBLEMS) {
            let color = if problem.is_warning { WARNING_COLOR } else { ERROR_COLOR };
            messages.push(Message { text: problem.to_string(), color });
        }
        if problems.len() > MAX_PROBLEMS {
            let text = format!("and {} more: `coracle check` lists them", problems.len() - MAX_PROBLEMS);
            messages.push(Message { text, color: TEXT_COLOR });
        }

        if messages == self.messages {
            return false;
        }
        self.messages = messages;
        self.is_collapsed = false;
        true
    }

    pub fn toggle_collapsed(&mut self) {
        self.is_collapsed = !self.is_collapsed;
    }

    /// Returns whether a point is on the box, as it was last painted.
    pub fn contains(&self, point: Pos2) -> bool {
        self.rect.is_some_and(|rect| rect.contains(point))
    }

    /// Paints the box, if there are any messages. `scale` is that of the game's `Style`.
    pub fn paint(&mut self, painter: &Painter, scale: f32) {
        self.rect = None;
        let Some(border_color) = self.border_color() else { return };

        let window = painter.clip_rect();
        let scale = scale.max(MIN_SCALE);
        let padding = vec2(16.0, 12.0) * scale;
        let font_size = FONT_SIZE * scale;
        let font = font_id(font_size, FontFamily::Monospace);

        let mut job = LayoutJob::default();
        job.wrap.max_width = (window.width() - padding.x * 4.0).clamp(font_size, MAX_TEXT_WIDTH * scale);
        // Some of the game stays in view below the box.
        job.wrap.max_rows = (window.height() * 0.62 / font_size).max(1.0) as usize;
        let columns = (job.wrap.max_width / char_width(painter, &font)) as usize;
        if self.is_collapsed {
            job.append("! show messages", 0.0, TextFormat::simple(font, border_color));
        } else {
            for message in &self.messages {
                message.append_to(&mut job, &font, columns);
            }
        }
        let galley = painter.layout_job(job);

        let size = galley.size() + padding * 2.0;
        let top_left = Pos2::new(window.center().x - size.x / 2.0, padding.y).round();
        let rect = Rect::from_min_size(top_left, size);
        paint_card(painter, &Style { scale, ..Style::default() }, rect, BACKGROUND_COLOR, border_color);
        painter.galley(rect.min + padding, galley, TEXT_COLOR);
        self.rect = Some(rect);
    }

    /// Returns the colour of errors if there is one, or else that of the first message. `None` means no messages.
    fn border_color(&self) -> Option<Color32> {
        if self.messages.iter().any(|message| message.color == ERROR_COLOR) {
            return Some(ERROR_COLOR);
        }
        self.messages.first().map(|message| message.color)
    }
}

impl Message {
    /// Appends the message's lines, after a blank line if `job` already has text.
    fn append_to(&self, job: &mut LayoutJob, font: &FontId, columns: usize) {
        for (index, line) in fit_lines(&self.text, columns).into_iter().enumerate() {
            let is_first_line = index == 0;
            let mut section = String::new();
            if !job.text.is_empty() {
                section.push_str(if is_first_line { "\n\n" } else { "\n" });
            }
            section.extend(line.chars().take(MAX_CHARS_PER_LINE));

            let color = if is_first_line || line.ends_with('^') { self.color } else { TEXT_COLOR };
            job.append(&section, 0.0, TextFormat::simple(font.clone(), color));
        }
    }
}

/// Measures one character of a monospace font. A long sample averages out the rounding to pixels.
fn char_width(painter: &Painter, font: &FontId) -> f32 {
    const SAMPLE_LENGTH: usize = 100;
    let sample = painter.layout_no_wrap("0".repeat(SAMPLE_LENGTH), font.clone(), TEXT_COLOR);
    sample.size().x / SAMPLE_LENGTH as f32
}

/// Splits a message into lines.
///
/// A diagnostic may quote a line of source, with carets under it. Wrapping would part the two, so both are cropped to
/// `columns`, keeping as many of the carets as fit. The *gutter*, which holds the line number and a `|`, always stays.
fn fit_lines(text: &str, columns: usize) -> Vec<String> {
    const GUTTER: usize = "      | ".len();

    let mut lines: Vec<String> = text.lines().take(MAX_LINES_PER_MESSAGE).map(String::from).collect();
    let Some(caret_row) = lines.iter().position(|line| is_caret_line(line)) else { return lines };
    let Some(source_row) = caret_row.checked_sub(1) else { return lines };

    // Skip just enough columns to bring the last caret into view, but never skip past the first caret.
    let width = columns.saturating_sub(GUTTER + 1).max(1);
    let carets_start = lines[caret_row].find('^').unwrap_or(0);
    let carets_end = lines[caret_row].len();
    let skip_to_show_last = carets_end.saturating_sub(GUTTER + width);
    let columns_before_first = carets_start.saturating_sub(GUTTER);
    let skipped = skip_to_show_last.min(columns_before_first);

    for line in &mut lines[source_row..=caret_row] {
        let gutter = line.chars().take(GUTTER);
        let visible = line.chars().skip(GUTTER + skipped).take(width);
        *line = gutter.chain(visible).collect();
    }
    lines
}

fn is_caret_line(line: &str) -> bool {
    line.trim_start().starts_with('|') && line.ends_with('^')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn carets_stay_under_their_word_in_a_narrow_window() {
        let text = "a.ron:1:21: error\n    1 | (mesh: 1, scale: 2, colour: 3)\n      |                     ^^^^^^";
        assert_eq!(fit_lines(text, 80).join("\n"), text);
        assert_eq!(fit_lines(text, 18)[1..], ["    1 | 2, colour", "      |    ^^^^^^"]);
    }
}
