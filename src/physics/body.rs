//! One tick of a solid body among static solids: pushes, impacts, friction and rest.

use glam::Vec3A;
use smallvec::SmallVec;

use super::mover::{GRAZE, LONGEST_MOVE, Mover, Plane, Planes, SURFACES, constrain, tame};
use super::sweep::{Impact, slop, sweep};
use super::volume::REACH;
use crate::base::Flight;
use crate::scene::Body;

/// A rebound slower than this, in metres a second, is none.
const FAINTEST_BOUNCE: f32 = 0.01;
/// Speeds and accelerations are cut to this, so that their squares stay finite.
const FASTEST: f32 = 1e12;

struct Motion<'a> {
    body: &'a Body,
    gravity: Vec3A,
    /// Relative to the ground, while it has one.
    velocity: Vec3A,
    ground: Option<u32>,
    /// The surfaces that it slides on.
    planes: Planes,
}

impl Motion<'_> {
    /// The acceleration that the planes and friction leave, and the time after which friction stops the body.
    fn acceleration(&self) -> (Vec3A, f32) {
        let free = constrain(self.gravity, &self.planes);
        let grip = (self.body.friction * (self.gravity - free).length()).min(FASTEST);
        if grip == 0.0 {
            return (free, f32::INFINITY);
        }
        let (heading, speed) = self.velocity.normalize_and_length();
        if speed == 0.0 {
            return (free.normalize_or_zero() * (free.length() - grip).max(0.0), f32::INFINITY);
        }
        let braking = grip - free.dot(heading);
        let stop = if braking > 0.0 { Flight::time_to_stop(self.body.drag, speed, braking) } else { f32::INFINITY };
        (free - heading * grip, stop)
    }

    /// Answers an impact on a surface that comes at it with `surface_speed`. False if the body does not rebound.
    fn rebound(&mut self, normal: Vec3A, surface_speed: f32, dt: f32) -> bool {
        let outward = self.velocity.dot(normal);
        let closing = (surface_speed - outward).max(0.0);
        let rebound = closing * self.body.bounce;
        // A hop that would be over in about a tick is where bouncing ends.
        let bounces = rebound > FAINTEST_BOUNCE.max(-self.gravity.dot(normal) * dt / 2.0);
        let after = if bounces { surface_speed + rebound } else { outward.max(0.0) };
        let (heading, speed) = (self.velocity - normal * outward).normalize_and_length();
        let slowed = (speed - self.body.friction * (after - outward).max(0.0)).max(0.0);
        let sideways = if slowed == speed { self.velocity - normal * outward } else { heading * slowed };
        let is_noise = speed < 1e-6 * outward.abs();
        self.velocity = tame(if is_noise { Vec3A::ZERO } else { sideways } + normal * after, FASTEST);
        bounces
    }

    /// Between two planes a body would rock from one to the other for ever, ever more faintly.
    fn settle_in_groove(&mut self) {
        if let [.., first, second] = self.planes[..]
            && [first, second].iter().all(|plane| self.velocity.dot(plane.normal).abs() < FAINTEST_BOUNCE)
            && let (crease, 0.1..) = first.normal.cross(second.normal).normalize_and_length()
        {
            let speed = self.velocity.dot(crease);
            self.velocity = if speed.abs() < 1e-5 { Vec3A::ZERO } else { crease * speed };
        }
    }

    /// When, within `time`, the body has come `depth` along `normal`, on its way in.
    fn time_of(&self, acceleration: Vec3A, time: f32, normal: Vec3A, depth: f32) -> f32 {
        if depth == 0.0 && self.velocity.dot(normal) <= 0.0 {
            return 0.0;
        }
        let (mut early, mut late) = (0.0, time);
        for _ in 0..24 {
            let middle = (early + late) / 2.0;
            let is_short = Flight::new(self.body.drag, middle).delta(self.velocity, acceleration).dot(normal) > depth;
            if is_short {
                early = middle;
            } else {
                late = middle;
            }
        }
        late
    }
}

