//! Reads one entity or prefab into a [`Blueprint`], field by field over what it inherits.
//!
//! Scripts spawn entities through this code too, so it avoids allocating where it can.

use std::rc::Rc;
use std::sync::Arc;

use super::{Library, PrefabKey, check_cycle, check_size};
use crate::base::{Diagnostic, DiagnosticKind, Name, Problems, Result, Source, limits};
use crate::data::{Node, Reader, Value, parse};
use crate::files;
use crate::scene::{Blueprint, Fields};

impl Library {
    /// Returns the prefab whose name is the text `name_node`. Problems with the name are reported at its place.
    pub fn prefab(&self, name_node: &Node) -> Result<Rc<Blueprint>, Problems> {
        let name = name_node.text()?;
        let naming_file = name_node.place.source().map(Arc::as_ref);

        // A mod's prefab may name itself, as with `prefab: "crate"` in the mod's own crate.ron. That means the prefab
        // which the mod replaces, from an earlier layer. It is a different prefab, so it gets a different key.
        let below_layer = match naming_file {
            Some(file) if files::PREFAB.name_of(&file.path) == Some(name) => Some(file.layer),
            _ => None,
        };
        let key = PrefabKey { name: name.clone(), below_layer };
        if let Some(cached) = self.prefabs.borrow().get(&key) {
            return cached.clone();
        }

        let source = self.find_prefab_file(name, naming_file).map_err(|problem| problem.at(&name_node.place))?;
        self.prefab_stack.borrow_mut().push(source.clone());
        let result = self.read_prefab(name, &source);
        self.prefab_stack.borrow_mut().pop();

        self.prefabs.borrow_mut().insert(key, result.clone());
        result
    }

    /// Like [`Library::prefab`], for a name that was written in no file.
    pub fn prefab_named(&self, name: &str) -> Result<Rc<Blueprint>, Problems> {
        self.prefab(&Value::Text(name.into()).into())
    }

    /// Returns a prefab's file. `naming_file` is the file that the name is written in. It fails if there is no such
    /// prefab, or if its file is being read already, which means a cycle.
    fn find_prefab_file(&self, name: &str, naming_file: Option<&Source>) -> Result<Arc<Source>> {
        let source = self.files.find_by_name(&files::PREFAB, name, naming_file)?;
        check_cycle(&self.prefab_stack.borrow(), &source, "prefab")?;
        Ok(source)
    }

    fn read_prefab(&self, name: &Name, source: &Arc<Source>) -> Result<Rc<Blueprint>, Problems> {
        let node = parse(source)?;
        let mut blueprint = self.blueprint(None, &node)?;
        blueprint.prefab = Some(name.clone());
        Ok(Rc::new(blueprint))
    }

    /// Reads an entity from the map `node`, and loads the assets that it names. The entity starts as a copy of the
    /// prefab that `node` names, or else of `base`.
    pub fn blueprint(&self, base: Option<&Blueprint>, node: &Node) -> Result<Blueprint, Problems> {
        let mut reader = Reader::default();
        let blueprint = self.read_entity(base, &[node], &mut reader);
        self.finish_reading(reader, blueprint)
    }

    /// Takes a blueprint that is no longer needed, so that the next one can reuse its memory.
    pub fn recycle(&self, blueprint: Blueprint) {
        self.spare_blueprint.set(blueprint);
    }

