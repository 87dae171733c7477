//! The list of entities. Only the rows in view are laid out.

use egui::{Align2, Rect, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, vec2};
use rustc_hash::FxHashSet;

use super::Selection;
use super::authoring::{Authoring, Subject, is_authored};
use super::theme::{self, CHOSEN, DIM, RAISED, ROW, TEXT};
use crate::base::Entity;
use crate::runtime::Session;
use crate::stage::Stage;

/// A world with more entities than this is listed afresh only now and then while it plays.
const SMALL: usize = 2000;
const STALE_TICKS: u64 = 30;
const INDENT: f32 = 12.0;

#[derive(Default)]
pub struct Tree {
    search: String,
    /// The ids of the entities whose children show.
    open: FxHashSet<u64>,
    /// Each with its depth.
    rows: Vec<(Entity, usize)>,
    /// The session's revision, the tick and the count of entities that `rows` is for.
    listed: Option<(u64, u64, usize)>,
    /// The id of the selection that was last scrolled to.
    revealed: Option<u64>,
}

fn matches(stage: &Stage, entity: Entity, wanted: &str) -> bool {
    let has =
        |text: &str| text.as_bytes().windows(wanted.len()).any(|part| part.eq_ignore_ascii_case(wanted.as_bytes()));
    let script = stage.scripts.get(entity.slot()).map(|attached| &attached.script);
    let prefab = stage.world.origin(entity).and_then(|origin| origin.prefab.as_ref());
    has(stage.label(entity))
        || stage.world.tags(entity).names().iter().chain(script).chain(prefab).any(|name| has(name))
}

impl Tree {
    fn list(&mut self, stage: &Stage) {
        let (world, wanted) = (&stage.world, self.search.trim());
        let is_listed = |entity: &Entity| {
            if wanted.is_empty() { world.parent(*entity).is_none() } else { matches(stage, *entity, wanted) }
        };
        let mut waiting: Vec<(Entity, usize)> = world.entities().filter(is_listed).map(|entity| (entity, 0)).collect();
        waiting.sort_by_key(|(entity, _)| std::cmp::Reverse(world.serial(*entity)));
        self.rows.clear();
        while let Some((entity, depth)) = waiting.pop() {
            self.rows.push((entity, depth));
            if self.open.contains(&entity.id()) && wanted.is_empty() {
                let first = waiting.len();
                waiting.extend(world.children(entity).map(|child| (child, depth + 1)));
                waiting[first..].reverse();
            }
        }
    }

    /// Returns whether a row was double-clicked.
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &Session) -> bool {
        let selection = Selection::of(authoring, session);
        let stage = session.runtime().stage();
        let count = stage.world.count();
        let hint = format!("Search {count} entities");
        let searched =
            ui.add(TextEdit::singleline(&mut self.search).hint_text(hint).desired_width(f32::INFINITY)).changed();
        let is_new = self.revealed != selection.entity.map(Entity::id);
        self.revealed = selection.entity.map(Entity::id);
        let revealed = selection.entity.filter(|_| is_new);
        self.open.extend(revealed.into_iter().flat_map(|entity| stage.world.ancestors(entity)).map(Entity::id));
        let tick = stage.clock.tick;
        let is_stale = |(revision, listed, known): (u64, u64, usize)| {
            tick.abs_diff(listed) >= STALE_TICKS || revision != session.revision() && (known != count || tick != listed)
        };
        if searched || is_new || count <= SMALL || self.listed.is_none_or(is_stale) {
            self.list(&stage);
            self.listed = Some((session.revision(), tick, count));
        }

        let title = format!("Scene {}", stage.start.scene);
        let mut chosen = row(ui, &title, 0.0, selection.subject == Subject::SCENE, TEXT).clicked().then_some(None);
        let mut frames = false;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW, self.rows.len(), |ui, range| {
            if let Some(index) = revealed.and_then(|entity| self.rows.iter().position(|(row, _)| *row == entity)) {
                let top = ui.max_rect().left_top() + vec2(0.0, (index as f32 - range.start as f32) * ROW);
                ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW)), None);
            }
            for &(entity, depth) in &self.rows[range] {
                let world = &stage.world;
                if !world.is_alive(entity) {
                    ui.add_space(ROW);
                    continue;
                }
                let indent = (depth + 1) as f32 * INDENT;
                let ink = if is_authored(session, entity) { TEXT } else { DIM };
                let response = row(ui, stage.label(entity), indent, selection.entity == Some(entity), ink);
                let arrow = response.rect.left_center() + vec2(indent - 3.0, 0.0);
                let opens = world.children(entity).next().is_some() && self.search.trim().is_empty();
                if opens {
                    paint_arrow(ui, arrow, self.open.contains(&entity.id()));
                }
                match response.interact_pointer_pos().filter(|_| response.clicked()) {
                    Some(at) if opens && at.x < arrow.x + 8.0 => {
                        if !self.open.remove(&entity.id()) {
                            self.open.insert(entity.id());
                        }
                        self.listed = None;
                    }
                    Some(_) => (chosen, frames) = (Some(Some(entity)), response.double_clicked()),
                    None => {}
                }
            }
        });
        drop(stage);
        if let Some(entity) = chosen {
            authoring.select(session, Subject::of_entity_or_scene(session, entity));
        }
        frames
    }
}

fn paint_arrow(ui: &Ui, at: egui::Pos2, is_open: bool) {
    let corners = match is_open {
        true => [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)],
        false => [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)],
    };
    ui.painter().add(Shape::convex_polygon(corners.map(|corner| at + corner).into(), DIM, Stroke::NONE));
}

fn row(ui: &mut Ui, text: &str, indent: f32, is_selected: bool, ink: egui::Color32) -> egui::Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::CLICK);
    if is_selected || response.hovered() {
        ui.painter().rect_filled(rect, 4, if is_selected { CHOSEN } else { RAISED });
    }
    let (at, ink) =
        (rect.left_center() + vec2(indent + 5.0, 0.0), if is_selected { egui::Color32::WHITE } else { ink });
    ui.painter().with_clip_rect(rect).text(at, Align2::LEFT_CENTER, text, theme::font(12.5), ink);
    response
}
