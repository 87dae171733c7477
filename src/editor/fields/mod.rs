//! The rows of the inspector: a name and a control for each field. The schema says which fields there are, and this
//! picks the control for each kind.
//!
//! A `Member` is the schema's description of one field. A *free* value is one that the schema does not describe, such
//! as a prop. A *path* leads to a field, as `["collider", "radius"]` does.

mod controls;

use egui::{Align, ComboBox, CursorIcon, Label, Layout, RichText, ScrollArea, Sense, Ui, vec2};
use glam::DVec3;

use self::controls::{FILL_ROW, UNSET_HINT};
use super::theme::{self, ROW_HEIGHT};
use crate::assets::kind_of;
use crate::base::{Color, Result};
use crate::data::{AssetKind, Field, Value};
use crate::files::{Files, SCRIPT};
use crate::frame::Primitive;
use crate::scene::edit::schema::{Kind, Member};
use crate::scene::edit::sheet;

/// The share of a row's width that its name takes.
const NAME_SHARE: f32 = 0.36;
/// The room, in points, for the button beside a file's name.
const MENU_BUTTON_WIDTH: f32 = 32.0;
const MAX_MENU_HEIGHT: f32 = 320.0;

/// What a control gives in one pass: nothing, a new value, or what is wrong with the text that was typed.
type Edited = Option<Result<Value>>;

/// Shows fields during one pass, and remembers the one that the user changed.
pub struct Form<'a> {
    /// The game's files, for the menus of fields that name one.
    files: &'a Files,
    pub change: Option<FieldEdit>,
    /// The path of the field whose name was clicked, to ask when it last changed.
    pub asked_about: Option<Vec<String>>,
}

/// A change that the user made to a field.
pub struct FieldEdit {
    pub path: Vec<String>,
    /// The new value, or what is wrong with the text that was typed.
    pub value: Result<Value>,
}

/// The kinds of file that a text field can name.
#[derive(Clone, Copy)]
enum FileField {
    Mesh,
    Texture,
    Shader,
    Script,
}

/// What the user did to one row in a pass.
struct Row {
    edited: Edited,
    was_name_clicked: bool,
}

/// Shows a row with a name on the left and a control on the right.
fn labelled_row(ui: &mut Ui, name: &str, hint: Option<&str>, control: impl FnOnce(&mut Ui) -> Edited) -> Row {
    let name_width = (ui.available_width() * NAME_SHARE).round();
    let row = ui.horizontal(|ui| {
        let name_layout = Layout::left_to_right(Align::Center);
        let name_cell = ui.allocate_ui_with_layout(vec2(name_width, ROW_HEIGHT), name_layout, |ui| {
            ui.set_min_width(name_width);
            show_name(ui, name, hint)
        });
        Row { edited: ui.push_id(name, control).inner, was_name_clicked: name_cell.inner }
    });
    row.inner
}

/// Shows a field's name, with `hint` on hover. Returns whether it was clicked.
fn show_name(ui: &mut Ui, name: &str, hint: Option<&str>) -> bool {
    let label = ui.add(Label::new(theme::dim(name)).truncate().sense(Sense::CLICK));
    let label = label.on_hover_cursor(CursorIcon::PointingHand).on_hover_ui(|ui| {
        if let Some(hint) = hint {
            ui.label(hint);
        }
        ui.colored_label(theme::ACCENT, "When did this last change? Click to go there.");
    });
    label.clicked() || label.secondary_clicked()
}

impl<'a> Form<'a> {
    pub fn new(files: &'a Files) -> Self {
        Self { files, change: None, asked_about: None }
    }

    /// Notes a change that a button outside the rows has made.
    pub fn set(&mut self, path: &[&str], value: Value) {
        self.note_change(path, Some(Ok(value)));
    }

