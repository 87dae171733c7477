//! The part of the interpreter that handles the steps which change an entity: tweens, paths and follows.
//!
//! Positions are all in the space of the entity's parent. A *channel* is a field that actions move, such as the
//! position or the colour. A step plays *backward* in every second pass of a yoyo loop.
//!
//! A step that is still running leaves a `Segment`, which moves the entity in later ticks without the interpreter.
//! `Segment::EXPIRED` means that the step has no such fast path, and must be visited again in the next tick.

use glam::Vec3;

use super::interpreter::{Direction, Interpreter, Interrupt, Progress, Visit};
use super::node::{Node, Phase};
use super::program::{Follow, Goal, Motion, StepKind, Tween};
use super::segment::Segment;
use super::{Channel, Ease};
use crate::base::Bounded;
use crate::world::facing;

/// A follow step that needs no more than this many seconds to arrive counts as being there already.
const ALREADY_THERE_SECONDS: f64 = 1e-4;

/// Returns whether the moves in a parallel must add up, rather than overwrite each other. `descendants` are all the
/// nodes inside the parallel.
///
/// That is so if two or more of its children move the position, and every such move is relative, as `move_by` is.
pub(super) fn has_additive_moves(descendants: &[Node]) -> bool {
    let all_relative = descendants.iter().filter(|node| moves_position(node)).all(is_relative_tween);
    if !all_relative {
        return false;
    }

    let mut moving_children = 0;
    let mut remaining = descendants;
    while let Some(child) = remaining.first() {
        let (subtree, rest) = remaining.split_at(child.size());
        if subtree.iter().any(moves_position) {
            moving_children += 1;
        }
        remaining = rest;
    }
    moving_children > 1
}

fn moves_position(node: &Node) -> bool {
    node.step.channels().contains(Channel::Position)
}

fn is_relative_tween(node: &Node) -> bool {
    matches!(node.step.kind, StepKind::Tween(Tween { goal: Goal::By(_), .. }))
}

