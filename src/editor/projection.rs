//! Converts between positions in the world, in metres, and positions on the screen, in egui's points.

use egui::{Pos2, Rect};
use glam::{Vec2, Vec3};

use crate::frame::{Ray, View};

/// Nothing nearer to the camera than this many metres is drawn.
const NEAR: f32 = 0.05;
/// A ray that meets a plane further away than this many metres counts as parallel to it.
const FAR: f32 = 1e6;

/// A view, and the part of the screen that it is drawn into.
#[derive(Clone)]
pub struct Projection {
    pub view: View,
    pub screen: Rect,
}

impl Projection {
    /// Returns the ray from the camera through a position on the screen.
    pub fn ray(&self, at: Pos2) -> Ray {
        let fraction = (at - self.screen.min) / self.screen.size();
        self.view.ray(Vec2::new(fraction.x, fraction.y), self.screen.aspect_ratio())
    }

    /// Returns where a point shows on the screen, or `None` if it is behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let (fraction, depth) = self.view.to_screen(point, self.screen.aspect_ratio());
        let is_visible = depth >= NEAR && fraction.is_finite();
        is_visible.then(|| self.screen.lerp_inside(egui::vec2(fraction.x, fraction.y)))
    }

    /// Projects the part of a line that is in front of the camera, if any is.
    pub fn project_segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        Some([self.project_end(from, to)?, self.project_end(to, from)?])
    }

    /// Projects one end of a line. An end behind the camera is first moved along the line until it is in front.
    fn project_end(&self, end: Vec3, other_end: Vec3) -> Option<Pos2> {
        if let Some(at) = self.project(end) {
            return Some(at);
        }
        // Aim for twice `NEAR`, so that rounding cannot leave the point too near for `project`.
        let fraction = (NEAR * 2.0 - self.depth(end)) / (self.depth(other_end) - self.depth(end));
        self.project(end.lerp(other_end, fraction.clamp(0.0, 1.0)))
    }

    /// Returns how many metres one of egui's points spans at a position in the world.
    pub fn metres_per_point(&self, position: Vec3) -> f32 {
        let camera = &self.view.camera;
        let visible_height = match camera.ortho_height {
            Some(height) => height,
            None => 2.0 * self.depth(position).max(NEAR) * (camera.fov.to_radians() / 2.0).tan(),
        };
        visible_height / self.screen.height()
    }

    /// Returns the direction in which the camera sees a point.
    pub fn line_of_sight(&self, point: Vec3) -> Vec3 {
        let forward = self.view.forward();
        match self.view.camera.ortho_height {
            Some(_) => forward,
            None => (point - self.view.position).normalize_or(forward),
        }
    }

    /// Returns where the ray through `at` meets a plane, if it does. In perspective, that must be in front of the
    /// camera.
    pub fn on_plane(&self, at: Pos2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let ray = self.ray(at);
        let distance = (origin - ray.origin).dot(normal) / ray.direction.dot(normal);
        let is_visible = distance > 0.0 || self.view.camera.ortho_height.is_some();
        (is_visible && distance.abs() < FAR).then(|| ray.origin + ray.direction * distance)
    }

    /// Returns how many metres in front of the camera a point is.
    fn depth(&self, point: Vec3) -> f32 {
        (point - self.view.position).dot(self.view.forward())
    }
}
