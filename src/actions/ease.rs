//! Easing curves, which make a tween speed up and slow down. They are the usual Penner curves.

use super::curves::{
    back_in, back_in_out, bounce_in, circ_in, elastic_in, elastic_in_out, expo_in, quart_in, quint_in, sine_in,
};
use crate::base::impl_state_by_eq;
use crate::data::choice;

// `choice!` declares an enum with the text by which scripts name each variant. The first variant is the default.
choice! {
    /// An easing curve. `In` starts slowly, `Out` ends slowly, and `InOut` does both.
    pub enum Ease {
        Linear = "linear",
        QuadIn = "quad_in", QuadOut = "quad_out", QuadInOut = "quad_in_out",
        CubicIn = "cubic_in", CubicOut = "cubic_out", CubicInOut = "cubic_in_out",
        QuartIn = "quart_in", QuartOut = "quart_out", QuartInOut = "quart_in_out",
        QuintIn = "quint_in", QuintOut = "quint_out", QuintInOut = "quint_in_out",
        SineIn = "sine_in", SineOut = "sine_out", SineInOut = "sine_in_out",
        ExpoIn = "expo_in", ExpoOut = "expo_out", ExpoInOut = "expo_in_out",
        CircIn = "circ_in", CircOut = "circ_out", CircInOut = "circ_in_out",
        BackIn = "back_in", BackOut = "back_out", BackInOut = "back_in_out",
        ElasticIn = "elastic_in", ElasticOut = "elastic_out", ElasticInOut = "elastic_in_out",
        BounceIn = "bounce_in", BounceOut = "bounce_out", BounceInOut = "bounce_in_out",
    }
}

impl_state_by_eq!(Ease);

impl Ease {
    /// Returns how far along a move is when the fraction `time` of its duration has passed. The result goes from
    /// 0 to 1, but the back and elastic curves overshoot on the way.
    #[inline(always)]
    pub fn at(self, time: f32) -> f32 {
        // The default is tested first, because that is cheaper than the jump table of a `match`.
        if self == Self::Linear {
            return time;
        }
        match self {
            Self::QuadIn => quad_in(time),
            Self::QuadOut => ease_out(quad_in, time),
            Self::QuadInOut => ease_in_out(quad_in, time),
            Self::CubicIn => cubic_in(time),
            Self::CubicOut => ease_out(cubic_in, time),
            Self::CubicInOut => ease_in_out(cubic_in, time),
            _ => self.costly_curve_at(time),
        }
    }

    /// Evaluates the rarer and longer curves. It is kept out of line so that the loops which inline `at` stay small.
    #[inline(never)]
    fn costly_curve_at(self, time: f32) -> f32 {
        match self {
            Self::QuartIn => quart_in(time),
            Self::QuartOut => ease_out(quart_in, time),
            Self::QuartInOut => ease_in_out(quart_in, time),
            Self::QuintIn => quint_in(time),
            Self::QuintOut => ease_out(quint_in, time),
            Self::QuintInOut => ease_in_out(quint_in, time),
            Self::SineIn => sine_in(time),
            Self::SineOut => ease_out(sine_in, time),
            Self::SineInOut => ease_in_out(sine_in, time),
            Self::ExpoIn => expo_in(time),
            Self::ExpoOut => ease_out(expo_in, time),
            Self::ExpoInOut => ease_in_out(expo_in, time),
            Self::CircIn => circ_in(time),
            Self::CircOut => ease_out(circ_in, time),
            Self::CircInOut => ease_in_out(circ_in, time),
            Self::BounceIn => bounce_in(time),
            Self::BounceOut => ease_out(bounce_in, time),
            Self::BounceInOut => ease_in_out(bounce_in, time),
            // By convention, the in-out forms of back and elastic have constants of their own.
            Self::BackIn => back_in(time),
            Self::BackOut => ease_out(back_in, time),
            Self::BackInOut => back_in_out(time),
            Self::ElasticIn => elastic_in(time),
            Self::ElasticOut => ease_out(elastic_in, time),
            Self::ElasticInOut => elastic_in_out(time),
            Self::Linear
            | Self::QuadIn
            | Self::QuadOut
            | Self::QuadInOut
            | Self::CubicIn
            | Self::CubicOut
            | Self::CubicInOut => self.at(time),
        }
    }
}

#[inline(always)]
fn quad_in(time: f32) -> f32 {
    time * time
}

#[inline(always)]
fn cubic_in(time: f32) -> f32 {
    time * time * time
}

/// Evaluates the out form of a curve, given its in form.
#[inline(always)]
fn ease_out(ease_in: impl Fn(f32) -> f32, time: f32) -> f32 {
    1.0 - ease_in(1.0 - time)
}

/// Evaluates the in-out form of a curve, given its in form.
///
/// Each half is the out form, measured from the middle. The sign picks the half, because a branch on `time` would often
/// be mispredicted among many tweens.
#[inline(always)]
fn ease_in_out(ease_in: impl Fn(f32) -> f32, time: f32) -> f32 {
    let from_middle = 2.0 * time - 1.0;
    0.5 + ease_out(ease_in, from_middle.abs()) * 0.5f32.copysign(from_middle)
}
