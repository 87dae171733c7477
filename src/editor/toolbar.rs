//! The row of tools along the top, with the save button at its right end.

use egui::{Align, Button, DragValue, Layout, ScrollArea, Ui};

use super::authoring::{Authoring, EditSummary, OnConflict, save_path};
use super::gizmo::Tool;
use super::status::explain;
use super::theme::{self, HIGHLIGHT};
use super::{Editor, Mode, Selection};
use crate::runtime::Session;

/// The width, in points, that all the tools take side by side. With less room, the view's tools go into a menu.
const FULL_WIDTH: f32 = 960.0;
/// How many of the edits that cannot be saved are listed on hover.
const LISTED_UNSAVABLE_STEPS: usize = 8;
const FREE_CAMERA_HINT: &str = "Right-drag looks, with WASD, Q and E to fly. Middle-drag pans, Alt-drag orbits, the \
                                wheel zooms, and F frames the selection. The game's camera stays where it is";

impl Editor {
    pub(super) fn show_toolbar(&mut self, ui: &mut Ui, session: &mut Session, summary: &EditSummary) {
        // The bar is laid out from right to left. The tools then fill the room that these two leave.
        self.show_save_button(ui, session, summary);
        show_edits_left_out(ui, summary);

        let is_narrow = ui.available_width() < FULL_WIDTH;
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                self.show_modes(ui);
                ui.separator();
                self.show_gizmo_tools(ui);
                ui.separator();
                if is_narrow {
                    ui.menu_button("View…", |ui| self.show_view_tools(ui));
                }
                self.show_entity_tools(ui, session, summary);
                if !is_narrow {
                    ui.separator();
                    self.show_view_tools(ui);
                }
            });
        });
    }

    fn show_modes(&mut self, ui: &mut Ui) {
        let edit = ui.selectable_label(self.mode == Mode::Edit, "Edit");
        if edit.on_hover_text("Clicks select, and keys are the overlay's (F2)").clicked() {
            self.set_mode(Mode::Edit);
        }
        let play = ui.selectable_label(self.mode == Mode::Play, "Play");
        if play.on_hover_text("Clicks and keys go to the game (F2)").clicked() {
            self.set_mode(Mode::Play);
        }
    }

    fn show_gizmo_tools(&mut self, ui: &mut Ui) {
        let gizmo = &mut self.gizmo;
        ui.selectable_value(&mut gizmo.tool, Tool::Move, "Move").on_hover_text("W");
        ui.selectable_value(&mut gizmo.tool, Tool::Turn, "Turn").on_hover_text("E");
        ui.selectable_value(&mut gizmo.tool, Tool::Scale, "Scale").on_hover_text("R");
        toggle(ui, &mut gizmo.is_local, "Local", "Move along the entity's own axes, and not its parent's");
        toggle(ui, &mut gizmo.snaps, "Snap", "Move in steps. Holding Ctrl in a drag does the opposite");

        let unit = match gizmo.tool {
            Tool::Move => " m",
            Tool::Turn => "°",
            Tool::Scale => "",
        };
        let step = DragValue::new(gizmo.snap_step_mut()).range(0.001..=180.0).speed(0.02).suffix(unit);
        ui.add(step.max_decimals(3)).on_hover_text("The size of a step");
    }

    fn show_entity_tools(&mut self, ui: &mut Ui, session: &mut Session, summary: &EditSummary) {
        ui.menu_button("Add…", |ui| self.show_add_menu(ui, session));

        let has_entity = Selection::of(&mut self.authoring, session).entity.is_some();
        if ui.add_enabled(has_entity, Button::new("Duplicate")).on_hover_text("Ctrl+D").clicked() {
            self.run_on_selection(session, Authoring::duplicate);
        }
        if ui.add_enabled(has_entity, Button::new("Delete")).on_hover_text("Delete").clicked() {
            self.run_on_selection(session, Authoring::delete);
        }
        if history_button_clicked(ui, "Undo", summary.undo.as_deref(), "Ctrl+Z") {
            self.undo(session);
        }
        if history_button_clicked(ui, "Redo", summary.redo.as_deref(), "Ctrl+Shift+Z") {
            self.redo(session);
        }
    }

    fn show_view_tools(&mut self, ui: &mut Ui) {
        let is_free = self.camera.view.is_some();
        if ui.selectable_label(is_free, "Free camera").on_hover_text(FREE_CAMERA_HINT).clicked() {
            if is_free {
                self.camera.view = None;
            } else {
                self.camera.view = Some(self.view.clone());
                self.mode = Mode::Edit;
            }
        }
        toggle(ui, &mut self.shows_colliders, "Colliders", "Solids are green, bodies blue, and triggers yellow");
        toggle(ui, &mut self.shows_paths, "Paths", "Where each running move has yet to go");
        toggle(ui, &mut self.hides_side_panels, "Wide", "Puts the tree and the inspector away (Tab)");
    }

    fn show_save_button(&mut self, ui: &mut Ui, session: &mut Session, summary: &EditSummary) {
        let button = match summary.unsaved {
            0 => Button::new(theme::dim("Saved")),
            1 => theme::highlighted_button("Save 1 edit"),
            count => theme::highlighted_button(format!("Save {count} edits")),
        };
        let response = ui.add(button).on_hover_ui(|ui| {
            match save_path(session) {
                Ok(path) => ui.label(format!("Ctrl+S saves to {}", path.display())),
                Err(problem) => ui.label(explain(&problem)),
            };
        });
        if response.clicked() {
            self.save(session, OnConflict::Fail);
        }
    }
}

/// Says which edits the save button would leave out: those that cannot be saved at all, and those of other scenes.
fn show_edits_left_out(ui: &mut Ui, summary: &EditSummary) {
    if !summary.unsavable.is_empty() {
        ui.colored_label(HIGHLIGHT, format!("{} for this run only", summary.unsavable.len())).on_hover_ui(|ui| {
            for step in summary.unsavable.iter().rev().take(LISTED_UNSAVABLE_STEPS) {
                ui.label(format!("{}: {}", step.label, explain(&step.reason)));
            }
        });
    }
    if !summary.other_scenes.is_empty() {
        ui.colored_label(HIGHLIGHT, format!("Unsaved: {}", summary.other_scenes.join(", ")))
            .on_hover_text("These scenes keep their edits. Go back to one to save it");
    }
}

fn toggle(ui: &mut Ui, is_on: &mut bool, name: &str, hint: &str) {
    ui.toggle_value(is_on, name).on_hover_text(hint);
}

/// Shows the button for undo or redo, and returns whether it was clicked. With no `step_label`, it is disabled.
fn history_button_clicked(ui: &mut Ui, name: &str, step_label: Option<&str>, keys: &str) -> bool {
    let response = ui.add_enabled(step_label.is_some(), Button::new(name));
    let Some(label) = step_label else { return false };
    response.on_hover_text(format!("{name} {label} ({keys})")).clicked()
}
