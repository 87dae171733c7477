//! The right-hand panel: every field of the selection, its props, and its script's state.
//!
//! The fields arrive as one map of values, which the `sheet` module reads. A *path* leads to one field in it, as
//! `["collider", "radius"]` does. A `Member` is the schema's description of a field.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Label, Layout, RichText, ScrollArea, Ui};

use super::Selection;
use super::authoring::{Authoring, Subject};
use super::fields::{FieldEdit, Form};
use super::last_change::ChangeFinder;
use super::status::{Status, explain, is_in_file};
use super::theme::{self, ACCENT, HIGHLIGHT};
use crate::base::{Diagnostic, Entity, Place, Result};
use crate::data::Value;
use crate::runtime::Session;
use crate::scene::edit::schema::{Kind, Member, SheetKind};
use crate::scene::edit::sheet;
use crate::script::StateRow;
use crate::stage::Stage;

/// The heading lists at most this many of the places in files that define the selection.
const SHOWN_PLACES: usize = 3;

/// The inspector's state between passes.
#[derive(Default)]
pub struct Inspector {
    /// The subject that `why_unsavable` is about. The check runs only when the selection changes.
    checked_subject: Option<Subject>,
    why_unsavable: Option<Diagnostic>,
    pub change_finder: ChangeFinder,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &mut Session, status: &mut Status) {
        let Selection { subject, entity } = Selection::of(authoring, session);
        let Some(fields) = authoring.fields_of(session, &subject) else {
            ui.label(theme::dim("The selected entity does not exist at this moment."));
            return;
        };
        if self.checked_subject.as_ref() != Some(&subject) {
            self.why_unsavable = authoring.why_unsavable(session, &subject);
            self.checked_subject = Some(subject.clone());
        }

        show_heading(ui, &session.runtime().stage(), entity);
        if let Some(reason) = &self.why_unsavable {
            let text = format!("Edits to it last for this run only: {}", explain(reason));
            theme::card(HIGHLIGHT).show(ui, |ui| ui.label(RichText::new(text).small()));
        }
        ui.separator();

        let library = session.runtime().stage().library.clone();
        let mut form = Form::new(&library.files);
        show_fields(ui, &mut form, session, entity, &fields);
        if let Some(path) = form.asked_about {
            self.change_finder.ask(session, entity, path);
        }

        let Some(FieldEdit { path, value }) = form.change else { return };
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let is_dragging = ui.input(|input| input.pointer.any_down());
        let result = match value {
            Ok(value) if is_dragging => drag(authoring, session, &subject, &path, sheet::at(&fields, &path), &value),
            Ok(value) => authoring.set_field(session, &subject, &path, &value),
            Err(problem) => Err(problem),
        };
        status.show_if_error(result);
    }
}

/// Shows the name of an entity, or of the scene for `None`, and the last few places in files that define it.
fn show_heading(ui: &mut Ui, stage: &Stage, entity: Option<Entity>) {
    let name = entity.map_or("Scene", |entity| stage.label(entity));
    ui.add(Label::new(RichText::new(name).heading()).truncate());

    for place in places_of(stage, entity).iter().rev().filter(|place| is_in_file(place)).take(SHOWN_PLACES) {
        match place.source().and_then(|file| file.mod_name.as_ref()) {
            Some(mod_name) => show_remark(ui, &format!("{place}, in the mod {mod_name}")),
            None => show_remark(ui, &place.to_string()),
        }
    }
}

/// Returns the places in files that define an entity, or the scene for `None`. Later places override earlier ones.
fn places_of(stage: &Stage, entity: Option<Entity>) -> &[Place] {
    let Some(entity) = entity else { return &stage.scene.places };
    match stage.world.origin(entity) {
        Some(origin) => &origin.places,
        None => &[],
    }
}

/// Shows the scrolling part of the panel.
fn show_fields(ui: &mut Ui, form: &mut Form, session: &Session, entity: Option<Entity>, fields: &Value) {
    let sheet_kind = if entity.is_some() { SheetKind::Entity } else { SheetKind::Scene };
    let members = sheet_kind.members();
    // The widgets' ids include this, so that what is half typed for one entity does not show for the next.
    let entity_id = entity.map(Entity::id);

    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.push_id(entity_id, |ui| {
            for member in members.iter().filter(|member| !is_section(member)) {
                form.show_field(ui, &[member.name], member, sheet::at(fields, &[member.name]));
            }
        });
        show_sections(ui, form, members, fields, entity_id);
        show_script_state(ui, form, session.runtime().vm().script_state(entity));
    });
}

