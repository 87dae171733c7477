//! Every field of the selection, its props, and its script's state.

use egui::collapsing_header::CollapsingState;
use egui::{Align, Label, Layout, RichText, ScrollArea, Ui};

use super::Selection;
use super::authoring::{Authoring, Subject};
use super::fields::{self, Form};
use super::status::{Status, explain, is_in_file};
use super::theme::{self, ACCENT, HIGHLIGHT};
use crate::base::{Diagnostic, Entity, Result};
use crate::data::Value;
use crate::runtime::Session;
use crate::scene::edit::schema::{self, Kind, Member};
use crate::scene::edit::sheet::at;
use crate::stage::Stage;

#[derive(Default)]
pub struct Inspector {
    /// Why the selection cannot be saved, which is worked out once for each selection.
    unsavable: Option<(Subject, Option<Diagnostic>)>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &mut Session, status: &mut Status) {
        let Selection { subject, entity } = Selection::of(authoring, session);
        let Some(sheet) = authoring.fields_of(session, &subject) else {
            ui.label(theme::dim("The selected entity does not exist at this moment."));
            return;
        };
        self.unsavable.take_if(|(known, _)| *known != subject);
        let (_, unsavable) =
            self.unsavable.get_or_insert_with(|| (subject.clone(), authoring.why_unsavable(session, &subject)));
        let stage = session.runtime().stage();
        heading(ui, &stage, entity);
        if let Some(reason) = unsavable {
            let text = format!("Edits to it last for this run only: {}", explain(reason));
            theme::card(HIGHLIGHT).show(ui, |ui| ui.label(RichText::new(text).small()));
        }
        ui.separator();

        let library = stage.library.clone();
        drop(stage);
        let mut form = Form { files: &library.files, change: None };
        let members = schema::members(entity.is_none());
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            // What is half typed for one entity must not show for the next.
            ui.push_id(entity.map(|entity| entity.id()), |ui| plain_fields(ui, &mut form, members, &sheet));
            sections(ui, &mut form, members, &sheet, entity.map(|entity| entity.id()));
            state(ui, session.runtime().vm().script_state(entity));
        });
        let Some((path, value)) = form.change else { return };
        let path: Vec<&str> = path.iter().map(String::as_str).collect();
        let is_dragging = ui.input(|input| input.pointer.any_down());
        status.check(value.and_then(|value| {
            if is_dragging {
                drag(authoring, session, &subject, &path, at(&sheet, &path), &value)
            } else {
                authoring.set_field(session, &subject, &path, &value)
            }
        }));
    }
}

/// The name of an entity or the scene, and the last few places where it is written.
fn heading(ui: &mut Ui, stage: &Stage, entity: Option<Entity>) {
    let written = match entity {
        Some(entity) => stage.world.origin(entity).map_or(&[][..], |origin| &origin.written),
        None => &stage.scene.written,
    };
    ui.add(Label::new(RichText::new(entity.map_or("Scene", |entity| stage.label(entity))).heading()).truncate());
    for place in written.iter().rev().filter(|place| is_in_file(place)).take(3) {
        let in_mod = place.source().and_then(|file| file.mod_name.as_ref()).map(|name| format!(", in the mod {name}"));
        remark(ui, &format!("{place}{}", in_mod.unwrap_or_default()));
    }
}

/// A drag that overshoots the end of a range stops on it, which is mostly a whole number.
fn drag(
    authoring: &mut Authoring,
    session: &mut Session,
    subject: &Subject,
    path: &[&str],
    present: &Value,
    wanted: &Value,
) -> Result<()> {
    let dragged = authoring.drag_field(session, subject, path, wanted);
    let (Value::Number(present), Value::Number(wanted), Err(_)) = (present, wanted, &dragged) else { return dragged };
    let end = if wanted < present { present.floor().max(*wanted) } else { present.ceil().min(*wanted) };
    authoring.drag_field(session, subject, path, &Value::Number(end)).or(dragged)
}

fn is_section(member: &Member) -> bool {
    matches!(member.kind, Kind::Record(_) | Kind::Free)
}

fn plain_fields(ui: &mut Ui, form: &mut Form, members: &[Member], sheet: &Value) {
    for member in members.iter().filter(|member| !is_section(member)) {
        form.member(ui, &[member.name], member, at(sheet, &[member.name]));
    }
}

fn remark(ui: &mut Ui, text: &str) {
    ui.add(Label::new(theme::dim(text).small()).truncate());
}

fn section(ui: &mut Ui, name: &str, beside: impl FnOnce(&mut Ui), body: impl FnOnce(&mut Ui)) {
    ui.separator();
    let state = CollapsingState::load_with_default_open(ui.ctx(), egui::Id::unique(("section", name)), true);
    let header = state.show_header(ui, |ui| {
        ui.add_space(4.0);
        ui.colored_label(ACCENT, name);
        ui.with_layout(Layout::right_to_left(Align::Center), beside);
    });
    header.body_unindented(body);
}

fn sections(ui: &mut Ui, form: &mut Form, members: &[Member], sheet: &Value, owner: Option<u64>) {
    let (mut present, absent): (Vec<&Member>, Vec<&Member>) =
        members.iter().filter(|member| is_section(member)).partition(|member| *at(sheet, &[member.name]) != Value::Nil);
    // Props come first, as they are what a level is tuned by.
    present.sort_by_key(|member| member.name != "props");
    for member in present {
        let (value, mut drops) = (at(sheet, &[member.name]), false);
        let beside = |ui: &mut Ui| match member.kind {
            Kind::Free => remark(ui, "save to rerun init"),
            _ => drops = member.is_optional && ui.small_button("Drop").on_hover_text(member.summary).clicked(),
        };
        if !fields::is_empty(value) {
            section(ui, member.name, beside, |ui| {
                _ = ui.push_id(owner, |ui| form.inside(ui, &[member.name], member, value))
            });
        }
        if drops {
            form.set(&[member.name], Value::Nil);
        }
    }
    ui.separator();
    ui.horizontal_wrapped(|ui| {
        for member in absent.into_iter().filter(|member| matches!(member.kind, Kind::Record(_))) {
            if ui.button(format!("+ {}", member.name)).on_hover_text(member.summary).clicked() {
                form.set(&[member.name], Value::Bool(true));
            }
        }
    });
}

fn state(ui: &mut Ui, mut rows: Vec<crate::script::StateRow>) {
    rows.retain(|row| row.prop.is_none());
    if rows.is_empty() {
        return;
    }
    let beside = |ui: &mut Ui| remark(ui, "the console can change it");
    section(ui, "script state", beside, |ui| {
        for row in rows {
            fields::labelled(ui, &row.name, "", |ui| {
                ui.add(Label::new(RichText::new(row.shown).monospace()).truncate())
            });
        }
    });
}
