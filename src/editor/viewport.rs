//! The part of the window where the game shows. It paints the selection's outline and trail over the game, and a border
//! whose colour shows the mode. In Edit mode, the pointer steers the free camera, drags the gizmo and selects entities.

use egui::{
    Align2, Color32, Context, CornerRadius, LayerId, Painter, Pos2, Rect, Response, Sense, Stroke, StrokeKind, vec2,
};
use glam::Vec3A;

use super::authoring::Subject;
use super::badges::{self, Badge};
use super::gizmo::Placement;
use super::projection::Projection;
use super::theme::{self, ACCENT, GOOD, HIGHLIGHT, SUNKEN};
use super::{Editor, Mode, Selection, bounds, pick, trail};
use crate::base::Entity;
use crate::data::Field;
use crate::runtime::Session;
use crate::stage::Stage;
use crate::ui::Inset;

impl Editor {
    pub(super) fn show_viewport(&mut self, context: &Context, session: &mut Session) {
        let (Some(projection), Some(inset)) = (self.projection(), self.inset) else { return };
        let viewport = inset.world;
        let selection = Selection::of(&mut self.authoring, session);

        // In Edit mode, a layer over the game takes its clicks.
        let response = match self.mode {
            Mode::Edit => Some(theme::layer(context, "viewport", viewport, |ui| {
                ui.allocate_rect(viewport, Sense::click_and_drag())
            })),
            Mode::Play => None,
        };
        let layer = response.as_ref().map_or(LayerId::background(), |response| response.layer_id);
        let painter = context.layer_painter(layer).with_clip_rect(viewport);

        if self.camera.view.is_none() {
            cover_margins(context, &painter, inset, self.mode);
        }
        // An entity that lives for only a part of the loop keeps its trail.
        if selection.entity.is_some() || selection.subject == Subject::SCENE {
            session.set_trail_entity(selection.entity);
        }
        trail::paint(&painter, &projection, session.trail());
        if let Some(entity) = selection.entity {
            paint_outline(&painter, &projection, &session.runtime().stage(), entity, self.blend);
        }
        paint_mode_border(&painter, viewport, self.mode);

        if let Some(response) = response {
            self.interact(&response, &painter, &projection, session, &selection);
        }
    }

    /// Handles the pointer in Edit mode, and paints what it can grab: the badges and the gizmo.
    fn interact(
        &mut self,
        response: &Response,
        painter: &Painter,
        projection: &Projection,
        session: &mut Session,
        selection: &Selection,
    ) {
        let stage = session.runtime().stage();
        let badges = badges::in_view(&stage.world, projection, self.blend);
        for badge in &badges {
            badge.paint(painter, selection.entity);
        }

        self.camera.steer(response, &self.view, projection, || {
            let ray = projection.ray(projection.screen.center());
            pick::nearest(&stage, ray, self.blend).map(|hit| hit.distance)
        });

        let was_on_gizmo = self.gizmo.is_held();
        let placement = selection.entity.map(|entity| Placement::of(&stage.world, entity, self.blend));
        // End the borrow of the stage, as an edit needs the whole session.
        drop(stage);

        if let Some(value) = self.gizmo.interact(response, painter, projection, placement) {
            let path = [self.gizmo.tool.field()];
            self.status.show_if_error(self.authoring.drag_field(session, &selection.subject, &path, &value.write()));
        } else if response.clicked()
            && let Some(at) = response.interact_pointer_pos()
        {
            let entity = self.entity_to_select(session, projection, &badges, at, selection.entity);
            // A click on a handle with nothing behind it keeps the selection.
            if entity.is_some() || !was_on_gizmo {
                self.authoring.select(session, Subject::of_entity_or_scene(session, entity));
            }
        }
    }

