//! What the player is doing to the game's controls, and the events that come of it.

use std::mem::{Discriminant, discriminant};

use egui::Pos2;

use super::flow::Item;
use super::layout::{Layout, Slot};
use super::style::Style;
use crate::base::Name;
use crate::frame::ui::{SliderOptions, Widget};
use crate::input::{Event, WidgetChange};

#[derive(Default)]
pub struct Controls {
    pub pointer: Option<Pos2>,
    /// The control that the keyboard and the pad act on. A click gives it to text fields only.
    pub focus: Option<Name>,
    pub grip: Option<Grip>,
    /// Changes that no tick has seen. They are shown in place of the game's values, which lag by a tick.
    pending: Vec<(Name, WidgetChange)>,
}

/// What the left button went down on.
#[derive(PartialEq)]
pub enum Grip {
    Control(Name),
    /// With the value that the handle was last dragged to.
    Slider(Name, f64),
    /// With how far below the top of the thumb it is held.
    Thumb(Slot, f32),
}

impl Controls {
    /// The events for one tick. A second press of a button waits for the next, as a script sees one press a tick.
    pub fn take_events(&mut self) -> Vec<Event> {
        let is_repeat = |(index, change): (usize, &(Name, WidgetChange))| {
            change.1 == WidgetChange::Pressed && self.pending[..index].contains(change)
        };
        let count = self.pending.iter().enumerate().position(is_repeat).unwrap_or(self.pending.len());
        self.pending.drain(..count).map(|(id, change)| Event::Widget { id: id.into(), change }).collect()
    }

    pub fn change(&mut self, id: &Name, change: WidgetChange) {
        let kind = discriminant(&change);
        if change != WidgetChange::Pressed {
            self.pending.retain(|(other, earlier)| other != id || discriminant(earlier) != kind);
        }
        self.pending.push((id.clone(), change));
    }

    /// A widget with the value that the player last gave it.
    pub fn shown(&self, widget: &Widget) -> Widget {
        let mut widget = widget.clone();
        let dragged = match &self.grip {
            Some(Grip::Slider(id, value)) => Some((id.clone(), WidgetChange::Number(*value))),
            _ => None,
        };
        for (changed, change) in self.pending.iter().chain(&dragged) {
            match (&mut widget, change) {
                (Widget::Checkbox { id, checked, .. }, WidgetChange::Checked(new)) if id == changed => *checked = *new,
                (Widget::Slider { id, value, .. }, WidgetChange::Number(new)) if id == changed => *value = *new,
                (Widget::TextInput { id, value, .. }, WidgetChange::Text(new)) if id == changed => *value = new.into(),
                _ => {}
            }
        }
        widget
    }

    /// A control's id is its text unless it is given, and that text may show its value. So what is held or focused
    /// passes to the control that took its place. `before` lists the controls of the layout before this one.
    pub fn follow_renaming(&mut self, before: &[(Name, Discriminant<Widget>)], layout: &Layout) {
        let dragged = if let Some(Grip::Slider(id, _)) = &mut self.grip { Some(id) } else { None };
        for id in dragged.into_iter().chain(&mut self.focus).filter(|id| layout.control(id).is_none()) {
            let pairs = || before.iter().zip(layout.controls());
            let is_alike = pairs().all(|((_, kind), (_, item, _))| *kind == discriminant(&item.widget));
            if let Some((_, (new, item, _))) = pairs().find(|((old, _), _)| old == id)
                && is_alike
                && before.len() == layout.controls().count()
                && !matches!(item.widget, Widget::Button { .. })
            {
                *id = new.clone();
            }
        }
    }

