//! The left-hand panel: a searchable tree of the entities. Only the rows in view are laid out.

use std::cmp::Reverse;
use std::ops::Range;

use egui::{Align2, Color32, Pos2, Rect, Response, ScrollArea, Sense, Shape, Stroke, TextEdit, Ui, vec2};
use rustc_hash::FxHashSet;

use super::Selection;
use super::authoring::{Authoring, Subject, is_authored};
use super::theme::{self, DIM, RAISED, ROW_HEIGHT, SELECTED, TEXT};
use crate::base::Entity;
use crate::runtime::Session;
use crate::stage::Stage;

/// In a world with at most this many entities, the list of rows is rebuilt in every pass.
const SMALL_WORLD: usize = 2000;
/// In a larger world, the list is rebuilt after this many ticks of play.
const TICKS_BETWEEN_LISTINGS: u64 = 30;
/// How far each level of the tree is indented, in points.
const INDENT: f32 = 12.0;

/// The tree's state between passes.
#[derive(Default)]
pub struct Tree {
    search: String,
    /// The ids of the entities whose children show.
    expanded: FxHashSet<u64>,
    rows: Vec<Row>,
    /// The state of the game that `rows` was listed for. `None` asks for a new listing.
    listed_for: Option<Stamp>,
    /// The id of the entity that was selected in the last pass.
    last_selected: Option<u64>,
}

#[derive(Clone, Copy)]
struct Row {
    entity: Entity,
    /// 0 for a root, and for every result of a search.
    depth: usize,
}

/// Enough of the game's state to tell when a large world is worth listing again.
#[derive(Clone, Copy)]
struct Stamp {
    /// The reporter's revision, which changes with an edit, a reload or a rewind, among other things.
    revision: u64,
    tick: u64,
    entity_count: usize,
}

/// A click that selects the entity of a row.
struct RowClick {
    entity: Entity,
    is_double: bool,
}

impl Stamp {
    fn of(session: &Session) -> Self {
        let stage = session.runtime().stage();
        Self { revision: session.reporter.revision(), tick: stage.clock.tick, entity_count: stage.world.count() }
    }

    fn is_outdated_by(self, now: Self) -> bool {
        let has_played_on = now.tick.abs_diff(self.tick) >= TICKS_BETWEEN_LISTINGS;
        // A new revision is not enough by itself: dragging a field makes one in every pass, and changes no row.
        let was_edited =
            now.revision != self.revision && (now.entity_count != self.entity_count || now.tick != self.tick);
        has_played_on || was_edited
    }
}

impl Tree {
    /// Shows the panel. Returns whether an entity's row was double-clicked.
    pub fn show(&mut self, ui: &mut Ui, authoring: &mut Authoring, session: &Session) -> bool {
        let selection = Selection::of(authoring, session);
        let stage = session.runtime().stage();

        let hint = format!("Search {} entities", stage.world.count());
        if ui.add(TextEdit::singleline(&mut self.search).hint_text(hint).desired_width(f32::INFINITY)).changed() {
            self.listed_for = None;
        }
        let newly_selected = self.follow_selection(&stage, selection.entity);
        self.update_rows(session);

        let title = format!("Scene {}", stage.start.scene);
        let indent = 0.0;
        let is_selected = selection.subject == Subject::SCENE;
        if show_row(ui, &title, indent, is_selected, TEXT).clicked() {
            authoring.select(session, Subject::SCENE);
        }

        let mut click = None;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::vertical().auto_shrink(false).show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, visible| {
            if let Some(entity) = newly_selected {
                self.scroll_to(ui, entity, &visible);
            }
            for index in visible {
                if let Some(row_click) = self.show_entity(ui, session, self.rows[index], selection.entity) {
                    click = Some(row_click);
                }
            }
        });

