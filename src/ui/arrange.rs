//! Computes a `Layout`: sizes each panel with `flow`, and stacks the panels at their anchors on the screen.
//!
//! Lengths in constants are in points of a screen 720 high, and are multiplied by `Style::scale`.

use egui::{Align, Align2, Pos2, Rangef, Rect, Vec2, vec2};

use super::Resources;
use super::flow::Flow;
use super::layout::Layout;
use super::placed::{PanelId, PlacedPanel};
use crate::frame::ui::{self, Anchor, Panel, Ui, Widget};

/// The order in which anchors are filled. A panel moves to avoid those placed before it, so the corners come first.
const ANCHOR_ORDER: [Anchor; 9] = [
    Anchor::TopLeft,
    Anchor::TopRight,
    Anchor::BottomLeft,
    Anchor::BottomRight,
    Anchor::Top,
    Anchor::Bottom,
    Anchor::Left,
    Anchor::Right,
    Anchor::Center,
];

/// The most panels that are laid out at one anchor. More could not fit on a screen.
const MAX_PANELS_PER_ANCHOR: usize = 64;
/// The cache of text sizes is emptied when it grows past this. A label that changes adds an entry each time.
const MAX_CACHED_TEXT_SIZES: usize = 100_000;
/// The most times that `arrange` lays everything out while it waits for scroll positions to settle.
const MAX_ATTEMPTS: usize = 3;

/// The space between the panels and the edge of the screen.
const SCREEN_MARGIN: f32 = 16.0;
/// The space between two panels.
const PANEL_GAP: f32 = 10.0;
/// The width at which text wraps in a panel that has no width of its own.
const MAX_TEXT_WIDTH: f32 = 760.0;

impl Layout {
    /// Lays out all of the game's panels afresh.
    pub fn arrange(&mut self, ui: &Ui, resources: Resources) {
        if self.text_sizes.len() > MAX_CACHED_TEXT_SIZES {
            self.forget_text_sizes();
        }

        // Only the widgets near a panel's scroll position are placed. If a list has shrunk, its scroll position is
        // pulled back, and may land among widgets that were not placed. The panels are then laid out again.
        for _ in 0..MAX_ATTEMPTS {
            self.panels.clear();
            let mut occupied = Vec::new();
            for anchor in ANCHOR_ORDER {
                self.place_stack(ui, anchor, &mut occupied, resources);
            }

            let is_settled = self.panels.iter().all(|panel| self.is_near_requested_scroll(panel));
            self.requested_scrolls = self.panels.iter().map(|panel| (panel.id, panel.scroll)).collect();
            if is_settled {
                break;
            }
        }

        self.panels.sort_by_key(|panel| (panel.options.modal, panel.paint_order));
        self.is_stale = false;
    }

    /// Returns whether a panel's final scroll position is near the one that its widgets were placed for.
    fn is_near_requested_scroll(&self, panel: &PlacedPanel) -> bool {
        self.requested_scroll(panel.id) - panel.scroll < self.window_size.y / 2.0
    }

    /// Places the panels of one anchor, one above another. `occupied` holds the rectangles that they should keep clear
    /// of, and gains theirs.
    fn place_stack(&mut self, ui: &Ui, anchor: Anchor, occupied: &mut Vec<Rect>, resources: Resources) {
        let style = resources.style;
        let game_area = self.game_area.unwrap_or(Rect::from_min_size(Pos2::ZERO, self.window_size));
        let mut area = game_area.shrink(SCREEN_MARGIN * style.scale);
        let mut stack = self.lay_out_stack(ui, anchor, area.width(), resources);
        if stack.is_empty() {
            return;
        }

        let align = anchor_alignment(anchor);
        let gap = PANEL_GAP * style.scale;
        let all_gaps = gap * (stack.len() - 1) as f32;
        // A modal panel covers the others, and so need not avoid them.
        if !stack.iter().any(|panel| panel.options.modal) {
            area = avoid_occupied(area, align, stack_size(&stack, all_gaps), occupied, gap);
        }
        let min_height = style.control_height() * 2.0;
        share_height(&mut stack, area.height() - all_gaps, min_height);

        let mut top = align.align_size_within_rect(stack_size(&stack, all_gaps), area).top();
        for mut panel in stack {
            let left = align.x().align_size_within_range(panel.rect.width(), area.x_range()).min;
            let offset = vec2(panel.options.offset.x, panel.options.offset.y) * style.scale;
            panel.move_from_origin((Pos2::new(left, top) + offset).round());
            top += panel.rect.height() + gap;

            if !panel.options.modal {
                occupied.push(panel.rect);
            }
            self.panels.push(panel);
        }
    }

    /// Lays out, each at the origin, the panels that have this anchor and are not empty.
    fn lay_out_stack(&mut self, ui: &Ui, anchor: Anchor, max_width: f32, resources: Resources) -> Vec<PlacedPanel> {
        let mut stack: Vec<PlacedPanel> = Vec::new();
        for (paint_order, (options, widgets)) in ui.panels.iter().enumerate() {
            if options.anchor != anchor || widgets.is_empty() {
                continue;
            }
            let index = stack.iter().filter(|earlier| earlier.options.modal == options.modal).count();
            let id = PanelId { anchor, is_modal: options.modal, index };
            stack.push(self.lay_out_panel(id, paint_order, options, widgets, max_width, resources));
            if stack.len() == MAX_PANELS_PER_ANCHOR {
                break;
            }
        }
        stack
    }

