//! Moves a solid body through one tick among the static solids: it is carried, pushed, and then flies or slides.
//!
//! This file finds what the body hits and when. `motion.rs` works out how each impact changes the velocity. A *plane*
//! is a surface that the body is pressed against, and the *ground* is the solid that it stands on.

use glam::Vec3A;
use smallvec::SmallVec;

use super::motion::{Forces, MAX_RATE, Motion};
use super::mover::{MAX_MOVE, Mover, SKIP_NONE, WHOLE_MOVE};
use super::numeric::{limit_components, slop, without_negative_zero};
use super::planes::{MAX_IMPACTS, PARALLEL_FRACTION, Plane, Planes, clip_to_planes};
use super::proxy::ProxyId;
use super::sweep::{Impact, sweep};
use super::volume::WORLD_LIMIT;
use crate::base::{Bounded, Flight};
use crate::scene::Body;

/// A body that moves no more than this in a tick, in metres, has not moved.
const REST_DISTANCE: f32 = 1e-7;
/// A body with drag and no other force on it stops below this speed, in metres a second. Drag alone would slow it for
/// ever without stopping it.
const DRAG_STOP_SPEED: f32 = 1e-6;

/// Whether a body needs to be moved in the next tick too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activity {
    Moving,
    AtRest,
}

/// A moving static solid that has run into the body in this tick.
struct Push {
    solid: ProxyId,
    impact: Impact,
    /// How far the solid moved along the impact's normal in the whole tick, in metres.
    distance: f32,
}

