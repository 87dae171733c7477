use super::{Entry, describe, private};
use crate::base::{Diagnostic, Result};
use crate::data::asset::ImagePath;
use crate::frame::ui::{ButtonOptions, ControlOptions, SliderOptions, Widget, WorldLabel};
use crate::input::WidgetChange;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Group;

pub const ENTRIES: &[Entry] = describe! {
    /// A box that holds the widgets that its function adds. Widgets outside any panel go to the top left.
    "ui.panel": "(options: Panel, contents: () -> ()) -> ()" = panel => "(options: unknown) -> GroupLevel", r#"ui.panel({ anchor = "top_right" }, function() ui.label("Hello") end)"#;
    /// Puts widgets side by side.
    "ui.row": "(contents: () -> ()) -> ()" = row => "() -> GroupLevel", r#"ui.row(function() ui.button("Yes") ui.button("No") end)"#;
    /// Puts widgets one above the other, inside a row.
    "ui.column": "(contents: () -> ()) -> ()" = column => "() -> GroupLevel", r#"ui.column(function() ui.label("Score") ui.label(12) end)"#;
    /// Shows text.
    "ui.label": "(text: string | number, style: TextStyle?) -> ()" = label, r#"ui.label("Game over", { size = 48, color = "gold" })"#;
    /// Returns true in the tick after it was pressed.
    "ui.button": "(text: string, options: ButtonOptions?) -> boolean" = button, r#"if ui.button("Restart", { id = "restart" }) then scene.restart() end"#;
    /// Returns its value, changed or not.
    "ui.checkbox": "(text: string, checked: boolean, options: ControlOptions?) -> boolean" = checkbox, r#"entity.visible = ui.checkbox("Show", entity.visible)"#;
    /// Returns its value, changed or not.
    "ui.slider": "(text: string, value: number, options: SliderOptions?) -> number" = slider, r#"entity.alpha = ui.slider("Alpha", entity.alpha, { min = 0, max = 1 })"#;
    /// Returns its text, changed or not, and whether Enter was pressed in it.
    "ui.text_input": "(text: string, value: string, options: ControlOptions?) -> (string, boolean)" = text_input, r#"entity.name = ui.text_input("Name", entity.name or "")"#;
    /// A bar, filled from 0 to 1.
    "ui.progress": "(fraction: number, options: ProgressOptions?) -> ()" = progress, r#"ui.progress(0.75, { text = "Health" })"#;
    /// Shows a PNG or a JPEG.
    "ui.image": "(path: string, options: ImageOptions?) -> ()" = image, r#"ui.image("assets/heart.png", { width = 32 })"#;
    /// Text that hangs at a point of the world.
    "ui.world_label": "(position: vector | Entity, text: string | number, style: TextStyle?) -> ()" = world_label, r#"ui.world_label(entity.world_position + vec(0, 1, 0), "+10")"#;
    /// A small bar, filled from 0 to 1, that hangs at a point of the world.
    "ui.world_bar": "(position: vector | Entity, fraction: number, options: BarOptions?) -> ()" = world_bar, r#"ui.world_bar(entity.world_position + vec(0, 1, 0), 0.75, { color = "lime" })"#;
    /// A gap, in points.
    "ui.space": "(points: number?) -> ()" = space, "ui.space(12)";
    /// A thin line.
    "ui.separator": "() -> ()" = separator, "ui.separator()";
};

pub const PRIVATE: &[Entry] = private! {
    /// Closes the panel, row or column that was opened at a level, and any that are still open inside it.
    "close_ui_group": "(level: GroupLevel) -> ()" = close_ui_group;
};

fn panel(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let panel = host.read(stack, 1)?;
    stack.give(host.stage.ui.open(Group::Panel(panel))?)
}

fn row(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.ui.open(Group::Row)?)
}

fn column(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.stage.ui.open(Group::Column)?)
}

fn close_ui_group(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.ui.close(stack.number(1)? as usize);
    Ok(())
}

fn label(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let widget = Widget::Label { text: stack.label(1)?, style: host.read(stack, 2)? };
    host.stage.ui.add(widget)
}

