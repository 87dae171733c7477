//! The widgets that the runtime's screens are made of.

use glam::Vec4;

use super::words::Words;
use crate::base::{Color, Name};
use crate::frame::ui::{Align, Anchor, ButtonOptions, Panel, TextStyle, Theme, Ui, Widget};

/// The id of the button that leaves a page.
pub const BACK: &str = "back";

const ERROR_COLOR: Color = Color::hex(0xff9d8f);
/// The width of a page, in the UI's points.
const PAGE_WIDTH: f32 = 720.0;

/// The look and the language of a page.
pub struct Style<'a> {
    pub theme: &'a Theme,
    pub words: &'static Words,
}

impl Style<'_> {
    pub fn heading(&self, text: &str) -> Widget {
        let style = TextStyle { size: Some(self.theme.text_size * 1.9), color: Some(self.theme.accent), bold: true };
        Widget::Label { text: text.into(), style }
    }

    pub fn label(&self, text: &str) -> Widget {
        Widget::Label { text: text.into(), style: TextStyle::default() }
    }

    /// Returns a line of small text in this colour.
    pub fn small(&self, text: &str, color: Color) -> Widget {
        let style = TextStyle { size: Some(self.theme.text_size * 0.8), color: Some(color), bold: false };
        Widget::Label { text: text.into(), style }
    }

    /// Returns a line of small, faint text.
    pub fn hint(&self, text: &str) -> Widget {
        self.small(text, Color(self.theme.text.0 * Vec4::new(1.0, 1.0, 1.0, 0.75)))
    }

    pub fn error(&self, text: &str) -> Widget {
        self.small(text, ERROR_COLOR)
    }
}

pub fn button(id: impl Into<Name>, text: &str) -> Widget {
    button_with(id, text, ButtonOptions::default())
}

pub fn button_with(id: impl Into<Name>, text: &str, options: ButtonOptions) -> Widget {
    Widget::Button { id: id.into(), text: text.into(), options }
}

/// Returns the highlighted button that leaves a page.
pub fn back_button(text: &str) -> Widget {
    button_with(BACK, text, ButtonOptions { primary: true, ..ButtonOptions::default() })
}

/// Puts widgets in one modal panel, at this side of the screen.
pub fn page(anchor: Anchor, widgets: Vec<Widget>) -> Ui {
    let panel = Panel { anchor, width: Some(PAGE_WIDTH), align: Some(Align::Left), modal: true, ..Panel::default() };
    Ui { panels: vec![(panel, widgets)], world_labels: Vec::new() }
}
