//! Places panels on the screen. The result is what the player sees, so clicks are judged against it.

use egui::{Align, Align2, Context, Pos2, Rangef, Rect, Vec2, vec2};
use rustc_hash::FxHashMap;

use super::flow::{Flow, Item, KnownSizes};
use super::style::Style;
use crate::assets::Assets;
use crate::base::Name;
use crate::frame::ui::{self, Anchor, Panel, Ui, Widget};

/// Corners come first, as the panels between them give way.
const ANCHORS: [(Anchor, Align2); 9] = [
    (Anchor::TopLeft, Align2::LEFT_TOP),
    (Anchor::TopRight, Align2::RIGHT_TOP),
    (Anchor::BottomLeft, Align2::LEFT_BOTTOM),
    (Anchor::BottomRight, Align2::RIGHT_BOTTOM),
    (Anchor::Top, Align2::CENTER_TOP),
    (Anchor::Bottom, Align2::CENTER_BOTTOM),
    (Anchor::Left, Align2::LEFT_CENTER),
    (Anchor::Right, Align2::RIGHT_CENTER),
    (Anchor::Center, Align2::CENTER_CENTER),
];
/// Panels with one anchor that are laid out. More cannot fit on a screen.
const STACK: usize = 64;
/// Texts whose sizes are kept. A label that changes adds one each time.
const KNOWN_SIZES: usize = 100_000;

/// Names a panel from frame to frame: its anchor, whether it is modal, and its place among such panels.
pub type Slot = (u8, bool, usize);

pub struct Placed {
    pub panel: Panel,
    pub slot: Slot,
    pub rect: Rect,
    pub align: Align,
    /// Those within a screen's height of the part that shows.
    pub items: Vec<Item>,
    pub scroll: f32,
    /// How far it can scroll.
    pub overflow: f32,
    order: usize,
    padding: Vec2,
}

#[derive(Default)]
pub struct Layout {
    pub screen: Vec2,
    /// The part of the screen that panels go in. None before the first pass.
    pub area: Option<Rect>,
    /// From back to front, so modal panels are last.
    pub panels: Vec<Placed>,
    /// Where each panel is asked to scroll to.
    scrolls: FxHashMap<Slot, f32>,
    known: KnownSizes,
    pub is_stale: bool,
}

/// What laying out needs besides the widgets.
#[derive(Clone, Copy)]
pub struct Tools<'a> {
    pub context: &'a Context,
    pub style: &'a Style,
    pub assets: &'a Assets,
}

impl Layout {
    pub fn arrange(&mut self, ui: &Ui, tools: Tools) {
        if self.known.len() > KNOWN_SIZES {
            self.forget_sizes();
        }
        // A list that shrank may have been laid out around a place that it no longer reaches.
        for _ in 0..3 {
            self.panels.clear();
            let mut taken = Vec::new();
            ANCHORS.into_iter().for_each(|anchor| self.stack(ui, anchor, &mut taken, tools));
            let asked = |placed: &Placed| self.scrolls.get(&placed.slot).copied().unwrap_or(0.0);
            let is_settled = self.panels.iter().all(|placed| asked(placed) - placed.scroll < self.screen.y / 2.0);
            self.scrolls = self.panels.iter().map(|placed| (placed.slot, placed.scroll)).collect();
            if is_settled {
                break;
            }
        }
        self.panels.sort_by_key(|placed| (placed.panel.modal, placed.order));
        self.is_stale = false;
    }

    pub fn forget_sizes(&mut self) {
        self.known.clear();
        self.is_stale = true;
    }

    fn stack(&mut self, ui: &Ui, (anchor, side): (Anchor, Align2), taken: &mut Vec<Rect>, tools: Tools) {
        let gap = 10.0 * tools.style.unit;
        let mut area =
            self.area.unwrap_or(Rect::from_min_size(Pos2::ZERO, self.screen)).shrink(16.0 * tools.style.unit);
        let members =
            ui.panels.iter().enumerate().filter(|(_, (panel, all))| panel.anchor == anchor && !all.is_empty());
        let mut stack: Vec<Placed> = Vec::new();
        for (order, (panel, widgets)) in members.take(STACK) {
            let slot =
                (anchor as u8, panel.modal, stack.iter().filter(|other| other.panel.modal == panel.modal).count());
            stack.push(Placed { order, ..self.fill(panel, widgets, slot, side.x(), area.width(), tools) });
        }
        let Some(last) = stack.len().checked_sub(1) else { return };
        let gaps = gap * last as f32;
        let extent = |stack: &[Placed]| {
            let sizes = stack.iter().map(|placed| placed.rect.size());
            sizes.fold(vec2(0.0, gaps), |all, size| vec2(all.x.max(size.x), all.y + size.y))
        };
        let is_modal = stack.iter().any(|placed| placed.panel.modal);
        if !is_modal {
            area = give_way(area, side, extent(&stack), taken, gap);
        }
        share_height(&mut stack, area.height() - gaps, tools.style.control_height() * 2.0);
        let mut top = side.align_size_within_rect(extent(&stack), area).top();
        for placed in &mut stack {
            let left = side.x().align_size_within_range(placed.rect.width(), area.x_range()).min;
            let offset = vec2(placed.panel.offset.x, placed.panel.offset.y) * tools.style.unit;
            placed.move_to((Pos2::new(left, top) + offset).round());
            top += placed.rect.height() + gap;
        }
        taken.extend(stack.iter().filter(|placed| !placed.panel.modal).map(|placed| placed.rect));
        self.panels.extend(stack);
    }

