//! The methods of `t`, the object that each of a game's Lua tests is given. Argument 1 of each method is `t` itself,
//! which the natives ignore.
//!
//! No native here runs a tick. Each leaves input or a request in `Host::testing`, and the kernel then yields to the
//! test's runner. So a test's input takes the same way into the game as a player's.

use glam::{Vec2, Vec3};

use super::physics::END_OF_TICK;
use super::{Entry, describe, private};
use crate::base::{Diagnostic, Name, Result, advice};
use crate::data::{self, record};
use crate::frame::ui::Widget;
use crate::input::{Button, Click, Event, WidgetChange};
use crate::script::host::{Host, TestRequest};
use crate::script::raw::{Item, Stack};
use crate::stage::Start;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
// An entry with no Rust function is written in the kernel.
pub const ENTRIES: &[Entry] = describe! {
    /// Loads a scene and runs its `init`s. No tick has run yet.
    "Test.load": "(scene: string, options: LoadOptions?) -> ()"
        = load => "(t: unknown, ...unknown) -> ()",
        r#"t:load("main", { seed = 7, props = { interval = 0.25 } })"#;

    /// Runs one tick, or several.
    "Test.step": "(ticks: number?) -> ()", "t:step(2)";

    /// Runs ticks for this many seconds of game time.
    "Test.seconds": "(seconds: number) -> ()", "t:seconds(3)";

    /// Runs ticks until the function returns something, and returns that. It fails after the timeout, 60 s by default.
    "Test.wait_until": "(condition: () -> any, timeout: number?) -> any",
        "t:wait_until(function() return time.now() > 1 end)";

    /// Clicks through the camera at an entity's centre, and runs one tick. If another collider is in front, that one
    /// gets the click.
    "Test.click": r#"(entity: Entity, button: ("left" | "right" | "middle")?) -> ()"#
        = click => "(t: unknown, ...unknown) -> ()",
        "t:click(entity)";

    /// Clicks at a screen point, and runs one tick.
    "Test.click_at": r#"(x: number, y: number, button: ("left" | "right" | "middle")?) -> ()"#
        = click_at => "(t: unknown, ...unknown) -> ()",
        "t:click_at(0.5, 0.5)";

    /// Moves the pointer to a screen point, from the next tick on. `input.pointer_delta` sees the move.
    "Test.point_at": "(x: number, y: number) -> ()" = point_at, "t:point_at(0.25, 0.5)";

    /// Turns the wheel in the next tick.
    "Test.wheel": "(notches: number) -> ()" = wheel, "t:wheel(-1)";

    /// Presses a visible, enabled button, and runs until the script has seen it.
    "Test.press_button": "(text_or_id: string) -> ()"
        = use_control => "(t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean",
        r#"t:press_button("Restart")"#;

    /// Gives a checkbox, slider or text field a value, and runs until the script has seen it.
    "Test.change": "(text_or_id: string, value: boolean | number | string) -> ()"
        = use_control => "(t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean",
        r#"t:change("Volume", 0.5)"#;

    /// Holds or releases a key, or a name bound in `game.ron`, from the next tick on.
    "Test.key": "(name: string, down: boolean) -> ()" = key, r#"t:key("space", true)"#;

    /// Whether any widget of the last tick contains the text.
    "Test.shows": "(text: string) -> boolean" = shows, r#"local over = t:shows("Game over")"#;

    /// The widgets of the last tick that have text, in reading order.
    "Test.widgets": "() -> { WidgetInfo }" = widgets,
        "for _, widget in t:widgets() do print(widget.kind, widget.text) end";

    /// Asserts that two numbers or vectors are within a tolerance, 0.0001 by default.
    "Test.near": "(actual: any, expected: any, tolerance: number?) -> ()", "t:near(entity.scale, vec(1, 1, 1))";
};

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Asks the runner for some ticks, which it runs when the test next yields.
    "request_steps": "(ticks: unknown) -> ()" = request_steps;
    /// Raises the error of the test's last request, if it failed.
    "raise_test_failure": "() -> ()" = raise_test_failure;
    /// Returns whether the scripts received all the input that was sent to widgets in the last tick.
    "widget_answered": "() -> boolean" = widget_answered;
    /// Returns `chunk:line` for the game code that a thread is waiting in.
    "line_of_thread": "(thread: thread?) -> string?" = line_of_thread;
};

// `record!` declares a table of options as a struct. The string after its name is what error messages call it.
// A field is `name: Type = default`, and `=> range` after that limits the values that a script may give.
record! {
    /// How a test loads a scene.
    pub struct LoadOptions("the options of `load`") {
        /// The seed of the random numbers.
        seed: f64 = 1.0 => 0.0..=9e15,
        /// Overrides the scene's props.
        props: Vec<data::Entry> = Vec::new(),
        /// What `game.locale` gives.
        locale: Name = "en".into(),
        /// The screen's width over its height.
        aspect: f32 = 16.0 / 9.0 => 0.01..=100.0,
    }
}