    /// Shows the row of one field of the schema.
    pub fn show_field(&mut self, ui: &mut Ui, path: &[&str], member: &Member, value: &Value) {
        let hint = if member.summary.is_empty() { None } else { Some(member.summary) };
        let row = labelled_row(ui, member.name, hint, |ui| {
            if member.is_optional {
                self.optional_control(ui, member, value)
            } else {
                self.control(ui, member.name, &member.kind, value)
            }
        });
        self.note_row(path, row);
    }

    /// Shows the rows of a section: the fields of a component, or free values such as props.
    pub fn show_section(&mut self, ui: &mut Ui, section: &Member, value: &Value) {
        if let Kind::Record(members) = &section.kind {
            for member in members.iter() {
                self.show_field(ui, &[section.name, member.name], member, sheet::at(value, &[member.name]));
            }
            return;
        }

        // Sort by name. An edit can reorder the map's entries, and a row must not move under the pointer.
        let mut entries: Vec<_> = sheet::entries(value).iter().collect();
        entries.sort_by_key(|entry| entry.name());
        for entry in entries {
            let row = self.show_free_value(ui, entry.name(), &entry.value.value);
            self.note_row(&[section.name, entry.name()], row);
        }
    }

    /// Shows a field of the script's `self` that cannot be edited here. Its path starts with "self".
    pub fn show_script_field(&mut self, ui: &mut Ui, name: &str, shown: String) {
        let row = labelled_row(ui, name, None, |ui| {
            ui.add(Label::new(RichText::new(shown).monospace()).truncate());
            None
        });
        self.note_row(&["self", name], row);
    }

    fn note_row(&mut self, path: &[&str], row: Row) {
        self.note_change(path, row.edited);
        if row.was_name_clicked {
            self.asked_about = Some(path.iter().map(ToString::to_string).collect());
        }
    }

    fn note_change(&mut self, path: &[&str], edited: Edited) {
        if let Some(value) = edited {
            self.change = Some(FieldEdit { path: path.iter().map(ToString::to_string).collect(), value });
        }
    }

    /// Shows a value that the schema does not describe. A long one goes under its name.
    fn show_free_value(&self, ui: &mut Ui, name: &str, value: &Value) -> Row {
        if controls::needs_full_width(value) {
            let was_name_clicked = show_name(ui, name, None);
            Row { edited: ui.push_id(name, |ui| self.free_control(ui, value)).inner, was_name_clicked }
        } else {
            labelled_row(ui, name, None, |ui| self.free_control(ui, value))
        }
    }

    /// Shows the control that suits a value's own type.
    fn free_control(&self, ui: &mut Ui, value: &Value) -> Edited {
        let kind = match value {
            Value::Bool(_) => Kind::Bool,
            Value::Number(_) => Kind::Number,
            Value::Text(_) => Kind::Text,
            Value::Vector(_) => Kind::Vector,
            _ => return controls::ron(ui, value),
        };
        // A prop that happens to be called "mesh" or "count" must not be treated as that field.
        let no_name = "";
        self.control(ui, no_name, &kind, value)
    }

    /// Shows the control of a field that can be unset. A text is unset by emptying it, and the rest have a checkbox.
    fn optional_control(&self, ui: &mut Ui, member: &Member, value: &Value) -> Edited {
        if matches!(member.kind, Kind::Text | Kind::Other) {
            return match self.control(ui, member.name, &member.kind, value) {
                Some(Ok(Value::Text(text))) if text.is_empty() => Some(Ok(Value::Nil)),
                edited => edited,
            };
        }

        let mut is_set = *value != Value::Nil;
        let text = theme::dim(if is_set { "" } else { "not set" });
        if ui.checkbox(&mut is_set, text).changed() {
            return Some(Ok(if is_set { initial_value(member) } else { Value::Nil }));
        }
        if is_set { self.control(ui, member.name, &member.kind, value) } else { None }
    }

