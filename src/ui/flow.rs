//! Lays out the widgets of one panel. It needs nothing from an earlier frame, so the first frame is already right.

use std::hash::BuildHasher;
use std::ops::Range;

use egui::{Align, Context, Pos2, Rangef, Rect, Vec2, vec2};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::images;
use super::style::{Style, Text};
use crate::assets::Assets;
use crate::frame::ui::Widget;

/// One widget at its place. It is never a row or a column.
pub struct Item {
    pub widget: Widget,
    pub rect: Rect,
    /// The width at which its text wraps.
    pub wrap: f32,
}

/// The sizes of texts that have been shaped, so that a list stays put when they scroll out of reach.
pub type KnownSizes = FxHashMap<u64, Vec2>;

pub struct Flow<'a> {
    pub context: &'a Context,
    pub style: &'a Style,
    pub assets: &'a Assets,
    pub known: &'a mut KnownSizes,
    pub align: Align,
    /// The width at which a label wraps, even where a row would have more room.
    pub line_width: f32,
    /// Only between these heights is text shaped and are items made. Elsewhere sizes are estimated.
    pub reach: Rangef,
    pub items: Vec<Item>,
}

/// A widget, or a row or column of them, whose items still start at x = 0.
struct Block<'w> {
    widget: &'w Widget,
    items: Range<usize>,
    size: Vec2,
}

impl Flow<'_> {
    /// Lays `widgets` out downward from `top`, at least `widths.min` and at most `widths.max` wide.
    pub fn column(&mut self, widgets: &[Widget], top: f32, widths: Rangef) -> Vec2 {
        let (mut blocks, mut width, mut button_width) = (Vec::new(), widths.min, 0.0_f32);
        // Summed in double precision, as a long list is millions of points tall.
        let mut height = 0.0;
        for widget in widgets {
            let block = self.block(widget, top + height as f32, widths.max, false);
            height += f64::from(block.size.y + self.style.gap());
            width = width.max(block.size.x);
            if matches!(widget, Widget::Button { options, .. } if options.width.is_none()) {
                button_width = button_width.max(block.size.x);
            }
            if !block.items.is_empty() {
                blocks.push(block);
            }
        }
        for Block { widget, items, size } in blocks {
            let stretched = match widget {
                Widget::Button { options, .. } if options.width.is_none() => Some(button_width),
                Widget::Checkbox { .. } | Widget::Slider { .. } | Widget::TextInput { .. } | Widget::Separator => {
                    Some(width)
                }
                _ => None,
            };
            if let Some(stretched) = stretched {
                self.items[items.start].rect.set_width(stretched);
            }
            self.shift(items, vec2((width - stretched.unwrap_or(size.x)) * self.align.to_factor(), 0.0));
        }
        vec2(width, (height as f32 - self.style.gap()).max(0.0))
    }

    /// Lays `widgets` out side by side, and starts a new line when one is full.
    fn row(&mut self, widgets: &[Widget], top: f32, room: f32) -> Vec2 {
        let gap = self.style.gap();
        let (mut lines, mut line) = (Vec::new(), Vec::new());
        let (mut extent, mut size) = (Vec2::ZERO, Vec2::ZERO);
        for widget in widgets {
            let block = self.block(widget, top + size.y, room, true);
            if extent.x > 0.0 && extent.x + block.size.x > room + 0.5 {
                lines.extend(self.end_line(&mut line, extent));
                self.shift(block.items.clone(), vec2(0.0, extent.y + gap));
                size = vec2(size.x.max(extent.x - gap), size.y + extent.y + gap);
                extent = Vec2::ZERO;
            }
            self.shift(block.items.clone(), vec2(extent.x, 0.0));
            extent = vec2(extent.x + block.size.x + gap, extent.y.max(block.size.y));
            line.push(block);
        }
        lines.extend(self.end_line(&mut line, extent));
        size = vec2(size.x.max(extent.x - gap), size.y + extent.y);
        for (items, width) in lines {
            self.shift(items, vec2((size.x + gap - width) * self.align.to_factor(), 0.0));
        }
        size
    }

    /// Lines the blocks up on their middles, but for columns, which hang from the top as in a table.
    fn end_line(&mut self, line: &mut Vec<Block>, extent: Vec2) -> Option<(Range<usize>, f32)> {
        let items = line.first()?.items.start..line.last()?.items.end;
        for block in line.drain(..).filter(|block| !block.items.is_empty()) {
            match block.widget {
                Widget::Column(_) => {}
                Widget::Separator => self.items[block.items.start].rect.set_height(extent.y),
                _ => self.shift(block.items, vec2(0.0, (extent.y - block.size.y) / 2.0)),
            }
        }
        Some((items, extent.x))
    }

    fn block<'w>(&mut self, widget: &'w Widget, top: f32, room: f32, in_row: bool) -> Block<'w> {
        let first = self.items.len();
        let size = match widget {
            Widget::Row(inner) => self.row(inner, top, room),
            Widget::Column(inner) => self.column(inner, top, Rangef::new(0.0, room)),
            Widget::Space(length) => {
                let length = if *length > 0.0 { length.min(10_000.0) * self.style.unit } else { 0.0 };
                if in_row { vec2(length.min(room), 0.0) } else { vec2(0.0, length) }
            }
            _ => self.leaf(widget, top, room),
        };
        Block { widget, items: first..self.items.len(), size }
    }

    fn leaf(&mut self, widget: &Widget, top: f32, room: f32) -> Vec2 {
        let (style, em, unit) = (self.style, self.style.em(), self.style.unit);
        let beside_text = match widget {
            Widget::Button { .. } => em * 1.8,
            Widget::Checkbox { .. } => style.knob() + style.gap(),
            Widget::Slider { .. } => em * 3.5,
            Widget::Progress { .. } => em,
            _ => 0.0,
        };
        let wrap = (room.min(self.line_width) - beside_text).max(em);
        let text = caption(style, widget, wrap, self.align).map_or(Vec2::ZERO, |text| self.measure(&text, top));
        let width = text.x + beside_text;
        let size = match widget {
            Widget::Button { options, .. } => {
                vec2(width.max(options.width.unwrap_or(0.0) * unit), style.control_height().max(text.y + em * 0.6))
            }
            Widget::Checkbox { .. } => vec2(width, text.y.max(em * 1.6)),
            Widget::Slider { .. } => vec2(width.max(em * 12.0), text.y.max(em * 1.4) + style.knob() + em * 0.2),
            Widget::TextInput { .. } => vec2(width.max(em * 12.0), text.y * 1.15 + style.control_height()),
            Widget::Progress { options, .. } => vec2(width.max(options.width * unit), (text.y * 1.15).max(em * 0.7)),
            Widget::Image { path, options } => {
                let size = images::extent(self.assets, path, options).1 * unit;
                size * (room / size.x).min(1.0)
            }
            Widget::Separator => Vec2::splat(em * 0.3),
            _ => text,
        };
        let size = vec2(size.x.min(room), size.y);
        if self.reach.intersects(Rangef::new(top, top + size.y)) {
            let rect = Rect::from_min_size(Pos2::new(0.0, top), size);
            self.items.push(Item { widget: widget.clone(), rect, wrap });
        }
        size
    }

    fn measure(&mut self, text: &Text, top: f32) -> Vec2 {
        let key = FxBuildHasher.hash_one((text.text, text.size.to_bits(), text.wrap.to_bits(), text.bold));
        let guess = self.known.get(&key).copied().unwrap_or_else(|| estimate(text));
        if !self.reach.intersects(Rangef::new(top, top + guess.y + self.style.control_height() * 2.0)) {
            return guess;
        }
        let size = text.galley(self.context).size();
        self.known.insert(key, size);
        size
    }

    fn shift(&mut self, items: Range<usize>, by: Vec2) {
        self.items[items].iter_mut().for_each(|item| item.rect = item.rect.translate(by));
    }
}

