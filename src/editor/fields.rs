//! A control for each kind of field. None knows which fields there are: the schema says.

use egui::{Align, ComboBox, DragValue, Label, Layout, ScrollArea, TextEdit, TextStyle, Ui, vec2};
use glam::DVec3;

use super::theme::{self, AXES, ROW};
use crate::assets::kind_of;
use crate::base::{Color, Result};
use crate::data::{AssetKind, Field, Value, read_as};
use crate::files::{Files, SCRIPT};
use crate::frame::Primitive;
use crate::scene::edit::schema::{Kind, Member};
use crate::scene::edit::sheet;

/// A list or a map of up to so many bytes fits beside its name.
const SHORT_LIST: usize = 28;

pub struct Form<'a> {
    pub files: &'a Files,
    /// The field that was changed in this pass, and its value or what is wrong with that.
    pub change: Option<(Vec<String>, Result<Value>)>,
}

pub fn is_empty(map: &Value) -> bool {
    sheet::entries(map).is_empty()
}

pub fn labelled<R>(ui: &mut Ui, name: &str, hint: &str, control: impl FnOnce(&mut Ui) -> R) -> R {
    let width = (ui.available_width() * 0.36).round();
    let row = ui.horizontal(|ui| {
        ui.allocate_ui_with_layout(vec2(width, ROW), Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_width(width);
            let label = ui.add(Label::new(theme::dim(name)).truncate());
            if !hint.is_empty() {
                label.on_hover_text(hint);
            }
        });
        ui.push_id(name, control).inner
    });
    row.inner
}

/// Gives the text once the user leaves the field, if it has changed. Escape gives it up.
fn text_field(ui: &mut Ui, present: &str, hint: &'static str, width: f32) -> Option<String> {
    let id = ui.scope_id().with("text");
    let mut text = ui
        .data_mut(|data| data.remove_temp::<String>(id))
        .filter(|_| ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)));
    let was_typing = text.is_some();
    let text = text.get_or_insert_with(|| present.into());
    let response = if present.contains('\n') {
        // It takes the width of its longest line, and scrolls sideways.
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&TextStyle::Monospace.resolve(ui.style()), 'm'));
        let longest = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
        let width = ui.available_width().max((longest + 3) as f32 * letter);
        let field = TextEdit::multiline(text).code_editor().desired_rows(2).id(id);
        ScrollArea::horizontal().show(ui, |ui| ui.add(field.desired_width(width).min_size(vec2(width, 0.0)))).inner
    } else {
        ui.add(TextEdit::singleline(text).id(id).hint_text(hint).desired_width(width))
    };
    if response.has_focus() && (was_typing || response.changed()) {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }
    let is_done = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (is_done && was_typing && text != present).then(|| text.clone())
}

fn number(ui: &mut Ui, present: f64, speed: f64, width: f32) -> (Option<f64>, egui::Rect) {
    let mut number = present;
    let shown = |number: f64, _| format!("{}", (number * 1e3).round() / 1e3 + 0.0);
    let field = DragValue::new(&mut number).speed(speed).update_while_editing(false).custom_formatter(shown);
    ui.spacing_mut().button_padding = vec2(2.0, 0.0);
    let response = ui.add_sized([width, ROW], field.clip_text(true));
    // Entering and leaving the field must not round a number to the digits that it shows.
    let is_changed = response.changed() && shown(number, 0..=0) != shown(present, 0..=0) && number.is_finite();
    let is_finer = response.changed() && !response.dragged() && number.to_string() != shown(present, 0..=0);
    (Some(number).filter(|number| number.is_finite() && (is_changed || is_finer)), response.rect)
}

fn vector(ui: &mut Ui, present: DVec3, speed: f64) -> Option<Value> {
    let (width, mut changed) = (((ui.available_width() - 8.0) / 3.0).floor().max(10.0), None);
    for axis in 0..3 {
        let (new, rect) = number(ui, present[axis], speed, width);
        ui.painter().rect_filled(rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 3.0)), 1, AXES[axis]);
        if let Some(new) = new {
            changed.get_or_insert(present)[axis] = new;
        }
    }
    changed.map(Value::Vector)
}

