use glam::Vec3A;

use crate::base::Flight;
use crate::scene::Body;

/// Flies bodies through one tick with nothing in their way.
pub struct FreeFlight {
    gravity: Vec3A,
    dt: f32,
    /// Bodies that are made together mostly have the same drag, so the last one's is kept.
    drag: f32,
    flight: Flight,
}

impl FreeFlight {
    pub fn new(gravity: Vec3A, dt: f32) -> Self {
        Self { gravity, dt, drag: 0.0, flight: Flight::new(0.0, dt) }
    }

    /// Updates the velocity and gives the new position. A body whose numbers would overflow stays as it is.
    #[inline]
    pub fn fly(&mut self, body: &mut Body, position: Vec3A) -> Vec3A {
        if body.drag != self.drag {
            (self.drag, self.flight) = (body.drag, Flight::new(body.drag, self.dt));
        }
        let (before, acceleration) = (body.velocity.into(), self.gravity * body.gravity_scale);
        let (next, velocity) =
            (position + self.flight.delta(before, acceleration), self.flight.velocity(before, acceleration));
        if !(next.is_finite_mask() & velocity.is_finite_mask()).all() {
            return position;
        }
        body.velocity = velocity.into();
        next
    }
}