    /// Returns the entity that a click selects. The first click on a part of a prefab selects the prefab's root. Each
    /// further click goes one level down, towards the part under the pointer.
    fn entity_to_select(
        &self,
        session: &Session,
        projection: &Projection,
        badges: &[Badge],
        at: Pos2,
        selected: Option<Entity>,
    ) -> Option<Entity> {
        if let Some(badge) = badges.iter().find(|badge| badge.contains(at)) {
            return Some(badge.entity);
        }
        let stage = session.runtime().stage();
        let hit = pick::nearest(&stage, projection.ray(at), self.blend)?.entity;

        let mut hit_and_ancestors = vec![hit];
        hit_and_ancestors.extend(stage.world.ancestors(hit));
        if let Some(level) = hit_and_ancestors.iter().position(|entity| Some(*entity) == selected) {
            let one_level_down = level.saturating_sub(1);
            return Some(hit_and_ancestors[one_level_down]);
        }
        let is_prefab_root =
            |entity: &Entity| stage.world.origin(*entity).is_some_and(|origin| origin.prefab.is_some());
        Some(hit_and_ancestors.into_iter().find(is_prefab_root).unwrap_or(hit))
    }
}

/// Darkens the margins of the viewport, which show more of the world than a player would see. In Play mode, an empty
/// layer over each margin also keeps clicks there from the game.
fn cover_margins(context: &Context, painter: &Painter, inset: Inset, mode: Mode) {
    let Inset { world, screen } = inset;
    let margins = [
        ("top margin", world.with_max_y(screen.top())),
        ("bottom margin", world.with_min_y(screen.bottom())),
        ("left margin", world.with_max_x(screen.left())),
        ("right margin", world.with_min_x(screen.right())),
    ];
    let opacity = match mode {
        Mode::Edit => 0.45,
        Mode::Play => 0.85,
    };

    for (name, margin) in margins {
        painter.rect_filled(margin, 0, SUNKEN.gamma_multiply(opacity));
        if mode == Mode::Play && margin.is_positive() {
            theme::layer(context, name, margin, |_| {});
        }
    }
}

/// Paints the twelve edges of the box around an entity.
fn paint_outline(painter: &Painter, projection: &Projection, stage: &Stage, entity: Entity, blend: f32) {
    let bounds = bounds::of_subtree(stage, entity, blend);
    let to_world = stage.world.interpolated_pose(entity, blend).transform;

    // The three bits of a corner's index say whether it is on the high side in x, y and z.
    const AXIS_BITS: [usize; 3] = [1, 2, 4];
    let corners: [Vec3A; 8] = std::array::from_fn(|index| {
        let signs = Vec3A::from(AXIS_BITS.map(|bit| if index & bit == 0 { -1.0 } else { 1.0 }));
        to_world.transform_point3a(bounds.centre + bounds.half_size * signs)
    });

    // An edge joins two corners whose indices differ in one bit.
    let mut edges = Vec::new();
    for (index, &corner) in corners.iter().enumerate() {
        for bit in AXIS_BITS {
            if index & bit == 0
                && let Some(edge) = projection.project_segment(corner.into(), corners[index | bit].into())
            {
                edges.push(edge);
            }
        }
    }

    let shadow = Stroke::new(3.5, Color32::from_black_alpha(90));
    for stroke in [shadow, Stroke::new(1.5, HIGHLIGHT)] {
        for edge in &edges {
            painter.line_segment(*edge, stroke);
        }
    }
}

/// Paints the coloured border around the viewport, and the tab on it that says who gets the clicks.
fn paint_mode_border(painter: &Painter, viewport: Rect, mode: Mode) {
    let (color, text) = match mode {
        Mode::Play => (GOOD, "Clicks play  ·  F2 to edit"),
        Mode::Edit => (ACCENT, "Clicks select  ·  F2 to play"),
    };
    painter.rect_stroke(viewport, 0, Stroke::new(2.0, color), StrokeKind::Inside);

    let padding = vec2(10.0, 3.0);
    let galley = painter.layout_no_wrap(text.into(), theme::font(12.0), SUNKEN);
    let tab = Align2::CENTER_TOP.anchor_size(viewport.center_top(), galley.size() + padding * 2.0);
    painter.rect_filled(tab, CornerRadius { sw: 6, se: 6, ..Default::default() }, color);
    painter.galley(tab.min + padding, galley, SUNKEN);
}
