//! How far one can see in each direction from a point. It spares the search the walls that others hide.

use glam::DVec2;

use super::outline::{Area, Outline};

const SECTORS: usize = 128;

pub struct Horizon {
    eye: DVec2,
    /// Nothing farther than this can be seen in the sector.
    depths: [f64; SECTORS],
}

/// Grows with the angle from 0 to `SECTORS`, evenly along the sides of a diamond, which needs no trigonometry.
#[inline]
fn bearing(way: DVec2) -> f64 {
    let across = way.x / (way.x.abs() + way.y.abs());
    (if way.y >= 0.0 { 1.0 - across } else { 3.0 + across }) * (SECTORS / 4) as f64
}

/// The direction where a sector begins.
#[inline]
fn border(sector: usize) -> DVec2 {
    let quarters = (sector % SECTORS) as f64 / (SECTORS / 4) as f64;
    let across = if quarters <= 2.0 { 1.0 - quarters } else { quarters - 3.0 };
    DVec2::new(across, (1.0 - across.abs()).copysign(2.0 - quarters))
}

impl Horizon {
    pub fn new(eye: DVec2) -> Self {
        Self { eye, depths: [f64::INFINITY; SECTORS] }
    }

    /// The sectors that an area lies in. They may count on past `SECTORS`.
    #[inline]
    fn sectors(&self, area: &Area) -> std::ops::Range<usize> {
        let (min, max) = (area.min - self.eye, area.max - self.eye);
        if min.max_element() <= 0.0 && max.min_element() >= 0.0 {
            return 0..SECTORS;
        }
        let straddles_zero = min.x > 0.0 && min.y < 0.0 && max.y >= 0.0;
        let bearings = [min, max, min.with_x(max.x), max.with_x(min.x)]
            .map(|way| bearing(way) as usize + if straddles_zero && way.y >= 0.0 { SECTORS } else { 0 });
        bearings.into_iter().fold(usize::MAX, usize::min)..bearings.into_iter().fold(0, usize::max) + 1
    }

    pub fn hides_point(&self, point: DVec2) -> bool {
        self.depths[bearing(point - self.eye) as usize % SECTORS] < point.distance(self.eye)
    }

    pub fn hides(&self, area: &Area) -> bool {
        let distance = area.distance_to(self.eye);
        distance > 0.0 && self.sectors(area).all(|sector| self.depths[sector % SECTORS] < distance)
    }

    /// A convex outline that both borders of a sector run into shuts all of it. Gives the work done.
    pub fn add(&mut self, outline: &Outline) -> usize {
        let sectors = self.sectors(&outline.area);
        let depth = |sector: usize| {
            let way = border(sector);
            outline.entry(self.eye, way, f64::INFINITY).map_or(f64::INFINITY, |lengths| lengths * way.length())
        };
        let mut first = depth(sectors.start);
        for sector in sectors.clone() {
            let (second, known) = (depth(sector + 1), &mut self.depths[sector % SECTORS]);
            *known = known.min(first.max(second) + outline.give);
            first = second;
        }
        sectors.len()
    }
}
