//! The `Layout`: where every panel and widget is. It is what the player sees, so it decides what a click or a key lands
//! on. `arrange` computes it.

use egui::{Pos2, Rect, Vec2};
use rustc_hash::FxHashMap;

use super::flow::TextSizeCache;
use super::placed::{PanelId, PlacedPanel, PlacedWidget};
use crate::base::Name;

/// The game's panels at their places. All lengths are in egui's points.
#[derive(Default)]
pub struct Layout {
    pub window_size: Vec2,
    /// The part of the window that panels go in. `None` before the first pass.
    pub game_area: Option<Rect>,
    /// From back to front, so modal panels are last.
    pub panels: Vec<PlacedPanel>,
    /// How far each panel should be scrolled. A change here reaches `panels` at the next `arrange`.
    pub requested_scrolls: FxHashMap<PanelId, f32>,
    pub text_sizes: TextSizeCache,
    /// Whether it must be arranged again before it is painted.
    pub is_stale: bool,
}

/// An enabled control on a panel that takes input.
#[derive(Clone, Copy)]
pub struct Control<'a> {
    pub id: &'a Name,
    pub item: &'a PlacedWidget,
    pub panel: &'a PlacedPanel,
}

/// What a click lands on.
pub struct Hit<'a> {
    pub panel: &'a PlacedPanel,
    /// The control under the click, enabled or not. `None` on the panel's background or scroll bar.
    pub item: Option<&'a PlacedWidget>,
}

impl Layout {
    /// Marks the layout stale and has every text measured again. Call it when the fonts or the scale change.
    pub fn forget_text_sizes(&mut self) {
        self.text_sizes.clear();
        self.is_stale = true;
    }

    pub fn has_modal(&self) -> bool {
        self.panels.last().is_some_and(|panel| panel.options.modal)
    }

    /// Returns the panels that take input, from back to front: the modal ones if there are any, and otherwise all.
    pub fn active_panels(&self) -> impl DoubleEndedIterator<Item = &PlacedPanel> {
        let has_modal = self.has_modal();
        self.panels.iter().filter(move |panel| panel.options.modal == has_modal)
    }

    /// Returns the controls that take input, in the order in which the game made them.
    pub fn controls(&self) -> impl Iterator<Item = Control<'_>> {
        self.active_panels().flat_map(enabled_controls)
    }

    /// Returns the control with this id, if it takes input.
    pub fn control(&self, id: &Name) -> Option<Control<'_>> {
        self.controls().find(|control| control.id == id)
    }

    /// Returns what a click at this point lands on, or `None` if it goes through to the game.
    pub fn hit_test(&self, point: Pos2) -> Option<Hit<'_>> {
        for panel in self.active_panels().rev() {
            if !panel.rect.contains(point) {
                continue;
            }
            let clip_rect = panel.clip_rect();
            let item =
                panel.items.iter().find(|item| item.is_control() && item.rect.intersect(clip_rect).contains(point));
            let is_on_scroll_bar = panel.scroll_bar().is_some_and(|bar| bar.track.contains(point));
            if item.is_some() || is_on_scroll_bar || panel.options.background {
                return Some(Hit { panel, item });
            }
        }
        None
    }

    pub fn requested_scroll(&self, id: PanelId) -> f32 {
        self.requested_scrolls.get(&id).copied().unwrap_or(0.0)
    }

    /// Asks for a panel to be scrolled to this far from its top, or as near as it can go.
    pub fn scroll_to(&mut self, id: PanelId, scroll: f32) {
        let Some(panel) = self.panels.iter().find(|panel| panel.id == id) else { return };
        self.requested_scrolls.insert(id, scroll.min(panel.max_scroll).max(0.0));
        self.is_stale = true;
    }

    /// Asks for a panel to be scrolled further down, or up if `distance` is negative.
    pub fn scroll_by(&mut self, id: PanelId, distance: f32) {
        self.scroll_to(id, self.requested_scroll(id) + distance);
    }
}

fn enabled_controls(panel: &PlacedPanel) -> impl Iterator<Item = Control<'_>> {
    panel.items.iter().filter_map(move |item| item.control_id().map(|id| Control { id, item, panel }))
}