impl Interpreter<'_> {
    /// Advances a tween. One that plays backward keeps its `from` and `to`, and its progress runs from 1 down to 0.
    pub(super) fn advance_tween(&mut self, visit: Visit, tween: Tween) -> Progress {
        let Tween { channel, goal, motion } = tween;
        if self.in_additive_parallel
            && channel == Channel::Position
            && let Goal::By(offset) = goal
        {
            return self.advance_additive_move(visit, offset, motion);
        }
        if visit.is_first {
            self.begin_tween(visit, tween);
        }

        let Node { time: start, extent: duration, from, to, .. } = self.nodes[visit.index];
        let scheduled_end = start + duration;
        if let Some(end) = self.end_if_reached(scheduled_end) {
            let final_value = match visit.direction {
                Direction::Forward => to,
                Direction::Backward => from,
            };
            channel.write(self.world, self.entity, final_value);
            return Progress::EndedAt(end);
        }

        let value = from + (to - from) * self.eased_progress(visit, motion.ease);
        channel.write(self.world, self.entity, value);

        let times = start..scheduled_end;
        self.keep_running(Segment::tween(self.entity, channel, from, to, times, motion.ease, visit.direction))
    }

    /// Fixes a tween's ends and its duration. In either direction, it sets off from the channel's current value.
    fn begin_tween(&mut self, visit: Visit, tween: Tween) {
        let current = tween.channel.read(self.world, self.entity);
        let node = &mut self.nodes[visit.index];
        match visit.direction {
            Direction::Forward => {
                node.from = current;
                node.to = match tween.goal {
                    Goal::To(value) => value,
                    Goal::By(offset) => current + offset,
                };
            }
            Direction::Backward => {
                // Going back to the stored `from` of the forward pass avoids any drift from rounding. But something
                // else may have moved the entity since that pass ended. A relative tween then goes back by its offset
                // instead.
                if let Goal::By(offset) = tween.goal
                    && current != node.to
                {
                    node.from = current - offset;
                }
                node.to = current;
            }
        }

        let distance = node.from.as_dvec3().distance(node.to.as_dvec3());
        node.extent = tween.motion.pace.duration(distance);

        if tween.motion.face && tween.channel == Channel::Position {
            let heading = node.to - node.from;
            match visit.direction {
                Direction::Forward => self.face_along(heading),
                Direction::Backward => self.face_along(-heading),
            }
        }
    }

    /// Advances a relative move in a parallel whose moves add up. It adds only the change in its own offset since its
    /// last visit, so that it does not overwrite what the other moves have added.
    fn advance_additive_move(&mut self, visit: Visit, full_offset: Vec3, motion: Motion) -> Progress {
        let index = visit.index;
        let (initial_offset, final_offset) = match visit.direction {
            Direction::Forward => (Vec3::ZERO, full_offset),
            Direction::Backward => (full_offset, Vec3::ZERO),
        };
        if visit.is_first {
            self.nodes[index].from = initial_offset;
            self.nodes[index].extent = motion.pace.duration(full_offset.as_dvec3().length());
            if motion.face {
                self.face_along(final_offset - initial_offset);
            }
        }

        let Node { time: start, extent: duration, from: applied_offset, .. } = self.nodes[index];
        let end = self.end_if_reached(start + duration);
        let offset = if end.is_some() { final_offset } else { full_offset * self.eased_progress(visit, motion.ease) };

        let position = self.world.position(self.entity) + (offset - applied_offset);
        Channel::Position.write(self.world, self.entity, position);
        self.nodes[index].from = offset;

        match end {
            Some(end) => Progress::EndedAt(end),
            None => self.keep_running(Segment::EXPIRED),
        }
    }

    /// Advances a move along a path. The step's own node holds the path's start in `from`, and its duration in
    /// `extent`. Each child node is one point, whose `extent` is its distance along the path.
    pub(super) fn advance_along(&mut self, visit: Visit, motion: Motion) -> Progress {
        let Visit { index, direction, .. } = visit;
        // A path that plays backward reuses the start and the lengths of its forward pass.
        if visit.is_first && direction == Direction::Forward {
            self.measure_path(index, motion);
        }

        let Node { time: start, extent: duration, .. } = self.nodes[index];
        if let Some(end) = self.end_if_reached(start + duration) {
            self.finish_path(visit);
            return Progress::EndedAt(end);
        }

        let last_point = self.descendants(index).end - 1;
        let path_length = self.nodes[last_point].extent;
        let distance = f64::from(self.eased_progress(visit, motion.ease)) * path_length;
        let edge = self.edge_at(index, distance);

        let position = edge.from + (edge.to - edge.from).normalize_or_zero() * (distance - edge.from_distance) as f32;
        Channel::Position.write(self.world, self.entity, position);
        if motion.face {
            match direction {
                Direction::Forward => self.face_along(edge.to - edge.from),
                Direction::Backward => self.face_along(edge.from - edge.to),
            }
        }

        if motion.ease != Ease::Linear || direction == Direction::Backward {
            return self.keep_running(Segment::EXPIRED);
        }
        // At a constant speed each edge is a plain tween, so it can take the fast path.
        let time_at = |distance: f64| start + duration * distance / path_length;
        let times = time_at(edge.from_distance)..time_at(edge.to_distance);
        let segment = Segment::tween(self.entity, Channel::Position, edge.from, edge.to, times, motion.ease, direction);
        self.keep_running(segment)
    }

    /// Starts the path at `index` from the entity's position. Stores each point's distance, and the path's duration.
    fn measure_path(&mut self, index: usize, motion: Motion) {
        self.nodes[index].from = self.world.position(self.entity);

        let points = self.descendants(index);
        let mut length = 0.0;
        for point in points.clone() {
            let previous = path_point(&self.nodes[point - 1]).as_dvec3();
            length += previous.distance(path_point(&self.nodes[point]).as_dvec3());
            self.nodes[point].extent = length;
        }
        self.nodes[index].extent = if points.is_empty() { 0.0 } else { motion.pace.duration(length) };
    }

    /// Puts the entity at the end of a path, and marks the points as done.
    fn finish_path(&mut self, visit: Visit) {
        let points = self.descendants(visit.index);
        let final_node = match visit.direction {
            Direction::Forward => points.end - 1,
            Direction::Backward => visit.index,
        };
        self.world.steer(self.entity, path_point(&self.nodes[final_node]));
        for point in &mut self.nodes[points] {
            point.phase = Phase::Done;
        }
    }

    /// Returns the edge that lies `distance` along the path at `index`. An easing curve may overshoot either end of the
    /// path, which gives the first or the last edge.
    fn edge_at(&self, index: usize, distance: f64) -> PathEdge {
        let points = self.descendants(index);
        let all_but_last = &self.nodes[points.start..points.end - 1];
        let points_passed = all_but_last.partition_point(|point| point.extent <= distance);

        let behind = &self.nodes[index + points_passed];
        let ahead = &self.nodes[index + points_passed + 1];
        PathEdge {
            from: path_point(behind),
            to: path_point(ahead),
            from_distance: if points_passed == 0 { 0.0 } else { behind.extent },
            to_distance: ahead.extent,
        }
    }

    /// Moves the entity toward its target, by as far as the time since the last visit allows.
    pub(super) fn advance_follow(&mut self, visit: Visit, follow: Follow) -> Result<Progress, Interrupt> {
        if !self.world.is_alive(follow.target) {
            return Err(Interrupt::TargetDestroyed);
        }
        let dt = match self.take_dt(visit) {
            Some(dt) => dt,
            None if self.is_finishing => 0.0,
            None => return Ok(self.keep_running(Segment::EXPIRED)),
        };

        let here = self.world.position(self.entity);
        let target_in_world = self.world.world_position(follow.target);
        let target = self.world.in_parent_space(self.entity, target_in_world).unwrap_or(here);
        let destination = target + (here - target).clamp_length_max(follow.stop_at.unwrap_or(0.0));

        let seconds_needed = f64::from(here.distance(destination)) / follow.speed;
        let arrives = seconds_needed <= dt || self.is_finishing;
        let position = if arrives { destination } else { here.lerp(destination, (dt / seconds_needed) as f32) };
        Channel::Position.write(self.world, self.entity, position);
        if follow.face {
            self.face_along(target - here);
        }

        let ends = self.is_finishing || (arrives && follow.stop_at.is_some());
        if !ends {
            return Ok(self.keep_running(Segment::EXPIRED));
        }
        // A follow that was already at its destination uses up the whole tick. If it took no time, a loop around it
        // would repeat for ever within one tick.
        let seconds_unused =
            if seconds_needed > ALREADY_THERE_SECONDS { (dt - seconds_needed).at_least(0.0) } else { 0.0 };
        Ok(Progress::EndedAt(self.clock - seconds_unused))
    }

    /// Returns how far a tween or a path has got after easing: 0 at its `from` end, and 1 at its `to` end.
    fn eased_progress(&self, visit: Visit, ease: Ease) -> f32 {
        let Node { time: start, extent: duration, .. } = self.nodes[visit.index];
        let elapsed_fraction = ((self.clock - start) / duration).clamp(0.0, 1.0) as f32;
        let progress = match visit.direction {
            Direction::Forward => elapsed_fraction,
            Direction::Backward => 1.0 - elapsed_fraction,
        };
        ease.at(progress)
    }

    /// Turns the entity about y to face along `heading`. Does nothing if that is vertical or zero.
    fn face_along(&mut self, heading: Vec3) {
        if let Some(euler) = facing(heading.with_y(0.0)) {
            let rotation = self.world.rotation(self.entity).with_y(euler.y);
            self.world.set_rotation(self.entity, rotation);
        }
    }
}

/// The straight line between two neighbouring points of a path. Distances are measured from the path's start.
struct PathEdge {
    from: Vec3,
    to: Vec3,
    from_distance: f64,
    to_distance: f64,
}

/// Returns the position that a node of a path stands for: its point, or the path's start if it is the `Along` step.
fn path_point(node: &Node) -> Vec3 {
    match node.step.kind {
        StepKind::Point(point) => point,
        _ => node.from,
    }
}
