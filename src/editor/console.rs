//! Lua, a line at a time, in the running game.

use std::collections::VecDeque;

use egui::text::{CCursor, CCursorRange};
use egui::{Align, Color32, Id, Key, Layout, Modifiers, RichText, TextEdit, Ui};

use super::authoring::Authoring;
use super::status::explain;
use super::theme::{self, ACCENT, BAD, TEXT};
use crate::runtime::Session;

const KEPT_LINES: usize = 2000;
const LINE_LETTERS: usize = 4000;

#[derive(Default)]
pub struct Console {
    pub wants_focus: bool,
    /// How many letters fit in a line.
    width: usize,
    lines: VecDeque<(String, Color32)>,
    typed: String,
    history: Vec<String>,
    /// How far back in the history the typed line is from, and the line that was being typed before.
    recalled: usize,
    unfinished: String,
}

impl Console {
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &mut Session) {
        let id = Id::unique("console line");
        if !ui.is_sizing_pass() && std::mem::take(&mut self.wants_focus) {
            ui.memory_mut(|memory| memory.request_focus(id));
        }
        if ui.memory(|memory| memory.has_focus(id)) {
            self.browse(ui, id);
        }
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&egui::TextStyle::Monospace.resolve(ui.style()), 'm'));
        self.width = ((ui.available_width() - 12.0) / letter) as usize;
        ui.with_layout(Layout::bottom_up(Align::Min), |ui| {
            let hint = "Lua, such as scene.find(\"camera\").position. `self` is the scene's script";
            let field = TextEdit::singleline(&mut self.typed).id(id).font(egui::TextStyle::Monospace).hint_text(hint);
            let response = ui.add(field.desired_width(f32::INFINITY));
            if response.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) {
                self.run(authoring, session);
                self.wants_focus = true;
            }
            let line = |row: usize| RichText::new(&self.lines[row].0).monospace().color(self.lines[row].1).into();
            ui.with_layout(Layout::top_down(Align::Min), |ui| theme::log(ui, self.lines.len(), line));
        });
    }

    fn browse(&mut self, ui: &Ui, id: Id) {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let wanted = self
            .recalled
            .saturating_add_signed(isize::from(pressed(Key::ArrowUp)) - isize::from(pressed(Key::ArrowDown)));
        if wanted == self.recalled || wanted > self.history.len() {
            return;
        }
        if std::mem::replace(&mut self.recalled, wanted) == 0 {
            self.unfinished = self.typed.clone();
        }
        self.typed = self.history.get(self.history.len() - wanted).unwrap_or(&self.unfinished).clone();
        let mut state = TextEdit::load_state(ui.ctx(), id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.typed.chars().count()))));
        TextEdit::store_state(ui.ctx(), id, state);
    }

    fn run(&mut self, authoring: &mut Authoring, session: &mut Session) {
        let line = std::mem::take(&mut self.typed);
        if line.trim().is_empty() {
            return;
        }
        self.add(&format!("> {line}"), ACCENT);
        match authoring.run_console(session, &line) {
            Ok(replies) => replies.iter().for_each(|reply| self.add(reply, TEXT)),
            Err(problem) => self.add(&explain(&problem), BAD),
        }
        self.history.retain(|earlier| *earlier != line);
        self.history.push(line);
        self.recalled = 0;
    }

    fn add(&mut self, text: &str, color: Color32) {
        for line in text.lines() {
            let letters: Vec<char> = line.chars().take(LINE_LETTERS).collect();
            if letters.is_empty() {
                self.lines.push_back((String::new(), color));
            }
            self.lines.extend(letters.chunks(self.width.max(20)).map(|row| (row.iter().collect(), color)));
        }
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reply_keeps_its_blank_lines() {
        let mut console = Console::default();
        console.add("a\n\nb", TEXT);
        assert_eq!(Vec::from_iter(console.lines.iter().map(|(line, _)| line)), ["a", "", "b"]);
    }
}
