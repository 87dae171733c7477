//! The dynamics of one body: how gravity, drag, Coulomb friction and restitution change its velocity.
//!
//! Nothing here knows of shapes or positions. `body.rs` finds each impact, and calls this file to get the new velocity.
//!
//! A *plane* is the surface of a solid where the body is pressed against it, and a *crease* is the line where two
//! planes meet. *Clipping* a vector removes the part of it that points into the planes.

use glam::Vec3A;

use super::numeric::limit_components;
use super::planes::{PARALLEL_FRACTION, Plane, Planes, clip_to_planes};
use super::proxy::ProxyId;
use crate::base::{Bounded, Flight};
use crate::scene::Body;

/// The largest speed (m/s) and the largest acceleration (m/s²). It keeps their squares finite.
pub const MAX_RATE: f32 = 1e12;

/// The least speed at which a body bounces off a surface, in metres a second. Below it, the body slides instead.
const MIN_BOUNCE_SPEED: f32 = 0.01;

/// The state of a body as it moves through one tick. Vectors are in world space.
pub struct Motion<'a> {
    pub body: &'a Body,
    /// The scene's gravity times the body's gravity scale.
    pub gravity: Vec3A,
    /// The velocity, which is relative to the ground while the body has one.
    pub velocity: Vec3A,
    /// The solid that the body stood on when the tick began.
    pub ground: Option<ProxyId>,
    /// The surfaces that the body is sliding on.
    pub planes: Planes,
}

/// The constant acceleration that acts on a body until it next hits something or stops. Drag is not part of it.
pub struct Forces {
    pub acceleration: Vec3A,
    /// The seconds until friction stops the body, or infinity if it never does.
    pub time_to_stop: f32,
}

/// What a body does after an impact.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Response {
    /// It leaves the surface again.
    Bounce,
    /// It stays on the surface.
    Slide,
}