    /// A panel at the origin, as tall as its content.
    fn fill(&mut self, panel: &Panel, widgets: &[Widget], slot: Slot, side: Align, room: f32, tools: Tools) -> Placed {
        let Tools { context, style, assets } = tools;
        let padding = match (panel.background, panel.modal) {
            (true, true) => vec2(1.4, 1.2),
            (true, false) => vec2(0.9, 0.7),
            (false, _) => vec2(0.25, 0.25),
        } * style.em();
        let inner = |outer: f32| (outer.min(room) - padding.x * 2.0).max(1.0);
        let (widths, line_width) = match panel.width {
            Some(width) => (Rangef::point(inner(width * style.unit)), f32::INFINITY),
            None => (Rangef::new(0.0, inner(room)), 760.0 * style.unit),
        };
        let align = panel.align.map_or(side, |align| match align {
            ui::Align::Left => Align::LEFT,
            ui::Align::Center => Align::Center,
            ui::Align::Right => Align::RIGHT,
        });
        let scroll = self.scrolls.get(&slot).copied().unwrap_or(0.0);
        let reach = Rangef::new(scroll - self.screen.y, scroll + self.screen.y * 2.0);
        let known = &mut self.known;
        let mut flow = Flow { context, style, assets, known, align, line_width, reach, items: Vec::new() };
        let rect = Rect::from_min_size(Pos2::ZERO, flow.column(widgets, 0.0, widths) + padding * 2.0);
        Placed { panel: panel.clone(), slot, rect, align, items: flow.items, scroll, overflow: 0.0, order: 0, padding }
    }

    pub fn has_modal(&self) -> bool {
        self.panels.last().is_some_and(|placed| placed.panel.modal)
    }

    /// The panels that can be used, from back to front.
    pub fn live(&self) -> impl DoubleEndedIterator<Item = &Placed> {
        let has_modal = self.has_modal();
        self.panels.iter().filter(move |placed| placed.panel.modal == has_modal)
    }

    /// The controls that can be used, in the order in which the game made them.
    pub fn controls(&self) -> impl Iterator<Item = (&Name, &Item, &Placed)> {
        self.live().flat_map(|placed| placed.items.iter().filter_map(move |item| Some((item.control()?, item, placed))))
    }

    pub fn control(&self, wanted: &Name) -> Option<(&Item, &Placed)> {
        self.controls().find(|(id, ..)| *id == wanted).map(|(_, item, placed)| (item, placed))
    }

    /// The panel that takes a click here, and the control there, if any.
    pub fn hit(&self, at: Pos2) -> Option<(&Placed, Option<&Item>)> {
        self.live().rev().filter(|placed| placed.rect.contains(at)).find_map(|placed| {
            let is_on = |item: &&Item| item.takes_clicks() && item.rect.intersect(placed.clip()).contains(at);
            let item = placed.items.iter().find(is_on);
            let is_on_bar = placed.scroll_bar().is_some_and(|(bar, _)| bar.contains(at));
            (item.is_some() || is_on_bar || placed.panel.background).then_some((placed, item))
        })
    }

    pub fn scroll_to(&mut self, slot: Slot, place: impl FnOnce(f32) -> f32) {
        let Some(placed) = self.panels.iter().find(|placed| placed.slot == slot) else { return };
        let scroll = self.scrolls.entry(slot).or_default();
        *scroll = place(*scroll).min(placed.overflow).max(0.0);
        self.is_stale = true;
    }
}

/// What is left of `area` for a stack that must not cover the panels placed before it.
fn give_way(mut area: Rect, side: Align2, size: Vec2, taken: &[Rect], gap: f32) -> Rect {
    let least = area.height() / 3.0;
    for _ in taken {
        let wanted = side.align_size_within_rect(size.min(area.size()), area);
        let Some(other) = taken.iter().find(|other| other.intersects(wanted)) else { break };
        let rest = match side.y() {
            Align::Center if other.center().y < wanted.center().y => area.with_min_y(other.bottom() + gap),
            Align::Min => area.with_min_y(other.bottom() + gap),
            _ => area.with_max_y(other.top() - gap),
        };
        if rest.height() < least {
            break;
        }
        area = rest;
    }
    area
}

/// Short panels keep their height, and tall ones share what is left and scroll.
fn share_height(stack: &mut [Placed], mut room: f32, least: f32) {
    let mut shortest_first: Vec<_> = stack.iter_mut().collect();
    shortest_first.sort_by(|a, b| a.rect.height().total_cmp(&b.rect.height()));
    for (waiting, placed) in (1..=shortest_first.len()).rev().zip(shortest_first) {
        let height = placed.rect.height().min((room / waiting as f32).max(least));
        placed.overflow = placed.rect.height() - height;
        placed.scroll = placed.scroll.min(placed.overflow);
        placed.rect.set_height(height);
        room -= height;
    }
}

impl Placed {
    fn move_to(&mut self, corner: Pos2) {
        self.rect = self.rect.translate(corner.to_vec2());
        for item in &mut self.items {
            item.rect = item.rect.translate(vec2(0.0, -self.scroll)).translate(corner.to_vec2() + self.padding);
        }
    }

    /// Where its content shows.
    pub fn clip(&self) -> Rect {
        if self.overflow > 0.0 { self.rect.shrink2(vec2(0.0, self.padding.y * 0.4)) } else { Rect::EVERYTHING }
    }

    /// The bar and its thumb, if the panel scrolls.
    pub fn scroll_bar(&self) -> Option<(Rect, Rect)> {
        let bar = self.rect.shrink2(vec2(0.0, self.padding.y)).with_min_x(self.rect.right() - self.padding.x);
        let shown = bar.height() / (bar.height() + self.overflow);
        let length = bar.height() * shown.max(0.08);
        let top = bar.top() + (bar.height() - length) * self.scroll / self.overflow;
        (self.overflow > 0.0).then(|| (bar, bar.with_min_y(top).with_max_y(top + length)))
    }
}