    pub fn focused<'a>(&self, layout: &'a Layout) -> Option<&'a Item> {
        Some(layout.control(self.focus.as_ref()?)?.0)
    }

    pub fn is_typing(&self, layout: &Layout) -> bool {
        self.focused(layout).is_some_and(|item| matches!(item.widget, Widget::TextInput { .. }))
    }

    pub fn hovered<'a>(&self, layout: &'a Layout) -> Option<&'a Name> {
        layout.hit(self.pointer?)?.1?.control()
    }

    pub fn is_over(&self, layout: &Layout) -> bool {
        layout.has_modal() || self.grip.is_some() || self.pointer.is_some_and(|at| layout.hit(at).is_some())
    }

    pub fn activate(&mut self, item: &Item) {
        match self.shown(&item.widget) {
            Widget::Button { id, .. } => self.change(&id, WidgetChange::Pressed),
            Widget::Checkbox { id, checked, .. } => self.change(&id, WidgetChange::Checked(!checked)),
            _ => {}
        }
    }

    pub fn press(&mut self, layout: &mut Layout, style: &Style) {
        self.focus = None;
        let Some((at, (placed, item))) = self.pointer.and_then(|at| Some((at, layout.hit(at)?))) else { return };
        if let Some((_, thumb)) = placed.scroll_bar().filter(|(bar, _)| bar.contains(at)) {
            let held = if thumb.contains(at) { at.y - thumb.top() } else { thumb.height() / 2.0 };
            self.grip = Some(Grip::Thumb(placed.slot, held));
        } else if let Some(item) = item.filter(|item| item.control().is_some()) {
            match self.shown(&item.widget) {
                Widget::TextInput { id, .. } => self.focus = Some(id),
                Widget::Slider { id, value, .. } => self.grip = Some(Grip::Slider(id, value)),
                _ => self.grip = item.control().cloned().map(Grip::Control),
            }
        }
        self.drag(layout, style);
    }

    /// Follows the pointer with what it holds. None if that is nothing.
    pub fn drag(&mut self, layout: &mut Layout, style: &Style) -> Option<()> {
        let at = self.pointer?;
        match self.grip.as_mut()? {
            Grip::Slider(id, value) => {
                let (item, _) = layout.control(id)?;
                let Widget::Slider { id, options, .. } = &item.widget else { return None };
                let (track, _) = item.track(style);
                let along = f64::from((at.x - track.min) / track.span().max(1.0)).clamp(0.0, 1.0);
                let along = (along * 10_000.0).round() / 10_000.0;
                let new = snap(options.min * (1.0 - along) + options.max * along, options);
                if std::mem::replace(value, new) != new {
                    self.change(id, WidgetChange::Number(new));
                }
            }
            &mut Grip::Thumb(slot, held) => {
                let placed = layout.live().find(|placed| placed.slot == slot)?;
                let (bar, thumb) = placed.scroll_bar()?;
                let scroll = (at.y - held - bar.top()) / (bar.height() - thumb.height()) * placed.overflow;
                layout.scroll_to(slot, |_| scroll);
            }
            Grip::Control(_) => {}
        }
        Some(())
    }

    /// A button acts when it is let go, so that sliding off it takes the click back.
    pub fn release(&mut self, layout: &Layout) {
        if let Some(Grip::Control(id)) = self.grip.take()
            && self.hovered(layout) == Some(&id)
            && let Some((item, _)) = layout.control(&id)
        {
            self.activate(item);
        }
    }

    /// Moves a slider by one step, toward its right end if `direction` is 1.
    pub fn nudge(&mut self, item: &Item, direction: f64) {
        let Widget::Slider { id, value, options, .. } = self.shown(&item.widget) else { return };
        let span = options.max - options.min;
        let new = snap(value + direction * options.step.unwrap_or(span / 20.0).copysign(span), &options);
        if new != value {
            self.change(&id, WidgetChange::Number(new));
        }
    }
}

/// The nearest value that a slider allows, without the noise of binary fractions: three steps of 0.1 are 0.3.
fn snap(value: f64, options: &SliderOptions) -> f64 {
    let SliderOptions { min, max, step, .. } = *options;
    let stepped = step.map(|step| min + ((value - min) / step).round() * step).filter(|stepped| stepped.is_finite());
    let value = stepped.unwrap_or(value);
    format!("{value:.10}").parse().unwrap_or(value).max(min.min(max)).min(max.max(min))
}
