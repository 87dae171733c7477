//! The formulas of the longer easing curves. Each maps a time from 0 to 1 to a progress from 0 to 1.
//!
//! Replays depend on how each one rounds, so the order of its operations and its use of `fmaf` must stay as they are.

use std::f32::consts::PI;

use libm::{cosf, exp2f, fmaf, sinf};

/// With this, a back curve overshoots by a tenth.
const OVERSHOOT: f32 = 1.70158;
const IN_OUT_OVERSHOOT: f32 = OVERSHOOT * 1.525;

/// How fast an elastic curve swings, in radians for each doubling of its height.
const SWING: f32 = 2.0 * PI / 3.0;
const IN_OUT_SWING: f32 = 2.0 * PI / 4.5;

/// The length of a bounce curve, in units of its first fall.
const BOUNCE_LENGTH: f32 = 2.75;
const BOUNCE_GRAVITY: f32 = BOUNCE_LENGTH * BOUNCE_LENGTH;

pub fn quart_in(time: f32) -> f32 {
    time * time * time * time
}

pub fn quint_in(time: f32) -> f32 {
    time * time * time * time * time
}

pub fn sine_in(time: f32) -> f32 {
    1.0 - cosf(time * PI / 2.0)
}

pub fn expo_in(time: f32) -> f32 {
    if time <= 0.0 { 0.0 } else { exp2f(fmaf(10.0, time, -10.0)) }
}

pub fn circ_in(time: f32) -> f32 {
    1.0 - fmaf(time, -time, 1.0).sqrt()
}

pub fn back_in(time: f32) -> f32 {
    fmaf((OVERSHOOT + 1.0) * time * time, time, -(OVERSHOOT * time * time))
}

pub fn back_in_out(time: f32) -> f32 {
    if time < 0.5 {
        let from_start = 2.0 * time;
        return from_start * from_start * fmaf((IN_OUT_OVERSHOOT + 1.0) * 2.0, time, -IN_OUT_OVERSHOOT) / 2.0;
    }
    let from_end = fmaf(2.0, time, -2.0);
    let offset = from_end * from_end * fmaf(IN_OUT_OVERSHOOT + 1.0, from_end, IN_OUT_OVERSHOOT);
    (offset + 2.0) / 2.0
}

pub fn elastic_in(time: f32) -> f32 {
    if time <= 0.0 {
        return 0.0;
    }
    if time >= 1.0 {
        return 1.0;
    }
    -expo_in(time) * sinf(fmaf(time, 10.0, -10.75) * SWING)
}

pub fn elastic_in_out(time: f32) -> f32 {
    if time <= 0.0 {
        return 0.0;
    }
    if time >= 1.0 {
        return 1.0;
    }
    let swing = sinf(fmaf(20.0, time, -11.125) * IN_OUT_SWING);
    if time < 0.5 {
        -(exp2f(fmaf(20.0, time, -10.0)) * swing) / 2.0
    } else {
        exp2f(fmaf(-20.0, time, 10.0)) * swing / 2.0 + 1.0
    }
}

pub fn bounce_in(time: f32) -> f32 {
    1.0 - bounce_out(1.0 - time)
}

/// A fall, and then three rebounds, each a quarter as high as the one before.
fn bounce_out(time: f32) -> f32 {
    if time < 1.0 / BOUNCE_LENGTH {
        return BOUNCE_GRAVITY * time * time;
    }
    let (peak_time, peak) = if time < 2.0 / BOUNCE_LENGTH {
        (1.5, 0.75)
    } else if time < 2.5 / BOUNCE_LENGTH {
        (2.25, 0.9375)
    } else {
        (2.625, 0.984375)
    };
    let from_peak = time - peak_time / BOUNCE_LENGTH;
    fmaf(BOUNCE_GRAVITY, from_peak * from_peak, peak)
}