/// It errs on the narrow side, so that a panel takes its width from text that was shaped.
fn estimate(text: &Text) -> Vec2 {
    let width = text.text.len() as f32 * text.size * 0.33;
    let lines = (width / text.wrap).floor() + text.text.lines().count().max(1) as f32;
    vec2(width.min(text.wrap), lines * (text.size * 1.37).round())
}

/// The text that a widget shows, as it is both measured and painted.
pub fn caption<'a>(style: &Style, widget: &'a Widget, wrap: f32, align: Align) -> Option<Text<'a>> {
    let plain = style.text(widget.text()?, wrap);
    match widget {
        Widget::Label { text, style: own } => Some(Text { align, ..style.styled(text, wrap, own) }),
        _ if plain.text.is_empty() => None,
        Widget::Button { options, .. } => Some(Text { align: Align::Center, bold: options.primary, ..plain }),
        Widget::Progress { .. } => Some(Text { align: Align::Center, size: plain.size * 0.8, bold: true, ..plain }),
        _ => Some(plain),
    }
}

impl Item {
    /// The id of a control that can be used.
    pub fn control(&self) -> Option<&crate::base::Name> {
        match &self.widget {
            Widget::Button { id, options, .. } => options.enabled.then_some(id),
            Widget::Slider { id, options, .. } => options.enabled.then_some(id),
            Widget::Checkbox { id, options, .. } | Widget::TextInput { id, options, .. } => {
                options.enabled.then_some(id)
            }
            _ => None,
        }
    }

    /// Whether it is a control, in use or disabled.
    pub fn takes_clicks(&self) -> bool {
        use Widget::*;
        matches!(self.widget, Button { .. } | Checkbox { .. } | Slider { .. } | TextInput { .. })
    }

    /// The line along which the middle of a slider's handle moves.
    pub fn track(&self, style: &Style) -> (Rangef, f32) {
        let radius = style.knob() / 2.0;
        (self.rect.x_range().shrink(radius), self.rect.bottom() - radius - style.unit)
    }
}
