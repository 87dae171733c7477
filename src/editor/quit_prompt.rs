//! The dialog that asks what to do with unsaved edits before quitting. It covers the window, whether or not the
//! overlay is open, and takes every click and key.

use std::collections::BTreeMap;

use egui::{Align2, Area, Color32, Context, Event, Id, Key, Label, Order, RichText, Sense, Ui, vec2};

use super::authoring::{Authoring, RefusedSave};
use super::status::explain;
use super::theme::{self, BAD, HIGHLIGHT};
use crate::base::{DiagnosticKind, Name};

/// The widest that the dialog's text gets, in points.
const MAX_WIDTH: f32 = 460.0;
/// How many scenes are named in a sentence.
const NAMED_SCENES: usize = 4;

/// The dialog's state.
#[derive(Default)]
pub struct QuitPrompt {
    /// Why the last try at saving failed, if there was one.
    refused: Option<RefusedSave>,
    /// The index of the button that Enter presses.
    highlighted: usize,
}

/// One of the dialog's buttons.
#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    SaveAndQuit,
    /// Lets the edits win over a conflicting change in the scene's file.
    SaveAnywayAndQuit,
    /// Leaves the edits to be offered at the next start.
    KeepAndQuit,
    QuitWithoutSaving,
    Cancel,
}

impl Choice {
    fn name(self) -> &'static str {
        match self {
            Self::SaveAndQuit => "Save and quit",
            Self::SaveAnywayAndQuit => "Save anyway",
            Self::KeepAndQuit => "Keep and quit",
            Self::QuitWithoutSaving => "Quit without saving",
            Self::Cancel => "Cancel",
        }
    }

    fn hint(self) -> &'static str {
        match self {
            Self::SaveAndQuit => "Writes the edits to the scenes' files.",
            Self::SaveAnywayAndQuit => "Your edits win. Those whose entity is gone are dropped.",
            Self::KeepAndQuit => "The edits are offered again at the next start.",
            Self::QuitWithoutSaving => "The edits are lost.",
            Self::Cancel => "Goes back to the game, with the edits.",
        }
    }
}

impl QuitPrompt {
    pub fn after_refusal(refused: RefusedSave) -> Self {
        Self { refused: Some(refused), highlighted: 0 }
    }

    /// Returns the scene that could not be saved, if a save has been tried.
    pub fn refused_scene(&self) -> Option<Name> {
        self.refused.as_ref().map(|refused| refused.scene.clone())
    }

    /// Shows the dialog, and returns the choice that was made in this pass, if any.
    pub fn show(&mut self, context: &Context, authoring: &Authoring) -> Option<Choice> {
        let choices = self.choices(authoring);
        self.highlighted = self.highlighted.min(choices.len() - 1);
        let pressed = self.handle_keys(context, &choices);

        // The backdrop dims the window, and takes the clicks that miss the dialog.
        let window = context.content_rect();
        let backdrop = Area::new(Id::unique("quit backdrop")).order(Order::Foreground).fixed_pos(window.min);
        let backdrop = backdrop.fade_in(false).show(context, |ui| {
            ui.painter().rect_filled(window, 0, Color32::from_black_alpha(150));
            ui.allocate_rect(window, Sense::CLICK | Sense::DRAG);
        });
        context.move_to_top(backdrop.response.layer_id);

        let width = MAX_WIDTH.min(window.width() - 56.0).max(120.0);
        let dialog = Area::new(Id::unique("quit prompt")).order(Order::Tooltip).anchor(Align2::CENTER_CENTER, [0.0; 2]);
        let clicked = dialog.fade_in(false).default_width(width).show(context, |ui| {
            let card = theme::card(HIGHLIGHT).inner_margin(vec2(18.0, 14.0));
            card.show(ui, |ui| self.show_content(ui, width, authoring, &choices)).inner
        });
        pressed.or(clicked.inner)
    }

