//! Paints one widget, in the rectangle that the layout gave it. This file decides how each kind looks.

use egui::{Align2, Color32, FontFamily, Painter, Rect, Stroke, StrokeKind, TextEdit, Vec2, vec2};

use super::placed::{PlacedPanel, PlacedWidget};
use super::slider::{self, Track, clamp_fraction};
use super::style::{Style, to_color32};
use super::text::{Halo, Text, font_id};
use crate::base::Name;
use crate::frame::ui::{ButtonOptions, ProgressOptions, SliderOptions, TextStyle, Widget};

/// The most characters that a text field holds.
const MAX_FIELD_CHARS: usize = 4096;
/// Through a panel whose alpha is below this, the game shows so clearly that text needs a halo: a soft outline.
const SEE_THROUGH_ALPHA: f32 = 0.4;
/// The three points of a checkbox's tick, in fractions of its square.
const TICK_POINTS: [Vec2; 3] = [vec2(0.25, 0.52), vec2(0.43, 0.7), vec2(0.76, 0.32)];

/// What the player is doing to a widget.
#[derive(Clone, Copy, Default)]
pub struct WidgetState {
    pub is_hovered: bool,
    /// Whether the pointer holds it down, or drags it.
    pub is_held: bool,
    pub is_focused: bool,
}

/// All that is needed to paint one widget.
pub struct WidgetPainter<'a> {
    /// It is already clipped to the panel, and dimmed if the widget is disabled.
    pub painter: Painter,
    pub style: &'a Style,
    pub panel: &'a PlacedPanel,
    pub item: &'a PlacedWidget,
    pub state: WidgetState,
}