/// The most ticks that one call may ask for.
const MAX_TICKS: f64 = 1e9;

/// How far off the screen a test may point, in widths or heights of the screen.
const MAX_SCREEN_COORDINATE: f64 = 1e3;

fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // This call only refuses entities among the props. Their handles would be dead once the new scene has loaded.
    host.read_persistent_data(stack, 3)?;
    let scene = stack.display_text(2)?;
    let LoadOptions { seed, props, locale, aspect } = host.read(stack, 3)?;

    let save = host.stage.save.clone();
    let mut start = Start { props, locale, save, ..Start::new(&scene, seed as u64) };
    start.input.aspect = aspect;
    host.testing.request = Some(TestRequest::Load(Box::new(start)));
    Ok(())
}

fn request_steps(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Ok(ticks) = stack.number_within(1, 0.0, MAX_TICKS) else {
        let given = stack.argument(1).describe();
        return Err(Diagnostic::new(format!("the number of ticks should be 0 or more, but it is {given}")));
    };
    host.testing.request = Some(TestRequest::Step(ticks.round() as u64));
    Ok(())
}

fn raise_test_failure(host: &mut Host, _: &mut Stack) -> Result<()> {
    match host.testing.failure.take() {
        Some(problem) => Err(problem),
        None => Ok(()),
    }
}

fn line_of_thread(_: &mut Host, stack: &mut Stack) -> Result<()> {
    if stack.argument(1) != Item::Thread {
        return stack.give(Item::Nil);
    }
    let innermost = stack.frames_of_thread(1).next();
    let line = innermost.map(|frame| format!("{}:{}", frame.chunk, frame.line));
    stack.give(line.as_deref())
}

fn click(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let world = &host.stage.world;
    let entity = stack.entity(2, world)?;

    let offset = match world.collider(entity) {
        Some(collider) => collider.offset,
        None => Vec3::ZERO,
    };
    let centre = world.pose(entity).transform.transform_point3(offset);
    let (on_screen, depth) = host.stage.view(END_OF_TICK).to_screen(centre, host.stage.input.aspect);
    if depth <= 0.0 {
        return Err(Diagnostic::new("this entity is behind the camera, where no player could click it"));
    }

    let button = read_mouse_button(stack, 3)?;
    queue_click(host, on_screen, button);
    Ok(())
}

fn click_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let point = read_screen_point(stack)?;
    let button = read_mouse_button(stack, 4)?;
    queue_click(host, point, button);
    Ok(())
}

/// Moves the pointer and presses a button in the next tick, and releases the button in the tick after.
fn queue_click(host: &mut Host, at: Vec2, button: Button) {
    let testing = &mut host.testing;
    testing.input.push(Event::Pointer(at));

    // A modal panel blocks a player's clicks on the world, so it blocks a test's too.
    let is_blocked = host.stage.ui.shown().panels.iter().any(|(panel, _)| panel.modal);
    if is_blocked {
        return;
    }
    let click = Click { button, at, aspect: host.stage.input.aspect, blend: END_OF_TICK };
    let press = Event::Button(button, true);
    let release = Event::Button(button, false);
    testing.input.push(press);
    testing.input.push(Event::Click(click));
    testing.later_input.push(release);
}

/// Reads the name of a mouse button, which is "left" if it is left out.
fn read_mouse_button(stack: &Stack, index: usize) -> Result<Button> {
    let name = if stack.is_nil(index) { "left" } else { stack.text(index)? };
    Button::named(&format!("mouse_{name}")).ok_or_else(|| stack.argument_error(index, r#""left", "right" or "middle""#))
}

/// Reads arguments 2 and 3 as the x and y of a screen point.
fn read_screen_point(stack: &Stack) -> Result<Vec2> {
    let x = stack.number_within(2, -MAX_SCREEN_COORDINATE, MAX_SCREEN_COORDINATE)?;
    let y = stack.number_within(3, -MAX_SCREEN_COORDINATE, MAX_SCREEN_COORDINATE)?;
    Ok(Vec2::new(x as f32, y as f32))
}

fn point_at(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let to = read_screen_point(stack)?;

    // The test may have moved the pointer already since the last tick.
    let queued = host.testing.input.iter().rev().find_map(|event| match event {
        Event::Pointer(at) => Some(*at),
        _ => None,
    });
    let from = queued.unwrap_or(host.stage.input.pointer);

    host.testing.input.push(Event::PointerDelta(to - from));
    host.testing.input.push(Event::Pointer(to));
    Ok(())
}

fn wheel(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let notches = stack.number(2)? as f32;
    host.testing.input.push(Event::Wheel(notches));
    Ok(())
}

fn key(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let buttons = host.stage.manifest.input.buttons(stack.text(2)?)?;
    let is_down = stack.boolean(3)?;

    // A name may be bound to several buttons, and any one of them will do.
    if let Some(button) = buttons.first() {
        host.testing.input.push(Event::Button(*button, is_down));
    }
    Ok(())
}

/// The kinds of widget that a test can tell apart.
#[derive(Clone, Copy, PartialEq)]
enum WidgetKind {
    Button,
    Checkbox,
    Slider,
    TextInput,
    Progress,
    Label,
}

impl WidgetKind {
    fn name(self) -> &'static str {
        match self {
            Self::Button => "button",
            Self::Checkbox => "checkbox",
            Self::Slider => "slider",
            Self::TextInput => "text_input",
            Self::Progress => "progress",
            Self::Label => "label",
        }
    }
}

/// What a test sees of a widget.
struct WidgetInfo<'a> {
    kind: WidgetKind,
    /// Only a control, which is a widget that takes input, has an id.
    id: Option<&'a Name>,
    text: Option<&'a str>,
    enabled: bool,
}

