//! The widgets that edit one value. Each shows the current value, and returns a new one only when the user changes it.

use egui::{DragValue, Id, Rect, Response, ScrollArea, TextEdit, Ui, vec2};
use glam::DVec3;

use super::Edited;
use crate::base::Color;
use crate::data::{Value, read_as};
use crate::editor::theme::{self, AXIS_COLORS, ROW_HEIGHT};
use crate::scene::edit::sheet;

/// A list or a map whose text has at most this many bytes fits beside its name.
const SHORT_TEXT_BYTES: usize = 28;
/// The hint that shows in the empty text field of a value that is not set.
pub const UNSET_HINT: &str = "none";
const NO_HINT: &str = "";
/// The width that makes a text field take the rest of its row.
pub const FILL_ROW: f32 = f32::INFINITY;

/// Edits text. Returns the new text once the user leaves the field, unless that is by Escape. `hint` shows while the
/// field is empty.
pub fn text_field(ui: &mut Ui, current: &str, hint: &'static str, width: f32) -> Option<String> {
    // Half-typed text lives in egui's memory, for as long as the field has the focus.
    let id = ui.scope_id().with("text");
    let mut half_typed = ui.data_mut(|data| data.remove_temp::<String>(id));
    if !ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)) {
        half_typed = None;
    }
    let was_typing = half_typed.is_some();
    let mut text = half_typed.unwrap_or_else(|| current.into());

    let response = if current.contains('\n') {
        multiline_field(ui, id, &mut text)
    } else {
        ui.add(TextEdit::singleline(&mut text).id(id).hint_text(hint).desired_width(width))
    };
    if response.has_focus() && (was_typing || response.changed()) {
        ui.data_mut(|data| data.insert_temp(id, text.clone()));
    }

    let is_confirmed = response.lost_focus() && !ui.input(|input| input.key_pressed(egui::Key::Escape));
    (is_confirmed && was_typing && text != current).then_some(text)
}

/// Shows a field that is as wide as its longest line, and scrolls sideways.
fn multiline_field(ui: &mut Ui, id: Id, text: &mut String) -> Response {
    let longest_line = text.lines().map(|line| line.chars().count()).max().unwrap_or(0);
    let text_width = (longest_line + 3) as f32 * theme::monospace_char_width(ui);
    let width = ui.available_width().max(text_width);

    let field = TextEdit::multiline(text).code_editor().desired_rows(2).id(id);
    ScrollArea::horizontal().show(ui, |ui| ui.add(field.desired_width(width).min_size(vec2(width, 0.0)))).inner
}

/// Edits a number. `speed` is how much it changes for each point that the pointer is dragged.
pub fn number(ui: &mut Ui, current: f64, speed: f64) -> Option<Value> {
    let (changed, _) = number_box(ui, current, speed, ui.available_width());
    changed.map(Value::Number)
}

/// Edits a vector as three numbers, each with a stripe in the colour of its axis.
pub fn vector(ui: &mut Ui, current: DVec3, speed: f64) -> Option<Value> {
    let gaps = 8.0;
    let width = ((ui.available_width() - gaps) / 3.0).floor().max(10.0);

    let mut changed = None;
    for axis in 0..3 {
        let (new_number, rect) = number_box(ui, current[axis], speed, width);
        let stripe = rect.with_max_x(rect.left() + 2.0).shrink2(vec2(0.0, 3.0));
        ui.painter().rect_filled(stripe, 1, AXIS_COLORS[axis]);
        if let Some(number) = new_number {
            changed.get_or_insert(current)[axis] = number;
        }
    }
    changed.map(Value::Vector)
}

/// Shows a number that can be dragged or typed. Returns its new value, if it has one, and where it is on the screen.
fn number_box(ui: &mut Ui, current: f64, speed: f64, width: f32) -> (Option<f64>, Rect) {
    let mut number = current;
    let field = DragValue::new(&mut number).speed(speed).update_while_editing(false);
    let field = field.custom_formatter(|number, _| shown_digits(number)).clip_text(true);
    ui.spacing_mut().button_padding = vec2(2.0, 0.0);
    let response = ui.add_sized([width, ROW_HEIGHT], field);
    if !response.changed() || !number.is_finite() {
        return (None, response.rect);
    }

    // The field shows 0.12345 as "0.123", and egui reads that back when the user clicks in and out again. That must not
    // count as an edit. Typing "0.1234" must count, although it is also shown as "0.123".
    let shows_other_digits = shown_digits(number) != shown_digits(current);
    let has_typed_finer_digits = !response.dragged() && number.to_string() != shown_digits(current);
    let is_edited = shows_other_digits || has_typed_finer_digits;
    (is_edited.then_some(number), response.rect)
}

/// Returns a number with up to three decimals. Adding zero turns -0 into 0.
fn shown_digits(number: f64) -> String {
    ((number * 1e3).round() / 1e3 + 0.0).to_string()
}

/// Edits a colour, with a picker and as text.
pub fn color(ui: &mut Ui, current: &Value) -> Option<Value> {
    let node = current.clone().into();
    let current = read_as::<Color>(&node).unwrap_or_default();
    let mut bytes = current.bytes();
    ui.spacing_mut().interact_size.x = 36.0;
    let was_picked = ui.color_edit_button_srgba_unmultiplied(&mut bytes).changed();

    if let Some(typed) = text_field(ui, &current.to_hex(), NO_HINT, FILL_ROW) {
        return Some(Value::Text(typed.into()));
    }
    let picked = Color(bytes.map(|byte| f32::from(byte) / 255.0).into());
    was_picked.then(|| Value::Text(picked.to_hex().into()))
}

/// Edits a list of names, such as tags, as text with commas.
pub fn names(ui: &mut Ui, current: &Value) -> Option<Value> {
    let current: Vec<&str> = sheet::items(current).iter().filter_map(|item| Some(item.text().ok()?.as_str())).collect();
    let typed = text_field(ui, &current.join(", "), UNSET_HINT, FILL_ROW)?;

    let names = typed.split(',').map(str::trim).filter(|name| !name.is_empty());
    Some(Value::List(names.map(|name| Value::Text(name.into()).into()).collect()))
}

/// Edits any value as RON text. A long list, such as the rows of a level's tiles, gets a line for each item.
pub fn ron(ui: &mut Ui, current: &Value) -> Edited {
    let items = sheet::items(current);
    let text = if items.len() > 1 && needs_full_width(current) {
        let lines: Vec<String> = items.iter().map(|item| item.value.to_string()).collect();
        format!("[{}]", lines.join(",\n "))
    } else {
        current.to_string()
    };
    text_field(ui, &text, NO_HINT, FILL_ROW).map(|typed| sheet::parse_user_input(&typed))
}

/// Returns whether a value is too long to stand beside its name.
pub fn needs_full_width(value: &Value) -> bool {
    match value {
        Value::Text(text) => text.contains('\n'),
        Value::List(_) | Value::Map(_) => value.to_string().len() > SHORT_TEXT_BYTES,
        _ => false,
    }
}

/// Shows the entries of a menu, and returns the one that was clicked.
pub fn choice_list(ui: &mut Ui, names: &[impl AsRef<str>], current: &str) -> Option<String> {
    let mut chosen = None;
    for name in names.iter().map(AsRef::as_ref) {
        if ui.selectable_label(name == current, name).clicked() {
            chosen = Some(name.to_owned());
        }
    }
    chosen
}
