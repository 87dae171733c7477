//! The row of tools along the top.

use egui::{Align, Button, DragValue, Layout, RichText, ScrollArea, Ui};

use super::Editor;
use super::authoring::{Authoring, EditSummary, OnConflict, UnsavableStep, save_path};
use super::gizmo::Tool;
use super::status::explain;
use super::theme::{self, HIGHLIGHT, WELL};
use crate::runtime::Session;

/// What all the tools take, side by side.
const FULL_WIDTH: f32 = 960.0;

fn toggle(ui: &mut Ui, on: &mut bool, name: &str, hint: &str) {
    ui.toggle_value(on, name).on_hover_text(hint);
}

impl Editor {
    pub(super) fn toolbar(&mut self, ui: &mut Ui, session: &mut Session, standing: &EditSummary) {
        self.save_button(ui, session, standing);
        let is_narrow = ui.available_width() < FULL_WIDTH;
        ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                let modes = [
                    (false, "Edit", "Clicks select, and keys are the overlay's (F2)"),
                    (true, "Play", "Clicks and keys go to the game (F2)"),
                ];
                for (plays, name, hint) in modes {
                    if ui.selectable_label(self.is_playing == plays, name).on_hover_text(hint).clicked() {
                        self.set_playing(plays);
                    }
                }
                ui.separator();
                self.gizmo_tools(ui);
                ui.separator();
                if is_narrow {
                    ui.menu_button("View…", |ui| self.view_tools(ui));
                }
                self.entity_tools(ui, session, standing);
                if !is_narrow {
                    ui.separator();
                    self.view_tools(ui);
                }
            });
        });
    }

    fn gizmo_tools(&mut self, ui: &mut Ui) {
        let gizmo = &mut self.gizmo;
        for (tool, name, key) in [(Tool::Move, "Move", "W"), (Tool::Turn, "Turn", "E"), (Tool::Scale, "Scale", "R")] {
            ui.selectable_value(&mut gizmo.tool, tool, name).on_hover_text(key);
        }
        toggle(ui, &mut gizmo.is_local, "Local", "Move along the entity's own axes, and not its parent's");
        toggle(ui, &mut gizmo.snaps, "Snap", "Move in steps. Holding Ctrl in a drag does the opposite");
        let unit = [" m", "°", ""][gizmo.tool as usize];
        let step = DragValue::new(&mut gizmo.steps[gizmo.tool as usize]).range(0.001..=180.0).speed(0.02).suffix(unit);
        ui.add(step.max_decimals(3)).on_hover_text("The size of a step");
    }

    fn entity_tools(&mut self, ui: &mut Ui, session: &mut Session, standing: &EditSummary) {
        ui.menu_button("Add…", |ui| self.add_menu(ui, session));
        let has_entity = super::Selection::of(&mut self.authoring, session).entity.is_some();
        let mut button = |name, hint: Option<String>| {
            ui.add_enabled(hint.is_some(), Button::new(name)).on_hover_text(hint.unwrap_or_default()).clicked()
        };
        if button("Duplicate", has_entity.then(|| "Ctrl+D".into())) {
            self.on_selection(session, Authoring::duplicate);
        }
        if button("Delete", has_entity.then(|| "Delete".into())) {
            self.on_selection(session, Authoring::delete);
        }
        if button("Undo", standing.undo.as_ref().map(|step| format!("Undo {step} (Ctrl+Z)"))) {
            self.undo(session);
        }
        if button("Redo", standing.redo.as_ref().map(|step| format!("Redo {step} (Ctrl+Shift+Z)"))) {
            self.redo(session);
        }
    }

    fn view_tools(&mut self, ui: &mut Ui) {
        let hint = "Right-drag looks, with WASD, Q and E to fly. Middle-drag pans, Alt-drag orbits, the wheel zooms, and F \
                    frames the selection. The game's camera stays where it is";
        if ui.selectable_label(self.camera.view.is_some(), "Free camera").on_hover_text(hint).clicked() {
            match self.camera.view {
                Some(_) => self.camera.view = None,
                None => {
                    self.camera.view = Some(self.view.clone());
                    self.is_playing = false;
                }
            }
        }
        toggle(ui, &mut self.shows_colliders, "Colliders", "Solids are green, bodies blue, and triggers yellow");
        toggle(ui, &mut self.shows_paths, "Paths", "Where each running move has yet to go");
        toggle(ui, &mut self.hides_panels, "Wide", "Puts the tree and the inspector away (Tab)");
    }

    fn save_button(&mut self, ui: &mut Ui, session: &mut Session, standing: &EditSummary) {
        let button = match standing.unsaved {
            0 => Button::new(theme::dim("Saved")),
            1 => Button::new(RichText::new("Save 1 edit").color(WELL)).fill(HIGHLIGHT),
            count => Button::new(RichText::new(format!("Save {count} edits")).color(WELL)).fill(HIGHLIGHT),
        };
        let destination = |ui: &mut Ui| match save_path(session) {
            Ok(path) => _ = ui.label(format!("Ctrl+S saves to {}", path.display())),
            Err(problem) => _ = ui.label(explain(&problem)),
        };
        if ui.add(button).on_hover_ui(destination).clicked() {
            self.save(session, OnConflict::Fail);
        }
        if !standing.unsavable.is_empty() {
            ui.colored_label(HIGHLIGHT, format!("{} for this run only", standing.unsavable.len())).on_hover_ui(|ui| {
                for UnsavableStep { label: step, reason } in standing.unsavable.iter().rev().take(8) {
                    ui.label(format!("{step}: {}", explain(reason)));
                }
            });
        }
        if !standing.other_scenes.is_empty() {
            ui.colored_label(HIGHLIGHT, format!("Unsaved: {}", standing.other_scenes.join(", ")))
                .on_hover_text("These scenes keep their edits. Go back to one to save it");
        }
    }
}