    /// Returns the buttons, from left to right. The first, which Enter presses by default, never loses an edit.
    fn choices(&self, authoring: &Authoring) -> Vec<Choice> {
        let Some(refused) = &self.refused else {
            return vec![Choice::SaveAndQuit, Choice::QuitWithoutSaving, Choice::Cancel];
        };
        let first = if authoring.recovery_file().is_some() { Choice::KeepAndQuit } else { Choice::SaveAndQuit };
        let mut choices = vec![first];
        if refused.problem.is(DiagnosticKind::Conflict) {
            choices.push(Choice::SaveAnywayAndQuit);
        }
        choices.extend([Choice::QuitWithoutSaving, Choice::Cancel]);
        choices
    }

    /// Moves the highlight, and returns the choice that a key has made, if any.
    fn handle_keys(&mut self, context: &Context, choices: &[Choice]) -> Option<Choice> {
        for event in context.input(|input| input.events.clone()) {
            // The key that made the game quit may still be held, and must not answer by repeating.
            let Event::Key { key, pressed: true, repeat: false, modifiers, .. } = event else { continue };
            let previous = (self.highlighted + choices.len() - 1) % choices.len();
            let next = (self.highlighted + 1) % choices.len();
            match key {
                Key::Escape => return Some(Choice::Cancel),
                Key::Enter => return Some(choices[self.highlighted]),
                Key::S if modifiers.command => return Some(Choice::SaveAndQuit),
                Key::Tab if modifiers.shift => self.highlighted = previous,
                Key::ArrowLeft => self.highlighted = previous,
                Key::ArrowRight | Key::Tab => self.highlighted = next,
                _ => {}
            }
        }
        None
    }

    /// Shows the text and the buttons. Returns the button that was clicked, if any.
    fn show_content(&self, ui: &mut Ui, width: f32, authoring: &Authoring, choices: &[Choice]) -> Option<Choice> {
        ui.set_width(width);
        ui.spacing_mut().item_spacing = vec2(8.0, 8.0);
        match &self.refused {
            None => ui.heading("Save your edits before quitting?"),
            Some(refused) => ui.heading(format!("The scene {} was not saved", refused.scene)),
        };
        if let Some(refused) = &self.refused {
            ui.colored_label(BAD, explain(&refused.problem));
        }
        ui.label(format!("You have {}.", describe_unsaved(&authoring.unsaved_counts())));
        if let Some(problem) = authoring.recovery_problem() {
            ui.colored_label(BAD, format!("Closing the window would lose them: {}", problem.message));
        }
        ui.add_space(2.0);

        let mut clicked = None;
        let mut explained = choices[self.highlighted];
        ui.horizontal_wrapped(|ui| {
            for (index, &choice) in choices.iter().enumerate() {
                let response = theme::dialog_button(ui, choice.name(), index == self.highlighted);
                if response.hovered() {
                    explained = choice;
                }
                if response.clicked() {
                    clicked = Some(choice);
                }
            }
        });
        // A hint that wrapped would move the buttons from under the pointer.
        ui.add(Label::new(RichText::new(explained.hint()).small()).truncate());
        ui.label(theme::dim("Left and Right choose, Enter confirms, and Escape cancels.").small());
        clicked
    }
}

/// Returns words such as "3 unsaved edits in the scenes menu and main", from the count of each scene.
pub fn describe_unsaved(counts: &BTreeMap<Name, usize>) -> String {
    let edits = match counts.values().sum() {
        1 => "1 unsaved edit".to_owned(),
        total => format!("{total} unsaved edits"),
    };
    let scenes: Vec<Name> = counts.keys().cloned().collect();
    format!("{edits} in {}", describe_scenes(&scenes))
}

/// Returns words such as "the scene main" or "the scenes menu and main".
pub fn describe_scenes(scenes: &[Name]) -> String {
    match scenes {
        [only] => format!("the scene {only}"),
        [others @ .., last] if scenes.len() <= NAMED_SCENES => format!("the scenes {} and {last}", others.join(", ")),
        _ => format!("{} scenes", scenes.len()),
    }
}