    /// Lays out one panel at the origin, as tall as its content.
    fn lay_out_panel(
        &mut self,
        id: PanelId,
        paint_order: usize,
        options: &Panel,
        widgets: &[Widget],
        max_width: f32,
        resources: Resources,
    ) -> PlacedPanel {
        let style = resources.style;
        let padding = padding_in_ems(options) * style.em();
        let align = content_alignment(options);

        let inner_width = |outer_width: f32| (outer_width.min(max_width) - padding.x * 2.0).max(1.0);
        let (allowed_widths, max_text_width) = match options.width {
            Some(width) => (Rangef::point(inner_width(width * style.scale)), f32::INFINITY),
            None => (Rangef::new(0.0, inner_width(max_width)), MAX_TEXT_WIDTH * style.scale),
        };

        // Place the widgets that may show, and a screen's height of them above and below.
        let scroll = self.requested_scroll(id);
        let placed_range = Rangef::new(scroll - self.window_size.y, scroll + self.window_size.y * 2.0);
        let text_sizes = &mut self.text_sizes;
        let mut flow = Flow { resources, text_sizes, align, max_text_width, placed_range, items: Vec::new() };
        let top = 0.0;
        let content_size = flow.column(widgets, top, allowed_widths);

        PlacedPanel {
            id,
            options: options.clone(),
            paint_order,
            rect: Rect::from_min_size(Pos2::ZERO, content_size + padding * 2.0),
            padding,
            align,
            items: flow.items,
            scroll,
            max_scroll: 0.0,
        }
    }
}

fn anchor_alignment(anchor: Anchor) -> Align2 {
    match anchor {
        Anchor::TopLeft => Align2::LEFT_TOP,
        Anchor::Top => Align2::CENTER_TOP,
        Anchor::TopRight => Align2::RIGHT_TOP,
        Anchor::Left => Align2::LEFT_CENTER,
        Anchor::Center => Align2::CENTER_CENTER,
        Anchor::Right => Align2::RIGHT_CENTER,
        Anchor::BottomLeft => Align2::LEFT_BOTTOM,
        Anchor::Bottom => Align2::CENTER_BOTTOM,
        Anchor::BottomRight => Align2::RIGHT_BOTTOM,
    }
}

/// Returns how a panel's widgets line up: as it asks, or else towards the side of its anchor.
fn content_alignment(options: &Panel) -> Align {
    match options.align {
        Some(ui::Align::Left) => Align::LEFT,
        Some(ui::Align::Center) => Align::Center,
        Some(ui::Align::Right) => Align::RIGHT,
        None => anchor_alignment(options.anchor).x(),
    }
}

fn padding_in_ems(options: &Panel) -> Vec2 {
    if !options.background {
        vec2(0.25, 0.25)
    } else if options.modal {
        vec2(1.4, 1.2)
    } else {
        vec2(0.9, 0.7)
    }
}

/// Returns the size of the panels one above another, with `all_gaps` of space between them in total.
fn stack_size(stack: &[PlacedPanel], all_gaps: f32) -> Vec2 {
    let mut size = vec2(0.0, all_gaps);
    for panel in stack {
        size.x = size.x.max(panel.rect.width());
        size.y += panel.rect.height();
    }
    size
}

/// Trims the top or bottom of `area` until a stack of `size`, aligned in it, overlaps nothing that is `occupied`.
/// It accepts an overlap rather than leave less than a third of the height.
fn avoid_occupied(mut area: Rect, align: Align2, size: Vec2, occupied: &[Rect], gap: f32) -> Rect {
    let min_height = area.height() / 3.0;
    // Each round clears one obstacle.
    for _ in 0..occupied.len() {
        let stack = align.align_size_within_rect(size.min(area.size()), area);
        let Some(obstacle) = occupied.iter().find(|rect| rect.intersects(stack)) else { break };

        let moves_down = match align.y() {
            Align::Min => true,
            Align::Center => obstacle.center().y < stack.center().y,
            Align::Max => false,
        };
        let trimmed =
            if moves_down { area.with_min_y(obstacle.bottom() + gap) } else { area.with_max_y(obstacle.top() - gap) };
        if trimmed.height() < min_height {
            break;
        }
        area = trimmed;
    }
    area
}

/// Fits a stack into the `available` height. Short panels keep their height, and tall ones share what is left equally
/// and scroll. None is cut below `min_height`.
fn share_height(stack: &mut [PlacedPanel], mut available: f32, min_height: f32) {
    let mut shortest_first: Vec<_> = stack.iter_mut().collect();
    shortest_first.sort_by(|a, b| a.rect.height().total_cmp(&b.rect.height()));

    let count = shortest_first.len();
    for (index, panel) in shortest_first.into_iter().enumerate() {
        let equal_share = available / (count - index) as f32;
        let full_height = panel.rect.height();
        let height = full_height.min(equal_share.max(min_height));

        panel.max_scroll = full_height - height;
        panel.scroll = panel.scroll.min(panel.max_scroll);
        panel.rect.set_height(height);
        available -= height;
    }
}
