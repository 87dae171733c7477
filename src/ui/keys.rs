//! Navigates the UI with the keyboard and the pad.
//!
//! Keys and pad buttons go to the UI while a modal panel is open, or after Tab or the pad's select button has given a
//! control the focus. At all other times they go to the game.

use egui::{Rect, Vec2};

use super::controls::Controls;
use super::layout::{Control, Layout};
use super::slider;
use crate::base::Name;
use crate::frame::ui::Widget;
use crate::input::{Button, WidgetChange};

/// How far Page Up and Page Down scroll a panel, as a fraction of its height.
const PAGE_SCROLL: f32 = 0.8;
/// How far an arrow scrolls a panel when it has no control to move to, as a fraction of its height.
const ARROW_SCROLL: f32 = 0.15;

/// The circumstances of a key press.
#[derive(Clone, Copy, Default)]
pub struct KeyPress {
    /// Whether Shift is down.
    pub shift: bool,
    /// Whether this is a repeat of a key that is being held.
    pub repeat: bool,
}

/// What a key or a pad button means to the UI.
#[derive(Clone, Copy)]
enum NavKey {
    /// Moves the focus to the next control.
    Next,
    /// Gives up the focus.
    Cancel,
    Confirm,
    /// Confirms too, but only on a control that already has the focus.
    Space,
    /// An arrow key or the d-pad, with its direction on the screen.
    Arrow(Vec2),
    PageUp,
    PageDown,
    Shift,
    Other,
}

impl NavKey {
    fn of(button: Button) -> Self {
        match button.name() {
            "tab" | "pad_select" => Self::Next,
            "escape" | "pad_b" => Self::Cancel,
            "enter" | "numpad_enter" | "pad_a" => Self::Confirm,
            "space" => Self::Space,
            "up" | "pad_up" => Self::Arrow(Vec2::UP),
            "down" | "pad_down" => Self::Arrow(Vec2::DOWN),
            "left" | "pad_left" => Self::Arrow(Vec2::LEFT),
            "right" | "pad_right" => Self::Arrow(Vec2::RIGHT),
            "page_up" => Self::PageUp,
            "page_down" => Self::PageDown,
            "left_shift" | "right_shift" => Self::Shift,
            _ => Self::Other,
        }
    }

    /// Returns whether the key still navigates while a text field has the focus.
    fn navigates_while_typing(self) -> bool {
        match self {
            Self::Next | Self::Cancel | Self::Confirm => true,
            Self::Arrow(direction) => direction.y != 0.0,
            Self::Space | Self::PageUp | Self::PageDown | Self::Shift | Self::Other => false,
        }
    }
}

impl Controls {
    /// Handles a key or a pad button going down. Returns whether the UI took it, so that the game must not get it.
    pub fn press_key(&mut self, layout: &mut Layout, button: Button, press: KeyPress) -> bool {
        let key = NavKey::of(button);
        let is_typing = self.is_typing(layout);
        let is_pad = button.name().starts_with("pad_");
        if is_typing && !is_pad && !key.navigates_while_typing() {
            // egui edits the text, in the next pass.
            return true;
        }

        let has_focus = self.focused(layout).is_some();
        let is_navigating = has_focus || layout.has_modal();
        match key {
            NavKey::Next => {
                self.focus_next(layout, press);
                // The press that first moves the focus into the UI also goes on to the game.
                let has_controls = layout.controls().next().is_some();
                is_navigating && has_controls
            }
            NavKey::Cancel => {
                self.focus = None;
                // The game gets the key too, unless it was pressed to leave a text field.
                is_typing
            }
            NavKey::Confirm if is_navigating => self.confirm(layout, press),
            NavKey::Space if has_focus => self.confirm(layout, press),
            NavKey::Arrow(direction) if is_navigating => self.press_arrow(layout, direction),
            NavKey::PageUp if is_navigating => self.scroll(layout, -PAGE_SCROLL),
            NavKey::PageDown if is_navigating => self.scroll(layout, PAGE_SCROLL),
            // These leave the focus alone: its control may only be hidden for a moment, as between two screens.
            NavKey::Confirm | NavKey::Arrow(_) | NavKey::Shift => false,
            // Any other key means that the player has gone back to playing.
            NavKey::Space | NavKey::PageUp | NavKey::PageDown | NavKey::Other => {
                self.release_focus_unless_modal(layout);
                false
            }
        }
    }

