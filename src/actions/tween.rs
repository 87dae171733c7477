//! The steps that move an entity.

use glam::Vec3;

use super::Ease;
use super::leg::Leg;
use super::program::{Channel, Goal, Kind, Motion, Pace};
use super::walk::{Halt, Node, Phase, Progress, Walk};
use crate::base::Entity;
use crate::world::facing;

impl Pace {
    fn duration(self, distance: f64) -> f64 {
        match self {
            Self::Duration(seconds) => seconds,
            Self::Speed(speed) => distance / speed,
        }
    }
}

fn point_of(node: &Node) -> Vec3 {
    if let Kind::Point(point) = node.step.kind { point } else { node.from }
}

/// Whether several of a parallel's parts move the position, and all by `move_by`.
pub(super) fn has_only_relative_moves(mut parts: &[Node]) -> bool {
    let moves = |node: &&Node| node.step.channels() & Channel::Position.bit() != 0;
    let is_relative = |node: &Node| matches!(node.step.kind, Kind::Tween { goal: Goal::By(_), .. });
    if !parts.iter().filter(moves).all(is_relative) {
        return false;
    }
    let mut moving = 0;
    while let Some(first) = parts.first() {
        let (part, rest) = parts.split_at(first.step.size as usize);
        moving += usize::from(part.iter().any(|node| moves(&node)));
        parts = rest;
    }
    moving > 1
}

