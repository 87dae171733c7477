//! A game's UI as plain data. Scripts build it in each tick through `stage::UiBuilder`, and `ui` draws it.
//!
//! Sizes are in points. The screen is always 720 points high, so the UI scales with the window.
//!
//! In `record!`, a field is `name: Type = default => allowed range`, and the quoted text names the struct in messages.
//! `choice!` gives each variant the text that stands for it.

use glam::{Vec2, Vec3, Vec4};

use super::Filter;
use crate::base::{Color, Name, Shared, State};
use crate::data::{choice, record};

/// The widgets of one tick.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ui {
    /// The panels in the order in which they were begun, each with its widgets from top to bottom.
    pub panels: Vec<(Panel, Vec<Widget>)>,
    pub world_labels: Vec<WorldLabel>,
}

impl State for Ui {
    /// `==` cannot tell 0 from -0, so only a UI with no content is the same as another.
    fn is_same(&self, other: &Self) -> bool {
        *self == Self::default() && self == other
    }

    fn heap_bytes(&self) -> usize {
        let widgets = self.widgets().map(|widget| size_of::<Widget>() + widget.text().map_or(0, |text| text.len()));
        size_of_val(self.panels.as_slice()) + size_of_val(self.world_labels.as_slice()) + widgets.sum::<usize>()
    }
}

impl Shared for Ui {
    fn owned_bytes(&self) -> usize {
        self.heap_bytes()
    }
}

/// One item of a panel. A control's `id` is unique within its tick, and comes back in `input::Event::Widget` when the
/// player uses the control.
#[derive(Clone, Debug, PartialEq)]
pub enum Widget {
    /// Text that cannot be edited.
    Label { text: Name, style: TextStyle },
    /// A button with `text` on it.
    Button { id: Name, text: Name, options: ButtonOptions },
    /// A box to tick, labelled with `text`.
    Checkbox { id: Name, text: Name, checked: bool, options: ControlOptions },
    /// A slider for a number, labelled with `text`.
    Slider { id: Name, text: Name, value: f64, options: SliderOptions },
    /// A field in which the player edits `value`, labelled with `text`.
    TextInput { id: Name, text: Name, value: Name, options: ControlOptions },
    /// A bar that is filled to a `fraction` from 0 to 1.
    Progress { fraction: f32, options: ProgressOptions },
    /// An image from the game's files.
    Image { path: Name, options: ImageOptions },
    /// Widgets side by side.
    Row(Vec<Widget>),
    /// Widgets one above the other.
    Column(Vec<Widget>),
    /// A gap of this many points.
    Space(f32),
    /// A dividing line.
    Separator,
}

/// Text or a bar that is drawn on the screen over a point in the world, such as a name or a health bar.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldLabel {
    pub position: Vec3,
    pub text: Name,
    pub style: TextStyle,
    /// If set, a bar is drawn in place of the text. The number is how full it is, from 0 to 1.
    pub bar: Option<(f32, BarOptions)>,
}

impl Ui {
    /// Iterates over the widgets of all the panels in reading order. A row or a column comes just before its contents.
    pub fn widgets(&self) -> impl Iterator<Item = &Widget> {
        // The next widget is on top of the stack, so each list is pushed in reverse.
        let mut stack: Vec<&Widget> = self.panels.iter().flat_map(|(_, widgets)| widgets).rev().collect();
        std::iter::from_fn(move || {
            let widget = stack.pop()?;
            if let Widget::Row(children) | Widget::Column(children) = widget {
                stack.extend(children.iter().rev());
            }
            Some(widget)
        })
    }
}

impl Widget {
    /// Returns the widget's text or label, if it has one. What the player typed into a text field is not included.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Label { text, .. }
            | Self::Button { text, .. }
            | Self::Checkbox { text, .. }
            | Self::Slider { text, .. }
            | Self::TextInput { text, .. } => Some(text),
            Self::Progress { options, .. } => options.text.as_deref(),
            Self::Image { .. } | Self::Row(_) | Self::Column(_) | Self::Space(_) | Self::Separator => None,
        }
    }
}

choice! {
    /// The corner, edge or centre of the screen at which a panel sits.
    pub enum Anchor {
        TopLeft = "top_left",
        Top = "top",
        TopRight = "top_right",
        Left = "left",
        Center = "center",
        Right = "right",
        BottomLeft = "bottom_left",
        Bottom = "bottom",
        BottomRight = "bottom_right",
    }
}

