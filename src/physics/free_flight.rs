//! The fast path for bodies with nothing in their way: one tick of gravity and drag, with no test for collisions.

use glam::Vec3A;

use crate::base::Flight;
use crate::scene::Body;

/// Integrates any number of bodies through the same tick.
pub struct FreeFlight {
    gravity: Vec3A,
    /// The length of the tick, in seconds.
    dt: f32,
    /// The drag that `flight` was computed for. Bodies that were made together mostly share one, so it is cached.
    cached_drag: f32,
    flight: Flight,
}

impl FreeFlight {
    pub fn new(gravity: Vec3A, dt: f32) -> Self {
        Self { gravity, dt, cached_drag: 0.0, flight: Flight::new(0.0, dt) }
    }

    /// Updates a body's velocity and returns its new position. A body whose numbers would overflow stays as it is.
    #[inline]
    pub fn integrate(&mut self, body: &mut Body, position: Vec3A) -> Vec3A {
        if body.drag != self.cached_drag {
            self.cached_drag = body.drag;
            self.flight = Flight::new(body.drag, self.dt);
        }

        let velocity = Vec3A::from(body.velocity);
        let acceleration = self.gravity * body.gravity_scale;
        let new_position = position + self.flight.displacement(velocity, acceleration);
        let new_velocity = self.flight.velocity(velocity, acceleration);

        let is_finite = (new_position.is_finite_mask() & new_velocity.is_finite_mask()).all();
        if !is_finite {
            return position;
        }
        body.velocity = new_velocity.into();
        new_position
    }
}