    /// Updates the focus after a new layout, in which a modal panel may have opened or closed.
    ///
    /// If a modal panel covers the focused control, the focus moves into that panel. When the last modal panel closes,
    /// the focus is dropped, so the keys go to the game again. With no modal panel, a hidden control keeps the focus
    /// until it returns, and takes no key meanwhile.
    pub fn follow_modal(&mut self, had_modal: bool, layout: &Layout) {
        if had_modal && !layout.has_modal() {
            self.focus = None;
        } else if layout.has_modal() && self.focus.is_some() && self.focused(layout).is_none() {
            self.focus = default_control_id(layout);
        }
    }

    fn release_focus_unless_modal(&mut self, layout: &Layout) {
        if !layout.has_modal() {
            self.focus = None;
        }
    }

    /// Moves the focus to the next control, or with Shift to the one before. Past the last, it wraps round under a
    /// modal panel, and otherwise returns the keys to the game.
    fn focus_next(&mut self, layout: &mut Layout, press: KeyPress) {
        let mut ids: Vec<&Name> = layout.controls().map(|control| control.id).collect();
        if press.shift {
            ids.reverse();
        }

        let mut index = match ids.iter().position(|&id| Some(id) == self.focus.as_ref()) {
            Some(current) => current + 1,
            None => 0,
        };
        if index == ids.len() && layout.has_modal() {
            index = 0;
        }
        let next = ids.get(index).map(|&id| id.clone());
        self.set_focus(layout, next);
    }

    /// Activates or submits the control that has the focus. Returns whether the UI took the key.
    fn confirm(&mut self, layout: &mut Layout, press: KeyPress) -> bool {
        // The UI takes the repeats of a held key, but they press nothing.
        if press.repeat {
            return true;
        }
        let Some(control) = self.focused(layout) else { return self.confirm_default(layout) };
        if let Widget::TextInput { .. } = control.item.widget {
            self.queue_change(control.id, WidgetChange::Submitted);
            self.release_focus_unless_modal(layout);
        } else {
            self.activate(control.item);
        }
        true
    }

    /// Gives the focus to the default control, and presses it if it is a primary button. Returns whether there was one.
    fn confirm_default(&mut self, layout: &mut Layout) -> bool {
        self.set_focus(layout, default_control_id(layout));
        if let Some(control) = self.focused(layout)
            && control.item.is_primary_button()
        {
            self.activate(control.item);
        }
        self.focus.is_some()
    }

    /// Steps a slider, moves the focus, or scrolls, whichever applies first. Returns whether the UI took the key.
    fn press_arrow(&mut self, layout: &mut Layout, direction: Vec2) -> bool {
        // A primary button already looks chosen, and Enter would press it. So the move starts from there.
        if self.focused(layout).is_none() {
            self.focus = primary_button_id(layout);
        }

        let target = match self.focused(layout) {
            Some(control) if direction.y == 0.0 && matches!(control.item.widget, Widget::Slider { .. }) => {
                self.step_slider(control, direction.x.into());
                return true;
            }
            Some(control) => nearest_control_id(layout, control.item.rect, direction),
            None => default_control_id(layout),
        };

        // If the target is far out of view, scroll towards it instead, so that the text before it can be read.
        if let Some(target) = target
            && is_nearly_in_view(layout, &target)
        {
            self.set_focus(layout, Some(target));
            return true;
        }
        let can_scroll = self.scroll(layout, direction.y * ARROW_SCROLL);
        can_scroll || self.focused(layout).is_some()
    }