choice! {
    /// The side of a panel along which its widgets line up.
    pub enum Align { Left = "left", Center = "center", Right = "right", }
}

record! {
    /// A box of widgets, one above the other. It scrolls if it is taller than the screen.
    pub struct Panel("a panel's options") {
        /// Where on the screen it sits. Panels with one anchor stack.
        anchor: Anchor = Anchor::TopLeft,
        /// Moves it right and down.
        offset: Vec2 = Vec2::ZERO,
        /// A fixed width, at which text wraps.
        width: Option<f32> = None => 1.0..=10_000.0,
        /// How its widgets line up. It follows the anchor unless given.
        align: Option<Align> = None,
        /// Whether it has a box behind it. Without one, only its controls take clicks.
        background: bool = true,
        /// The colour of the box, in place of the theme's.
        color: Option<Color> = None,
        /// Dims the game, takes every click, and puts the keyboard and pad on this panel's controls.
        modal: bool = false,
    }
}

record! {
    /// How text looks.
    pub struct TextStyle("a text style") {
        /// Its height, in place of the theme's.
        size: Option<f32> = None => 1.0..=400.0,
        /// Its colour, in place of the theme's.
        color: Option<Color> = None,
        /// Heavier strokes.
        bold: bool = false,
    }
}

record! {
    /// A button's options.
    pub struct ButtonOptions("a button's options") {
        /// Names it in tests and replays, whatever its text. The default is the text.
        id: Option<Name> = None,
        /// A disabled button is dimmed and cannot be pressed.
        enabled: bool = true,
        /// Draws it in the theme's accent colour.
        primary: bool = false,
        /// Its least width.
        width: Option<f32> = None => 1.0..=10_000.0,
    }
}

record! {
    /// The options of a checkbox or a text field.
    pub struct ControlOptions("a control's options") {
        /// Names it in tests and replays, whatever its text. The default is the text.
        id: Option<Name> = None,
        /// A disabled control is dimmed and cannot be changed.
        enabled: bool = true,
    }
}

record! {
    /// A slider's options.
    pub struct SliderOptions("a slider's options") {
        /// Names it in tests and replays, whatever its text. The default is the text.
        id: Option<Name> = None,
        /// A disabled slider is dimmed and cannot be moved.
        enabled: bool = true,
        /// The value at the left end.
        min: f64 = 0.0,
        /// The value at the right end.
        max: f64 = 1.0,
        /// The value moves in multiples of this.
        step: Option<f64> = None => f64::MIN_POSITIVE..,
    }
}

record! {
    /// A progress bar's options.
    pub struct ProgressOptions("a progress bar's options") {
        /// Shown on the bar.
        text: Option<Name> = None,
        /// The colour of the filled part, in place of the theme's accent.
        color: Option<Color> = None,
        /// The bar's width.
        width: f32 = 200.0 => 1.0..=10_000.0,
    }
}

record! {
    /// The look of a bar that hangs in the world.
    pub struct BarOptions("a bar's options") {
        /// The colour of the filled part, in place of the theme's accent.
        color: Option<Color> = None,
        /// The bar's width.
        width: f32 = 48.0 => 1.0..=10_000.0,
    }
}

record! {
    /// An image's options. With one side given, the other keeps the proportions.
    pub struct ImageOptions("an image's options") {
        /// Its width on screen.
        width: Option<f32> = None => 1.0..=10_000.0,
        /// Its height on screen.
        height: Option<f32> = None => 1.0..=10_000.0,
        /// The part of the image to show, as in a material.
        region: Option<Vec4> = None,
        /// "nearest" keeps pixel art crisp.
        filter: Filter = Filter::Linear,
        /// Multiplies the image.
        color: Color = Color::WHITE,
    }
}

record! {
    /// The look of a game's UI.
    pub struct Theme("a theme") {
        /// The colour of text.
        text: Color = Color::hex(0xf4f1e8),
        /// The colour behind a panel.
        panel: Color = Color(Vec4::new(0.07, 0.1, 0.15, 0.88)),
        /// The colour of a button.
        button: Color = Color::hex(0x34465e),
        /// The colour of primary buttons, bars and the keyboard's focus.
        accent: Color = Color::hex(0xf2b134),
        /// The height of text.
        text_size: f32 = 20.0 => 6.0..=100.0,
        /// The radius of corners.
        rounding: f32 = 10.0 => 0.0..=100.0,
    }
}
