//! Lays out the widgets of one panel in rows and columns. It needs nothing from an earlier frame, so the first frame is
//! already right.
//!
//! Each widget is first placed at x = 0, and is shifted once the size of its row or column is known. Lengths are in
//! egui's points, from the top left of the panel's content.
//!
//! To *shape* a text is to lay out its glyphs. That gives its exact size but is slow, so text that is scrolled far out
//! of view gets an estimated size instead.

use std::hash::BuildHasher;
use std::ops::Range;

use egui::{Align, Pos2, Rangef, Rect, Vec2, vec2};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::placed::PlacedWidget;
use super::style::Style;
use super::text::Text;
use super::{Resources, images};
use crate::frame::ui::Widget;

/// The longest `Widget::Space`, in points of a screen 720 high.
const MAX_SPACE: f32 = 10_000.0;
/// How far a row may overrun its width before it wraps, so that rounding alone never wraps it.
const WRAP_TOLERANCE: f32 = 0.5;
/// The least width of a slider or a text field, in ems.
const MIN_FIELD_WIDTH: f32 = 12.0;

/// The sizes of texts that have been shaped, by a hash of the text and its style. A text keeps its exact size from here
/// after it scrolls far out of view, so the list does not jump.
pub type TextSizeCache = FxHashMap<u64, Vec2>;

/// The state of laying out one panel.
pub(super) struct Flow<'a> {
    pub resources: Resources<'a>,
    pub text_sizes: &'a mut TextSizeCache,
    pub align: Align,
    /// The width at which text wraps, even where a row would have more room.
    pub max_text_width: f32,
    /// The range of y in which text is shaped and widgets are placed. Outside it, sizes are only estimated, which keeps
    /// a long list cheap.
    pub placed_range: Rangef,
    /// The widgets placed so far.
    pub items: Vec<PlacedWidget>,
}

/// A widget, or a whole row or column, that has been sized and waits to be aligned.
struct Block<'w> {
    widget: &'w Widget,
    /// Its part of `Flow::items`. It is empty for a space, and outside `Flow::placed_range`.
    items: Range<usize>,
    size: Vec2,
}

/// The direction in which a block's container runs.
#[derive(Clone, Copy)]
enum Direction {
    Horizontal,
    Vertical,
}

/// One line of a row, which has several if it wraps.
#[derive(Default)]
struct Line<'w> {
    blocks: Vec<Block<'w>>,
    /// It includes a gap after the last block.
    width: f32,
    height: f32,
}