    /// Shows the control for a kind of field. A few fields get special treatment by `name`: their own speed of
    /// dragging, or a menu of files.
    fn control(&self, ui: &mut Ui, name: &str, kind: &Kind, value: &Value) -> Edited {
        let text = if let Value::Text(text) = value { text.as_str() } else { "" };
        // The last two arms edit RON text. They return by themselves, as only they can fail.
        let changed = match (kind, value) {
            (Kind::Bool, &Value::Bool(mut flag)) => ui.checkbox(&mut flag, "").changed().then_some(Value::Bool(flag)),
            (Kind::Number, &Value::Number(current)) => {
                let is_whole_number = ["count", "order"].contains(&name);
                let speed = if is_whole_number { 1.0 } else { (current.abs() * 0.005).max(0.01) };
                controls::number(ui, current, speed)
            }
            (Kind::Vector | Kind::Scale, &Value::Vector(current)) => {
                let speed = if name == "rotation" { 0.5 } else { 0.02 };
                controls::vector(ui, current, speed)
            }
            (Kind::Color, _) => controls::color(ui, value),
            (Kind::Text, _) => self.text_control(ui, name, text).map(|text| Value::Text(text.into())),
            (Kind::Texts, _) => controls::names(ui, value),
            (Kind::Choice(names), _) => {
                let combo_box = ComboBox::from_id_salt("choice").selected_text(text).width(ui.available_width());
                let chosen = combo_box.show_ui(ui, |ui| controls::choice_list(ui, names, text)).inner.flatten();
                chosen.map(|name| Value::Text(name.into()))
            }
            (_, Value::Nil) => {
                let typed = controls::text_field(ui, "", UNSET_HINT, FILL_ROW)?;
                return Some(sheet::parse_user_input(&typed));
            }
            _ => return controls::ron(ui, value),
        };
        changed.map(Ok)
    }

    /// Shows a text field. One that names a file comes with a menu of those that it could name.
    fn text_control(&self, ui: &mut Ui, name: &str, current: &str) -> Option<String> {
        let Some(file_field) = FileField::named(name) else {
            return controls::text_field(ui, current, UNSET_HINT, FILL_ROW);
        };

        let typed = controls::text_field(ui, current, UNSET_HINT, ui.available_width() - MENU_BUTTON_WIDTH);
        let menu = ui.menu_button("…", |ui| {
            let names = file_field.choices(self.files);
            if names.is_empty() {
                ui.label(theme::dim("The game has no such files"));
            }
            let scroll_area = ScrollArea::vertical().max_height(MAX_MENU_HEIGHT);
            scroll_area.show(ui, |ui| controls::choice_list(ui, &names, current)).inner
        });
        typed.or(menu.inner.flatten())
    }
}

impl FileField {
    fn named(field: &str) -> Option<Self> {
        match field {
            "mesh" => Some(Self::Mesh),
            "texture" => Some(Self::Texture),
            "shader" => Some(Self::Shader),
            "script" => Some(Self::Script),
            _ => None,
        }
    }

    /// Returns every value that the field could have in this game.
    fn choices(self, files: &Files) -> Vec<&str> {
        match self {
            Self::Mesh => Primitive::NAMES.iter().copied().chain(assets_of_kind(files, AssetKind::Model)).collect(),
            Self::Texture => assets_of_kind(files, AssetKind::Image),
            Self::Shader => assets_of_kind(files, AssetKind::Shader),
            Self::Script => files.names(SCRIPT.folder, SCRIPT.extensions).into_iter().collect(),
        }
    }
}

fn assets_of_kind(files: &Files, kind: AssetKind) -> Vec<&str> {
    let any_prefix = "";
    files.list(any_prefix).into_iter().filter(|path| kind_of(path) == Some(kind)).collect()
}

/// Returns the value that an optional field gets when its checkbox is ticked.
fn initial_value(member: &Member) -> Value {
    match member.kind {
        Kind::Number if member.name == "ortho_height" => Value::Number(10.0),
        Kind::Number => Value::Number(0.5),
        Kind::Vector => Value::Vector(DVec3::ZERO),
        Kind::Color => Color::WHITE.write(),
        // For a record, `true` gives the defaults.
        _ => Value::Bool(true),
    }
}
