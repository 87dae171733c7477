//! The mods screen as widgets.

use super::{Listed, ModsScreen};
use crate::base::{Color, Name};
use crate::frame::ui::{Align, Anchor, ButtonOptions, ControlOptions, Panel, TextStyle, Theme, Ui, Widget};

const FAULT: Color = Color::hex(0xff9d8f);

fn label(text: &str, size: f32, color: Color) -> Widget {
    Widget::Label { text: text.into(), style: TextStyle { size: Some(size), color: Some(color), bold: false } }
}

fn button(id: impl Into<Name>, text: &str, enabled: bool, primary: bool) -> Widget {
    Widget::Button {
        id: id.into(),
        text: text.into(),
        options: ButtonOptions { enabled, primary, ..Default::default() },
    }
}

impl ModsScreen {
    /// Ids name the file and not the row, so that the focus follows a mod as it moves.
    fn row(&self, position: usize, listed: &Listed) -> Widget {
        let (choice, count) = (&self.folder.mods[position], self.folder.mods.len());
        let (id, text) = (format!("on/{}", choice.file).into(), listed.title.clone());
        Widget::Row(vec![
            button(format!("up/{}", choice.file), self.words.up, position > 0, false),
            button(format!("down/{}", choice.file), self.words.down, position + 1 < count, false),
            Widget::Checkbox { id, text, checked: choice.on, options: ControlOptions::default() },
        ])
    }

    pub(super) fn lay_out(&self, theme: &Theme) -> Ui {
        let (words, small) = (self.words, theme.text_size * 0.8);
        let quiet = Color(theme.text.0 * glam::Vec4::new(1.0, 1.0, 1.0, 0.75));
        let heading = TextStyle { size: Some(theme.text_size * 1.9), color: Some(theme.accent), bold: true };
        let mut widgets = vec![Widget::Label { text: words.title.into(), style: heading }];
        widgets.push(label(if self.folder.mods.is_empty() { words.none } else { words.order }, small, quiet));
        for (position, choice) in self.folder.mods.iter().enumerate() {
            let listed = &self.listed[&choice.file];
            widgets.extend([Widget::Separator, self.row(position, listed)]);
            widgets.extend(listed.description.iter().map(|text| label(text, small, quiet)));
            widgets.extend(listed.fault.iter().map(|fault| label(&format!("{} {fault}", words.broken), small, FAULT)));
            for (winner, paths) in self.conflicts(position) {
                let [before, after] = words.overridden;
                widgets.push(label(&format!("{before}{winner}{after}{paths}"), small, theme.accent));
            }
        }
        widgets.extend([Widget::Separator, label(words.folder, small, quiet)]);
        widgets.push(label(&self.folder.path.display().to_string(), small, theme.text));
        widgets.extend(self.fault.iter().map(|fault| label(fault, small, FAULT)));
        let done = if self.has_changed() { words.apply } else { words.done };
        widgets.push(Widget::Row(vec![button("done", done, true, true), button("rescan", words.rescan, true, false)]));
        let panel = Panel {
            anchor: Anchor::Center,
            width: Some(720.0),
            align: Some(Align::Left),
            modal: true,
            ..Panel::default()
        };
        Ui { panels: vec![(panel, widgets)], world_labels: Vec::new() }
    }
}
