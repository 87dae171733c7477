//! The toolbar's menu that adds an entity, and the choice of where the entity appears.

use std::ops::Range;

use egui::{ScrollArea, Ui};
use glam::Vec3;

use super::authoring::Subject;
use super::{Editor, Mode, Selection, pick, theme};
use crate::data::{Field, Value};
use crate::files::{Files, PREFAB};
use crate::frame::{Primitive, Ray};
use crate::runtime::Session;

/// How many metres ahead an entity appears when the middle of the view shows nothing to put it on.
const DEFAULT_DISTANCE: f32 = 10.0;
/// An entity is put on the ground only if the ground is this far ahead, in metres.
const GROUND_DISTANCES: Range<f32> = 1.0..200.0;
/// How far above a surface a shape's centre is put, in metres, so that it rests on it.
const HALF_SHAPE_HEIGHT: f32 = 0.5;
const COLUMN_WIDTH: f32 = 90.0;
const COLUMN_HEIGHT: f32 = 340.0;

/// The entries that are neither shapes nor prefabs: a name, and fields as RON.
const OTHERS: [(&str, &str); 5] = [
    ("empty", "name: \"empty\""),
    ("point light", "name: \"lamp\", light: (kind: \"point\")"),
    ("sun", "name: \"sun\", rotation: (-50, 30, 0), light: ()"),
    ("trigger", "name: \"trigger\", collider: (trigger: true)"),
    ("particles", "name: \"particles\", particles: ()"),
];

/// One entry of the menu.
struct Choice<'a> {
    name: &'a str,
    /// The entity's fields as RON, without brackets.
    fields: String,
    /// How many metres above a surface it is put.
    lift: f32,
}

impl Editor {
    pub(super) fn show_add_menu(&mut self, ui: &mut Ui, session: &mut Session) {
        let library = session.runtime().stage().library.clone();
        let mut chosen = None;
        ui.horizontal_top(|ui| {
            show_column(ui, "Shapes", shapes(), &mut chosen);
            show_column(ui, "Others", others(), &mut chosen);
            show_column(ui, "Prefabs", prefabs(&library.files), &mut chosen);
        });
        ui.label(theme::dim("Shift-click adds it as a child of the selection").small());
        let Some(choice) = chosen else { return };

        let selection = Selection::of(&mut self.authoring, session);
        let is_child = selection.entity.is_some() && ui.input(|input| input.modifiers.shift);
        let parent = if is_child { selection.subject } else { Subject::SCENE };
        let position = if is_child { Vec3::ZERO } else { self.position_in_view(session, choice.lift) };

        self.set_mode(Mode::Edit);
        let fields = format!("({}, position: {})", choice.fields, position.write());
        self.status.show_if_error(self.authoring.add_entity(session, &parent, &fields));
    }

    /// Returns where a new entity appears: `lift` metres above the surface in the middle of the view. With no surface
    /// there, it uses the ground (y = 0), or else a point straight ahead. The result is rounded to a tenth of a metre.
    fn position_in_view(&self, session: &Session, lift: f32) -> Vec3 {
        let Some(projection) = self.projection() else { return Vec3::ZERO };
        let ray = projection.ray(projection.screen.center());

        // An orthographic camera that looks horizontally is taken to show a 2D game, which lies in the plane z = 0.
        let is_2d_game = self.view.camera.ortho_height.is_some() && ray.direction.y.abs() < 0.01;
        let position = if is_2d_game {
            let distance = distance_to_plane(ray, Vec3::Z).unwrap_or(DEFAULT_DISTANCE);
            ray.origin + ray.direction * distance
        } else {
            let distance = match pick::nearest(&session.runtime().stage(), ray, self.blend) {
                Some(hit) => hit.distance,
                None => distance_to_plane(ray, Vec3::Y).unwrap_or(DEFAULT_DISTANCE),
            };
            ray.origin + ray.direction * distance + Vec3::Y * lift
        };
        // Adding zero turns -0 into 0.
        (position * 10.0).round() / 10.0 + Vec3::ZERO
    }
}

/// Returns the distance along a ray to a plane through the origin, or `None` if it is outside `GROUND_DISTANCES`.
fn distance_to_plane(ray: Ray, normal: Vec3) -> Option<f32> {
    let distance = -ray.origin.dot(normal) / ray.direction.dot(normal);
    GROUND_DISTANCES.contains(&distance).then_some(distance)
}

fn shapes() -> Vec<Choice<'static>> {
    let names = Primitive::NAMES.iter();
    names.map(|name| Choice { name, fields: format!("mesh: {name:?}"), lift: HALF_SHAPE_HEIGHT }).collect()
}

fn others() -> Vec<Choice<'static>> {
    OTHERS.iter().map(|&(name, fields)| Choice { name, fields: fields.into(), lift: HALF_SHAPE_HEIGHT }).collect()
}

fn prefabs(files: &Files) -> Vec<Choice<'_>> {
    let names = files.names(PREFAB.folder, PREFAB.extensions).into_iter();
    names.map(|name| Choice { name, fields: format!("prefab: {}", Value::Text(name.into())), lift: 0.0 }).collect()
}

/// Shows a column of buttons, unless it is empty. One that is clicked is put in `chosen`.
fn show_column<'a>(ui: &mut Ui, title: &str, choices: Vec<Choice<'a>>, chosen: &mut Option<Choice<'a>>) {
    if choices.is_empty() {
        return;
    }
    ui.vertical(|ui| {
        ui.set_min_width(COLUMN_WIDTH);
        ui.label(theme::dim(title));
        let scroll_area = ScrollArea::vertical().id_salt(title);
        scroll_area.min_scrolled_height(COLUMN_HEIGHT).max_height(COLUMN_HEIGHT).show(ui, |ui| {
            for choice in choices {
                if ui.button(choice.name).clicked() {
                    *chosen = Some(choice);
                }
            }
        });
    });
}