impl Walk<'_> {
    /// A tween keeps its ends when it is played backward, and only its time runs the other way.
    pub(super) fn tween(
        &mut self,
        at: usize,
        begins: bool,
        backward: bool,
        channel: Channel,
        goal: Goal,
        motion: Motion,
    ) -> Option<f64> {
        if let (true, Channel::Position, Goal::By(delta)) = (self.adds_up, channel, goal) {
            return self.add_move(at, begins, backward, delta, motion);
        }
        if begins {
            let (present, node) = (channel.read(self.world, self.entity), &mut self.nodes[at]);
            match goal {
                Goal::By(delta) if backward && present != node.to => node.from = present - delta,
                _ if backward => {}
                Goal::To(to) => node.to = to,
                Goal::By(delta) => node.to = present + delta,
            }
            *(if backward { &mut node.to } else { &mut node.from }) = present;
            node.span = motion.pace.duration(node.from.as_dvec3().distance(node.to.as_dvec3()));
            let heading = node.to - node.from;
            self.face(motion.face && channel == Channel::Position, if backward { -heading } else { heading });
        }
        let Node { time: start, span: duration, from, to, .. } = self.nodes[at];
        if let Some(end) = self.reached(start + duration) {
            channel.write(self.world, self.entity, if backward { from } else { to });
            return Some(end);
        }
        channel.write(self.world, self.entity, from + (to - from) * motion.ease.at(self.fraction(at, backward)));
        self.goes_on(Leg::tween(self.entity, channel, [from, to], start..start + duration, motion.ease, backward))
    }

    /// Adds what it has gained since the last walk, and so leaves its neighbours' share. `from` is the gain so far.
    fn add_move(&mut self, at: usize, begins: bool, backward: bool, delta: Vec3, motion: Motion) -> Option<f64> {
        let (first, last) = if backward { (delta, Vec3::ZERO) } else { (Vec3::ZERO, delta) };
        if begins {
            self.nodes[at].from = first;
            self.nodes[at].span = motion.pace.duration(delta.as_dvec3().length());
            self.face(motion.face, last - first);
        }
        let end = self.reached(self.nodes[at].time + self.nodes[at].span);
        let gain = if end.is_some() { last } else { delta * motion.ease.at(self.fraction(at, backward)) };
        let position = Channel::Position.read(self.world, self.entity) + (gain - self.nodes[at].from);
        Channel::Position.write(self.world, self.entity, position);
        self.nodes[at].from = gain;
        end.or_else(|| self.goes_on(Leg::DUE))
    }

    fn fraction(&self, at: usize, backward: bool) -> f32 {
        let done = ((self.clock - self.nodes[at].time) / self.nodes[at].span).clamp(0.0, 1.0) as f32;
        if backward { 1.0 - done } else { done }
    }

    fn face(&mut self, wanted: bool, heading: Vec3) {
        if wanted && let Some(euler) = facing(heading.with_y(0.0)) {
            self.world.set_rotation(self.entity, self.world.rotation(self.entity).with_y(euler.y));
        }
    }

    pub(super) fn along(&mut self, at: usize, begins: bool, backward: bool, motion: Motion) -> Option<f64> {
        let last = at + self.nodes[at].step.size as usize - 1;
        if begins && !backward {
            self.nodes[at].from = self.world.position(self.entity);
            let mut length = 0.0;
            for point in at + 1..=last {
                length += point_of(&self.nodes[point - 1]).as_dvec3().distance(point_of(&self.nodes[point]).as_dvec3());
                self.nodes[point].span = length;
            }
            self.nodes[at].span = if last == at { 0.0 } else { motion.pace.duration(length) };
        }
        if let Some(end) = self.reached(self.nodes[at].time + self.nodes[at].span) {
            self.world.steer(self.entity, point_of(&self.nodes[if backward { at } else { last }]));
            self.nodes[at + 1..=last].iter_mut().for_each(|point| point.phase = Phase::Done);
            return Some(end);
        }
        let distance = f64::from(motion.ease.at(self.fraction(at, backward))) * self.nodes[last].span;
        let ahead = at + 1 + self.nodes[at + 1..last].partition_point(|point| point.span <= distance);
        let behind = if ahead == at + 1 { 0.0 } else { self.nodes[ahead - 1].span };
        let (from, to) = (point_of(&self.nodes[ahead - 1]), point_of(&self.nodes[ahead]));
        let position = from + (to - from).normalize_or_zero() * (distance - behind) as f32;
        Channel::Position.write(self.world, self.entity, position);
        self.face(motion.face, if backward { from - to } else { to - from });
        if motion.ease != Ease::Linear || backward {
            return self.goes_on(Leg::DUE);
        }
        // At an even pace, each stretch of the path is a plain tween.
        let time_at = |distance: f64| self.nodes[at].time + self.nodes[at].span * distance / self.nodes[last].span;
        let times = time_at(behind)..time_at(self.nodes[ahead].span);
        self.goes_on(Leg::tween(self.entity, Channel::Position, [from, to], times, Ease::Linear, false))
    }

    pub(super) fn follow(
        &mut self,
        at: usize,
        begins: bool,
        target: Entity,
        speed: f64,
        stop_at: Option<f32>,
        face: bool,
    ) -> Progress {
        if !self.world.is_alive(target) {
            return Err(Halt::TargetGone);
        }
        let Some(dt) = self.take_time(at, begins).or(self.finishing.then_some(0.0)) else {
            return Ok(self.goes_on(Leg::DUE));
        };
        let here = self.world.position(self.entity);
        let there = self.world.in_parent_space(self.entity, self.world.world_position(target)).unwrap_or(here);
        let stop = there + (here - there).clamp_length_max(stop_at.unwrap_or(0.0));
        let needed = f64::from(here.distance(stop)) / speed;
        let arrives = needed <= dt || self.finishing;
        let position = if arrives { stop } else { here.lerp(stop, (dt / needed) as f32) };
        Channel::Position.write(self.world, self.entity, position);
        self.face(face, there - here);
        if !(self.finishing || arrives && stop_at.is_some()) {
            return Ok(self.goes_on(Leg::DUE));
        }
        // One that was there already uses up the tick, so that a loop of it keeps its distance.
        Ok(Some(if needed > 1e-4 { self.clock - (dt - needed).max(0.0) } else { self.clock }))
    }
}
