//! The keyboard and the pad. They drive the UI under a modal panel, or once Tab or select has moved the focus into
//! it. At all other times they belong to the game.

use egui::{Rect, Vec2};

use super::controls::Controls;
use super::layout::Layout;
use crate::base::Name;
use crate::frame::ui::Widget;
use crate::input::{Button, WidgetChange};

/// How a key came down.
#[derive(Clone, Copy, Default)]
pub struct Stroke {
    pub shift: bool,
    /// The key is being held.
    pub repeat: bool,
}

impl Controls {
    /// Returns whether the UI took the key.
    pub fn key(&mut self, layout: &mut Layout, button: Button, stroke: Stroke) -> bool {
        let (name, is_typing) = (button.name(), self.is_typing(layout));
        let has_focus = self.focused(layout).is_some();
        let is_driving = has_focus || layout.has_modal();
        match name {
            "tab" | "pad_select" => {
                self.step(layout, stroke.shift);
                is_driving && layout.controls().next().is_some()
            }
            "escape" | "pad_b" => {
                self.focus = None;
                is_typing
            }
            "enter" | "numpad_enter" | "pad_a" if is_driving => stroke.repeat || self.confirm(layout),
            "up" | "pad_up" if is_driving => self.steer(layout, Vec2::UP),
            "down" | "pad_down" if is_driving => self.steer(layout, Vec2::DOWN),
            _ if is_typing && !name.starts_with("pad_") => true,
            "space" if has_focus => stroke.repeat || self.confirm(layout),
            "left" | "pad_left" if is_driving => self.steer(layout, Vec2::LEFT),
            "right" | "pad_right" if is_driving => self.steer(layout, Vec2::RIGHT),
            "page_up" if is_driving => self.scroll(layout, -0.8),
            "page_down" if is_driving => self.scroll(layout, 0.8),
            "left_shift" | "right_shift" => false,
            // The control that has the focus is hidden for a while, and the player has been too quick.
            "enter" | "numpad_enter" | "pad_a" | "up" | "down" | "left" | "right" => false,
            "pad_up" | "pad_down" | "pad_left" | "pad_right" => false,
            _ => {
                // The player has gone back to playing.
                self.focus.take_if(|_| !layout.has_modal());
                false
            }
        }
    }

    /// Moves the focus to the next control. Past the last, the game has its keys back, unless a panel is modal.
    fn step(&mut self, layout: &mut Layout, backward: bool) {
        let mut ids: Vec<Name> = layout.controls().map(|(id, ..)| id.clone()).collect();
        if backward {
            ids.reverse();
        }
        let next = ids.iter().position(|id| Some(id) == self.focus.as_ref()).map_or(0, |index| index + 1);
        self.move_focus(layout, ids.get(next).or(ids.first().filter(|_| layout.has_modal())).cloned());
    }

    fn confirm(&mut self, layout: &mut Layout) -> bool {
        let Some(item) = self.focused(layout) else {
            self.move_focus(layout, default_control(layout));
            self.focused(layout).filter(|item| is_primary(&item.widget)).inspect(|item| self.activate(item));
            return self.focus.is_some();
        };
        if let Widget::TextInput { id, .. } = &item.widget {
            self.change(id, WidgetChange::Submitted);
            self.focus.take_if(|_| !layout.has_modal());
        }
        self.activate(item);
        true
    }

    fn steer(&mut self, layout: &mut Layout, direction: Vec2) -> bool {
        // A primary button looks chosen already, and Enter would press it.
        if self.focused(layout).is_none() {
            let is_lit = |id: &Name| layout.control(id).is_some_and(|(item, _)| is_primary(&item.widget));
            self.focus = default_control(layout).filter(is_lit);
        }
        let next = match self.focused(layout) {
            Some(item) if direction.y == 0.0 && matches!(item.widget, Widget::Slider { .. }) => {
                self.nudge(item, direction.x.into());
                return true;
            }
            Some(from) => {
                let costs =
                    layout.controls().filter_map(|(id, to, _)| Some((cost(from.rect, to.rect, direction)?, id)));
                costs.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id.clone())
            }
            None => default_control(layout),
        };
        // A control that is far out of sight is reached by scrolling, so that the text before it can be read.
        let is_near = |id: &Name| {
            let reach = layout.screen.y / 4.0;
            layout.control(id).is_some_and(|(item, placed)| placed.clip().expand(reach).intersects(item.rect))
        };
        match next.filter(is_near) {
            Some(next) => self.move_focus(layout, Some(next)),
            None => return self.scroll(layout, direction.y * 0.15) || self.focused(layout).is_some(),
        }
        true
    }

    /// Scrolls the panel that has the focus, or else the front one that can, by a share of its height.
    fn scroll(&self, layout: &mut Layout, share: f32) -> bool {
        let own = self.focus.as_ref().and_then(|id| layout.control(id)).map(|(_, placed)| placed);
        let placed = own.into_iter().chain(layout.live().rev()).find(|placed| placed.overflow > 0.0);
        let Some((slot, distance)) = placed.map(|placed| (placed.slot, placed.rect.height() * share)) else {
            return false;
        };
        layout.scroll_to(slot, |scroll| scroll + distance);
        true
    }

    fn move_focus(&mut self, layout: &mut Layout, id: Option<Name>) {
        self.focus = id;
        let Some((item, placed)) = self.focus.as_ref().and_then(|id| layout.control(id)) else { return };
        let (wanted, clip) = (item.rect.expand(item.rect.height()), placed.clip());
        let scroll = placed.scroll + (wanted.bottom() - clip.bottom()).max(0.0) - (clip.top() - wanted.top()).max(0.0);
        layout.scroll_to(placed.slot, |_| scroll);
    }

    /// When a modal panel opens over a player who steers by keys, the focus follows, and when it closes the game has its
    /// keys back. A control that is only hidden for a while keeps the focus, without taking any key meanwhile.
    pub fn follow_modal(&mut self, had_modal: bool, layout: &Layout) {
        if had_modal && !layout.has_modal() {
            self.focus = None;
        } else if self.focus.is_some() && layout.has_modal() && self.focused(layout).is_none() {
            self.focus = default_control(layout);
        }
    }
}

fn is_primary(widget: &Widget) -> bool {
    matches!(widget, Widget::Button { options, .. } if options.primary)
}

fn default_control(layout: &Layout) -> Option<Name> {
    layout.controls().min_by_key(|(_, item, _)| !is_primary(&item.widget)).map(|(id, ..)| id.clone())
}

/// How far `to` lies from `from` in `direction`, where straying to the side counts for more. None if it is not that way.
fn cost(from: Rect, to: Rect, direction: Vec2) -> Option<f32> {
    let (apart, sideways) = (to.center() - from.center(), direction.rot90().abs());
    let clearance = apart.abs() - (from.size() + to.size()) / 2.0;
    let ahead = clearance.dot(direction.abs());
    let aside = clearance.dot(sideways).max(0.0) * 3.0 + apart.abs().dot(sideways) * 0.05;
    (apart.dot(direction) > 0.0 && ahead > -1.0).then_some(ahead + aside)
}