fn color(ui: &mut Ui, present: &Value) -> Option<Value> {
    let present = read_as::<Color>(&present.clone().into()).unwrap_or_default();
    let mut picked = present.bytes();
    ui.spacing_mut().interact_size.x = 36.0;
    let is_picked = ui.color_edit_button_srgba_unmultiplied(&mut picked).changed();
    let typed = text_field(ui, &present.to_hex(), "", f32::INFINITY);
    let picked = Color(picked.map(|byte| f32::from(byte) / 255.0).into());
    typed.or(is_picked.then(|| picked.to_hex())).map(|text| Value::Text(text.into()))
}

/// Whether it needs the panel's whole width.
fn is_long(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.contains('\n'),
        Value::List(_) | Value::Map(_) => value.to_string().len() > SHORT_LIST,
        _ => false,
    }
}

fn typed(ui: &mut Ui, present: &Value) -> Option<Result<Value>> {
    let items = sheet::items(present);
    // A long list, such as the rows of a map, gets a line for each item.
    let lines = || format!("[{}]", items.iter().map(|item| item.value.to_string()).collect::<Vec<_>>().join(",\n "));
    let text = if items.len() > 1 && is_long(present) { lines() } else { present.to_string() };
    text_field(ui, &text, "", f32::INFINITY).map(|text| sheet::typed(&text))
}

/// What an optional field starts as.
fn first_value(member: &Member) -> Value {
    match member.kind {
        Kind::Number if member.name == "ortho_height" => Value::Number(10.0),
        Kind::Number => Value::Number(0.5),
        Kind::Vector => Value::Vector(DVec3::ZERO),
        Kind::Color => Color::WHITE.write(),
        _ => Value::Bool(true),
    }
}