    /// Reads an entity from the maps in `nodes`, each of which overrides those before it. It starts as a copy of the
    /// last prefab that they name, or else of `base`. Problems go to `reader`.
    pub(super) fn read_entity(&self, base: Option<&Blueprint>, nodes: &[&Node], reader: &mut Reader) -> Blueprint {
        let mut prefab = None;
        let mut is_prefab_broken = false;
        if let Some(name_node) = last_prefab_name(nodes) {
            match self.prefab(name_node) {
                Ok(found) => prefab = Some(found),
                Err(problems) => {
                    reader.problems.extend(problems);
                    is_prefab_broken = true;
                }
            }
        }

        let start = prefab.as_deref().or(base);
        let mut blueprint = match start {
            Some(start) => start.clone_reusing(self.spare_blueprint.take()),
            None => Blueprint::default(),
        };
        for node in nodes {
            self.read_fields(&mut blueprint, node, reader);
        }

        let sets_material = nodes.iter().any(|node| node.get("material").is_some());
        if sets_material && let Some(material) = &blueprint.fields.material {
            self.check_material(material, reader);
        }
        // A prefab that could not be read may have a script, so this check could report a problem that is not there.
        if !is_prefab_broken {
            check_props_have_script(&blueprint.fields, reader);
        }

        // Children that exceed a limit are reported at the first `children` list.
        let mut child_lists = nodes.iter().filter_map(|node| node.get("children")).peekable();
        if let Some(&first_list) = child_lists.peek()
            && let Err(problem) = self.read_children(&mut blueprint, child_lists, reader)
        {
            reader.report(problem.at(&first_list.place));
        }

        let is_from_script = nodes.iter().any(|node| node.place.source().is_none());
        if is_from_script {
            blueprint.script_bytes = blueprint.measure_script_bytes(start);
        }
        blueprint
    }

    /// Reads the fields in the map `node` over those of `blueprint`, and records where they were written.
    fn read_fields(&self, blueprint: &mut Blueprint, node: &Node, reader: &mut Reader) {
        let is_from_file = node.place.source().is_some();
        // A script's table may also have a `parent`. It is skipped here, and read by the code that spawns the entity.
        let extra_keys: &[&str] = if is_from_file { &[] } else { &["parent"] };
        blueprint.fields.read_over(node, reader, extra_keys);

        if is_from_file {
            // `push` alone would allocate room for four. Most entities have one place, and a scene can have very many.
            blueprint.places.reserve_exact(1);
            blueprint.places.push(node.place.clone());
        }

        if let Some(script) = node.get("script")
            && let Value::Text(name) = &script.value
        {
            blueprint.script_place = script.place.clone();
            if let Err(problem) = self.check_script_exists(name) {
                reader.report(problem.at(&script.place));
            }
        }
    }

    fn check_script_exists(&self, name: &Name) -> Result<()> {
        if !self.existing_scripts.borrow().contains(name) {
            self.files.find_by_name(&files::SCRIPT, name, None)?;
            self.existing_scripts.borrow_mut().insert(name.clone());
        }
        Ok(())
    }

    /// Merges `children` lists into the children that `blueprint` has inherited. It fails if they exceed a limit.
    fn read_children<'a>(
        &self,
        blueprint: &mut Blueprint,
        lists: impl Iterator<Item = &'a Node>,
        reader: &mut Reader,
    ) -> Result<()> {
        // Reading recurses once for each level of children, across prefabs too, so this limit protects the stack.
        let depth = self.children_depth.get();
        if depth >= limits::NESTING {
            return Err(Diagnostic::new(format!("children nest past the limit of {} in files", limits::NESTING)));
        }

        self.children_depth.set(depth + 1);
        let children = self.merge_lists(&blueprint.children, lists, reader);
        self.children_depth.set(depth);
        blueprint.set_children(children);

        let entity_count = blueprint.descendants + 1;
        if let Err(problem) = check_size(entity_count, blueprint.height) {
            // The children are dropped, or every ancestor would exceed the limit too and report the same problem.
            blueprint.set_children(Vec::new());
            return Err(problem);
        }
        Ok(())
    }
}

/// Returns the value of the last `prefab` field in `nodes`, unless it is written as `prefab: None`.
fn last_prefab_name<'a>(nodes: &[&'a Node]) -> Option<&'a Node> {
    let name_node = nodes.iter().rev().find_map(|node| node.get("prefab"))?;
    if name_node.value == Value::Nil { None } else { Some(name_node) }
}

/// Reports an entity that has props, but no script to declare them.
fn check_props_have_script(fields: &Fields, reader: &mut Reader) {
    if fields.script.is_none()
        && let Some(prop) = fields.props().first()
    {
        let message = format!("the prop `{}` is not declared, as this entity has no script", prop.name());
        let problem = prop.key.error(message).help("give it a `script` that declares the prop");
        reader.report(problem.of_kind(DiagnosticKind::Prop));
    }
}