/// Returns whether a field holds others, as a component and the props do, and so gets a section of its own.
fn is_section(member: &Member) -> bool {
    matches!(member.kind, Kind::Record(_) | Kind::Map)
}

/// Shows the sections that the selection has, and then buttons that add the components that it lacks.
fn show_sections(ui: &mut Ui, form: &mut Form, members: &[Member], fields: &Value, entity_id: Option<u64>) {
    let sections = members.iter().filter(|member| is_section(member));
    let (mut present, absent): (Vec<&Member>, Vec<&Member>) =
        sections.partition(|member| *sheet::at(fields, &[member.name]) != Value::Nil);

    // Props come first, as they are the usual way to tune a level.
    present.sort_by_key(|member| member.name != "props");
    for member in present {
        let value = sheet::at(fields, &[member.name]);
        if !sheet::entries(value).is_empty() {
            show_section(ui, form, member, value, entity_id);
        }
    }

    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for member in absent.into_iter().filter(|member| matches!(member.kind, Kind::Record(_))) {
            if ui.button(format!("+ {}", member.name)).on_hover_text(member.summary).clicked() {
                // As in a scene's file, `true` turns a component on with its defaults.
                form.set(&[member.name], Value::Bool(true));
            }
        }
    });
}

/// Shows one section: a component, with a button that removes it, or a map such as the props.
fn show_section(ui: &mut Ui, form: &mut Form, member: &Member, value: &Value, entity_id: Option<u64>) {
    let mut is_dropped = false;
    let header_end = |ui: &mut Ui| {
        if matches!(member.kind, Kind::Map) {
            show_remark(ui, "save to rerun init");
        } else if member.is_optional {
            is_dropped = ui.small_button("Drop").on_hover_text(member.summary).clicked();
        }
    };
    collapsing(ui, member.name, header_end, |ui| {
        ui.push_id(entity_id, |ui| form.show_section(ui, member, value));
    });
    if is_dropped {
        form.set(&[member.name], Value::Nil);
    }
}

/// Shows the values in the script's `self` that are not props. They cannot be edited here.
fn show_script_state(ui: &mut Ui, form: &mut Form, mut rows: Vec<StateRow>) {
    rows.retain(|row| row.prop.is_none());
    if rows.is_empty() {
        return;
    }
    let header_end = |ui: &mut Ui| show_remark(ui, "the console can change it");
    collapsing(ui, "script state", header_end, |ui| {
        for row in rows {
            form.show_script_field(ui, &row.name, row.shown);
        }
    });
}

/// Shows a header that folds `body` away. `header_end` fills the header from its right end.
fn collapsing(ui: &mut Ui, name: &str, header_end: impl FnOnce(&mut Ui), body: impl FnOnce(&mut Ui)) {
    ui.separator();
    let state = CollapsingState::load_with_default_open(ui.ctx(), egui::Id::unique(("section", name)), true);
    let header = state.show_header(ui, |ui| {
        ui.add_space(4.0);
        ui.colored_label(ACCENT, name);
        ui.with_layout(Layout::right_to_left(Align::Center), header_end);
    });
    header.body_unindented(body);
}

fn show_remark(ui: &mut Ui, text: &str) {
    ui.add(Label::new(theme::dim(text).small()).truncate());
}

/// Drags a field from `current` to `wanted`.
///
/// A fast drag can overshoot a number's range, and is then refused. Most ranges end on a whole number, so this tries
/// again with the next whole number in that direction: a drag from 0.9 to 1.2 stops at 1.
fn drag(
    authoring: &mut Authoring,
    session: &mut Session,
    subject: &Subject,
    path: &[&str],
    current: &Value,
    wanted: &Value,
) -> Result<()> {
    let Err(problem) = authoring.drag_field(session, subject, path, wanted) else { return Ok(()) };
    let (&Value::Number(current), &Value::Number(wanted)) = (current, wanted) else { return Err(problem) };

    let end = if wanted < current { current.floor().max(wanted) } else { current.ceil().min(wanted) };
    authoring.drag_field(session, subject, path, &Value::Number(end)).map_err(|_| problem)
}
