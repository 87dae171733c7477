//! Shares the window out. The game is shrunk to fit between the panels, so that none of it is hidden.

use egui::{Rect, Vec2};

use super::lens::Lens;
use super::{Editor, theme};
use crate::ui::Inset;

pub struct Layout {
    pub top: Rect,
    pub bottom: Rect,
    pub left: Rect,
    pub right: Rect,
    pub drawer: Rect,
    /// What is left for the game.
    pub clear: Rect,
}

/// A window that is smaller than this shows part of the layout.
pub fn usable(window: Rect) -> Rect {
    Rect::from_min_size(window.min, window.size().max(Vec2::new(360.0, 240.0)))
}

impl Layout {
    /// The player's screen keeps the window's shape, so that the game cannot tell that the overlay is open.
    pub fn inset(&self, window: Rect) -> Inset {
        let (world, size) = (self.clear, window.size());
        Inset { world, screen: Rect::from_center_size(world.center(), size * (world.size() / size).min_elem()) }
    }
}

impl Editor {
    pub(super) fn layout(&self, window: Rect) -> Layout {
        let side = |share: f32, least: f32, most: f32| {
            if self.hides_panels { 0.0 } else { (window.width() * share).clamp(least, most).round() }
        };
        let (top, rest) = window.split_top_bottom_at_y(window.top() + theme::BAR);
        let (rest, bottom) = rest.split_top_bottom_at_y(rest.bottom() - theme::BAR);
        let (left, rest) = rest.split_left_right_at_x(rest.left() + side(0.15, 90.0, 260.0));
        let (rest, right) = rest.split_left_right_at_x(rest.right() - side(0.225, 200.0, 340.0));
        let height = self.drawer.map_or(0.0, |_| (rest.height() * 0.33).min(260.0).round());
        let (clear, drawer) = rest.split_top_bottom_at_y(rest.bottom() - height);
        Layout { top, bottom, left, right, drawer, clear }
    }

    /// The view, widened to fill the room above and below the player's screen.
    pub(super) fn lens(&self) -> Option<Lens> {
        let (Inset { world, screen }, mut view) = (self.inset?, self.view.clone());
        let (camera, wider) = (&mut view.camera, world.height() / screen.height());
        camera.ortho_height = camera.ortho_height.map(|height| height * wider);
        camera.fov = 2.0 * ((camera.fov.to_radians() / 2.0).tan() * wider).atan().to_degrees();
        Some(Lens { view, screen: world })
    }
}
