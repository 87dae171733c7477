//! `ui`, whose natives add widgets to the frame of this tick.
//!
//! A *control* is a widget that takes input, such as a button. Its native also returns what the player did to it since
//! the last tick, which arrives as input under the control's id.
//!
//! A panel, a row or a column is only opened here. The kernel calls the function for its contents, and then closes it.

use glam::Vec3;

use super::{Entry, describe, private};
use crate::base::{Diagnostic, Result};
use crate::data::asset::ImagePath;
use crate::frame::ui::{ButtonOptions, ControlOptions, SliderOptions, Widget, WorldLabel};
use crate::input::WidgetChange;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Group;
use crate::world::World;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const ENTRIES: &[Entry] = describe! {
    /// A box that holds the widgets that its function adds. Widgets outside any panel go to the top left.
    "ui.panel": "(options: Panel, contents: () -> ()) -> ()"
        = panel => "(options: unknown) -> GroupLevel",
        r#"ui.panel({ anchor = "top_right" }, function() ui.label("Hello") end)"#;

    /// Puts widgets side by side.
    "ui.row": "(contents: () -> ()) -> ()"
        = row => "() -> GroupLevel",
        r#"ui.row(function() ui.button("Yes") ui.button("No") end)"#;

    /// Puts widgets one above the other, inside a row.
    "ui.column": "(contents: () -> ()) -> ()"
        = column => "() -> GroupLevel",
        r#"ui.column(function() ui.label("Score") ui.label(12) end)"#;

    /// Shows text.
    "ui.label": "(text: string | number, style: TextStyle?) -> ()" = label,
        r#"ui.label("Game over", { size = 48, color = "gold" })"#;

    /// Returns true in the tick after it was pressed.
    "ui.button": "(text: string, options: ButtonOptions?) -> boolean" = button,
        r#"if ui.button("Restart", { id = "restart" }) then scene.restart() end"#;

    /// Returns its value, changed or not.
    "ui.checkbox": "(text: string, checked: boolean, options: ControlOptions?) -> boolean" = checkbox,
        r#"entity.visible = ui.checkbox("Show", entity.visible)"#;

    /// Returns its value, changed or not.
    "ui.slider": "(text: string, value: number, options: SliderOptions?) -> number" = slider,
        r#"entity.alpha = ui.slider("Alpha", entity.alpha, { min = 0, max = 1 })"#;

    /// Returns `value, submitted`: its text, changed or not, and whether Enter was pressed in it.
    "ui.text_input": "(text: string, value: string, options: ControlOptions?) -> (string, boolean)" = text_input,
        r#"entity.name = ui.text_input("Name", entity.name or "")"#;

    /// A bar, filled from 0 to 1.
    "ui.progress": "(fraction: number, options: ProgressOptions?) -> ()" = progress,
        r#"ui.progress(0.75, { text = "Health" })"#;

    /// Shows a PNG or a JPEG.
    "ui.image": "(path: string, options: ImageOptions?) -> ()" = image,
        r#"ui.image("assets/heart.png", { width = 32 })"#;

    /// Text that hangs at a point of the world.
    "ui.world_label": "(position: vector | Entity, text: string | number, style: TextStyle?) -> ()" = world_label,
        r#"ui.world_label(entity.world_position + vec(0, 1, 0), "+10")"#;

    /// A small bar, filled from 0 to 1, that hangs at a point of the world.
    "ui.world_bar": "(position: vector | Entity, fraction: number, options: BarOptions?) -> ()" = world_bar,
        r#"ui.world_bar(entity.world_position + vec(0, 1, 0), 0.75, { color = "lime" })"#;

    /// A gap, in points.
    "ui.space": "(points: number?) -> ()" = space, "ui.space(12)";

    /// A thin line.
    "ui.separator": "() -> ()" = separator, "ui.separator()";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Closes the panel, row or column that was opened at a level, and any that are still open inside it.
    "close_ui_group": "(level: GroupLevel) -> ()" = close_ui_group;
};

/// The gap of `ui.space` when none is given, in points.
const DEFAULT_SPACE: f32 = 8.0;
/// The largest gap of `ui.space`, in points.
const MAX_SPACE: f64 = 1e4;

fn panel(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let options = host.read(stack, 1)?;
    let level = host.stage.ui.open(Group::Panel(options))?;
    stack.give(level)
}

fn row(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let level = host.stage.ui.open(Group::Row)?;
    stack.give(level)
}

fn column(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let level = host.stage.ui.open(Group::Column)?;
    stack.give(level)
}

fn close_ui_group(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let level = stack.number(1)? as usize;
    host.stage.ui.close(level);
    Ok(())
}