impl Motion<'_> {
    /// Adds up gravity, the support of the planes, and friction.
    pub fn forces(&self) -> Forces {
        // The planes support part of gravity. That part is the normal force, and friction is proportional to it.
        let unsupported = clip_to_planes(self.gravity, &self.planes);
        let normal_force = (self.gravity - unsupported).length();
        let friction = (self.body.friction * normal_force).at_most(MAX_RATE);
        if friction == 0.0 {
            return Forces { acceleration: unsupported, time_to_stop: f32::INFINITY };
        }

        // Static friction: a body at rest starts to slide only if gravity pulls it along the slope harder than friction
        // holds it.
        let (heading, speed) = self.velocity.normalize_and_length();
        if speed == 0.0 {
            let excess_pull = (unsupported.length() - friction).at_least(0.0);
            return Forces { acceleration: unsupported.normalize_or_zero() * excess_pull, time_to_stop: f32::INFINITY };
        }

        // Kinetic friction acts against the velocity. On a steep enough slope gravity wins, and the body never stops.
        let deceleration = friction - unsupported.dot(heading);
        let time_to_stop =
            if deceleration > 0.0 { Flight::time_to_stop(self.body.drag, speed, deceleration) } else { f32::INFINITY };
        Forces { acceleration: unsupported - heading * friction, time_to_stop }
    }

    /// Changes the velocity for an impact on one surface, with restitution and friction. Returns whether the body
    /// bounces or slides.
    ///
    /// `surface_speed` is how fast the surface itself moves along its `normal`, and `dt` is the length of the tick.
    pub fn apply_impulse(&mut self, normal: Vec3A, surface_speed: f32, dt: f32) -> Response {
        // Along the normal, the body rebounds at the speed of the impact times its `bounce`.
        let outward_before = self.velocity.dot(normal);
        let closing_speed = (surface_speed - outward_before).at_least(0.0);
        let rebound_speed = closing_speed * self.body.bounce;

        // A body that leaves the surface at this speed lands again after exactly one tick. A shorter hop than that
        // becomes a slide, so that a bouncing body comes to rest.
        let one_tick_hop_speed = -self.gravity.dot(normal) * dt / 2.0;
        let min_rebound_speed = one_tick_hop_speed.at_least(MIN_BOUNCE_SPEED);
        let response = if rebound_speed > min_rebound_speed { Response::Bounce } else { Response::Slide };
        let outward_after = match response {
            Response::Bounce => surface_speed + rebound_speed,
            // Only a bounce passes the surface's own speed on to the body.
            Response::Slide => outward_before.at_least(0.0),
        };

        // Along the surface, friction takes away speed in proportion to the impulse along the normal.
        let tangent_before = self.velocity - normal * outward_before;
        let (heading, speed_before) = tangent_before.normalize_and_length();
        let normal_impulse = (outward_after - outward_before).at_least(0.0);
        let speed_after = (speed_before - self.body.friction * normal_impulse).at_least(0.0);

        // After a head-on impact, all that is left along the surface is rounding error. It must not become a drift.
        let is_rounding_error = speed_before < 1e-6 * outward_before.abs();
        let tangent_after = if is_rounding_error {
            Vec3A::ZERO
        } else if speed_after == speed_before {
            // Friction took nothing. Rebuilding the vector from `heading` would only add rounding error.
            tangent_before
        } else {
            heading * speed_after
        };
        self.velocity = limit_components(tangent_after + normal * outward_after, MAX_RATE);
        response
    }

    /// Updates the velocity and `planes` after the body has hit `plane`. The new velocity points into none of the
    /// planes that the body goes on sliding on.
    pub fn hit_plane(&mut self, plane: Plane, surface_speed: f32, dt: f32) {
        let velocity_before = self.velocity;
        if self.apply_impulse(plane.normal, surface_speed, dt) == Response::Slide {
            self.planes.push(plane);
            self.slide_on_all_planes(velocity_before, plane.normal);
        }
        self.settle_in_crease();

        // The body has left any plane that its new velocity is not parallel to.
        let velocity = self.velocity;
        let tolerance = PARALLEL_FRACTION * velocity.length();
        self.planes.retain(|plane| velocity.dot(plane.normal).abs() <= tolerance);
        self.velocity = clip_to_planes(velocity, &self.planes);
    }

    /// Corrects the velocity after `apply_impulse`, which considered only the newest plane, whose normal is `normal`.
    ///
    /// In a corner, sliding along that one plane could lead into another. So this clips the velocity from before the
    /// impact to all the planes at once, and then subtracts the speed that the impact lost to friction.
    fn slide_on_all_planes(&mut self, velocity_before: Vec3A, normal: Vec3A) {
        let speed_without_friction = velocity_before.reject_from_normalized(normal).length();
        let lost_to_friction = (speed_without_friction - self.velocity.length()).at_least(0.0);

        self.velocity = clip_to_planes(velocity_before, &self.planes);
        if self.body.friction > 0.0 {
            self.velocity = self.velocity.move_towards(Vec3A::ZERO, lost_to_friction);
        }
    }

    /// Stops a slow body from rocking between its last two planes, as it would in a V-shaped groove. Only its speed
    /// along their crease is kept. The rocking would otherwise get ever fainter, but never end.
    fn settle_in_crease(&mut self) {
        /// Two planes form a crease only if the sine of the angle between them is at least this (about 6 degrees).
        const MIN_SINE: f32 = 0.1;
        /// A speed along the crease below this, in metres a second, becomes zero.
        const STOP_SPEED: f32 = 1e-5;

        let [.., first, second] = self.planes[..] else {
            return;
        };
        let is_barely_rocking = self.velocity.dot(first.normal).abs() < MIN_BOUNCE_SPEED
            && self.velocity.dot(second.normal).abs() < MIN_BOUNCE_SPEED;
        let (crease, sine) = first.normal.cross(second.normal).normalize_and_length();
        if is_barely_rocking && sine >= MIN_SINE {
            let speed = self.velocity.dot(crease);
            self.velocity = if speed.abs() < STOP_SPEED { Vec3A::ZERO } else { crease * speed };
        }
    }

    /// Returns the seconds, up to `max_time`, that the body's trajectory takes to reach a plane. It uses bisection.
    ///
    /// `plane_offset` is the signed distance from the body to the plane along `normal`, in metres. The normal points
    /// toward the body, so a plane that is 2 m away has an offset of -2.
    pub fn time_to_reach_plane(&self, acceleration: Vec3A, max_time: f32, normal: Vec3A, plane_offset: f32) -> f32 {
        /// Each iteration halves the interval, and an `f32` has 24 bits of precision.
        const ITERATIONS: usize = 24;

        // A body that is on the plane hits it at once, unless it is moving away and has first to fall back.
        let is_on_plane = plane_offset == 0.0;
        if is_on_plane && self.velocity.dot(normal) <= 0.0 {
            return 0.0;
        }

        let mut before_crossing = 0.0;
        let mut after_crossing = max_time;
        for _ in 0..ITERATIONS {
            let time = (before_crossing + after_crossing) / 2.0;
            let delta = Flight::new(self.body.drag, time).displacement(self.velocity, acceleration);
            if delta.dot(normal) > plane_offset {
                before_crossing = time;
            } else {
                after_crossing = time;
            }
        }
        after_crossing
    }
}
