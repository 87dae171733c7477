//! Panels and widgets at their places on the screen, which make up a `Layout`. All lengths are in egui's points.

use egui::{Align, Pos2, Rect, Vec2, vec2};

use crate::base::Name;
use crate::frame::ui::{Anchor, Panel, Widget};

/// The least length of a scroll bar's thumb, as a fraction of its track.
const MIN_THUMB_FRACTION: f32 = 0.08;

/// Identifies a panel from one layout to the next, so that it keeps its scroll position. A game gives panels no ids.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PanelId {
    pub anchor: Anchor,
    pub is_modal: bool,
    /// Its index among the panels that have the same `anchor` and `is_modal`.
    pub index: usize,
}

/// A panel that has been laid out.
pub struct PlacedPanel {
    pub id: PanelId,
    /// What the game asked for.
    pub options: Panel,
    /// Its place among all the game's panels. A later one is painted over an earlier one.
    pub paint_order: usize,
    pub rect: Rect,
    /// The space between `rect` and the widgets, at each side.
    pub padding: Vec2,
    /// How its widgets line up.
    pub align: Align,
    /// Its widgets. A long list has only those within about a screen's height of the part that shows.
    pub items: Vec<PlacedWidget>,
    /// How far it has been scrolled down.
    pub scroll: f32,
    /// How far it can be scrolled down. It is 0 if all its content fits.
    pub max_scroll: f32,
}

/// The two parts of a panel's scroll bar.
pub struct ScrollBar {
    pub track: Rect,
    /// The part that the player drags.
    pub thumb: Rect,
}

impl PlacedPanel {
    pub fn can_scroll(&self) -> bool {
        self.max_scroll > 0.0
    }

    /// Moves a panel that was laid out at the origin to its place, and applies its padding and scroll to its widgets.
    pub fn move_from_origin(&mut self, top_left: Pos2) {
        let offset = top_left.to_vec2();
        self.rect = self.rect.translate(offset);
        for item in &mut self.items {
            item.rect = item.rect.translate(vec2(0.0, -self.scroll)).translate(offset + self.padding);
        }
    }

    /// Returns the rectangle outside which its widgets are hidden. A panel that does not scroll hides nothing.
    pub fn clip_rect(&self) -> Rect {
        if self.can_scroll() { self.rect.shrink2(vec2(0.0, self.padding.y * 0.4)) } else { Rect::EVERYTHING }
    }

    /// Returns the scroll bar, which lies in the right padding, or `None` if the panel does not scroll.
    pub fn scroll_bar(&self) -> Option<ScrollBar> {
        if !self.can_scroll() {
            return None;
        }
        let track = self.rect.shrink2(vec2(0.0, self.padding.y)).with_min_x(self.rect.right() - self.padding.x);
        let visible_fraction = track.height() / (track.height() + self.max_scroll);
        let thumb_length = track.height() * visible_fraction.max(MIN_THUMB_FRACTION);
        let thumb_top = track.top() + (track.height() - thumb_length) * self.scroll / self.max_scroll;
        let thumb = track.with_min_y(thumb_top).with_max_y(thumb_top + thumb_length);
        Some(ScrollBar { track, thumb })
    }
}

/// A widget that has been laid out. It is never a row, a column or a space: those only position others.
pub struct PlacedWidget {
    pub widget: Widget,
    pub rect: Rect,
    /// The width at which its text wraps.
    pub wrap_width: f32,
}

impl PlacedWidget {
    /// Returns whether it is a control (a button, checkbox, slider or text field), enabled or not.
    pub fn is_control(&self) -> bool {
        matches!(
            self.widget,
            Widget::Button { .. } | Widget::Checkbox { .. } | Widget::Slider { .. } | Widget::TextInput { .. }
        )
    }

    /// Returns the id of an enabled control, or `None` for a disabled one or any other widget.
    pub fn control_id(&self) -> Option<&Name> {
        match &self.widget {
            Widget::Button { id, options, .. } if options.enabled => Some(id),
            Widget::Checkbox { id, options, .. } if options.enabled => Some(id),
            Widget::Slider { id, options, .. } if options.enabled => Some(id),
            Widget::TextInput { id, options, .. } if options.enabled => Some(id),
            _ => None,
        }
    }

    pub fn is_primary_button(&self) -> bool {
        matches!(&self.widget, Widget::Button { options, .. } if options.primary)
    }
}