impl Form<'_> {
    pub fn set(&mut self, path: &[&str], value: Value) {
        self.offer(path, Some(Ok(value)));
    }

    fn offer(&mut self, path: &[&str], value: Option<Result<Value>>) {
        if let Some(value) = value {
            self.change = Some((path.iter().map(ToString::to_string).collect(), value));
        }
    }

    /// The fields of a component, or the values under free names.
    pub fn inside(&mut self, ui: &mut Ui, path: &[&str], member: &Member, value: &Value) {
        if let Kind::Record(members) = &member.kind {
            let show = |inner: &Member| {
                self.member(ui, &[path, &[inner.name]].concat(), inner, sheet::at(value, &[inner.name]))
            };
            return members.iter().for_each(show);
        }
        // The order in which they were given changes with an edit, and a row must not move under the pointer.
        let mut entries: Vec<_> = sheet::entries(value).iter().collect();
        entries.sort_by_key(|entry| entry.name());
        for entry in entries {
            let (name, value) = (entry.name(), &entry.value.value);
            let control = |ui: &mut Ui| match value {
                Value::Bool(_) => self.control(ui, "", &Kind::Flag, value),
                Value::Number(_) => self.control(ui, "", &Kind::Number, value),
                Value::Text(_) => self.control(ui, "", &Kind::Text, value),
                Value::Vector(_) => self.control(ui, "", &Kind::Vector, value),
                _ => typed(ui, value),
            };
            let changed = if is_long(value) {
                ui.label(theme::dim(name));
                ui.push_id(name, control).inner
            } else {
                labelled(ui, name, "", control)
            };
            self.offer(&[path, &[name]].concat(), changed);
        }
    }

    pub fn member(&mut self, ui: &mut Ui, path: &[&str], member: &Member, value: &Value) {
        let changed = labelled(ui, member.name, member.summary, |ui| match member.kind {
            Kind::Text | Kind::Other if member.is_optional => {
                let changed = self.control(ui, member.name, &member.kind, value);
                changed.map(|value| value.map(|value| if value == Value::Text("".into()) { Value::Nil } else { value }))
            }
            _ if member.is_optional => {
                let mut is_set = *value != Value::Nil;
                let text = theme::dim(if is_set { "" } else { "not set" });
                if ui.checkbox(&mut is_set, text).changed() {
                    return Some(Ok(if is_set { first_value(member) } else { Value::Nil }));
                }
                is_set.then(|| self.control(ui, member.name, &member.kind, value))?
            }
            _ => self.control(ui, member.name, &member.kind, value),
        });
        self.offer(path, changed);
    }

    fn control(&self, ui: &mut Ui, name: &str, kind: &Kind, value: &Value) -> Option<Result<Value>> {
        let text = if let Value::Text(text) = value { text.as_str() } else { "" };
        let changed = match (kind, value) {
            (Kind::Flag, &Value::Bool(mut flag)) => ui.checkbox(&mut flag, "").changed().then_some(Value::Bool(flag)),
            (Kind::Number, &Value::Number(present)) => {
                let is_count = ["count", "order"].contains(&name);
                let speed = if is_count { 1.0 } else { (present.abs() * 0.005).max(0.01) };
                number(ui, present, speed, ui.available_width()).0.map(Value::Number)
            }
            (Kind::Vector | Kind::Sizes, &Value::Vector(present)) => {
                vector(ui, present, if name == "rotation" { 0.5 } else { 0.02 })
            }
            (Kind::Color, _) => color(ui, value),
            (Kind::Text, _) => self.text(ui, name, text).map(|text| Value::Text(text.into())),
            (Kind::Texts, _) => {
                let names: Vec<&str> =
                    sheet::items(value).iter().filter_map(|item| Some(item.text().ok()?.as_str())).collect();
                text_field(ui, &names.join(", "), "none", f32::INFINITY).map(|text| {
                    let names = text.split(',').map(str::trim).filter(|name| !name.is_empty());
                    Value::List(names.map(|name| Value::Text(name.into()).into()).collect())
                })
            }
            (Kind::Choice(names), _) => {
                let combo = ComboBox::from_id_salt("choice").selected_text(text).width(ui.available_width());
                combo.show_ui(ui, |ui| choose(ui, names, text)).inner.flatten().map(|name| Value::Text(name.into()))
            }
            (_, Value::Nil) => return text_field(ui, "", "none", f32::INFINITY).map(|text| sheet::typed(&text)),
            _ => return typed(ui, value),
        };
        changed.map(Ok)
    }

    /// A text that names a file comes with a menu of those that it could name.
    fn text(&self, ui: &mut Ui, name: &str, present: &str) -> Option<String> {
        let (built_in, kind): (&[&str], _) = match name {
            "mesh" => (Primitive::NAMES, Some(AssetKind::Model)),
            "texture" => (&[], Some(AssetKind::Image)),
            "shader" => (&[], Some(AssetKind::Shader)),
            "script" => (&[], None),
            _ => return text_field(ui, present, "none", f32::INFINITY),
        };
        let typed = text_field(ui, present, "none", ui.available_width() - 32.0);
        let menu = ui.menu_button("…", |ui| {
            let scripts = if name == "script" { self.files.names(SCRIPT.folder, SCRIPT.endings) } else { [].into() };
            let paths = self.files.list("").into_iter().filter(|path| kind.is_some() && kind_of(path) == kind);
            let names: Vec<&str> = built_in.iter().copied().chain(paths).chain(scripts).collect();
            if names.is_empty() {
                ui.label(theme::dim("The game has no such files"));
            }
            ScrollArea::vertical().max_height(320.0).show(ui, |ui| choose(ui, &names, present)).inner
        });
        typed.or(menu.inner.flatten())
    }
}

fn choose(ui: &mut Ui, names: &[impl AsRef<str>], present: &str) -> Option<String> {
    let names = names.iter().map(AsRef::as_ref);
    names.filter(|name| ui.selectable_label(*name == present, *name).clicked()).last().map(String::from)
}
