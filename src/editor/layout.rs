//! Divides the window among the panels. The game is shrunk to fit between them, so that none of it is hidden.
//!
//! All lengths are in egui's points.

use egui::{Rect, Vec2};

use super::projection::Projection;
use super::{Editor, theme};
use crate::ui::Inset;

/// A window that is smaller than this shows only part of the layout.
const MINIMUM_SIZE: Vec2 = Vec2::new(360.0, 240.0);

const TREE_WIDTH: SideWidth = SideWidth { share: 0.15, min: 90.0, max: 260.0 };
const INSPECTOR_WIDTH: SideWidth = SideWidth { share: 0.225, min: 200.0, max: 340.0 };
/// The share of the height between the two bars that an open drawer takes.
const DRAWER_SHARE: f32 = 0.33;
const MAX_DRAWER_HEIGHT: f32 = 260.0;

/// The width of a side panel: a share of the window's, within limits.
struct SideWidth {
    share: f32,
    min: f32,
    max: f32,
}

/// Where each part of the overlay is. A part that is hidden has no area.
pub struct Layout {
    pub toolbar: Rect,
    pub timeline: Rect,
    pub tree: Rect,
    pub inspector: Rect,
    pub drawer: Rect,
    /// What is left for the game.
    pub viewport: Rect,
}

/// Returns the area to lay the overlay out in.
pub fn at_least_minimum_size(window: Rect) -> Rect {
    Rect::from_min_size(window.min, window.size().max(MINIMUM_SIZE))
}

impl Layout {
    /// Returns where the game is drawn. The world fills the viewport. The *player's screen* is the part of it that a
    /// player would see: the window, shrunk to fit. It keeps the window's shape, so the game cannot tell that the
    /// overlay is open.
    pub fn inset(&self, window: Rect) -> Inset {
        let scale = (self.viewport.size() / window.size()).min_elem();
        let screen = Rect::from_center_size(self.viewport.center(), window.size() * scale);
        Inset { world: self.viewport, screen }
    }
}

impl Editor {
    pub(super) fn layout(&self, window: Rect) -> Layout {
        let (toolbar, rest) = window.split_top_bottom_at_y(window.top() + theme::BAR_HEIGHT);
        let (rest, timeline) = rest.split_top_bottom_at_y(rest.bottom() - theme::BAR_HEIGHT);
        let (tree, rest) = rest.split_left_right_at_x(rest.left() + self.side_width(window, TREE_WIDTH));
        let (rest, inspector) = rest.split_left_right_at_x(rest.right() - self.side_width(window, INSPECTOR_WIDTH));

        let drawer_height = match self.drawer {
            Some(_) => (rest.height() * DRAWER_SHARE).min(MAX_DRAWER_HEIGHT).round(),
            None => 0.0,
        };
        let (viewport, drawer) = rest.split_top_bottom_at_y(rest.bottom() - drawer_height);
        Layout { toolbar, timeline, tree, inspector, drawer, viewport }
    }

    fn side_width(&self, window: Rect, width: SideWidth) -> f32 {
        if self.hides_side_panels {
            return 0.0;
        }
        (window.width() * width.share).clamp(width.min, width.max).round()
    }

    /// Returns the projection of the frame on screen, or `None` before the first frame. The viewport may be taller than
    /// the player's screen, so the field of view is widened until that screen shows just what the player would see.
    pub(super) fn projection(&self) -> Option<Projection> {
        let inset = self.inset?;
        let widening = inset.world.height() / inset.screen.height();

        let mut view = self.view.clone();
        let camera = &mut view.camera;
        camera.ortho_height = camera.ortho_height.map(|height| height * widening);
        let half_height_at_one_metre = (camera.fov.to_radians() / 2.0).tan() * widening;
        camera.fov = 2.0 * half_height_at_one_metre.atan().to_degrees();
        Some(Projection { view, screen: inset.world })
    }
}
