//! Occlusion culling for `visibility.rs`. A horizon is a depth buffer around one point. It divides the full turn into
//! *sectors*, and stores how far one can see in each before an obstacle blocks the view.
//!
//! It is conservative. What it calls hidden is certainly hidden, and the rest still needs an exact test.

use std::ops::Range;

use glam::DVec2;

use super::outline::Outline;
use super::rect::Rect;
use crate::base::Bounded;

/// The number of sectors that a full turn is divided into.
const SECTORS: usize = 128;
const SECTORS_PER_QUARTER: f64 = (SECTORS / 4) as f64;

/// How far one can see from `eye` in each direction.
pub struct Horizon {
    eye: DVec2,
    /// For each sector, the distance in metres beyond which nothing can be seen.
    depths: [f64; SECTORS],
}

impl Horizon {
    /// Creates a horizon that hides nothing.
    pub fn new(eye: DVec2) -> Self {
        Self { eye, depths: [f64::INFINITY; SECTORS] }
    }

    pub fn hides_point(&self, point: DVec2) -> bool {
        let sector = sector_of(point - self.eye) % SECTORS;
        self.depths[sector] < point.distance(self.eye)
    }

    /// Returns whether all of a rectangle is hidden.
    pub fn hides_rect(&self, rect: &Rect) -> bool {
        let distance = rect.distance_to(self.eye);
        distance > 0.0 && self.sectors_covering(rect).all(|sector| self.depths[sector % SECTORS] < distance)
    }

    /// Makes an outline hide what lies behind it. Returns the number of sectors tested, as a measure of work.
    ///
    /// A sector's *borders* are the two rays that bound it. An outline is convex, so if both borders hit it, it blocks
    /// the whole sector beyond the farther of the two hits.
    pub fn add_occluder(&mut self, outline: &Outline) -> usize {
        let sectors = self.sectors_covering(&outline.bounds);
        let mut depth_at_start = self.depth_along_border(sectors.start, outline);
        for sector in sectors.clone() {
            let depth_at_end = self.depth_along_border(sector + 1, outline);
            let blocked_beyond = depth_at_start.at_least(depth_at_end) + outline.tolerance;

            let depth = &mut self.depths[sector % SECTORS];
            *depth = depth.at_most(blocked_beyond);
            depth_at_start = depth_at_end;
        }
        sectors.len()
    }

    /// Returns the distance to an outline along the border where a sector starts, or infinity if that misses it.
    fn depth_along_border(&self, sector: usize, outline: &Outline) -> f64 {
        let direction = start_direction(sector);
        match outline.cast_ray(self.eye, direction, f64::INFINITY) {
            Some(t) => t * direction.length(),
            None => f64::INFINITY,
        }
    }

    /// Returns the sectors that a rectangle lies in. The range may run past [`SECTORS`], so index with the remainder.
    #[inline]
    fn sectors_covering(&self, rect: &Rect) -> Range<usize> {
        let min = rect.min - self.eye;
        let max = rect.max - self.eye;
        let contains_eye = min.max_element() <= 0.0 && max.min_element() >= 0.0;
        if contains_eye {
            return 0..SECTORS;
        }

        // Sector numbers wrap around to 0 at the positive x axis. If the rectangle lies across that axis, the numbers
        // carry on past `SECTORS` instead, so that they form one range.
        let crosses_x_axis = min.x > 0.0 && min.y < 0.0 && max.y >= 0.0;
        let mut first = usize::MAX;
        let mut last = 0;
        for corner in [min, max, min.with_x(max.x), max.with_x(min.x)] {
            let mut sector = sector_of(corner);
            if crosses_x_axis && corner.y >= 0.0 {
                sector += SECTORS;
            }
            first = first.min(sector);
            last = last.max(sector);
        }
        first..last + 1
    }
}

/// Returns the sector that a direction lies in, counted from the positive x axis. Rounding may give [`SECTORS`] itself.
///
/// It uses the "diamond angle", which needs no trigonometry: the direction is scaled onto the diamond
/// `|x| + |y| = 1`, each of whose four sides is divided evenly.
#[inline]
fn sector_of(direction: DVec2) -> usize {
    let x_on_diamond = direction.x / (direction.x.abs() + direction.y.abs());
    let quarter_turns = if direction.y >= 0.0 { 1.0 - x_on_diamond } else { 3.0 + x_on_diamond };
    (quarter_turns * SECTORS_PER_QUARTER) as usize
}

/// Returns the direction in which a sector starts, as a point on the diamond. It is the inverse of [`sector_of`].
#[inline]
fn start_direction(sector: usize) -> DVec2 {
    let quarter_turns = (sector % SECTORS) as f64 / SECTORS_PER_QUARTER;
    let x = if quarter_turns <= 2.0 { 1.0 - quarter_turns } else { quarter_turns - 3.0 };
    let y = (1.0 - x.abs()).copysign(2.0 - quarter_turns);
    DVec2::new(x, y)
}
