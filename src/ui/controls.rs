//! Tracks what the player is doing to the game's controls, and queues the events that come of it. This file handles the
//! pointer, and `keys` the keyboard and the pad.

use std::mem::{Discriminant, discriminant};

use egui::Pos2;

use super::layout::{Control, Layout};
use super::placed::{PanelId, PlacedWidget};
use super::slider::Track;
use super::style::Style;
use crate::base::Name;
use crate::frame::ui::Widget;
use crate::input::{Event, WidgetChange};

/// The state of the player's interaction with the controls.
#[derive(Default)]
pub struct Controls {
    /// In egui's points. `None` while the pointer is locked or outside the window.
    pub pointer: Option<Pos2>,
    /// The id of the control that the keyboard and the pad act on. A click gives the focus to text fields only.
    pub focus: Option<Name>,
    pub held: Option<Held>,
    /// Changes that no tick has seen. They are shown in place of the game's values, which lag by a tick.
    pending: Vec<PendingChange>,
}

/// What the left button went down on, for as long as it stays down.
pub enum Held {
    /// A button or a checkbox, which acts when it is released.
    Clickable(Name),
    Slider {
        id: Name,
        /// The value that the handle was last dragged to.
        value: f64,
    },
    ScrollThumb {
        panel: PanelId,
        /// How far below the top of the thumb the pointer holds it.
        grab_offset: f32,
    },
}

/// A change to the control with this id, which waits for the next tick.
#[derive(PartialEq)]
struct PendingChange {
    id: Name,
    change: WidgetChange,
}

/// What `Controls::follow_renaming` remembers of a control in an earlier layout.
pub struct ControlSummary {
    id: Name,
    kind: Discriminant<Widget>,
}

/// Lists a layout's controls, in order.
pub fn summarize(layout: &Layout) -> Vec<ControlSummary> {
    let summary =
        |control: Control| ControlSummary { id: control.id.clone(), kind: discriminant(&control.item.widget) };
    layout.controls().map(summary).collect()
}

impl Controls {
    /// Takes the events for one tick. A script can see only one press of a button in a tick. So a second press of the
    /// same button stays queued for the next tick, with every change after it.
    pub fn take_events(&mut self) -> Vec<Event> {
        let count = self.first_repeated_press().unwrap_or(self.pending.len());
        let taken = self.pending.drain(..count);
        taken.map(|pending| Event::Widget { id: pending.id.into(), change: pending.change }).collect()
    }

    /// Returns the index in `pending` of the first press of a button that has already been pressed earlier in it.
    fn first_repeated_press(&self) -> Option<usize> {
        (0..self.pending.len()).find(|&index| {
            let pending = &self.pending[index];
            pending.change == WidgetChange::Pressed && self.pending[..index].contains(pending)
        })
    }

    /// Queues a change to a control. Unless it is a press, it replaces any earlier change of the same kind.
    pub fn queue_change(&mut self, id: &Name, change: WidgetChange) {
        if change != WidgetChange::Pressed {
            let kind = discriminant(&change);
            let is_replaced = |earlier: &PendingChange| earlier.id == *id && discriminant(&earlier.change) == kind;
            self.pending.retain(|earlier| !is_replaced(earlier));
        }
        self.pending.push(PendingChange { id: id.clone(), change });
    }

    /// Returns a copy of a widget with the value that the player last gave it, which the game may not have seen yet.
    pub fn with_latest_value(&self, widget: &Widget) -> Widget {
        let mut widget = widget.clone();
        for pending in &self.pending {
            apply_change(&mut widget, &pending.id, &pending.change);
        }
        if let Some(Held::Slider { id, value }) = &self.held {
            apply_change(&mut widget, id, &WidgetChange::Number(*value));
        }
        widget
    }

    /// Passes the focus, and a slider's drag, to a control whose id has changed since the layout of `old_controls`.
    ///
    /// A control's id is its text unless one is given, and that text may show its value, as in "Volume: 3".
    pub fn follow_renaming(&mut self, old_controls: &[ControlSummary], layout: &Layout) {
        if let Some(Held::Slider { id, .. }) = &mut self.held
            && let Some(new_id) = renamed_id(id, old_controls, layout)
        {
            *id = new_id;
        }
        if let Some(id) = &mut self.focus
            && let Some(new_id) = renamed_id(id, old_controls, layout)
        {
            *id = new_id;
        }
    }

