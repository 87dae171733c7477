//! Motion under a constant acceleration and linear drag, for bodies and particles.
//!
//! It solves `dv/dt = acceleration - drag * v` in closed form, so the result does not depend on the size of a step.

use glam::Vec3A;

/// Below this value of `drag * time`, the exact formula loses its precision and a Taylor series takes its place.
const SERIES_THRESHOLD: f64 = 1e-4;

/// The factors that advance a motion by one length of time under one drag. They serve any velocity and acceleration.
#[derive(Clone, Copy)]
pub struct Flight {
    /// The fraction of the velocity that is left after drag: `exp(-drag * time)`.
    decay: f32,
    /// The integral of `decay` over the time. Without drag it is `time`.
    decay_integral: f32,
    /// The integral of `decay_integral` over the time. Without drag it is `time² / 2`.
    decay_double_integral: f32,
}

impl Flight {
    /// Computes the factors for `time` seconds. `drag` is per second.
    #[inline]
    pub fn new(drag: f32, time: f32) -> Self {
        if drag == 0.0 {
            Self { decay: 1.0, decay_integral: time, decay_double_integral: time * time / 2.0 }
        } else {
            Self::with_drag(f64::from(drag), f64::from(time))
        }
    }

    fn with_drag(drag: f64, time: f64) -> Self {
        let lost_fraction = -libm::expm1(-drag * time);
        let integral = lost_fraction / drag;
        let double_integral = if drag * time < SERIES_THRESHOLD {
            time * time * (0.5 - drag * time / 6.0)
        } else {
            (time - integral) / drag
        };
        Self {
            decay: (1.0 - lost_fraction) as f32,
            decay_integral: integral as f32,
            decay_double_integral: double_integral as f32,
        }
    }

    /// Returns the change in position over the time, for something that starts at `velocity`.
    #[inline]
    pub fn displacement(&self, velocity: Vec3A, acceleration: Vec3A) -> Vec3A {
        velocity * self.decay_integral + acceleration * self.decay_double_integral
    }

    /// Returns the velocity at the end of the time, for something that starts at `velocity`.
    #[inline]
    pub fn velocity(&self, velocity: Vec3A, acceleration: Vec3A) -> Vec3A {
        velocity * self.decay + acceleration * self.decay_integral
    }

    /// Returns the seconds that drag and the constant deceleration `braking` take to stop something moving at `speed`.
    pub fn time_to_stop(drag: f32, speed: f32, braking: f32) -> f32 {
        let drag = f64::from(drag);
        let time_without_drag = f64::from(speed) / f64::from(braking);
        let time = if drag == 0.0 { time_without_drag } else { libm::log1p(drag * time_without_drag) / drag };
        time as f32
    }
}
