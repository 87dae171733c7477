//! Paints one widget.

use egui::{Align2, Color32, FontFamily, Painter, Rect, Stroke, StrokeKind, TextEdit, Vec2, pos2, vec2};

use super::flow::{Item, caption};
use super::layout::Placed;
use super::style::{Style, Text, color, font, write};
use crate::base::Name;
use crate::frame::ui::{ProgressOptions, SliderOptions, Widget};

/// The most letters that can be typed into a field.
const FIELD_LETTERS: usize = 4096;

/// One item, ready to be painted.
pub struct Brush<'a> {
    pub painter: Painter,
    pub style: &'a Style,
    pub placed: &'a Placed,
    pub item: &'a Item,
    pub is_hovered: bool,
    pub is_held: bool,
    pub is_focused: bool,
}

impl Brush<'_> {
    /// `widget` is the item's, with the value that the player last gave it. Images are left to the caller.
    pub fn paint(&self, widget: &Widget) {
        let rect = self.item.rect;
        match widget {
            Widget::Label { style, .. } => self.caption(
                rect,
                Align2([self.placed.align, egui::Align::TOP]),
                style.color.map(color),
                self.is_bare(),
            ),
            Widget::Button { options, .. } => self.button(options.primary && options.enabled),
            Widget::Checkbox { checked, .. } => self.checkbox(*checked),
            Widget::Slider { value, options, .. } => self.slider(*value, options),
            Widget::TextInput { .. } => {
                self.caption(rect, Align2::LEFT_TOP, None, self.is_bare());
                self.well(self.field(), self.style.rounding() * 0.8);
                self.ring(self.field(), self.style.rounding() * 0.8);
            }
            Widget::Progress { fraction, options } => self.progress(*fraction, options),
            Widget::Separator => {
                let line = Vec2::splat(self.style.unit.max(1.0));
                let size =
                    if rect.width() > rect.height() { vec2(rect.width(), line.y) } else { vec2(line.x, rect.height()) };
                self.painter.rect_filled(
                    Rect::from_center_size(rect.center(), size),
                    0,
                    self.ink().gamma_multiply(0.18),
                );
            }
            _ => {}
        }
    }

    fn button(&self, is_primary: bool) {
        let Self { painter, style, item, .. } = self;
        let fill = color(if is_primary { style.theme.accent } else { style.theme.button });
        let lit = match (self.is_held, self.is_hovered || self.is_focused) {
            (true, _) => mix(fill, Color32::BLACK, 0.12),
            (_, true) => mix(fill, Color32::WHITE, 0.16),
            _ => fill,
        };
        // The face stands on a darker edge, and sinks into it when it is pressed.
        let depth = (3.0 * style.unit).round().max(1.0);
        let sunk = if self.is_held { depth * 0.7 } else { 0.0 };
        let face = item.rect.with_max_y(item.rect.bottom() - depth).translate(vec2(0.0, sunk));
        let rounding = style.rounding() * 0.8;
        if item.control().is_some() {
            painter.rect_filled(item.rect.with_min_y(face.top() + depth), rounding, mix(fill, Color32::BLACK, 0.42));
        }
        painter.rect(face, rounding, lit, Stroke::new(style.unit, mix(lit, Color32::WHITE, 0.1)), StrokeKind::Inside);
        self.caption(face, Align2::CENTER_CENTER, Some(style.ink_on(fill)), false);
        self.ring(item.rect, rounding);
    }

    fn checkbox(&self, checked: bool) {
        let (rect, side) = (self.item.rect, self.style.knob());
        let square = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(side), rect);
        let rounding = (self.style.rounding() * 0.55).min(side / 3.0);
        self.well(square, rounding);
        if checked {
            self.painter.rect_filled(square, rounding, self.accent());
            let tick = [vec2(0.25, 0.52), vec2(0.43, 0.7), vec2(0.76, 0.32)].map(|at| square.min + at * side);
            self.painter.line(tick.into(), Stroke::new(side * 0.13, self.style.ink_on(self.accent())));
        }
        self.caption(rect.with_min_x(square.right() + self.style.gap()), Align2::LEFT_CENTER, None, self.is_bare());
        self.ring(square, rounding);
    }

    fn slider(&self, value: f64, options: &SliderOptions) {
        let Self { painter, style, item, .. } = self;
        self.caption(item.rect, Align2::LEFT_TOP, None, self.is_bare());
        let number = format!("{value:.*}", decimals(options));
        let faint = self.ink().gamma_multiply(0.75);
        self.write(&style.text(&number, f32::INFINITY), item.rect, Align2::RIGHT_TOP, faint, self.is_bare());

        let (track, y) = item.track(style);
        let along = ((value - options.min) / (options.max - options.min)) as f32;
        let handle = pos2(track.min + track.span() * unit_range(along), y);
        let radius = style.knob() / 2.0 * if self.is_hovered || self.is_held { 1.0 } else { 0.88 };
        let rail = Rect::from_x_y_ranges(item.rect.x_range(), y..=y).expand2(vec2(0.0, style.em() * 0.2));
        self.well(rail, rail.height());
        painter.rect_filled(rail.with_max_x(handle.x), rail.height(), self.accent());
        painter.circle_filled(handle + vec2(0.0, style.unit * 1.5), radius, Color32::from_black_alpha(90));
        painter.circle_filled(handle, radius, mix(self.accent(), Color32::WHITE, 0.85));
        self.ring(Rect::from_center_size(handle, Vec2::splat(radius * 2.0)), radius);
    }

    fn progress(&self, fraction: f32, options: &ProgressOptions) {
        let rect = self.item.rect;
        let rounding = self.style.rounding().min(rect.height() / 2.0);
        self.painter.rect_filled(rect, rounding, Color32::from_black_alpha(130));
        // Cutting a whole bar keeps the left end round however little is filled.
        let filled = rect.with_max_x(rect.left() + rect.width() * unit_range(fraction));
        let fill = options.color.map_or(self.accent(), color);
        self.painter.with_clip_rect(filled).rect_filled(rect, rounding, fill);
        self.caption(rect, Align2::CENTER_CENTER, Some(self.style.ink_on(Color32::BLACK)), true);
    }

    /// Lets egui edit a text field. Returns the new text if it changed.
    pub fn edit(&self, ui: &mut egui::Ui, id: &Name, value: &str) -> Option<String> {
        let id = egui::Id::unique(("field", id));
        ui.memory_mut(|memory| match self.is_focused {
            true if memory.has_focus(id) => {}
            true => memory.request_focus(id),
            false => memory.surrender_focus(id),
        });
        let inner = self.field().shrink2(vec2(self.style.gap(), 0.0));
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(inner));
        ui.set_clip_rect(self.painter.clip_rect().intersect(inner.expand(2.0)));
        ui.set_opacity(self.painter.opacity());
        ui.visuals_mut().text_cursor.stroke = Stroke::new(2.0 * self.style.unit, self.accent());
        ui.visuals_mut().selection.bg_fill = self.accent().gamma_multiply(0.45);
        let mut text: String = value.chars().take(FIELD_LETTERS).collect();
        let field = TextEdit::singleline(&mut text)
            .id(id)
            .frame(egui::Frame::NONE)
            .font(font(self.style.em(), FontFamily::Proportional))
            .text_color(self.style.ink_on(self.well_color()))
            .align(Align2::LEFT_CENTER)
            .desired_width(inner.width())
            .min_size(inner.size())
            .char_limit(FIELD_LETTERS)
            .return_key(None)
            .interactive(self.item.control().is_some());
        (ui.add(field).changed() && self.is_focused).then_some(text)
    }

    fn field(&self) -> Rect {
        self.item.rect.with_min_y(self.item.rect.bottom() - self.style.control_height())
    }

    fn well_color(&self) -> Color32 {
        mix(color(self.style.theme.button), Color32::BLACK, 0.45)
    }

    /// The sunken box of a field, a checkbox or a slider's rail.
    fn well(&self, rect: Rect, rounding: f32) {
        let edge = mix(color(self.style.theme.button), Color32::WHITE, if self.is_hovered { 0.4 } else { 0.12 });
        self.painter.rect(rect, rounding, self.well_color(), (1.5 * self.style.unit, edge), StrokeKind::Inside);
    }

    fn ring(&self, around: Rect, rounding: f32) {
        if self.is_focused {
            let apart = 2.0 * self.style.unit;
            let stroke = Stroke::new(2.5 * self.style.unit, self.accent());
            self.painter.rect_stroke(around.expand(apart), rounding + apart, stroke, StrokeKind::Outside);
        }
    }

    fn caption(&self, within: Rect, side: Align2, ink: Option<Color32>, halo: bool) {
        if let Some(text) = caption(self.style, &self.item.widget, self.item.wrap, self.placed.align) {
            self.write(&text, within, side, ink.unwrap_or(self.ink()), halo);
        }
    }

    fn write(&self, text: &Text, within: Rect, side: Align2, ink: Color32, halo: bool) {
        let corner = side.align_size_within_rect(text.galley(self.painter.ctx()).size(), within).min;
        write(&self.painter, self.style, text, corner, ink, halo);
    }

    /// Whether the game shows behind its text.
    fn is_bare(&self) -> bool {
        let panel = &self.placed.panel;
        !panel.background || panel.color.unwrap_or(self.style.theme.panel).alpha() < 0.4
    }

    fn ink(&self) -> Color32 {
        match self.placed.panel.color {
            Some(behind) if !self.is_bare() => self.style.ink_on(color(behind)),
            _ => color(self.style.theme.text),
        }
    }

    fn accent(&self) -> Color32 {
        color(self.style.theme.accent)
    }
}

/// `from`, moved toward `to`, with its own alpha.
fn mix(from: Color32, to: Color32, share: f32) -> Color32 {
    from.lerp_to_gamma(to.gamma_multiply_u8(from.a()), share)
}

/// Clamps to 0 to 1, and takes NaN as 0.
fn unit_range(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// As many as a slider's steps have, or enough to tell a hundred places along it apart.
fn decimals(options: &SliderOptions) -> usize {
    let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
    let shows = |places: usize| {
        let scale = 10_f64.powi(places as i32);
        match options.step {
            Some(step) => is_whole(step * scale) && is_whole(options.min * scale),
            None => (options.max - options.min).abs() * scale >= 99.9,
        }
    };
    (0..4).find(|&places| shows(places)).unwrap_or(4)
}
