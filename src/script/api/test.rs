//! The `t` of a game's tests. Input goes the way that a player's does.

use glam::{Vec2, Vec3};

use super::{Entry, describe, private};
use crate::base::{Diagnostic, Name, Result, advice};
use crate::data::{self, record};
use crate::frame::ui::Widget;
use crate::input::{Button, Click, Event, WidgetChange};
use crate::script::host::{Host, TestRequest};
use crate::script::raw::{Item, Stack};
use crate::stage::Start;

pub const ENTRIES: &[Entry] = describe! {
    /// Loads a scene and runs its `init`s. No tick has run yet.
    "Test.load": "(scene: string, options: LoadOptions?) -> ()" = load => "(t: unknown, ...unknown) -> ()", r#"t:load("main", { seed = 7, props = { interval = 0.25 } })"#;
    /// Runs one tick, or several.
    "Test.step": "(ticks: number?) -> ()", "t:step(2)";
    /// Runs the ticks of some seconds.
    "Test.seconds": "(seconds: number) -> ()", "t:seconds(3)";
    /// Runs ticks until the function returns something, and returns that. It fails after the timeout, 60 s by default.
    "Test.wait_until": "(condition: () -> any, timeout: number?) -> any", "t:wait_until(function() return time.now() > 1 end)";
    /// Clicks through the camera at an entity's centre, and runs one tick. Whatever is nearest takes the click.
    "Test.click": r#"(entity: Entity, button: ("left" | "right" | "middle")?) -> ()"# = click => "(t: unknown, ...unknown) -> ()", "t:click(entity)";
    /// Clicks at a screen point, and runs one tick.
    "Test.click_at": r#"(x: number, y: number, button: ("left" | "right" | "middle")?) -> ()"# = click_at => "(t: unknown, ...unknown) -> ()", "t:click_at(0.5, 0.5)";
    /// Moves the pointer to a screen point, from the next tick on. `input.pointer_delta` sees the move.
    "Test.point_at": "(x: number, y: number) -> ()" = point_at, "t:point_at(0.25, 0.5)";
    /// Turns the wheel in the next tick.
    "Test.wheel": "(notches: number) -> ()" = wheel, "t:wheel(-1)";
    /// Presses a visible, enabled button, and runs until the script has seen it.
    "Test.press_button": "(text_or_id: string) -> ()" = use_control => "(t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean", r#"t:press_button("Restart")"#;
    /// Gives a checkbox, slider or text field a value, and runs until the script has seen it.
    "Test.change": "(text_or_id: string, value: boolean | number | string) -> ()" = use_control => "(t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean", r#"t:change("Volume", 0.5)"#;
    /// Holds or releases a key, or a name bound in `game.ron`, from the next tick on.
    "Test.key": "(name: string, down: boolean) -> ()" = key, r#"t:key("space", true)"#;
    /// Whether any widget of the last tick contains the text.
    "Test.shows": "(text: string) -> boolean" = shows, r#"local over = t:shows("Game over")"#;
    /// The widgets of the last tick that have text, in reading order.
    "Test.widgets": "() -> { WidgetInfo }" = widgets, "for _, widget in t:widgets() do print(widget.kind, widget.text) end";
    /// Asserts that two numbers or vectors are within a tolerance, 0.0001 by default.
    "Test.near": "(actual: any, expected: any, tolerance: number?) -> ()", "t:near(entity.scale, vec(1, 1, 1))";
};

pub const PRIVATE: &[Entry] = private! {
    /// Asks the runner for some ticks, which it runs when the test next yields.
    "request_steps": "(ticks: unknown) -> ()" = request_steps;
    /// Raises the error of the test's last request, if it failed.
    "raise_test_failure": "() -> ()" = raise_test_failure;
    /// Returns whether each use of a widget in the last tick reached its script.
    "widget_answered": "() -> boolean" = widget_answered;
    /// Returns `chunk:line` for the game code that a thread is waiting in.
    "line_of_thread": "(thread: thread?) -> string?" = line_of_thread;
};

record! {
    /// How a test loads a scene.
    pub struct LoadOptions("the options of `load`") {
        /// The seed of the random numbers.
        seed: f64 = 1.0 => 0.0..=9e15,
        /// Laid over the scene's props.
        props: Vec<data::Entry> = Vec::new(),
        /// What `game.locale` gives.
        locale: Name = "en".into(),
        /// The screen's width over its height.
        aspect: f32 = 16.0 / 9.0 => 0.01..=100.0,
    }
}

fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // This refuses entities, which would not outlive the scene.
    host.lasting(stack, 3)?;
    let (scene, LoadOptions { seed, props, locale, aspect }) = (stack.label(2)?, host.read(stack, 3)?);
    let mut start = Start { props, locale, save: host.stage.save.clone(), ..Start::new(&scene, seed as u64) };
    start.input.aspect = aspect;
    host.testing.request = Some(TestRequest::Load(start.into()));
    Ok(())
}

fn request_steps(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let wrong = |_| {
        Diagnostic::new(format!("the number of ticks should be 0 or more, but it is {}", stack.argument(1).describe()))
    };
    host.testing.request = Some(TestRequest::Step(stack.number_within(1, 0.0, 1e9).map_err(wrong)?.round() as u64));
    Ok(())
}

fn raise_test_failure(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.testing.failure.take().map_or(Ok(()), Err)
}

fn line_of_thread(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let frame = (stack.argument(1) == Item::Thread).then(|| stack.frames_of_thread(1).next()).flatten();
    stack.give(frame.map(|frame| format!("{}:{}", frame.chunk, frame.line)).as_deref())
}