impl WidgetPainter<'_> {
    /// Paints the item. `widget` is its widget with the value that the player last gave it.
    ///
    /// The caller paints an image itself, and follows this with `edit_text` for a text field.
    pub fn paint(&self, widget: &Widget) {
        match widget {
            Widget::Label { style, .. } => self.paint_label(style),
            Widget::Button { options, .. } => self.paint_button(options),
            Widget::Checkbox { checked, .. } => self.paint_checkbox(*checked),
            Widget::Slider { value, options, .. } => self.paint_slider(*value, options),
            Widget::TextInput { .. } => self.paint_text_field(),
            Widget::Progress { fraction, options } => self.paint_progress_bar(*fraction, options),
            Widget::Separator => self.paint_separator(),
            Widget::Image { .. } | Widget::Row(_) | Widget::Column(_) | Widget::Space(_) => {}
        }
    }

    fn paint_label(&self, text_style: &TextStyle) {
        let color = text_style.color.map_or(self.text_color(), to_color32);
        let align = Align2([self.panel.align, egui::Align::TOP]);
        self.paint_caption(self.item.rect, align, color, self.halo());
    }

    /// Paints a button as a face on top of a darker base. The face sinks into the base while the button is held.
    fn paint_button(&self, options: &ButtonOptions) {
        let Self { painter, style, state, .. } = self;
        let rect = self.item.rect;
        let corner_radius = self.control_corner_radius();

        let fill = to_color32(if options.primary && options.enabled { style.theme.accent } else { style.theme.button });
        let face_color = if state.is_held {
            darken(fill, 0.12)
        } else if state.is_hovered || state.is_focused {
            lighten(fill, 0.16)
        } else {
            fill
        };

        let base_height = (3.0 * style.scale).round().max(1.0);
        let sink = if state.is_held { base_height * 0.7 } else { 0.0 };
        let face = rect.with_max_y(rect.bottom() - base_height).translate(vec2(0.0, sink));
        if options.enabled {
            let base = rect.with_min_y(face.top() + base_height);
            painter.rect_filled(base, corner_radius, darken(fill, 0.42));
        }
        let border = Stroke::new(style.scale, lighten(face_color, 0.1));
        painter.rect(face, corner_radius, face_color, border, StrokeKind::Inside);

        self.paint_caption(face, Align2::CENTER_CENTER, style.text_color_on(fill), Halo::Off);
        self.paint_focus_ring(rect, corner_radius);
    }

    fn paint_checkbox(&self, checked: bool) {
        let rect = self.item.rect;
        let side = self.style.knob_size();
        let square = Align2::LEFT_CENTER.align_size_within_rect(Vec2::splat(side), rect);
        let corner_radius = (self.style.corner_radius() * 0.55).min(side / 3.0);

        self.paint_recess(square, corner_radius);
        if checked {
            self.painter.rect_filled(square, corner_radius, self.accent_color());
            let tick = TICK_POINTS.iter().map(|&point| square.min + point * side).collect();
            self.painter.line(tick, Stroke::new(side * 0.13, self.style.text_color_on(self.accent_color())));
        }

        let caption_rect = rect.with_min_x(square.right() + self.style.gap());
        self.paint_caption(caption_rect, Align2::LEFT_CENTER, self.text_color(), self.halo());
        self.paint_focus_ring(square, corner_radius);
    }

    /// Paints the caption and the value on one line, and the rail and its handle below them.
    fn paint_slider(&self, value: f64, options: &SliderOptions) {
        let Self { painter, style, state, .. } = self;
        let rect = self.item.rect;

        self.paint_caption(rect, Align2::LEFT_TOP, self.text_color(), self.halo());
        let number = slider::format_value(value, options);
        let number = Text::plain(&number, style, f32::INFINITY);
        self.paint_text(&number, rect, Align2::RIGHT_TOP, self.text_color().gamma_multiply(0.75), self.halo());

        let track = Track::new(rect, style);
        let handle = track.handle_position(value, options);
        let rail = Rect::from_x_y_ranges(rect.x_range(), track.y..=track.y).expand2(vec2(0.0, style.em() * 0.2));
        self.paint_recess(rail, rail.height());
        painter.rect_filled(rail.with_max_x(handle.x), rail.height(), self.accent_color());

        let growth = if state.is_hovered || state.is_held { 1.0 } else { 0.88 };
        let radius = style.knob_size() / 2.0 * growth;
        let shadow = handle + vec2(0.0, style.scale * 1.5);
        painter.circle_filled(shadow, radius, Color32::from_black_alpha(90));
        painter.circle_filled(handle, radius, lighten(self.accent_color(), 0.85));
        self.paint_focus_ring(Rect::from_center_size(handle, Vec2::splat(radius * 2.0)), radius);
    }

    fn paint_progress_bar(&self, fraction: f32, options: &ProgressOptions) {
        let rect = self.item.rect;
        let corner_radius = self.style.corner_radius().min(rect.height() / 2.0);
        self.painter.rect_filled(rect, corner_radius, Color32::from_black_alpha(130));

        // Clipping a whole bar keeps the left end round, however little is filled.
        let filled = rect.with_max_x(rect.left() + rect.width() * clamp_fraction(fraction));
        let fill = options.color.map_or(self.accent_color(), to_color32);
        self.painter.with_clip_rect(filled).rect_filled(rect, corner_radius, fill);

        self.paint_caption(rect, Align2::CENTER_CENTER, self.style.text_color_on(Color32::BLACK), Halo::On);
    }

    /// Paints a line along the longer side of the item: horizontal in a column, and vertical in a row.
    fn paint_separator(&self) {
        let rect = self.item.rect;
        let thickness = self.style.scale.max(1.0);
        let is_horizontal = rect.width() > rect.height();
        let size = if is_horizontal { vec2(rect.width(), thickness) } else { vec2(thickness, rect.height()) };
        let line = Rect::from_center_size(rect.center(), size);
        self.painter.rect_filled(line, 0, self.text_color().gamma_multiply(0.18));
    }

    /// Paints a text field's caption and box. `edit_text` paints what is in the box.
    fn paint_text_field(&self) {
        self.paint_caption(self.item.rect, Align2::LEFT_TOP, self.text_color(), self.halo());
        self.paint_recess(self.field_rect(), self.control_corner_radius());
        self.paint_focus_ring(self.field_rect(), self.control_corner_radius());
    }

    /// Lets egui show and edit the value of a text field. Returns the new text if the player changed it.
    pub fn edit_text(&self, ui: &mut egui::Ui, id: &Name, value: &str) -> Option<String> {
        let egui_id = egui::Id::unique(("field", id));
        self.sync_egui_focus(ui, egui_id);

        let text_rect = self.field_rect().shrink2(vec2(self.style.gap(), 0.0));
        let mut ui = ui.new_child(egui::UiBuilder::new().max_rect(text_rect));
        ui.set_clip_rect(self.painter.clip_rect().intersect(text_rect.expand(2.0)));
        ui.set_opacity(self.painter.opacity());
        ui.visuals_mut().text_cursor.stroke = Stroke::new(2.0 * self.style.scale, self.accent_color());
        ui.visuals_mut().selection.bg_fill = self.accent_color().gamma_multiply(0.45);

        let mut text: String = value.chars().take(MAX_FIELD_CHARS).collect();
        let field = TextEdit::singleline(&mut text)
            .id(egui_id)
            .frame(egui::Frame::NONE)
            .font(font_id(self.style.em(), FontFamily::Proportional))
            .text_color(self.style.text_color_on(self.recess_color()))
            .align(Align2::LEFT_CENTER)
            .desired_width(text_rect.width())
            .min_size(text_rect.size())
            .char_limit(MAX_FIELD_CHARS)
            .return_key(None)
            .interactive(self.item.control_id().is_some());
        let response = ui.add(field);
        if response.changed() && self.state.is_focused { Some(text) } else { None }
    }

    /// Gives egui's focus to a text field, or takes it away, to match `Controls::focus`.
    fn sync_egui_focus(&self, ui: &egui::Ui, id: egui::Id) {
        ui.memory_mut(|memory| {
            if !self.state.is_focused {
                memory.surrender_focus(id);
            } else if !memory.has_focus(id) {
                memory.request_focus(id);
            }
        });
    }

    /// Returns the box of a text field, which lies below its caption.
    fn field_rect(&self) -> Rect {
        self.item.rect.with_min_y(self.item.rect.bottom() - self.style.control_height())
    }

    /// Paints the dark, bordered box of a text field, a checkbox or a slider's rail.
    fn paint_recess(&self, rect: Rect, corner_radius: f32) {
        let brightening = if self.state.is_hovered { 0.4 } else { 0.12 };
        let border = Stroke::new(1.5 * self.style.scale, lighten(to_color32(self.style.theme.button), brightening));
        self.painter.rect(rect, corner_radius, self.recess_color(), border, StrokeKind::Inside);
    }

    /// Outlines `rect` if the widget has the focus.
    fn paint_focus_ring(&self, rect: Rect, corner_radius: f32) {
        if self.state.is_focused {
            let gap = 2.0 * self.style.scale;
            let stroke = Stroke::new(2.5 * self.style.scale, self.accent_color());
            self.painter.rect_stroke(rect.expand(gap), corner_radius + gap, stroke, StrokeKind::Outside);
        }
    }

    /// Paints the widget's own text, if it has any, aligned within `rect`.
    fn paint_caption(&self, rect: Rect, align: Align2, color: Color32, halo: Halo) {
        if let Some(text) = Text::of_widget(&self.item.widget, self.style, self.item.wrap_width, self.panel.align) {
            self.paint_text(&text, rect, align, color, halo);
        }
    }

    fn paint_text(&self, text: &Text, rect: Rect, align: Align2, color: Color32, halo: Halo) {
        let size = text.galley(self.painter.ctx()).size();
        let top_left = align.align_size_within_rect(size, rect).min;
        text.paint(&self.painter, self.style, top_left, color, halo);
    }

    /// Returns whether the game shows through the panel.
    fn is_see_through(&self) -> bool {
        let options = &self.panel.options;
        !options.background || options.color.unwrap_or(self.style.theme.panel).alpha() < SEE_THROUGH_ALPHA
    }

    /// Returns whether text that lies straight on the panel needs a halo.
    fn halo(&self) -> Halo {
        if self.is_see_through() { Halo::On } else { Halo::Off }
    }

    /// Returns the colour of text that lies straight on the panel.
    fn text_color(&self) -> Color32 {
        match self.panel.options.color {
            Some(background) if !self.is_see_through() => self.style.text_color_on(to_color32(background)),
            _ => to_color32(self.style.theme.text),
        }
    }

    fn accent_color(&self) -> Color32 {
        to_color32(self.style.theme.accent)
    }

    fn recess_color(&self) -> Color32 {
        darken(to_color32(self.style.theme.button), 0.45)
    }

    /// Returns the corner radius of a button or a text field.
    fn control_corner_radius(&self) -> f32 {
        self.style.corner_radius() * 0.8
    }
}

fn lighten(color: Color32, amount: f32) -> Color32 {
    blend_towards(color, Color32::WHITE, amount)
}

fn darken(color: Color32, amount: f32) -> Color32 {
    blend_towards(color, Color32::BLACK, amount)
}

/// Moves `color` a fraction of the way to `target`, and keeps its alpha.
fn blend_towards(color: Color32, target: Color32, amount: f32) -> Color32 {
    color.lerp_to_gamma(target.gamma_multiply_u8(color.a()), amount)
}
