//! The menu that adds an entity.

use egui::{ScrollArea, Ui};
use glam::Vec3;

use super::authoring::Subject;
use super::lens::Lens;
use super::{Editor, Selection, pick, theme};
use crate::data::{Field, Value};
use crate::files::PREFAB;
use crate::frame::Primitive;
use crate::runtime::Session;

/// How far ahead an entity appears when the middle of the view shows nothing to put it on.
const AHEAD: f32 = 10.0;
const OTHERS: [(&str, &str); 5] = [
    ("empty", "name: \"empty\""),
    ("point light", "name: \"lamp\", light: (kind: \"point\")"),
    ("sun", "name: \"sun\", rotation: (-50, 30, 0), light: ()"),
    ("trigger", "name: \"trigger\", collider: (trigger: true)"),
    ("particles", "name: \"particles\", particles: ()"),
];

impl Editor {
    pub(super) fn add_menu(&mut self, ui: &mut Ui, session: &mut Session) {
        let library = session.runtime().stage().library.clone();
        let shapes = Primitive::NAMES.iter().map(|name| (*name, format!("mesh: {name:?}")));
        let prefabs = library.files.names(PREFAB.folder, PREFAB.endings).into_iter();
        let prefabs = prefabs.map(|name| (name, format!("prefab: {}", Value::Text(name.into()))));
        let groups: [(&str, Vec<(&str, String)>); 3] = [
            ("Shapes", shapes.collect()),
            ("Others", OTHERS.map(|(name, fields)| (name, fields.into())).into()),
            ("Prefabs", prefabs.collect()),
        ];
        let mut chosen = None;
        ui.horizontal_top(|ui| {
            for (title, choices) in groups.into_iter().filter(|(_, choices)| !choices.is_empty()) {
                ui.vertical(|ui| {
                    ui.set_min_width(90.0);
                    ui.label(theme::dim(title));
                    ScrollArea::vertical().id_salt(title).min_scrolled_height(340.0).max_height(340.0).show(ui, |ui| {
                        for (name, fields) in choices {
                            if ui.button(name).clicked() {
                                chosen = Some(fields);
                            }
                        }
                    });
                });
            }
        });
        ui.label(theme::dim("Shift-click adds it as a child of the selection").small());
        let Some(fields) = chosen else { return };
        let selection = Selection::of(&mut self.authoring, session);
        let (parent, position) = match selection.entity {
            Some(_) if ui.input(|input| input.modifiers.shift) => (selection.subject, Vec3::ZERO),
            _ => {
                let lift = if fields.starts_with("prefab") { 0.0 } else { 0.5 };
                (Subject::SCENE, self.lens().map_or(Vec3::ZERO, |lens| self.spot(&lens, session, lift)))
            }
        };
        self.set_playing(false);
        self.status.check(self.authoring.add_entity(
            session,
            &parent,
            &format!("({fields}, position: {})", position.write()),
        ));
    }

    /// On what the middle of the view shows, or else on the ground, or else straight ahead.
    fn spot(&self, lens: &Lens, session: &Session, lift: f32) -> Vec3 {
        let ray = lens.ray(lens.screen.center());
        let along = |distance: f32| ray.origin + ray.direction * distance;
        let on_plane =
            |axis: usize| Some(-ray.origin[axis] / ray.direction[axis]).filter(|far| (1.0..200.0).contains(far));
        let spot = if self.view.camera.ortho_height.is_some() && ray.direction.y.abs() < 0.01 {
            // A flat game lies in the plane z = 0.
            along(on_plane(2).unwrap_or(AHEAD))
        } else {
            let hit = pick::nearest(&session.runtime().stage(), ray, self.blend).map(|(_, distance)| distance);
            along(hit.or(on_plane(1)).unwrap_or(AHEAD)) + Vec3::Y * lift
        };
        (spot * 10.0).round() / 10.0 + Vec3::ZERO
    }
}
