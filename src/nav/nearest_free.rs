//! Finds the nearest point at which the walker can stand, for a start or a goal that is inside an obstacle.
//!
//! An *outline* is the polygon around an obstacle that the walker's centre must stay out of. A *free* point is inside
//! no outline. The nearest one is either the closest point of some side, or a point where two sides cross.
//!
//! A best-first search tries such candidates, nearest first. When a candidate turns out to be inside an obstacle, that
//! obstacle is *expanded*. That adds new candidates: the closest point of each of its sides, and the points where it
//! crosses the obstacles that were expanded earlier.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::ControlFlow;
use std::rc::Rc;

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::map::{Map, Obstacle};
use super::outline::{Outline, Side};
use crate::base::Bounded;
use crate::physics::ProxyId;

/// The weight of a candidate's distance to the other end of the path. It is small enough only to break ties.
const TIE_BREAK_WEIGHT: f64 = 1e-5;

impl Map<'_> {
    /// Returns the free point that is nearest to `point`, which is `point` itself if that is free. Of several that are
    /// equally near, it takes the one nearest to `toward`. Returns `None` if it finds none within the budget.
    pub fn nearest_free_point(&self, point: DVec2, toward: DVec2) -> Option<DVec2> {
        let mut candidates = CandidateQueue { origin: point, toward, heap: BinaryHeap::new() };
        candidates.push(point);
        let mut expanded = FxHashSet::default();

        while let Some(candidate) = candidates.pop() {
            if self.is_over_budget() {
                return None;
            }
            let blockers = self.obstacles_containing(candidate);
            if blockers.is_empty() {
                return Some(candidate);
            }

            // Each obstacle is expanded only once. The candidates that lead out of this one were queued then.
            if blockers.iter().any(|(id, _)| expanded.contains(id)) {
                continue;
            }
            // The blocker is chosen by entity, so that the result does not depend on the order in which they were
            // found.
            let (id, blocker) = blockers.into_iter().min_by_key(|(id, _)| self.colliders[*id].entity)?;
            self.add_candidates_on(&blocker.outline, &expanded, &mut candidates);
            expanded.insert(id);
        }
        None
    }

    fn obstacles_containing(&self, point: DVec2) -> Vec<(ProxyId, Rc<Obstacle>)> {
        let mut found = Vec::new();
        self.visit_obstacles(
            |rect| rect.distance_to(point) == 0.0,
            |id, obstacle| {
                if obstacle.outline.contains(point) {
                    found.push((id, obstacle.clone()));
                }
                ControlFlow::Continue(())
            },
        );
        found
    }

    /// Adds the closest point of each side of an outline, and its crossings with the obstacles in `expanded`.
    fn add_candidates_on(&self, outline: &Outline, expanded: &FxHashSet<ProxyId>, candidates: &mut CandidateQueue) {
        for (side, end) in outline.sides_with_ends() {
            candidates.push(closest_on_segment(side.start, end, candidates.origin));
        }

        self.visit_obstacles(
            |rect| rect.intersects(&outline.bounds),
            |id, other| {
                if expanded.contains(&id) {
                    self.add_work(outline.sides.len() * other.outline.sides.len());
                    add_crossings(outline, &other.outline, candidates);
                }
                ControlFlow::Continue(())
            },
        );
    }
}

/// A priority queue of points, which gives the nearest to `origin` first.
struct CandidateQueue {
    origin: DVec2,
    /// Ties go to the point that is nearest to this.
    toward: DVec2,
    heap: BinaryHeap<Reverse<Candidate>>,
}

/// A point and its score. They are stored as bits because `f64` is not `Ord`. The score is never negative, and such
/// floats sort in the same order as their bits.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    score_bits: u64,
    point_bits: [u64; 2],
}

impl CandidateQueue {
    fn push(&mut self, point: DVec2) {
        let score = point.distance(self.origin) + TIE_BREAK_WEIGHT * point.distance(self.toward);
        let point_bits = point.to_array().map(f64::to_bits);
        self.heap.push(Reverse(Candidate { score_bits: score.to_bits(), point_bits }));
    }

    fn pop(&mut self) -> Option<DVec2> {
        let Reverse(candidate) = self.heap.pop()?;
        Some(DVec2::from_array(candidate.point_bits.map(f64::from_bits)))
    }
}

/// Adds every point where a side of one outline crosses a side of the other.
fn add_crossings(first: &Outline, second: &Outline, candidates: &mut CandidateQueue) {
    for (side, end) in first.sides_with_ends() {
        for (other, other_end) in second.sides_with_ends() {
            if let Some(point) = crossing(side.start, end, other, other_end, first.tolerance) {
                candidates.push(point);
            }
        }
    }
}

/// Returns where the segment from `start` to `end` crosses a side, if it does so to within `tolerance` metres.
fn crossing(start: DVec2, end: DVec2, side: &Side, side_end: DVec2, tolerance: f64) -> Option<DVec2> {
    let start_distance = side.distance_to(start);
    let end_distance = side.distance_to(end);
    let is_parallel = start_distance == end_distance;
    let spans_line =
        start_distance.at_most(end_distance) <= tolerance && start_distance.at_least(end_distance) >= -tolerance;
    if is_parallel || !spans_line {
        return None;
    }

    let point = start.lerp(end, start_distance / (start_distance - end_distance));
    let is_on_side = closest_on_segment(side.start, side_end, point).distance(point) <= tolerance;
    is_on_side.then_some(point)
}

/// Returns the point of the segment from `start` to `end` that is closest to `point`.
fn closest_on_segment(start: DVec2, end: DVec2, point: DVec2) -> DVec2 {
    let direction = (end - start).normalize_or_zero();
    let distance_along = (point - start).dot(direction).clamp(0.0, start.distance(end));
    start + direction * distance_along
}
