//! Goes between the world and egui's points.

use egui::{Pos2, Rect};
use glam::{Vec2, Vec3};

use crate::frame::{Ray, View};

/// Nothing nearer than this, in metres, is drawn.
const NEAR: f32 = 0.05;

#[derive(Clone)]
pub struct Lens {
    pub view: View,
    pub screen: Rect,
}

impl Lens {
    pub fn ray(&self, at: Pos2) -> Ray {
        let fraction = (at - self.screen.min) / self.screen.size();
        self.view.ray(Vec2::new(fraction.x, fraction.y), self.screen.aspect_ratio())
    }

    fn depth(&self, point: Vec3) -> f32 {
        (point - self.view.position).dot(self.view.forward())
    }

    /// None for a point behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let (at, depth) = self.view.to_screen(point, self.screen.aspect_ratio());
        (depth >= NEAR && at.is_finite()).then(|| self.screen.lerp_inside(egui::vec2(at.x, at.y)))
    }

    /// The part of a line that is in front of the camera.
    pub fn segment(&self, from: Vec3, to: Vec3) -> Option<[Pos2; 2]> {
        let end = |own: Vec3, other: Vec3| {
            let share = (NEAR * 2.0 - self.depth(own)) / (self.depth(other) - self.depth(own));
            self.project(own).or_else(|| self.project(own.lerp(other, share.clamp(0.0, 1.0))))
        };
        Some([end(from, to)?, end(to, from)?])
    }

    /// How many metres one of egui's points spans there.
    pub fn metres_per_point(&self, point: Vec3) -> f32 {
        let camera = &self.view.camera;
        let perspective = || 2.0 * self.depth(point).max(NEAR) * (camera.fov.to_radians() / 2.0).tan();
        camera.ortho_height.unwrap_or_else(perspective) / self.screen.height()
    }

    /// The direction in which a point is seen.
    pub fn sight(&self, point: Vec3) -> Vec3 {
        let forward = self.view.forward();
        if self.view.camera.ortho_height.is_some() {
            forward
        } else {
            (point - self.view.position).normalize_or(forward)
        }
    }

    /// Where the ray through `at` meets a plane, if it does.
    pub fn on_plane(&self, at: Pos2, origin: Vec3, normal: Vec3) -> Option<Vec3> {
        let ray = self.ray(at);
        let distance = (origin - ray.origin).dot(normal) / ray.direction.dot(normal);
        let is_seen = distance > 0.0 || self.view.camera.ortho_height.is_some();
        (is_seen && distance.abs() < 1e6).then(|| ray.origin + ray.direction * distance)
    }
}