fn press_at(host: &mut Host, stack: &Stack, at: Vec2, button_index: usize) -> Result<()> {
    let name = if stack.is_nil(button_index) { "left" } else { stack.text(button_index)? };
    let button = Button::named(&format!("mouse_{name}"))
        .ok_or_else(|| stack.wrong(button_index, r#""left", "right" or "middle""#))?;
    let testing = &mut host.testing;
    testing.input.push(Event::Pointer(at));
    if !host.stage.ui.shown().panels.iter().any(|(panel, _)| panel.modal) {
        testing.input.extend([
            Event::Button(button, true),
            Event::Click(Click { button, at, aspect: host.stage.input.aspect, blend: 1.0 }),
        ]);
        testing.later_input.push(Event::Button(button, false));
    }
    Ok(())
}

fn click(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (entity, world) = (stack.entity(2, &host.stage.world)?, &host.stage.world);
    let centre = world
        .pose(entity)
        .transform
        .transform_point3(world.collider(entity).map_or(Vec3::ZERO, |collider| collider.offset));
    let (at, depth) = host.stage.view(1.0).to_screen(centre, host.stage.input.aspect);
    if depth <= 0.0 {
        return Err(Diagnostic::new("this entity is behind the camera, where no player could click it"));
    }
    press_at(host, stack, at, 3)
}

fn screen_point(stack: &Stack) -> Result<Vec2> {
    Ok(Vec2::new(stack.number_within(2, -1e3, 1e3)? as f32, stack.number_within(3, -1e3, 1e3)? as f32))
}

fn click_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    press_at(host, stack, screen_point(stack)?, 4)
}

fn point_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let pending =
        host.testing.input.iter().rev().find_map(|event| if let Event::Pointer(at) = event { Some(*at) } else { None });
    let (from, at) = (pending.unwrap_or(host.stage.input.pointer), screen_point(stack)?);
    host.testing.input.extend([Event::PointerDelta(at - from), Event::Pointer(at)]);
    Ok(())
}

fn wheel(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.testing.input.push(Event::Wheel(stack.number(2)? as f32));
    Ok(())
}

/// A widget's kind, its id, and whether it is enabled.
fn traits(widget: &Widget) -> (&'static str, Option<&Name>, bool) {
    match widget {
        Widget::Button { id, options, .. } => ("button", Some(id), options.enabled),
        Widget::Checkbox { id, options, .. } => ("checkbox", Some(id), options.enabled),
        Widget::Slider { id, options, .. } => ("slider", Some(id), options.enabled),
        Widget::TextInput { id, options, .. } => ("text_input", Some(id), options.enabled),
        Widget::Progress { .. } => ("progress", None, true),
        _ => ("label", None, true),
    }
}

/// `(t, name, value, is_last_try)`. Returns whether there was such a control.
fn use_control(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (kinds, change): (&[&str], _) = match stack.argument(3) {
        Item::Nil => (&["button", "checkbox"], WidgetChange::Pressed),
        Item::Bool(checked) => (&["checkbox"], WidgetChange::Checked(checked)),
        Item::Number(_) => (&["slider"], WidgetChange::Number(stack.number(3)?)),
        _ => (&["text_input"], WidgetChange::Text(stack.text(3)?.into())),
    };
    let (name, stage) = (stack.text(2)?, &host.stage);
    let controls: Vec<&Widget> =
        stage.ui.shown().widgets().filter(|widget| stage.clock.tick > 0 && kinds.contains(&traits(widget).0)).collect();
    let by_id = controls.iter().filter(|widget| traits(widget).1.is_some_and(|id| id == name));
    let matching: Vec<_> = by_id
        .chain(controls.iter().filter(|widget| widget.text() == Some(name)))
        .map(|widget| traits(widget))
        .collect();
    match matching.iter().find(|(_, _, enabled)| *enabled) {
        Some((_, Some(id), _)) => host.testing.input.push(Event::Widget { id: id.to_string(), change }),
        _ if !stack.is_true(4) => return stack.give(false),
        _ if !matching.is_empty() => return Err(Diagnostic::new(format!("the {} {name:?} is disabled", kinds[0]))),
        _ => {
            let help = advice(name, controls.iter().filter_map(|widget| widget.text()));
            return Err(Diagnostic::new(format!("there is no {} {name:?} on the screen", kinds[0])).help(help));
        }
    }
    stack.give(true)
}

fn widget_answered(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.testing.widgets_answered)
}

fn key(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (buttons, down) = (host.stage.manifest.input.buttons(stack.text(2)?)?, stack.flag(3)?);
    host.testing.input.extend(buttons.first().map(|button| Event::Button(*button, down)));
    Ok(())
}

fn shows(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (wanted, ui) = (stack.label(2)?, host.stage.ui.shown());
    let mut texts =
        ui.widgets().filter_map(Widget::text).chain(ui.world_labels.iter().map(|label| label.text.as_str()));
    stack.give(texts.any(|text| text.contains(&*wanted)))
}

fn widgets(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let list = stack.new_table(0, 0);
    for (widget, position) in host.stage.ui.shown().widgets().filter(|widget| widget.text().is_some()).zip(1..) {
        let (kind, id, enabled) = traits(widget);
        stack.push_record(&[
            (c"kind", kind.into()),
            (c"id", id.into()),
            (c"text", widget.text().into()),
            (c"enabled", enabled.into()),
        ]);
        stack.pop_into_item(list, position);
    }
    Ok(())
}