impl<'a> WidgetInfo<'a> {
    fn of(widget: &'a Widget) -> Self {
        let text = widget.text();
        let control = |kind, id, enabled| Self { kind, id: Some(id), text, enabled };
        match widget {
            Widget::Button { id, options, .. } => control(WidgetKind::Button, id, options.enabled),
            Widget::Checkbox { id, options, .. } => control(WidgetKind::Checkbox, id, options.enabled),
            Widget::Slider { id, options, .. } => control(WidgetKind::Slider, id, options.enabled),
            Widget::TextInput { id, options, .. } => control(WidgetKind::TextInput, id, options.enabled),
            Widget::Progress { .. } => Self { kind: WidgetKind::Progress, id: None, text, enabled: true },
            _ => Self { kind: WidgetKind::Label, id: None, text, enabled: true },
        }
    }
}

/// The native of both `t:press_button` and `t:change`. It takes `(t, name, value, is_last_try)`, where the value is nil
/// for a press. It queues input for the control (a widget that takes input) with that id or text, and returns true.
///
/// If there is no such control, or it is disabled, this returns false, and the kernel tries again after a tick. On the
/// last try it raises an error instead.
fn use_control(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (kinds, change) = read_change(stack, 3)?;
    let name = stack.text(2)?;
    let is_last_try = stack.is_true(4);

    // Before the scene's first tick, any widgets that are shown belong to the previous scene.
    let mut controls = Vec::new();
    if host.stage.clock.tick > 0 {
        let widgets = host.stage.ui.shown().widgets().map(WidgetInfo::of);
        controls.extend(widgets.filter(|widget| kinds.contains(&widget.kind)));
    }

    // A match by id wins over a match by text.
    let by_id = controls.iter().filter(|control| control.id.is_some_and(|id| id == name));
    let by_text = controls.iter().filter(|control| control.text == Some(name));
    let matching: Vec<&WidgetInfo> = by_id.chain(by_text).collect();

    let usable = matching.iter().find(|control| control.enabled);
    if let Some(id) = usable.and_then(|control| control.id) {
        host.testing.input.push(Event::Widget { id: id.to_string(), change });
        return stack.give(true);
    }
    if !is_last_try {
        return stack.give(false);
    }

    // A press suits a button or a checkbox. The message names only the first kind.
    let kind = kinds[0].name();
    if !matching.is_empty() {
        return Err(Diagnostic::new(format!("the {kind} {name:?} is disabled")));
    }
    let help = advice(name, controls.iter().filter_map(|control| control.text));
    Err(Diagnostic::new(format!("there is no {kind} {name:?} on the screen")).help(help))
}

/// Reads the value to give a control. Returns the kinds of control that take such a value, and the change to make.
fn read_change(stack: &Stack, index: usize) -> Result<(&'static [WidgetKind], WidgetChange)> {
    match stack.argument(index) {
        Item::Nil => Ok((&[WidgetKind::Button, WidgetKind::Checkbox], WidgetChange::Pressed)),
        Item::Bool(checked) => Ok((&[WidgetKind::Checkbox], WidgetChange::Checked(checked))),
        Item::Number(_) => Ok((&[WidgetKind::Slider], WidgetChange::Number(stack.number(index)?))),
        _ => Ok((&[WidgetKind::TextInput], WidgetChange::Text(stack.text(index)?.into()))),
    }
}

fn widget_answered(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.testing.widgets_answered)
}

fn shows(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let wanted = stack.display_text(2)?;
    let ui = host.stage.ui.shown();

    let widget_texts = ui.widgets().filter_map(Widget::text);
    let world_texts = ui.world_labels.iter().map(|label| label.text.as_str());
    let is_shown = widget_texts.chain(world_texts).any(|text| text.contains(wanted.as_str()));
    stack.give(is_shown)
}

fn widgets(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let widgets = host.stage.ui.shown().widgets().map(WidgetInfo::of);
    let with_text = widgets.filter(|widget| widget.text.is_some());

    let list = stack.new_empty_list();
    for (widget, position) in with_text.zip(1..) {
        stack.push_record(&[
            (c"kind", widget.kind.name().into()),
            (c"id", widget.id.into()),
            (c"text", widget.text.into()),
            (c"enabled", widget.enabled.into()),
        ]);
        stack.pop_into_item(list, position);
    }
    Ok(())
}