impl Mover<'_> {
    /// True if the body is now at rest.
    pub fn step_body(&mut self, body: &mut Body, gravity: Vec3A) -> bool {
        let (gravity, start) = (tame(gravity * body.gravity_scale, FASTEST), self.volume.centre);
        let up = (-gravity).normalize_or(Vec3A::Y);
        let velocity = tame(body.velocity.into(), FASTEST);
        self.look_along(tame(Flight::new(body.drag, self.dt).delta(velocity, gravity), LONGEST_MOVE));
        let had_ground = self.contacts.footing.is_some();
        let mut motion = Motion { body, gravity, velocity, ground: self.ride(), planes: Planes::new() };
        self.let_go();
        let is_disturbed = self.yield_to_solids(&mut motion);
        self.escape();
        if had_ground {
            let sinking = -GRAZE * motion.velocity.length();
            let below = self.surface_below(up, motion.velocity);
            motion.planes.extend(below.filter(|plane| motion.velocity.dot(plane.normal) >= sinking));
            motion.velocity = constrain(motion.velocity, &motion.planes);
        }
        self.fly(&mut motion);

        let velocity = motion.velocity;
        let is_still = velocity == Vec3A::ZERO && self.volume.centre.abs_diff_eq(start, 1e-7);
        // A body that has only come near the ground has yet to land.
        let has_landed = |plane: &Plane| velocity.dot(plane.normal) >= -GRAZE * velocity.length();
        let ground = self.surface_below(up, velocity).filter(has_landed);
        self.let_go();
        if let Some(plane) = ground {
            self.touch(plane.solid, plane.normal, 0.0);
        }
        self.stand_on(ground);
        body.velocity = (velocity + 0.0).into();
        is_still && !is_disturbed
    }

    /// How far a solid has gone in this tick, as seen from the body's ground.
    fn travel_past_ground(&self, solid: u32, motion: &Motion) -> Vec3A {
        self.colliders[solid].travel() - motion.ground.map_or(Vec3A::ZERO, |ground| self.colliders[ground].travel())
    }

    /// Lets the solids that have moved push it. True if any is near.
    fn yield_to_solids(&mut self, motion: &mut Motion) -> bool {
        self.look_along(Vec3A::ZERO);
        let movers = self.near.iter().filter(|&&id| self.colliders[id].travel() != Vec3A::ZERO);
        let is_disturbed = movers.clone().next().is_some();
        let pushes = movers.filter(|&&id| motion.ground != Some(id)).filter_map(|&id| {
            // What moves with the body's ground, as the wall of a lift does, has nothing to push.
            let (solid, travel) = (&self.colliders[id].volume, self.travel_past_ground(id, motion));
            let impact =
                sweep(&self.volume.at(self.volume.centre + travel), -travel, solid, slop(&self.volume, solid))?;
            let pushes = self.colliders[id].can_stop(&self.volume) && self.colliders[id].has_face(impact.normal);
            pushes.then_some((id, impact, travel.dot(impact.normal)))
        });
        // A body that has just appeared was not there to be run over.
        let most = if self.world.has_jumped(self.colliders[self.id].entity) { 0 } else { SURFACES };
        for (solid, Impact { touch, normal, .. }, advance) in pushes.take(most).collect::<SmallVec<[_; SURFACES]>>() {
            self.glide(normal * advance * (1.0 - touch as f32), &[solid]);
            let closing = advance / self.dt - motion.velocity.dot(normal);
            self.touch(solid, normal, closing);
            if closing > 0.0 {
                motion.rebound(normal, (advance / self.dt).min(FASTEST), self.dt);
            }
        }
        is_disturbed
    }

    /// Follows the body's curve from one impact to the next. Each stretch is swept along its chord.
    fn fly(&mut self, motion: &mut Motion) {
        // `owed` is how far along the surface the curve was from the chord at the last impact.
        let (mut left, mut owed) = (self.dt, Vec3A::ZERO);
        for _ in 0..SURFACES {
            let (acceleration, stop) = motion.acceleration();
            let time = left.min(stop);
            let flight = Flight::new(motion.body.drag, time);
            let delta = tame(flight.delta(motion.velocity, acceleration) + owed, LONGEST_MOVE);

            let Some((solid, Impact { touch, normal, .. })) = self.first_impact(delta, &motion.planes, &[]) else {
                self.advance(delta, 1.0);
                let velocity = tame(flight.velocity(motion.velocity, acceleration), FASTEST);
                let has_stopped =
                    stop <= left || (acceleration == Vec3A::ZERO && motion.body.drag > 0.0 && velocity.length() < 1e-6);
                motion.velocity = if has_stopped { Vec3A::ZERO } else { velocity };
                (left, owed) = (left - time, Vec3A::ZERO);
                if left > 0.0 {
                    continue;
                }
                return;
            };
            self.advance(delta, touch);
            let gone = delta * touch as f32;
            let elapsed = motion.time_of(acceleration, time, normal, gone.dot(normal));
            let flight = Flight::new(motion.body.drag, elapsed);
            owed = (flight.delta(motion.velocity, acceleration) + owed - gone).reject_from_normalized(normal);
            motion.velocity = tame(flight.velocity(motion.velocity, acceleration), FASTEST);
            left -= elapsed;
            self.drop_planes_behind(&mut motion.planes, gone);
            self.strike(motion, Plane { solid, normal });
            owed = constrain(tame(owed, REACH), &motion.planes);
        }
    }

    fn strike(&mut self, motion: &mut Motion, plane: Plane) {
        let surface_speed =
            (self.travel_past_ground(plane.solid, motion).dot(plane.normal) / self.dt).clamp(-FASTEST, FASTEST);
        let before = motion.velocity;
        self.touch(plane.solid, plane.normal, surface_speed - before.dot(plane.normal));

        if !motion.rebound(plane.normal, surface_speed, self.dt) {
            motion.planes.push(plane);
            // Projecting on one plane after another would leak out of a corner, so all are met at once.
            let (sliding, unslowed) = (constrain(before, &motion.planes), before.reject_from_normalized(plane.normal));
            let lost = (unslowed.length() - motion.velocity.length()).max(0.0);
            motion.velocity =
                if motion.body.friction > 0.0 { sliding.move_towards(Vec3A::ZERO, lost) } else { sliding };
        }
        motion.settle_in_groove();
        let (velocity, noise) = (motion.velocity, GRAZE * motion.velocity.length());
        motion.planes.retain(|plane| velocity.dot(plane.normal).abs() <= noise);
        motion.velocity = constrain(velocity, &motion.planes);
    }
}
