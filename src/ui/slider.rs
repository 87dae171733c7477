//! The arithmetic of sliders: between a value and its handle's position, and how a value is rounded and shown.

use egui::{Pos2, Rangef, Rect, pos2};

use super::style::Style;
use crate::frame::ui::SliderOptions;

/// A drag can reach this many positions along the track, which keeps its values short in decimal.
const DRAG_POSITIONS: f64 = 10_000.0;
/// A slider with no `step` takes this many key presses from end to end.
const DEFAULT_KEY_STEPS: f64 = 20.0;
/// The most decimal places that a slider shows.
const MAX_DECIMALS: usize = 4;

/// The line along which the centre of a slider's handle moves, in egui's points.
pub struct Track {
    pub x_range: Rangef,
    pub y: f32,
}

impl Track {
    /// Returns the track of a slider that has been laid out in `rect`.
    pub fn new(rect: Rect, style: &Style) -> Self {
        let handle_radius = style.knob_size() / 2.0;
        Self { x_range: rect.x_range().shrink(handle_radius), y: rect.bottom() - handle_radius - style.scale }
    }

    /// Returns the value for a pointer at `x`.
    pub fn value_at(&self, x: f32, options: &SliderOptions) -> f64 {
        let exact = f64::from((x - self.x_range.min) / self.x_range.span().max(1.0)).clamp(0.0, 1.0);
        let fraction = (exact * DRAG_POSITIONS).round() / DRAG_POSITIONS;
        snap(options.min * (1.0 - fraction) + options.max * fraction, options)
    }

    /// Returns the centre of the handle for a value.
    pub fn handle_position(&self, value: f64, options: &SliderOptions) -> Pos2 {
        let fraction = ((value - options.min) / (options.max - options.min)) as f32;
        pos2(self.x_range.min + self.x_range.span() * clamp_fraction(fraction), self.y)
    }
}

/// Clamps a number to between 0 and 1, and takes NaN as 0.
pub fn clamp_fraction(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// Returns the value after a key press. `direction` is 1 for a step towards the right end, and -1 towards the left.
pub fn step(value: f64, direction: f64, options: &SliderOptions) -> f64 {
    let span = options.max - options.min;
    // The span is negative if the larger value is at the left.
    let step_to_right = options.step.unwrap_or(span / DEFAULT_KEY_STEPS).copysign(span);
    snap(value + direction * step_to_right, options)
}

/// Returns the nearest value that a slider allows.
fn snap(mut value: f64, options: &SliderOptions) -> f64 {
    let SliderOptions { min, max, step, .. } = *options;
    if let Some(step) = step {
        let stepped = min + ((value - min) / step).round() * step;
        if stepped.is_finite() {
            value = stepped;
        }
    }

    // Rounding in decimal removes the noise of binary fractions, so that three steps of 0.1 are 0.3.
    let rounded = format!("{value:.10}").parse().unwrap_or(value);
    let lowest = min.min(max);
    let highest = max.max(min);
    rounded.max(lowest).min(highest)
}

/// Formats a value with as many decimals as the slider's steps have, or else enough to tell a hundred positions apart.
pub fn format_value(value: f64, options: &SliderOptions) -> String {
    let decimals = (0..MAX_DECIMALS).find(|&count| has_enough_decimals(count, options)).unwrap_or(MAX_DECIMALS);
    format!("{value:.decimals$}")
}

/// Returns whether `count` decimals show every step exactly. With no step, they must tell a hundred positions apart.
fn has_enough_decimals(count: usize, options: &SliderOptions) -> bool {
    let is_whole = |value: f64| (value - value.round()).abs() < 1e-6;
    let scale = 10_f64.powi(count as i32);
    match options.step {
        Some(step) => is_whole(step * scale) && is_whole(options.min * scale),
        // 99.9 stands for 100, with room for rounding errors.
        None => (options.max - options.min).abs() * scale >= 99.9,
    }
}