        let Some(click) = click else { return false };
        authoring.select(session, Subject::of(session, click.entity));
        click.is_double
    }

    /// If another entity has been selected since the last pass, expands its ancestors and returns it.
    fn follow_selection(&mut self, stage: &Stage, selected: Option<Entity>) -> Option<Entity> {
        let id = selected.map(Entity::id);
        if id == self.last_selected {
            return None;
        }
        self.last_selected = id;
        self.listed_for = None;

        let entity = selected?;
        self.expanded.extend(stage.world.ancestors(entity).map(Entity::id));
        Some(entity)
    }

    fn update_rows(&mut self, session: &Session) {
        let now = Stamp::of(session);
        if now.entity_count <= SMALL_WORLD || self.listed_for.is_none_or(|listed| listed.is_outdated_by(now)) {
            self.list_rows(&session.runtime().stage());
            self.listed_for = Some(now);
        }
    }

    /// Lists the roots, oldest first, with what is expanded under them. During a search, it lists every match instead.
    fn list_rows(&mut self, stage: &Stage) {
        let world = &stage.world;
        let search = self.search.trim();
        let top_level = world.entities().filter(|&entity| match search {
            "" => world.parent(entity).is_none(),
            _ => matches_search(stage, entity, search),
        });

        // The walk is depth first, so the row that comes next is on top of the stack.
        let mut stack: Vec<Row> = top_level.map(|entity| Row { entity, depth: 0 }).collect();
        stack.sort_by_key(|row| Reverse(world.serial(row.entity)));
        self.rows.clear();
        while let Some(row) = stack.pop() {
            self.rows.push(row);
            if search.is_empty() && self.expanded.contains(&row.entity.id()) {
                let first_child = stack.len();
                stack.extend(world.children(row.entity).map(|entity| Row { entity, depth: row.depth + 1 }));
                stack[first_child..].reverse();
            }
        }
    }

    /// Scrolls an entity's row into view. `visible` is the range of rows that `ui` lays out, so `ui` starts at its
    /// first.
    fn scroll_to(&self, ui: &Ui, entity: Entity, visible: &Range<usize>) {
        let Some(index) = self.rows.iter().position(|row| row.entity == entity) else { return };
        let top = ui.max_rect().left_top() + vec2(0.0, (index as f32 - visible.start as f32) * ROW_HEIGHT);
        ui.scroll_to_rect(Rect::from_min_size(top, vec2(1.0, ROW_HEIGHT)), None);
    }

    /// Shows one entity's row. A click on its arrow expands or collapses it, and any other click is returned.
    fn show_entity(&mut self, ui: &mut Ui, session: &Session, row: Row, selected: Option<Entity>) -> Option<RowClick> {
        let Row { entity, depth } = row;
        let stage = session.runtime().stage();
        // In a large world, the list may be older than the entity's destruction.
        if !stage.world.is_alive(entity) {
            ui.add_space(ROW_HEIGHT);
            return None;
        }

        let indent = (depth + 1) as f32 * INDENT;
        // Entities that a script has spawned are dimmed.
        let color = if is_authored(session, entity) { TEXT } else { DIM };
        let response = show_row(ui, stage.label(entity), indent, selected == Some(entity), color);

        let has_arrow = stage.world.children(entity).next().is_some() && self.search.trim().is_empty();
        let arrow_centre = response.rect.left_center() + vec2(indent - 3.0, 0.0);
        if has_arrow {
            paint_arrow(ui, arrow_centre, self.expanded.contains(&entity.id()));
        }

        if !response.clicked() {
            return None;
        }
        let clicked_at = response.interact_pointer_pos()?;
        if has_arrow && clicked_at.x < arrow_centre.x + 8.0 {
            self.toggle_expanded(entity);
            return None;
        }
        Some(RowClick { entity, is_double: response.double_clicked() })
    }

    fn toggle_expanded(&mut self, entity: Entity) {
        let was_expanded = self.expanded.remove(&entity.id());
        if !was_expanded {
            self.expanded.insert(entity.id());
        }
        self.listed_for = None;
    }
}

/// Returns whether an entity's name, one of its tags, its script or its prefab contains the search text.
fn matches_search(stage: &Stage, entity: Entity, search: &str) -> bool {
    let script = stage.scripts.get(entity.slot()).map(|attached| &attached.script);
    let prefab = stage.world.origin(entity).and_then(|origin| origin.prefab.as_ref());
    let mut other_names = stage.world.tags(entity).names().iter().chain(script).chain(prefab);
    contains_ignoring_case(stage.label(entity), search) || other_names.any(|name| contains_ignoring_case(name, search))
}

/// Returns whether `text` contains `part`, ignoring the case of ASCII letters. It allocates nothing. `part` must not be
/// empty.
fn contains_ignoring_case(text: &str, part: &str) -> bool {
    text.as_bytes().windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

fn paint_arrow(ui: &Ui, centre: Pos2, is_expanded: bool) {
    let pointing_down = [vec2(-4.0, -2.0), vec2(4.0, -2.0), vec2(0.0, 3.0)];
    let pointing_right = [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)];
    let offsets = if is_expanded { pointing_down } else { pointing_right };
    let corners = offsets.iter().map(|offset| centre + *offset).collect();
    ui.painter().add(Shape::convex_polygon(corners, DIM, Stroke::NONE));
}

/// Shows a line of text that can be clicked along the panel's whole width.
fn show_row(ui: &mut Ui, text: &str, indent: f32, is_selected: bool, color: Color32) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::CLICK);
    if is_selected {
        ui.painter().rect_filled(rect, 4, SELECTED);
    } else if response.hovered() {
        ui.painter().rect_filled(rect, 4, RAISED);
    }

    let at = rect.left_center() + vec2(indent + 5.0, 0.0);
    let color = if is_selected { Color32::WHITE } else { color };
    ui.painter().with_clip_rect(rect).text(at, Align2::LEFT_CENTER, text, theme::font(12.5), color);
    response
}