impl Mover<'_> {
    /// Moves a body through one tick under the scene's `gravity`, and updates its velocity.
    pub fn step_body(&mut self, body: &mut Body, gravity: Vec3A) -> Activity {
        let start = self.volume.centre;
        let gravity = limit_components(gravity * body.gravity_scale, MAX_RATE);
        let up = (-gravity).normalize_or(Vec3A::Y);
        let velocity = limit_components(body.velocity.into(), MAX_RATE);

        // Find the solids along the flight that the body would take if nothing were in its way. That one search usually
        // serves the whole tick.
        let expected_delta = Flight::new(body.drag, self.dt).displacement(velocity, gravity);
        self.gather_along(limit_components(expected_delta, MAX_MOVE));

        // First come the moves that other solids force on the body.
        let had_ground = self.contacts.ground.is_some();
        let ground = self.follow_ground();
        let mut motion = Motion { body, gravity, velocity, ground, planes: Planes::new() };
        self.drop_ended_contacts();
        let is_near_moving_solid = self.is_near_moving_solid();
        if is_near_moving_solid {
            self.take_pushes(&mut motion);
        }
        self.depenetrate();

        // Then the body moves by its own velocity, along the ground if it is still on that.
        if had_ground {
            if let Some(plane) = self.find_supporting_ground(up, motion.velocity) {
                motion.planes.push(plane);
            }
            motion.velocity = clip_to_planes(motion.velocity, &motion.planes);
        }
        self.follow_trajectory(&mut motion);

        let velocity = motion.velocity;
        self.update_ground(up, velocity);
        body.velocity = without_negative_zero(velocity).into();

        // A body next to a moving solid stays awake, because that solid may push or carry it in the next tick.
        let is_still = velocity == Vec3A::ZERO && self.volume.centre.abs_diff_eq(start, REST_DISTANCE);
        if is_still && !is_near_moving_solid { Activity::AtRest } else { Activity::Moving }
    }

    /// Returns the ground, if the body rests or slides on it. A body that is still falling toward it has yet to land.
    fn find_supporting_ground(&mut self, up: Vec3A, velocity: Vec3A) -> Option<Plane> {
        let min_outward_speed = -PARALLEL_FRACTION * velocity.length();
        self.find_ground(up, velocity).filter(|plane| velocity.dot(plane.normal) >= min_outward_speed)
    }

    /// Records the body's ground and contacts at the end of the tick.
    fn update_ground(&mut self, up: Vec3A, velocity: Vec3A) {
        let ground = self.find_supporting_ground(up, velocity);
        self.drop_ended_contacts();
        if let Some(plane) = ground {
            // The body is resting on the ground, not falling onto it.
            let closing_speed = 0.0;
            self.add_contact(plane, closing_speed);
        }
        self.set_ground(ground);
    }

    /// Returns how far a solid has moved in this tick, as seen from the body's ground.
    fn relative_displacement(&self, solid: ProxyId, motion: &Motion) -> Vec3A {
        let displacement = self.colliders[solid].displacement();
        match motion.ground {
            Some(ground) => displacement - self.colliders[ground].displacement(),
            None => displacement,
        }
    }

    /// Gathers the solids around the body, and returns whether any of them has moved in this tick.
    fn is_near_moving_solid(&mut self) -> bool {
        self.gather_nearby();
        self.nearby.iter().any(|&id| self.colliders[id].displacement() != Vec3A::ZERO)
    }

    /// Lets the `nearby` solids that have run into the body push it ahead of them.
    fn take_pushes(&mut self, motion: &mut Motion) {
        // A body that spawned or teleported in this tick was not here while the solids moved, so none can have hit it.
        if self.world.has_teleported(self.colliders[self.id].entity) {
            return;
        }

        let pushes: SmallVec<[Push; MAX_IMPACTS]> =
            self.nearby.iter().filter_map(|&id| self.push_from(id, motion)).take(MAX_IMPACTS).collect();
        for Push { solid, impact, distance } in pushes {
            let normal = impact.normal;
            // The solid pushes the body for the part of its move that comes after they meet.
            let fraction_after_impact = 1.0 - impact.touch_time as f32;
            self.push(normal * distance * fraction_after_impact, solid);

            let surface_speed = distance / self.dt;
            let closing_speed = surface_speed - motion.velocity.dot(normal);
            self.add_contact(Plane { solid, normal }, closing_speed);
            if closing_speed > 0.0 {
                motion.apply_impulse(normal, surface_speed.at_most(MAX_RATE), self.dt);
            }
        }
    }

    /// Returns the push that a solid gives the body, if it has run into it in this tick.
    fn push_from(&self, id: ProxyId, motion: &Motion) -> Option<Push> {
        let solid = &self.colliders[id];
        if solid.displacement() == Vec3A::ZERO || motion.ground == Some(id) {
            return None;
        }

        // The sweep holds the solid still at its final position, and moves the body the opposite way instead. A solid
        // that moves with the body's ground, such as the wall of a lift, has no relative displacement and pushes
        // nothing.
        let displacement = self.relative_displacement(id, motion);
        let body_at_start = self.volume.moved_to(self.volume.centre + displacement);
        let impact = sweep(&body_at_start, -displacement, &solid.volume, slop(&self.volume, &solid.volume))?;
        if !solid.can_stop(&self.volume) || !solid.is_face_solid(impact.normal) {
            return None;
        }
        Some(Push { solid: id, impact, distance: displacement.dot(impact.normal) })
    }

    /// Follows the body's curved trajectory through the tick, from one impact to the next.
    ///
    /// The trajectory between two impacts is an arc, but a sweep must be straight. So the body is swept along the arc's
    /// *chord*: the straight line between its ends. The chord meets a surface at a slightly different point than the
    /// arc does. That difference is kept in `chord_error`, and added to the next sweep.
    fn follow_trajectory(&mut self, motion: &mut Motion) {
        let drag = motion.body.drag;
        let mut time_left = self.dt;
        let mut chord_error = Vec3A::ZERO;

        for _ in 0..MAX_IMPACTS {
            let Forces { acceleration, time_to_stop } = motion.forces();
            let duration = time_left.at_most(time_to_stop);
            let arc = Flight::new(drag, duration);
            let chord = limit_components(arc.displacement(motion.velocity, acceleration) + chord_error, MAX_MOVE);

            let Some((solid, impact)) = self.first_impact(chord, &motion.planes, SKIP_NONE) else {
                // The arc is clear. It ends with the tick, or earlier where friction stops the body.
                self.advance(chord, WHOLE_MOVE);
                let velocity = limit_components(arc.velocity(motion.velocity, acceleration), MAX_RATE);
                let is_stopped_by_friction = time_to_stop <= time_left;
                let is_stopped_by_drag =
                    acceleration == Vec3A::ZERO && drag > 0.0 && velocity.length() < DRAG_STOP_SPEED;
                motion.velocity = if is_stopped_by_friction || is_stopped_by_drag { Vec3A::ZERO } else { velocity };

                time_left -= duration;
                chord_error = Vec3A::ZERO;
                if time_left > 0.0 {
                    continue;
                }
                return;
            };

            // The body goes along the chord as far as the surface.
            let normal = impact.normal;
            self.advance(chord, impact.touch_time);
            let moved = chord * impact.touch_time as f32;

            // The time and the velocity of the impact come from the arc, at the moment when that reaches the same
            // surface.
            let elapsed = motion.time_to_reach_plane(acceleration, duration, normal, moved.dot(normal));
            let arc_to_impact = Flight::new(drag, elapsed);
            let intended = arc_to_impact.displacement(motion.velocity, acceleration) + chord_error;
            let error_along_surface = (intended - moved).reject_from_normalized(normal);
            motion.velocity = limit_components(arc_to_impact.velocity(motion.velocity, acceleration), MAX_RATE);
            time_left -= elapsed;

            self.drop_passed_planes(&mut motion.planes, moved);
            self.resolve_impact(motion, Plane { solid, normal });
            chord_error = clip_to_planes(limit_components(error_along_surface, WORLD_LIMIT), &motion.planes);
        }
    }

    /// Reports that the body has flown into a plane, and has it bounce or slide.
    fn resolve_impact(&mut self, motion: &mut Motion, plane: Plane) {
        let surface_distance = self.relative_displacement(plane.solid, motion).dot(plane.normal);
        let surface_speed = (surface_distance / self.dt).clamp(-MAX_RATE, MAX_RATE);
        self.add_contact(plane, surface_speed - motion.velocity.dot(plane.normal));
        motion.hit_plane(plane, surface_speed, self.dt);
    }
}
