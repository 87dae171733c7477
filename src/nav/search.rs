//! Finds the shortest path between two free points, by A* over the graph in `visibility`.
//!
//! A search is given a limit on how many nodes it may expand. If it runs out, it is started again with a higher one.
//!
//! The *walker* is whatever will follow the path, and a *free* point is one where it can stand. The whole request also
//! has a *budget* of work (see `Map::is_over_budget`), after which it fails.

use glam::DVec2;
use pathfinding::prelude::astar;

use super::map::Map;
use super::visibility::{CornerId, Neighbours};

/// A* needs costs that are whole numbers. A metre costs this much.
const COST_PER_METRE: f64 = 1e5;

/// How many nodes the first attempt may expand.
const FIRST_EXPANSION_LIMIT: usize = 64;
/// Each attempt may expand this many times as many nodes as the one before.
const EXPANSION_LIMIT_GROWTH: usize = 8;
/// The limit of a search from the goal is that of the search from the start, divided by this.
const BACKWARD_LIMIT_DIVISOR: usize = 4;

/// An attempt with a higher limit than this uses weighted A*. Among many small obstacles, countless paths are nearly
/// as short as the best, and telling them apart costs too much.
const MAX_EXACT_EXPANSIONS: usize = 512;
/// The factor on the heuristic in weighted A*. The path that it finds is at most this many times the shortest.
const HEURISTIC_WEIGHT: f64 = 1.2;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Start,
    Corner(CornerId),
    Goal,
}

/// How one attempt ended.
enum Outcome {
    /// It found this path, which includes both ends.
    Found(Vec<DVec2>),
    /// It proved that there is no path.
    Unreachable,
    /// It expanded as many nodes as it was allowed to.
    Unfinished,
}

impl Map<'_> {
    /// Returns the points after `from` of the shortest path to `to`, or of one nearly as short if the search is long.
    /// Both ends must be free. Returns `None` if there is no path, or if the request goes over its budget.
    pub fn shortest_path(&self, from: DVec2, to: DVec2) -> Option<Vec<DVec2>> {
        if self.is_line_clear(from, to) {
            return Some(vec![to]);
        }

        let mut expansion_limit = FIRST_EXPANSION_LIMIT;
        while !self.is_over_budget() {
            match self.search_from_both_ends(from, to, expansion_limit) {
                Outcome::Found(path) => return Some(self.remove_needless_points(&path)),
                Outcome::Unreachable => return None,
                Outcome::Unfinished => expansion_limit *= EXPANSION_LIMIT_GROWTH,
            }
        }
        None
    }

    /// Searches from the start. If that does not finish, it searches from the goal too. A goal that is walled in has
    /// few corners around it, so that second search quickly proves that there is no path.
    fn search_from_both_ends(&self, from: DVec2, to: DVec2, expansion_limit: usize) -> Outcome {
        let forward = Search { map: self, start: from, goal: to, expansion_limit }.run();
        if !matches!(forward, Outcome::Unfinished) {
            return forward;
        }

        let expansion_limit = expansion_limit / BACKWARD_LIMIT_DIVISOR;
        let mut backward = Search { map: self, start: to, goal: from, expansion_limit }.run();
        if let Outcome::Found(path) = &mut backward {
            path.reverse();
        }
        backward
    }

    /// Returns a path without its start, and without the points that a straight line can skip (string pulling).
    fn remove_needless_points(&self, path: &[DVec2]) -> Vec<DVec2> {
        let mut kept = Vec::new();
        let mut last_kept = path[0];
        for (index, &point) in path.iter().enumerate().skip(1) {
            let can_skip = path.get(index + 1).is_some_and(|&next| self.is_line_clear(last_kept, next));
            if !can_skip {
                kept.push(point);
                last_kept = point;
            }
        }
        kept
    }
}

/// One run of A*. The straight line from `start` to `goal` is known to be blocked.
struct Search<'a> {
    map: &'a Map<'a>,
    start: DVec2,
    goal: DVec2,
    expansion_limit: usize,
}

impl Search<'_> {
    fn run(&self) -> Outcome {
        let mut expansions = 0;
        let found = astar(
            &Node::Start,
            |&node| {
                expansions += 1;
                self.expand(node, expansions).into_edges()
            },
            |&node| self.heuristic(node),
            |&node| node == Node::Goal,
        );

        if expansions > self.expansion_limit {
            return Outcome::Unfinished;
        }
        match found {
            Some((nodes, _cost)) => Outcome::Found(nodes.iter().map(|&node| self.position(node)).collect()),
            None => Outcome::Unreachable,
        }
    }

    fn position(&self, node: Node) -> DVec2 {
        match node {
            Node::Start => self.start,
            Node::Corner(id) => self.map.corner(id).point(),
            Node::Goal => self.goal,
        }
    }

    /// Estimates the cost from a node to the goal by the straight line.
    fn heuristic(&self, node: Node) -> u128 {
        let weight = if self.expansion_limit <= MAX_EXACT_EXPANSIONS { 1.0 } else { HEURISTIC_WEIGHT };
        (self.position(node).distance(self.goal) * weight * COST_PER_METRE) as u128
    }

    /// Finds where a path can go from a node. `expansions` counts the nodes expanded so far, with this one.
    fn expand(&self, node: Node, expansions: usize) -> Successors {
        let origin = self.position(node);
        // `astar` cannot be interrupted. Giving it no more successors makes it run out of nodes and stop.
        if expansions > self.expansion_limit || self.map.is_over_budget() {
            return Successors { origin, corners: Neighbours::default(), goal: None };
        }

        let successors = match node {
            Node::Corner(id) => {
                let corners = self.map.neighbours_of_corner(id);
                let reaches_goal =
                    self.map.corner(id).is_tangent_from(self.goal) && self.map.is_line_clear(origin, self.goal);
                Successors { origin, corners, goal: reaches_goal.then_some(self.goal) }
            }
            Node::Start | Node::Goal => {
                Successors { origin, corners: self.map.neighbours_of_point(origin), goal: None }
            }
        };
        self.map.add_work(successors.corners.len());
        successors
    }
}

/// The places that a path can go straight to from `origin`.
struct Successors {
    origin: DVec2,
    corners: Neighbours,
    /// The goal's position, if it is one of those places.
    goal: Option<DVec2>,
}

impl Successors {
    /// Returns each place as a node, with the cost of going there.
    fn into_edges(self) -> impl Iterator<Item = (Node, u128)> {
        let Self { origin, corners, goal } = self;
        // Going by index lets the iterator own the shared list.
        let to_corners = (0..corners.len()).map(move |index| {
            let neighbour = corners[index];
            (Node::Corner(neighbour.corner), edge_cost(origin, neighbour.point))
        });
        let to_goal = goal.map(|goal| (Node::Goal, edge_cost(origin, goal)));
        to_corners.chain(to_goal)
    }
}

/// Returns the cost of a straight line. It is rounded up, so that it is never zero nor less than the heuristic.
fn edge_cost(from: DVec2, to: DVec2) -> u128 {
    (from.distance(to) * COST_PER_METRE) as u128 + 1
}
