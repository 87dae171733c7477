//! The part of the screen where the game shows: selecting, the highlight, and what says whose the clicks are.

use egui::{Align2, Color32, Context, LayerId, Painter, Pos2, Rect, Sense, Stroke, StrokeKind, vec2};
use glam::Vec3A;

use super::authoring::Subject;
use super::gizmo::Placement;
use super::lens::Lens;
use super::theme::{self, ACCENT, GOOD, HIGHLIGHT, PANEL, TEXT};
use super::{Editor, Selection, pick};
use crate::base::Entity;
use crate::data::Field;
use crate::runtime::Session;
use crate::stage::Stage;
use crate::ui::Inset;

const BADGE: f32 = 9.0;
const BADGES: usize = 200;

/// A letter on screen for each entity that has no mesh to click on.
fn badges(stage: &Stage, lens: &Lens, blend: f32) -> Vec<(Entity, Pos2, &'static str)> {
    let world = &stage.world;
    let cameras = world.cameras.iter().map(|(slot, _)| (slot, "C"));
    let lights = world.lights.iter().map(|(slot, _)| (slot, "L"));
    let emitters = world.emitters.iter().map(|(slot, _)| (slot, "P"));
    let triggers = world.colliders().filter(|(_, collider)| collider.trigger).map(|(entity, _)| (entity.slot(), "T"));
    let all = cameras.chain(lights).chain(emitters).chain(triggers);
    let draws = |entity: Entity| world.looks.get(entity.slot()).is_some();
    // A badge would hide a small thing whose mesh is its child.
    let is_bare = |entity| !draws(entity) && !world.children(entity).take(BADGES).any(draws);
    let bare = all.filter(|(slot, _)| is_bare(world.at(*slot))).take(BADGES);
    let place = |(slot, letter)| {
        Some((world.at(slot), lens.project(world.drawn_pose(world.at(slot), blend).position())?, letter))
    };
    bare.filter_map(place).collect()
}

/// A click takes a whole prefab, and the next goes one level into it.
fn chosen(stage: &Stage, hit: Entity, selected: Option<Entity>) -> Entity {
    let chain: Vec<Entity> = [hit].into_iter().chain(stage.world.ancestors(hit)).collect();
    let is_prefab = |entity: &Entity| stage.world.origin(*entity).is_some_and(|origin| origin.prefab.is_some());
    match chain.iter().position(|entity| Some(*entity) == selected) {
        Some(level) => chain[level.saturating_sub(1)],
        None => chain.into_iter().find(is_prefab).unwrap_or(hit),
    }
}

fn highlight(painter: &Painter, lens: &Lens, stage: &Stage, entity: Entity, blend: f32) {
    let (bounds, space) = (pick::bounds(stage, entity, blend), stage.world.drawn_pose(entity, blend).transform);
    let corner = |bits: usize| {
        let signs = Vec3A::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        space.transform_point3a(bounds.centre + bounds.half * signs).into()
    };
    for stroke in [Stroke::new(3.5, Color32::from_black_alpha(90)), Stroke::new(1.5, HIGHLIGHT)] {
        let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, from | bit))).filter(|(from, to)| from != to);
        for edge in edges.filter_map(|(from, to)| lens.segment(corner(from), corner(to))) {
            painter.line_segment(edge, stroke);
        }
    }
}

/// What shows of the world beyond the player's screen.
fn margins(Inset { world, screen }: Inset) -> [(&'static str, Rect); 4] {
    [
        ("above", world.with_max_y(screen.top())),
        ("below", world.with_min_y(screen.bottom())),
        ("before", world.with_max_x(screen.left())),
        ("after", world.with_min_x(screen.right())),
    ]
}

fn banner(painter: &Painter, clear: Rect, is_playing: bool) {
    let (tint, text) = match is_playing {
        true => (GOOD, "Clicks play  ·  F2 to edit"),
        false => (ACCENT, "Clicks select  ·  F2 to play"),
    };
    painter.rect_stroke(clear, 0, Stroke::new(2.0, tint), StrokeKind::Inside);
    let galley = painter.layout_no_wrap(text.into(), theme::font(12.0), theme::WELL);
    let rect = Align2::CENTER_TOP.anchor_size(clear.center_top(), galley.size() + vec2(20.0, 6.0));
    painter.rect_filled(rect, egui::CornerRadius { sw: 6, se: 6, ..Default::default() }, tint);
    painter.galley(rect.min + vec2(10.0, 3.0), galley, theme::WELL);
}

impl Editor {
    pub(super) fn viewport(&mut self, context: &Context, session: &mut Session) {
        let Some((lens, inset)) = self.lens().zip(self.inset) else { return };
        let (clear, selection) = (inset.world, Selection::of(&mut self.authoring, session));
        let response = (!self.is_playing)
            .then(|| theme::layer(context, "viewport", clear, |ui| ui.allocate_rect(clear, Sense::click_and_drag())));
        let layer = response.as_ref().map_or(LayerId::background(), |response| response.layer_id);
        let (painter, stage) = (context.layer_painter(layer).with_clip_rect(clear), session.runtime().stage());
        for (name, margin) in margins(inset).into_iter().filter(|_| self.camera.view.is_none()) {
            painter.rect_filled(margin, 0, theme::WELL.gamma_multiply(if self.is_playing { 0.85 } else { 0.45 }));
            if self.is_playing && margin.is_positive() {
                theme::layer(context, name, margin, |_| {});
            }
        }
        if let Some(entity) = selection.entity {
            highlight(&painter, &lens, &stage, entity, self.blend);
        }
        banner(&painter, clear, self.is_playing);
        let Some(response) = response else { return };

        let badges = badges(&stage, &lens, self.blend);
        for (entity, at, letter) in &badges {
            let tint = if selection.entity == Some(*entity) { HIGHLIGHT } else { TEXT };
            painter.circle(*at, BADGE, PANEL.gamma_multiply(0.8), Stroke::new(1.0, tint));
            painter.text(*at, Align2::CENTER_CENTER, letter, theme::font(10.0), tint);
        }
        let hit_at = |at: Pos2| pick::nearest(&stage, lens.ray(at), self.blend);
        self.camera.steer(&response, &self.view, &lens, || hit_at(clear.center()).map(|(_, distance)| distance));

        let was_held = self.gizmo.is_held();
        let placement = selection.entity.map(|entity| Placement::of(&stage.world, entity, self.blend));
        let dragged = self.gizmo.interact(&response, &painter, &lens, placement);
        let clicked = response.interact_pointer_pos().filter(|_| response.clicked() && dragged.is_none()).map(|at| {
            let badge = badges.iter().find(|(_, badge, _)| badge.distance(at) <= BADGE).map(|(entity, ..)| *entity);
            badge.or_else(|| Some(chosen(&stage, hit_at(at)?.0, selection.entity)))
        });
        drop(stage);
        if let Some((field, value)) = dragged {
            self.status.check(self.authoring.drag_field(session, &selection.subject, &[field], &value.write()));
        } else if let Some(entity) = clicked.filter(|entity| entity.is_some() || !was_held) {
            self.authoring.select(session, Subject::of_entity_or_scene(session, entity));
        }
    }
}
