//! The drawer that runs Lua in the game, a line at a time.

use std::collections::VecDeque;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Color32, Id, Key, Layout, Modifiers, RichText, TextEdit, TextStyle, Ui};

use super::authoring::Authoring;
use super::shortcuts::consume_key;
use super::status::explain;
use super::theme::{self, ACCENT, BAD, TEXT};
use crate::runtime::Session;

const MAX_ROWS: usize = 2000;
/// A longer line of output is cut off.
const MAX_LINE_CHARS: usize = 4000;
/// Output is never wrapped narrower than this.
const MIN_COLUMNS: usize = 20;
/// The room that is left for the scroll bar, in points.
const SCROLL_BAR_WIDTH: f32 = 12.0;
const HINT: &str = "Lua, such as scene.find(\"camera\").position. `self` is the scene's script";

/// The console's output, its input line, and the lines that were entered before.
#[derive(Default)]
pub struct Console {
    /// Whether the input line takes the focus in the next pass.
    pub wants_focus: bool,
    /// How many characters fit in a row.
    columns: usize,
    rows: VecDeque<Row>,
    input: String,
    /// The lines that were entered, oldest first.
    history: Vec<String>,
    /// Which earlier line `input` shows: 1 for the newest in `history`, 2 for the one before, or 0 for a new line.
    history_depth: usize,
    /// The line that was being typed before the user went into the history.
    unfinished_input: String,
}

/// One row of output, already wrapped.
struct Row {
    text: String,
    color: Color32,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &mut Session) {
        let input_id = Id::unique("console line");
        // In a sizing pass egui only measures the panel, so wait for a pass that shows it.
        if self.wants_focus && !ui.is_sizing_pass() {
            self.wants_focus = false;
            ui.memory_mut(|memory| memory.request_focus(input_id));
        }
        if ui.memory(|memory| memory.has_focus(input_id)) {
            self.browse_history(ui, input_id);
        }
        self.columns = ((ui.available_width() - SCROLL_BAR_WIDTH) / theme::monospace_char_width(ui)) as usize;

        ui.with_layout(Layout::bottom_up(Align::Min), |ui| {
            let field = TextEdit::singleline(&mut self.input).id(input_id).font(TextStyle::Monospace).hint_text(HINT);
            let response = ui.add(field.desired_width(f32::INFINITY));
            if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                self.run_input(authoring, session);
                self.wants_focus = true;
            }
            ui.with_layout(Layout::top_down(Align::Min), |ui| self.show_output(ui));
        });
    }

    fn show_output(&self, ui: &mut Ui) {
        theme::log(ui, self.rows.len(), |index| {
            let row = &self.rows[index];
            RichText::new(&row.text).monospace().color(row.color).into()
        });
    }

    /// Lets Up and Down put an earlier or a later line into the input.
    fn browse_history(&mut self, ui: &Ui, input_id: Id) {
        let is_up = consume_key(ui.ctx(), Modifiers::NONE, Key::ArrowUp);
        let is_down = consume_key(ui.ctx(), Modifiers::NONE, Key::ArrowDown);
        let depth = match (is_up, is_down) {
            (true, false) if self.history_depth < self.history.len() => self.history_depth + 1,
            (false, true) if self.history_depth > 0 => self.history_depth - 1,
            _ => return,
        };

        if self.history_depth == 0 {
            self.unfinished_input = self.input.clone();
        }
        self.history_depth = depth;
        self.input = match depth {
            0 => self.unfinished_input.clone(),
            _ => self.history[self.history.len() - depth].clone(),
        };

        // Put the cursor at the end of the recalled line.
        let end = CCursor::new(self.input.chars().count());
        let mut state = TextEdit::load_state(ui.ctx(), input_id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(end)));
        TextEdit::store_state(ui.ctx(), input_id, state);
    }

    /// Runs the input line, prints it with its replies, and moves it to the end of the history.
    fn run_input(&mut self, authoring: &mut Authoring, session: &mut Session) {
        let line = std::mem::take(&mut self.input);
        if line.trim().is_empty() {
            return;
        }

        self.print(&format!("> {line}"), ACCENT);
        match authoring.run_console(session, &line) {
            Ok(replies) => {
                for reply in replies {
                    self.print(&reply, TEXT);
                }
            }
            Err(problem) => self.print(&explain(&problem), BAD),
        }

        self.history.retain(|earlier| *earlier != line);
        self.history.push(line);
        self.history_depth = 0;
    }

    /// Adds text to the output, wrapped to the console's current width.
    fn print(&mut self, text: &str, color: Color32) {
        for line in text.lines() {
            let chars: Vec<char> = line.chars().take(MAX_LINE_CHARS).collect();
            if chars.is_empty() {
                self.rows.push_back(Row { text: String::new(), color });
            }
            for chunk in chars.chunks(self.columns.max(MIN_COLUMNS)) {
                self.rows.push_back(Row { text: chunk.iter().collect(), color });
            }
        }

        let excess = self.rows.len().saturating_sub(MAX_ROWS);
        self.rows.drain(..excess);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_keeps_its_blank_lines() {
        let mut console = Console::default();
        console.print("a\n\nb", TEXT);
        let rows: Vec<&str> = console.rows.iter().map(|row| row.text.as_str()).collect();
        assert_eq!(rows, ["a", "", "b"]);
    }
}