fn label(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let style = host.read(stack, 2)?;
    host.stage.ui.add(Widget::Label { text, style })
}

fn button(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let options: ButtonOptions = host.read(stack, 2)?;
    let ui = &mut host.stage.ui;
    let id = ui.id(options.id.as_ref(), &text);

    // The loop does not stop early, because the iterator marks each change as delivered when it yields it.
    let mut was_pressed = false;
    for change in ui.changes_to(&id, options.enabled) {
        if *change == WidgetChange::Pressed {
            was_pressed = true;
        }
    }

    ui.add(Widget::Button { id, text, options })?;
    stack.give(was_pressed)
}

fn checkbox(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let options: ControlOptions = host.read(stack, 3)?;
    let ui = &mut host.stage.ui;
    let id = ui.id(options.id.as_ref(), &text);

    let mut checked = if stack.is_nil(2) { false } else { stack.boolean(2)? };
    for change in ui.changes_to(&id, options.enabled) {
        match change {
            WidgetChange::Checked(new_value) => checked = *new_value,
            WidgetChange::Pressed => checked = !checked,
            _ => {}
        }
    }

    ui.add(Widget::Checkbox { id, text, checked, options })?;
    stack.give(checked)
}

fn slider(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let options: SliderOptions = host.read(stack, 3)?;
    if options.min > options.max || !(options.max - options.min).is_finite() {
        return Err(Diagnostic::new(format!("`min` is {}, which is above `max`, or too far from it", options.min)));
    }
    let ui = &mut host.stage.ui;
    let id = ui.id(options.id.as_ref(), &text);

    let mut value = stack.number(2)?;
    for change in ui.changes_to(&id, options.enabled) {
        if let WidgetChange::Number(number) = change
            && number.is_finite()
        {
            value = number.clamp(options.min, options.max);
        }
    }

    ui.add(Widget::Slider { id, text, value, options })?;
    stack.give(value)
}

fn text_input(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let options: ControlOptions = host.read(stack, 3)?;
    let ui = &mut host.stage.ui;
    let id = ui.id(options.id.as_ref(), &text);

    let mut value = stack.display_text(2)?;
    let mut was_submitted = false;
    for change in ui.changes_to(&id, options.enabled) {
        match change {
            WidgetChange::Text(typed) => value = typed.into(),
            WidgetChange::Submitted => was_submitted = true,
            _ => {}
        }
    }

    // The results are `value, was_submitted`. The first is pushed now, because the widget then takes the string.
    stack.give(&value)?;
    ui.add(Widget::TextInput { id, text, value, options })?;
    stack.give(was_submitted)
}

fn progress(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let fraction = read_fraction(stack, 1)?;
    let options = host.read(stack, 2)?;
    host.stage.ui.add(Widget::Progress { fraction, options })
}

fn image(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // This call only refuses a missing path. Given nil, `read` would return the default path and no error.
    stack.text(1)?;
    let path: ImagePath = host.read(stack, 1)?;
    let options = host.read(stack, 2)?;
    host.stage.ui.add(Widget::Image { path: path.0, options })
}

fn world_label(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // Every other widget takes its text first, so that order works too.
    let is_text_first = matches!(stack.argument(2), Item::Vector(_) | Item::Entity(_));
    let position_index = if is_text_first { 2 } else { 1 };
    let text_index = if is_text_first { 1 } else { 2 };

    let position = read_world_point(&host.stage.world, stack, position_index)?;
    let text = stack.display_text(text_index)?;
    let style = host.read(stack, 3)?;
    host.stage.ui.add_world_label(WorldLabel { position, text, style, bar: None })
}

fn world_bar(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let position = read_world_point(&host.stage.world, stack, 1)?;
    let fraction = read_fraction(stack, 2)?;
    let options = host.read(stack, 3)?;
    host.stage.ui.add_world_label(WorldLabel { position, bar: Some((fraction, options)), ..WorldLabel::default() })
}

fn space(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let points = if stack.is_nil(1) { DEFAULT_SPACE } else { stack.number_within(1, 0.0, MAX_SPACE)? as f32 };
    host.stage.ui.add(Widget::Space(points))
}

fn separator(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.ui.add(Widget::Separator)
}

/// Reads how full a bar is. A number outside 0 to 1 is clamped.
fn read_fraction(stack: &Stack, index: usize) -> Result<f32> {
    Ok(stack.number(index)?.clamp(0.0, 1.0) as f32)
}

/// Reads a point of the world. An entity stands for its position in the world.
fn read_world_point(world: &World, stack: &Stack, index: usize) -> Result<Vec3> {
    match stack.argument(index) {
        Item::Entity(_) => Ok(world.world_position(stack.entity(index, world)?)),
        _ => stack.vector(index),
    }
}