    /// Returns the control that has the focus, unless it is hidden, disabled or under a modal panel.
    pub fn focused<'a>(&self, layout: &'a Layout) -> Option<Control<'a>> {
        layout.control(self.focus.as_ref()?)
    }

    /// Returns whether a text field has the focus.
    pub fn is_typing(&self, layout: &Layout) -> bool {
        self.focused(layout).is_some_and(|control| matches!(control.item.widget, Widget::TextInput { .. }))
    }

    /// Returns the id of the enabled control under the pointer.
    pub fn hovered<'a>(&self, layout: &'a Layout) -> Option<&'a Name> {
        let hit = layout.hit_test(self.pointer?)?;
        hit.item?.control_id()
    }

    /// Returns whether the game's panels take the pointer: one is under it, is being dragged, or is modal.
    pub fn captures_pointer(&self, layout: &Layout) -> bool {
        let is_over_panel = || self.pointer.is_some_and(|pointer| layout.hit_test(pointer).is_some());
        layout.has_modal() || self.held.is_some() || is_over_panel()
    }

    /// Presses a button, or toggles a checkbox. It does nothing to any other widget.
    pub fn activate(&mut self, item: &PlacedWidget) {
        match self.with_latest_value(&item.widget) {
            Widget::Button { id, .. } => self.queue_change(&id, WidgetChange::Pressed),
            Widget::Checkbox { id, checked, .. } => self.queue_change(&id, WidgetChange::Checked(!checked)),
            _ => {}
        }
    }

    /// Handles the left button going down. It drops the focus, and then grabs the scroll bar or the control under the
    /// pointer. A text field gets the focus instead.
    pub fn press(&mut self, layout: &mut Layout, style: &Style) {
        self.focus = None;
        let Some(pointer) = self.pointer else { return };
        let Some(hit) = layout.hit_test(pointer) else { return };

        if let Some(bar) = hit.panel.scroll_bar()
            && bar.track.contains(pointer)
        {
            // A press beside the thumb takes it by its middle, so that it jumps to the pointer.
            let thumb = bar.thumb;
            let grab_offset = if thumb.contains(pointer) { pointer.y - thumb.top() } else { thumb.height() / 2.0 };
            self.held = Some(Held::ScrollThumb { panel: hit.panel.id, grab_offset });
        } else if let Some(item) = hit.item
            && let Some(id) = item.control_id().cloned()
        {
            match self.with_latest_value(&item.widget) {
                Widget::TextInput { .. } => self.focus = Some(id),
                Widget::Slider { value, .. } => self.held = Some(Held::Slider { id, value }),
                _ => self.held = Some(Held::Clickable(id)),
            }
        }
        self.drag(layout, style);
    }

    /// Moves the slider or scroll bar that is held to follow the pointer. Returns whether the pointer holds anything.
    pub fn drag(&mut self, layout: &mut Layout, style: &Style) -> bool {
        let Some(pointer) = self.pointer else { return false };
        match &mut self.held {
            None => false,
            Some(Held::Clickable(_)) => true,
            Some(Held::Slider { id, value }) => {
                let Some(control) = layout.control(id) else { return false };
                let Widget::Slider { options, .. } = &control.item.widget else { return false };
                let new_value = Track::new(control.item.rect, style).value_at(pointer.x, options);
                let old_value = std::mem::replace(value, new_value);
                if new_value != old_value {
                    self.queue_change(control.id, WidgetChange::Number(new_value));
                }
                true
            }
            Some(Held::ScrollThumb { panel, grab_offset }) => move_thumb(layout, *panel, pointer.y - *grab_offset),
        }
    }

    /// Handles the left button coming up. A button acts only now, so that sliding off it takes the click back.
    pub fn release(&mut self, layout: &Layout) {
        if let Some(Held::Clickable(id)) = self.held.take()
            && self.hovered(layout) == Some(&id)
            && let Some(control) = layout.control(&id)
        {
            self.activate(control.item);
        }
    }
}

/// Gives a widget the value in `change`, if it is the control with the id `target`.
fn apply_change(widget: &mut Widget, target: &Name, change: &WidgetChange) {
    match (widget, change) {
        (Widget::Checkbox { id, checked, .. }, WidgetChange::Checked(new)) if id == target => *checked = *new,
        (Widget::Slider { id, value, .. }, WidgetChange::Number(new)) if id == target => *value = *new,
        (Widget::TextInput { id, value, .. }, WidgetChange::Text(new)) if id == target => *value = new.into(),
        _ => {}
    }
}

/// Returns the new id of the control that had `old_id`, or `None` if it was not renamed.
///
/// A control counts as renamed if its id is gone, and the layout has the same kinds of control in the same order as
/// before. A button never counts as renamed, as a button with different text does something different.
fn renamed_id(old_id: &Name, old_controls: &[ControlSummary], layout: &Layout) -> Option<Name> {
    if layout.control(old_id).is_some() {
        return None;
    }
    let old_kinds = old_controls.iter().map(|old| old.kind);
    let new_kinds = layout.controls().map(|control| discriminant(&control.item.widget));
    if !old_kinds.eq(new_kinds) {
        return None;
    }

    let index = old_controls.iter().position(|old| old.id == *old_id)?;
    let successor = layout.controls().nth(index)?;
    match successor.item.widget {
        Widget::Button { .. } => None,
        _ => Some(successor.id.clone()),
    }
}

/// Scrolls a panel so that the top of its thumb is at `thumb_top`. Returns false if it has no scroll bar to use.
fn move_thumb(layout: &mut Layout, id: PanelId, thumb_top: f32) -> bool {
    let Some(panel) = layout.active_panels().find(|panel| panel.id == id) else { return false };
    let Some(bar) = panel.scroll_bar() else { return false };
    let fraction = (thumb_top - bar.track.top()) / (bar.track.height() - bar.thumb.height());
    layout.scroll_to(id, fraction * panel.max_scroll);
    true
}
