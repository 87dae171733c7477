//! Builds the widgets of the page of mods. The page's state is in `mods`.

use super::mods::{MOVE_DOWN, MOVE_UP, ModsPage, RESCAN, SHOW_SAVES, SWITCH};
use super::widgets::{Style, back_button, button, button_with};
use crate::frame::ui::{ButtonOptions, ControlOptions, Widget};
use crate::runtime::Choice;

impl ModsPage {
    pub fn lay_out(&self, style: &Style) -> Vec<Widget> {
        let words = style.words;
        let introduction = if self.folder.mods.is_empty() { words.no_mods } else { words.order };
        let mut widgets = vec![style.heading(words.mods), style.hint(introduction)];
        if self.are_all_left_out() {
            widgets.push(style.small(words.all_off_for_this_run, style.theme.accent));
        }
        for position in 0..self.folder.mods.len() {
            widgets.push(Widget::Separator);
            widgets.push(self.controls_of_mod(position, style));
            widgets.extend(self.remarks_on_mod(position, style));
        }

        widgets.push(Widget::Separator);
        widgets.push(style.hint(words.folder));
        widgets.push(style.small(&self.folder.path.display().to_string(), style.theme.text));
        if let Some(error) = &self.store_error {
            widgets.push(style.error(error));
        }
        let leave = if self.has_changed() { words.apply } else { words.done };
        widgets.push(Widget::Row(vec![
            back_button(leave),
            button(RESCAN, words.rescan),
            button(SHOW_SAVES, words.saves),
        ]));
        widgets
    }

    /// Whether a mod is switched on and not broken, but this run is without it. That happens with `--no-mods`, and when
    /// the player presses F5 to drop a mod after an error. Once the choice has changed, the game will restart, so no
    /// mod counts as left out.
    fn is_left_out(&self, choice: &Choice) -> bool {
        let details = &self.details[&choice.file];
        let is_running = details.layer.as_ref().is_some_and(|layer| self.running.contains(&layer.name));
        choice.on && details.error.is_none() && !is_running && !self.has_changed()
    }

    fn are_all_left_out(&self) -> bool {
        self.running.is_empty() && self.folder.mods.iter().any(|choice| self.is_left_out(choice))
    }

    /// Returns a mod's row: the buttons that move it, and its checkbox.
    fn controls_of_mod(&self, position: usize, style: &Style) -> Widget {
        let choice = &self.folder.mods[position];
        let id = |control: &str| format!("{control}/{}", choice.file);
        let enabled_if = |enabled| ButtonOptions { enabled, ..ButtonOptions::default() };
        let switch = Widget::Checkbox {
            id: id(SWITCH).into(),
            text: self.details[&choice.file].title.clone(),
            checked: choice.on,
            options: ControlOptions::default(),
        };
        Widget::Row(vec![
            button_with(id(MOVE_UP), style.words.up, enabled_if(position > 0)),
            button_with(id(MOVE_DOWN), style.words.down, enabled_if(position + 1 < self.folder.mods.len())),
            switch,
        ])
    }

    /// Returns the lines under a mod's row: its description, why it is not running, and its conflicts.
    fn remarks_on_mod(&self, position: usize, style: &Style) -> Vec<Widget> {
        let choice = &self.folder.mods[position];
        let details = &self.details[&choice.file];
        let mut remarks = Vec::new();
        if let Some(about) = &details.about {
            remarks.push(style.hint(about));
        }

        if let Some(error) = &details.error {
            remarks.push(style.error(&format!("{} {error}", style.words.broken)));
        } else if self.is_left_out(choice) && !self.are_all_left_out() {
            remarks.push(style.small(style.words.off_for_this_run, style.theme.accent));
        }

        for conflict in self.conflicts(position) {
            let text = (style.words.conflict)(conflict.winner, &conflict.paths);
            remarks.push(style.small(&text, style.theme.accent));
        }
        remarks
    }
}