impl Flow<'_> {
    /// Lays `widgets` out downward from `top`, and returns their size. Its width is within `allowed_widths`.
    pub fn column(&mut self, widgets: &[Widget], top: f32, allowed_widths: Rangef) -> Vec2 {
        let gap = self.resources.style.gap();
        let mut blocks = Vec::new();
        let mut width = allowed_widths.min;
        let mut widest_button = 0.0_f32;
        // The height is summed in double precision, as a long list is millions of points tall.
        let mut height = 0.0_f64;

        for widget in widgets {
            let block = self.block(widget, top + height as f32, allowed_widths.max, Direction::Vertical);
            height += f64::from(block.size.y + gap);
            width = width.max(block.size.x);
            if is_button_without_width(widget) {
                widest_button = widest_button.max(block.size.x);
            }
            if !block.items.is_empty() {
                blocks.push(block);
            }
        }

        // The column's width is known only at this point, so stretch and align the blocks in a second loop.
        for mut block in blocks {
            if let Some(stretched) = stretched_width(block.widget, width, widest_button) {
                self.items[block.items.start].rect.set_width(stretched);
                block.size.x = stretched;
            }
            self.align_horizontally(block.items, width - block.size.x);
        }
        vec2(width, (height as f32 - gap).max(0.0))
    }

    /// Lays `widgets` out side by side, starts a new line whenever `max_width` is used up, and returns their size.
    fn row(&mut self, widgets: &[Widget], top: f32, max_width: f32) -> Vec2 {
        let gap = self.resources.style.gap();
        let mut lines = Vec::new();
        let mut line = Line::default();
        // The top of `line`, measured from that of the row.
        let mut line_top = 0.0;

        for widget in widgets {
            let block = self.block(widget, top + line_top, max_width, Direction::Horizontal);
            let must_wrap = line.width > 0.0 && line.width + block.size.x > max_width + WRAP_TOLERANCE;
            if must_wrap {
                self.shift(block.items.clone(), vec2(0.0, line.height + gap));
                line_top = line_top + line.height + gap;
                lines.push(std::mem::take(&mut line));
            }
            self.shift(block.items.clone(), vec2(line.width, 0.0));
            line.width = line.width + block.size.x + gap;
            line.height = line.height.max(block.size.y);
            line.blocks.push(block);
        }
        let height = line_top + line.height;
        lines.push(line);

        let width = lines.iter().map(|line| line.width - gap).fold(0.0, f32::max);
        for line in lines {
            for block in line.blocks {
                self.align_vertically(&block, line.height);
                let spare_width = width + gap - line.width;
                self.align_horizontally(block.items, spare_width);
            }
        }
        vec2(width, height)
    }

    /// Centres a block in the height of its line. A column hangs from the top instead, as in a table, and a separator
    /// takes the whole height.
    fn align_vertically(&mut self, block: &Block, line_height: f32) {
        if block.items.is_empty() {
            return;
        }
        match block.widget {
            Widget::Column(_) => {}
            Widget::Separator => self.items[block.items.start].rect.set_height(line_height),
            _ => self.shift(block.items.clone(), vec2(0.0, (line_height - block.size.y) / 2.0)),
        }
    }

    /// Moves items right by none, half or all of `spare_width`, as the panel's alignment asks.
    fn align_horizontally(&mut self, items: Range<usize>, spare_width: f32) {
        self.shift(items, vec2(spare_width * self.align.to_factor(), 0.0));
    }

    fn shift(&mut self, items: Range<usize>, offset: Vec2) {
        for item in &mut self.items[items] {
            item.rect = item.rect.translate(offset);
        }
    }

    /// Lays out any widget with its top left corner at (0, `top`).
    fn block<'w>(&mut self, widget: &'w Widget, top: f32, max_width: f32, direction: Direction) -> Block<'w> {
        let first_item = self.items.len();
        let size = match widget {
            Widget::Row(children) => self.row(children, top, max_width),
            Widget::Column(children) => self.column(children, top, Rangef::new(0.0, max_width)),
            Widget::Space(length) => {
                // A negative length, or NaN, counts as 0.
                let length = if *length > 0.0 { length.min(MAX_SPACE) * self.resources.style.scale } else { 0.0 };
                match direction {
                    Direction::Horizontal => vec2(length.min(max_width), 0.0),
                    Direction::Vertical => vec2(0.0, length),
                }
            }
            _ => self.leaf(widget, top, max_width),
        };
        Block { widget, items: first_item..self.items.len(), size }
    }

    /// Lays out a widget that holds no others, and returns its size.
    fn leaf(&mut self, widget: &Widget, top: f32, max_width: f32) -> Vec2 {
        let style = self.resources.style;
        let wrap_width = (max_width.min(self.max_text_width) - width_beside_text(widget, style)).max(style.em());
        let text_size = match Text::of_widget(widget, style, wrap_width, self.align) {
            Some(text) => self.measure(&text, top),
            None => Vec2::ZERO,
        };

        let mut size = self.leaf_size(widget, text_size, max_width);
        size.x = size.x.min(max_width);
        if self.placed_range.intersects(Rangef::new(top, top + size.y)) {
            let rect = Rect::from_min_size(Pos2::new(0.0, top), size);
            self.items.push(PlacedWidget { widget: widget.clone(), rect, wrap_width });
        }
        size
    }

    /// Returns the size that a widget wants, given that of its text.
    fn leaf_size(&self, widget: &Widget, text_size: Vec2, max_width: f32) -> Vec2 {
        let style = self.resources.style;
        let em = style.em();
        let width = text_size.x + width_beside_text(widget, style);
        match widget {
            Widget::Button { options, .. } => {
                let min_width = options.width.unwrap_or(0.0) * style.scale;
                vec2(width.max(min_width), style.control_height().max(text_size.y + em * 0.6))
            }
            Widget::Checkbox { .. } => vec2(width, text_size.y.max(em * 1.6)),
            Widget::Slider { .. } => {
                let caption_height = text_size.y.max(em * 1.4);
                vec2(width.max(em * MIN_FIELD_WIDTH), caption_height + style.knob_size() + em * 0.2)
            }
            Widget::TextInput { .. } => {
                let caption_height = text_size.y * 1.15;
                vec2(width.max(em * MIN_FIELD_WIDTH), caption_height + style.control_height())
            }
            Widget::Progress { options, .. } => {
                vec2(width.max(options.width * style.scale), (text_size.y * 1.15).max(em * 0.7))
            }
            Widget::Image { path, options } => {
                let size = images::measure(self.resources.assets, path, options).size * style.scale;
                let shrink_to_fit = (max_width / size.x).min(1.0);
                size * shrink_to_fit
            }
            Widget::Separator => Vec2::splat(em * 0.3),
            Widget::Label { .. } | Widget::Row(_) | Widget::Column(_) | Widget::Space(_) => text_size,
        }
    }

    /// Returns the size of a text whose widget starts at `top`. Outside `placed_range` it is cached or estimated.
    fn measure(&mut self, text: &Text, top: f32) -> Vec2 {
        let key = FxBuildHasher.hash_one((text.content, text.size.to_bits(), text.wrap_width.to_bits(), text.bold));
        let estimate = self.text_sizes.get(&key).copied().unwrap_or_else(|| estimate_size(text));

        // This errs on the tall side: no widget adds more than twice `control_height` to the height of its text.
        let widget_bottom = top + estimate.y + self.resources.style.control_height() * 2.0;
        if !self.placed_range.intersects(Rangef::new(top, widget_bottom)) {
            return estimate;
        }

        let size = text.galley(self.resources.context).size();
        self.text_sizes.insert(key, size);
        size
    }
}

