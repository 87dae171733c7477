//! Motion under a steady acceleration and linear drag, in closed form.

use glam::Vec3A;

/// How a stretch of time turns a velocity and an acceleration into a move and a new velocity.
#[derive(Clone, Copy)]
pub struct Flight {
    /// The part of the velocity that drag leaves.
    kept: f32,
    /// The integral of `kept` over the time.
    coasted: f32,
    /// The integral of `coasted` over the time.
    fallen: f32,
}

impl Flight {
    #[inline]
    pub fn new(drag: f32, time: f32) -> Self {
        if drag == 0.0 {
            Self { kept: 1.0, coasted: time, fallen: time * time / 2.0 }
        } else {
            Self::dragged(drag, time)
        }
    }

    fn dragged(drag: f32, time: f32) -> Self {
        let (drag, time) = (f64::from(drag), f64::from(time));
        let lost = -(-drag * time).exp_m1();
        // The difference below cancels to nothing under a slight drag, where its series serves.
        let series = time * time * (0.5 - drag * time / 6.0);
        let fallen = if drag * time < 1e-4 { series } else { (time - lost / drag) / drag };
        Self { kept: (1.0 - lost) as f32, coasted: (lost / drag) as f32, fallen: fallen as f32 }
    }

    #[inline]
    pub fn delta(&self, velocity: Vec3A, acceleration: Vec3A) -> Vec3A {
        velocity * self.coasted + acceleration * self.fallen
    }

    #[inline]
    pub fn velocity(&self, velocity: Vec3A, acceleration: Vec3A) -> Vec3A {
        velocity * self.kept + acceleration * self.coasted
    }

    /// How long a steady `braking` takes to stop something that goes at `speed`.
    pub fn time_to_stop(drag: f32, speed: f32, braking: f32) -> f32 {
        let (drag, plain) = (f64::from(drag), f64::from(speed) / f64::from(braking));
        (if drag == 0.0 { plain } else { (drag * plain).ln_1p() / drag }) as f32
    }
}
