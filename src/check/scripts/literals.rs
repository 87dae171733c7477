//! Holds the literal arguments of API calls against the game's files, with the readers that the API itself uses.

use std::rc::Rc;
use std::sync::Arc;

use super::calls::Call;
use super::known;
use super::walk::Role;
use crate::base::{Diagnostic, Fault, Result, Source, closest};
use crate::check::Rehearsal;
use crate::data::{AssetKind, Node, Reader, Reference, Value};
use crate::files;
use crate::frame::Environment;
use crate::input::InputState;
use crate::scene::{Blueprint, Library, Manifest, Settings};
use crate::script::{api, locate_module};

pub struct Literals<'a> {
    pub library: &'a Library,
    pub manifest: Option<&'a Manifest>,
    pub rehearsal: &'a mut Rehearsal,
    pub source: &'a Arc<Source>,
    pub role: Role,
}

fn without(node: &Node, unwanted: impl Fn(&str) -> bool) -> Node {
    let entries = node.entries().unwrap_or_default().iter().filter(|entry| !unwanted(entry.name()));
    Node { value: Value::Map(entries.cloned().collect()), place: node.place.clone() }
}

impl Literals<'_> {
    pub fn check(&mut self, call: &Call) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        if let (Some(Some(node)), Some(name)) = (call.arguments.first(), call.text(0)) {
            found.extend(self.check_name(call, node, name).err().map(|problem| problem.at(&node.place)));
        }
        let (owner, member) = call.function.split_once('.').unwrap_or_default();
        let types = known::entry(owner, member).map(|entry| known::parameters(entry.signature)).unwrap_or_default();
        for (luau, node) in types.into_iter().zip(&call.arguments) {
            if let Some(node) = node.as_ref().filter(|node| matches!(node.value, Value::Map(_))) {
                found.extend(self.check_table(call, luau, node));
            }
        }
        // What lies in other files is found when they are checked.
        let is_here =
            |problem: &Diagnostic| problem.place.source().is_some_and(|source| Arc::ptr_eq(source, self.source));
        found.retain(|problem| is_here(problem) && !problem.place.span().is_empty());
        found
    }

    fn check_name(&self, call: &Call, node: &Node, name: &str) -> Result<()> {
        let library = self.library;
        let asset = |kind| library.assets.check(&Reference { kind, path: name.into(), place: node.place.clone() });
        match call.function {
            "scene.load" | "Test.load" => library.files.named(&files::SCENE, name, None).map(drop),
            "scene.spawn" | "pool.new" => library.files.named(&files::PREFAB, name, None).map(drop),
            "audio.play" | "audio.music" => asset(AssetKind::Sound),
            "ui.image" => asset(AssetKind::Image),
            "input.axis" => InputState::default().axis(name).map(drop),
            "input.down" | "input.pressed" | "input.released" | "Test.key" => {
                self.manifest.map_or(Ok(()), |manifest| manifest.input.set(name).map(drop))
            }
            "require" if self.role == Role::Library && !call.is_at_top && !self.means_own_module(name) => Ok(()),
            "require" => locate_module(&library.files, name, Some(self.source)).map(drop),
            _ => Ok(()),
        }
    }

    /// A library may have paths that need modules from elsewhere, and a game need never take them.
    fn means_own_module(&self, name: &str) -> bool {
        let (path, own) =
            (name.replace('.', "/"), self.library.files.names(files::SCRIPT.folder, files::SCRIPT.endings));
        let as_deep = own.into_iter().filter(|own| own.matches('/').count() == path.matches('/').count());
        name.starts_with('.') || closest(&path, as_deep).is_some()
    }

    fn check_table(&mut self, call: &Call, luau: &str, node: &Node) -> Vec<Diagnostic> {
        let mut reader = Reader::default();
        match (luau, call.function) {
            ("Fields" | "string | Fields", _) => return self.check_entity(call, node),
            (_, "scene.load") => {
                let props = node.entries().unwrap_or_default().to_vec();
                return call.text(0).map(|name| self.rehearsal.load_problems(name, props)).unwrap_or_default();
            }
            (_, "scene.set") => {
                for entry in node.entries().unwrap_or_default() {
                    Settings::default().read_with(&mut Environment::default(), entry, &mut reader, &[]);
                }
            }
            _ => api::read_options(luau, node, &mut reader),
        }
        self.library.finish(reader, ()).err().unwrap_or_default().0
    }

    fn check_entity(&mut self, call: &Call, node: &Node) -> Vec<Diagnostic> {
        let is_unknown = |node: &Node| node.place.span().is_empty();
        let prefab = call.arguments[0].as_ref().filter(|name| name.text().is_ok());
        let base = prefab.and_then(|name| self.library.prefab(name).ok());
        let is_new = ["scene.spawn", "pool.new"].contains(&call.function) && call.arguments[0].is_some();
        let is_whole = is_new
            && prefab.is_some() == base.is_some()
            && !["prefab", "script"].iter().any(|key| node.get(key).is_some_and(is_unknown));
        // Props and children build on what the entity already has.
        let fields = without(node, |key| key == "parent" || (!is_whole && ["props", "children"].contains(&key)));
        match self.library.blueprint(base.as_deref(), &fields) {
            Ok(entity) => self.check_props(entity, &fields),
            Err(problems) => problems.0,
        }
    }

    fn check_props(&mut self, entity: Blueprint, fields: &Node) -> Vec<Diagnostic> {
        let Some(props) = fields.get("props") else { return Vec::new() };
        let mut found = self.rehearsal.entity_problems(Rc::new(entity));
        let span = props.place.span();
        found.retain(|problem| problem.is(Fault::Prop) && span.contains(&problem.place.span().start));
        found
    }
}