fn is_button_without_width(widget: &Widget) -> bool {
    matches!(widget, Widget::Button { options, .. } if options.width.is_none())
}

/// Returns the width to which a column stretches a widget, or `None` if the widget keeps its own.
fn stretched_width(widget: &Widget, column_width: f32, widest_button: f32) -> Option<f32> {
    match widget {
        Widget::Checkbox { .. } | Widget::Slider { .. } | Widget::TextInput { .. } | Widget::Separator => {
            Some(column_width)
        }
        _ if is_button_without_width(widget) => Some(widest_button),
        _ => None,
    }
}

/// Returns the width that a widget needs besides its text: for padding, a checkbox's square or a slider's number.
fn width_beside_text(widget: &Widget, style: &Style) -> f32 {
    match widget {
        Widget::Button { .. } => style.em() * 1.8,
        Widget::Checkbox { .. } => style.knob_size() + style.gap(),
        Widget::Slider { .. } => style.em() * 3.5,
        Widget::Progress { .. } => style.em(),
        _ => 0.0,
    }
}

/// Guesses a text's size without shaping it. It errs on the narrow side, so that a panel takes its width from text
/// that was shaped.
fn estimate_size(text: &Text) -> Vec2 {
    const BYTE_WIDTH_IN_EMS: f32 = 0.33;
    const LINE_HEIGHT_IN_EMS: f32 = 1.37;

    let unwrapped_width = text.content.len() as f32 * text.size * BYTE_WIDTH_IN_EMS;
    let wraps = (unwrapped_width / text.wrap_width).floor();
    let lines = wraps + text.content.lines().count().max(1) as f32;
    vec2(unwrapped_width.min(text.wrap_width), lines * (text.size * LINE_HEIGHT_IN_EMS).round())
}