fn button(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (text, options, ui) = (stack.label(1)?, host.read::<ButtonOptions>(stack, 2)?, &mut host.stage.ui);
    let id = ui.id(options.id.as_ref(), &text);
    let presses = ui.changes_to(&id, options.enabled).filter(|change| **change == WidgetChange::Pressed).count();
    ui.add(Widget::Button { id, text, options })?;
    stack.give(presses > 0)
}

fn checkbox(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (text, options, ui) = (stack.label(1)?, host.read::<ControlOptions>(stack, 3)?, &mut host.stage.ui);
    let id = ui.id(options.id.as_ref(), &text);
    let checked =
        ui.changes_to(&id, options.enabled).fold(!stack.is_nil(2) && stack.flag(2)?, |checked, change| match change {
            WidgetChange::Checked(checked) => *checked,
            WidgetChange::Pressed => !checked,
            _ => checked,
        });
    ui.add(Widget::Checkbox { id, text, checked, options })?;
    stack.give(checked)
}

fn slider(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (text, options, ui) = (stack.label(1)?, host.read::<SliderOptions>(stack, 3)?, &mut host.stage.ui);
    if options.min > options.max || !(options.max - options.min).is_finite() {
        return Err(Diagnostic::new(format!("`min` is {}, which is above `max`, or too far from it", options.min)));
    }
    let id = ui.id(options.id.as_ref(), &text);
    let value = ui.changes_to(&id, options.enabled).fold(stack.number(2)?, |value, change| match change {
        WidgetChange::Number(number) if number.is_finite() => number.clamp(options.min, options.max),
        _ => value,
    });
    ui.add(Widget::Slider { id, text, value, options })?;
    stack.give(value)
}

fn text_input(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (text, options, ui) = (stack.label(1)?, host.read::<ControlOptions>(stack, 3)?, &mut host.stage.ui);
    let id = ui.id(options.id.as_ref(), &text);
    let (mut value, mut submitted) = (stack.label(2)?, false);
    for change in ui.changes_to(&id, options.enabled) {
        match change {
            WidgetChange::Text(typed) => value = typed.into(),
            change => submitted |= *change == WidgetChange::Submitted,
        }
    }
    stack.push((&value).into());
    ui.add(Widget::TextInput { id, text, value, options })?;
    stack.give(submitted)
}

fn progress(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let widget = Widget::Progress { fraction: stack.number(1)?.clamp(0.0, 1.0) as f32, options: host.read(stack, 2)? };
    host.stage.ui.add(widget)
}

fn image(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.text(1)?;
    let widget = Widget::Image { path: host.read::<ImagePath>(stack, 1)?.0, options: host.read(stack, 2)? };
    host.stage.ui.add(widget)
}

fn world_point(host: &mut Host, stack: &mut Stack, index: usize) -> Result<glam::Vec3> {
    match stack.argument(index) {
        Item::Entity(_) => Ok(host.stage.world.world_position(stack.entity(index, &host.stage.world)?)),
        _ => stack.vector(index),
    }
}

fn world_label(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // Every other widget takes its text first, so that order works too.
    let (place, text) = if matches!(stack.argument(2), Item::Vector(_) | Item::Entity(_)) { (2, 1) } else { (1, 2) };
    let position = world_point(host, stack, place)?;
    let label = WorldLabel { position, text: stack.label(text)?, style: host.read(stack, 3)?, bar: None };
    host.stage.ui.add_world_label(label)
}

fn world_bar(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let position = world_point(host, stack, 1)?;
    let bar = Some((stack.number(2)?.clamp(0.0, 1.0) as f32, host.read(stack, 3)?));
    host.stage.ui.add_world_label(WorldLabel { position, bar, ..WorldLabel::default() })
}

fn space(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.ui.add(Widget::Space(if stack.is_nil(1) { 8.0 } else { stack.number_within(1, 0.0, 1e4)? as f32 }))
}

fn separator(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.ui.add(Widget::Separator)
}