    /// Moves a slider by one step: right if `direction` is 1, and left if it is -1.
    fn step_slider(&mut self, control: Control, direction: f64) {
        let Widget::Slider { value, options, .. } = self.with_latest_value(&control.item.widget) else { return };
        let new_value = slider::step(value, direction, &options);
        if new_value != value {
            self.queue_change(control.id, WidgetChange::Number(new_value));
        }
    }

    /// Scrolls a panel down by a fraction of its height, or up if that is negative. It picks the panel with the focus
    /// if that can scroll, or else the frontmost that can. Returns false if no panel can scroll.
    fn scroll(&self, layout: &mut Layout, fraction: f32) -> bool {
        let panel = match self.focused(layout) {
            Some(control) if control.panel.can_scroll() => Some(control.panel),
            _ => layout.active_panels().rfind(|panel| panel.can_scroll()),
        };
        let Some(panel) = panel else { return false };
        layout.scroll_by(panel.id, panel.rect.height() * fraction);
        true
    }

    /// Moves the focus, and scrolls its control into view with a margin of that control's own height.
    fn set_focus(&mut self, layout: &mut Layout, id: Option<Name>) {
        self.focus = id;
        let Some(Control { item, panel, .. }) = self.focused(layout) else { return };

        let wanted = item.rect.expand(item.rect.height());
        let visible = panel.clip_rect();
        let hidden_below = (wanted.bottom() - visible.bottom()).max(0.0);
        let hidden_above = (visible.top() - wanted.top()).max(0.0);
        layout.scroll_to(panel.id, panel.scroll + hidden_below - hidden_above);
    }
}

/// Returns the control that gets the focus when none has it: the first primary button, or else the first control.
fn default_control_id(layout: &Layout) -> Option<Name> {
    if let Some(id) = primary_button_id(layout) {
        return Some(id);
    }
    layout.controls().next().map(|control| control.id.clone())
}

/// Returns the first primary button, if there is one.
fn primary_button_id(layout: &Layout) -> Option<Name> {
    let button = layout.controls().find(|control| control.item.is_primary_button())?;
    Some(button.id.clone())
}

/// Returns whether a control is within a quarter of the window's height of the part of its panel that shows.
fn is_nearly_in_view(layout: &Layout, id: &Name) -> bool {
    let Some(control) = layout.control(id) else { return false };
    let margin = layout.window_size.y / 4.0;
    control.panel.clip_rect().expand(margin).intersects(control.item.rect)
}

/// Returns the control that an arrow key leads to from the rectangle `from`.
fn nearest_control_id(layout: &Layout, from: Rect, direction: Vec2) -> Option<Name> {
    let candidates = layout.controls().filter_map(|control| {
        let distance = weighted_distance(from, control.item.rect, direction)?;
        Some((distance, control.id))
    });
    let (_, id) = candidates.min_by(|(a, _), (b, _)| a.total_cmp(b))?;
    Some(id.clone())
}

/// Returns how far `to` lies from `from` in `direction`, or `None` if it does not lie that way.
fn weighted_distance(from: Rect, to: Rect, direction: Vec2) -> Option<f32> {
    /// A gap to the side counts this many times as much as a gap ahead.
    const SIDE_GAP_WEIGHT: f32 = 3.0;
    /// The sideways distance between the centres counts a little, to break ties.
    const SIDE_OFFSET_WEIGHT: f32 = 0.05;
    /// The two may overlap by this much along `direction`, in egui's points.
    const MAX_OVERLAP: f32 = 1.0;

    let offset = to.center() - from.center();
    // The space between the two along each axis. It is negative where they overlap.
    let gaps = offset.abs() - (from.size() + to.size()) / 2.0;
    let gap_ahead = gaps.dot(direction.abs());
    let lies_ahead = offset.dot(direction) > 0.0 && gap_ahead > -MAX_OVERLAP;
    if !lies_ahead {
        return None;
    }

    let sideways = direction.rot90().abs();
    let penalty = gaps.dot(sideways).max(0.0) * SIDE_GAP_WEIGHT + offset.abs().dot(sideways) * SIDE_OFFSET_WEIGHT;
    Some(gap_ahead + penalty)
}
