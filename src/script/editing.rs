//! The methods of `Vm` that a live edit needs: they read the heap as a `Graph`, and write a changed one back.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Vm;
use super::entry_points::text;
use super::graph::{Graph, Id, Object, Role, Table, Value};
use super::raw::{GraphReader, Item, Peek, ScriptFrame};
use super::units::{Unit, Units};
use crate::actions::RunId;
use crate::base::{Diagnostic, Entity, Result};
use crate::data;

/// The places where a VM's scripts have called `action.loop`.
pub struct LoopSites(Vec<Option<ScriptFrame>>);

impl Vm {
    /// Returns the compiled code. A VM that is to be compared with this one must be given it, through `share_units`.
    pub fn units(&self) -> Rc<RefCell<Units>> {
        self.shared.host.borrow().units.clone()
    }

    pub fn share_units(&self, units: Rc<RefCell<Units>>) {
        self.host().units = units;
    }

    /// Runs a full collection, and no other until `collect_garbage`. Meanwhile no address is used for a second object.
    pub fn hold_collector(&self) {
        self.luau.hold_collector();
    }

    /// A script that passes a limit ends the hold early.
    pub fn is_collector_held(&self) -> bool {
        self.luau.is_collector_held()
    }

    pub fn loop_sites(&self) -> LoopSites {
        LoopSites(self.host().queues.loop_sites.clone())
    }

    /// Adds another VM's sites to this one's, and returns the number that each has here.
    pub fn add_loop_sites(&self, sites: &LoopSites) -> Vec<u32> {
        let known = &mut self.host().queues.loop_sites;
        let mut number_of = |site: &Option<ScriptFrame>| {
            if !known.contains(site) {
                known.push(site.clone());
            }
            known.iter().take_while(|other| *other != site).count() as u32
        };
        sites.0.iter().map(&mut number_of).collect()
    }

    pub fn has_module(&self, chunk: &str) -> bool {
        self.luau.look(|roots| !roots.field("editing").field("modules").field(chunk).is_nil())
    }

    /// Copies all that the game's scripts can reach.
    pub fn read_graph(&self) -> Graph {
        let units = self.units();
        let mut graph = self.luau.look(|roots| {
            let units = units.borrow();
            let mut reader = GraphReader::new(&self.boot_objects, &units);
            let entries = self.read_roots(roots, &mut reader);
            let mut graph = reader.graph;
            *graph.edit(Graph::ROOT) = Object::Table(Table { entries, role: Role::Index, ..Table::default() });
            graph
        });
        self.note_actions(&mut graph);
        self.note_variables(&mut graph);
        graph.changed.clear();
        graph
    }

    /// Returns the entries of a graph's root.
    fn read_roots<'heap>(&self, roots: Peek<'heap>, reader: &mut GraphReader<'heap, '_>) -> Vec<(Value, Value)> {
        let mut read_as = |role: Role, table: Peek<'heap>| {
            let value = reader.read(table);
            if let Some(Object::Table(table)) = value.id().map(|id| reader.graph.edit(id)) {
                table.role = role;
            }
            value
        };
        let mut entries = Vec::new();

        let editing = roots.field("editing");
        for (chunk, module) in editing.field("modules").entries() {
            let Some(source) = self.host().chunk(&chunk.text().unwrap_or_default()) else { continue };
            read_as(Role::Owner, module.field("owner"));
            entries.push((Graph::module_key(&source.path, source.layer), read_as(Role::Module, module)));
        }
        let instances = roots.field("instances");
        for instance in instances.field("of_scene").items() {
            let name = instance.field("name").text().unwrap_or_default();
            entries.push((Value::text(&name), read_as(Role::Instance, instance)));
        }
        let mut of_entities: Vec<_> = instances.field("by_entity").entries().collect();
        of_entities.sort_by_key(|(_, instance)| instance.field("serial").number().unwrap_or_default() as u64);
        for (entity, instance) in of_entities {
            if let Item::Entity(entity) = entity.item() {
                entries.push((Value::Entity(entity), read_as(Role::Instance, instance)));
            }
        }

        let mut runs: Vec<_> = editing.field("runs").entries().collect();
        runs.sort_by_key(|(id, _)| id.number().unwrap_or_default() as u64);
        let of_console = roots.field("state").field("scene_owner").field("resources").items();
        let others =
            runs.into_iter().map(|(_, run)| run).chain(of_console).chain([editing.field("console").field("globals")]);
        let others: Vec<Value> = others.map(|other| reader.read(other)).collect();
        entries.push((Value::Nil, reader.graph.add_list(Role::Index, others)));
        entries
    }

    /// Gives each run that has not ended its action as a note.
    fn note_actions(&self, graph: &mut Graph) {
        let listed: Vec<Id> = graph.members(graph.note(Graph::ROOT)).collect();
        for run in listed.into_iter().filter(|id| graph.role(*id) == Role::Run).collect::<Vec<_>>() {
            let id = RunId(graph.field(run, "id").as_number().unwrap_or_default() as u64);
            let Some(steps) = self.stage().actions.steps_of(id) else { continue };
            let action = graph.add(Object::Action(steps));
            add_note(graph, run, Value::Object(action));
        }
    }

    /// Gives each module the index of its top-level variables. A name that stands for several variables, as one that
    /// is declared in a loop does, is left out.
    fn note_variables(&self, graph: &mut Graph) {
        let mut by_module: FxHashMap<Value, Table> = FxHashMap::default();
        let mut values: FxHashMap<(usize, Rc<[u8]>), Option<Value>> = FxHashMap::default();
        let mut in_order: Vec<(Rc<Unit>, Rc<[u8]>)> = Vec::new();
        for id in graph.ids() {
            let (Some(function), Some(closure)) = (graph.function(id), graph.closure(id)) else { continue };
            let variables = function.upvalues.iter().zip(&closure.upvalues);
            for (upvalue, value) in variables.filter(|(upvalue, _)| upvalue.is_top_level) {
                let known = values.entry((function.unit.id, upvalue.name.clone())).or_insert_with(|| {
                    in_order.push((function.unit.clone(), upvalue.name.clone()));
                    Some(value.clone())
                });
                known.take_if(|known| known != value);
            }
        }

        for (unit, name) in in_order.into_iter().filter(|(unit, _)| unit.is_of_file() && !self.is_outdated(unit)) {
            if let Some(value) = values[&(unit.id, name.clone())].clone() {
                let index = by_module.entry(unit.module_key()).or_default();
                index.entries.push((Value::Text(name), value));
            }
        }
        let modules: Vec<(Value, Id)> = graph.roots(Role::Module).map(|(key, id)| (key.clone(), id)).collect();
        for (key, module) in modules {
            let index = Table { role: Role::Index, ..by_module.remove(&key).unwrap_or_default() };
            let index = graph.add(Object::Table(index));
            add_note(graph, module, Value::Object(index));
        }
    }

    /// Returns the version of a unit's file that the stage's files have, if they have one.
    pub fn newest_version(&self, unit: &Rc<Unit>) -> Option<Rc<Unit>> {
        if !unit.is_of_file() {
            return Some(unit.clone());
        }
        self.unit_of_same_file(unit)
    }

    fn unit_of_same_file(&self, unit: &Unit) -> Option<Rc<Unit>> {
        let files = &self.stage().library.files;
        let (path, layer) = (&unit.source.path, unit.source.layer);
        files.layers().get(layer).filter(|layer| layer.contains(path))?;
        let source = files.text_in(path, layer).ok()?;
        self.units().borrow_mut().of_file(&files.chunk_name(path, layer), &source).ok()
    }

    /// Whether the stage has another version of a unit's file, or none.
    pub fn is_outdated(&self, unit: &Unit) -> bool {
        unit.is_of_file() && self.unit_of_same_file(unit).is_none_or(|newest| newest.id != unit.id)
    }

    /// Writes a graph's changes to the heap, and keeps `changes` for `finish_edit`. That is a table in the graph: see
    /// `Changes` in `kernel/editing.luau`. The collector must have been held since the graph was read.
    pub fn write_graph(&self, graph: &mut Graph, changes: &Value) -> Result<()> {
        let mut is_outdated: FxHashMap<usize, bool> = FxHashMap::default();
        for unit in graph.ids().filter_map(|id| graph.function(id)).map(|function| &function.unit) {
            is_outdated.entry(unit.id).or_insert_with(|| {
                let is_outdated = self.is_outdated(unit);
                if is_outdated {
                    self.errors().note_chunk(unit.outdated_name(), unit.source.clone());
                }
                is_outdated
            });
        }

        for module in graph.ids().filter(|id| graph.role(*id) == Role::Module) {
            let chunk = graph.field(module, "chunk").as_text().unwrap_or_default();
            if let Ok(source) = self.stage().library.files.text_of_chunk(chunk) {
                self.shared.errors.borrow_mut().note_chunk(chunk.into(), source);
            }
        }

        let written = self.luau.enter(|stack| {
            let roots = stack.push_roots();
            let editing = stack.push_field(roots, "editing");
            let load_globals = stack.push_field(editing, "load_globals");
            stack.write_graph(graph, changes, &self.boot_objects, load_globals, |unit| is_outdated[&unit.id])?;
            stack.set_field_from(editing, "changes", stack.top());
            Ok(())
        });
        written.map_err(Diagnostic::new).flatten()
    }

    /// Has the kernel start and end what an edit has added and removed.
    pub fn finish_edit(&self) -> Result<()> {
        self.call("finish_edit", &[])
    }

    /// Runs the formulas of the edit that has just been finished. Returns for how many tables each has failed.
    pub fn compute_fields(&self) -> Result<Vec<usize>> {
        let count = |item: Peek| item.number().unwrap_or_default() as usize;
        self.ask("compute_fields", &[], |counts| counts.items().map(count).collect())
    }

    /// Makes the calls that the last graph was written with. Returns whether each has succeeded.
    pub fn call_hooks(&self) -> Result<Vec<bool>> {
        self.ask("call_hooks", &[], |results| {
            results.items().map(|one| matches!(one.item(), Item::Bool(true))).collect()
        })
    }

    /// Marks a graph's objects in the heap. No script can tell, and an object that is made later is not marked.
    /// The heap must not have changed since the graph was read or written, unless the collector is held.
    pub fn mark(&self, graph: &Graph, ids: impl Iterator<Item = Id>) {
        self.luau.mark(ids.filter_map(|id| graph.address(id)));
    }

    /// Returns the objects of a graph that have been marked, by their addresses. The same holds as for `mark`.
    pub fn marked(&self, graph: &Graph) -> FxHashMap<u64, Id> {
        let addresses = graph.ids().filter_map(|id| Some((graph.address(id)?, id)));
        addresses.filter(|(address, _)| self.luau.is_marked(*address)).collect()
    }

    /// Runs a module's top level, unless that has run.
    pub fn load_module(&self, chunk: &str, name: &str, is_script: bool) -> Result<()> {
        self.keeping_texts(|| self.call("load_module", &[text(chunk), text(name), data::Value::Bool(is_script)]))
    }

    /// Lets each `init` of a script that is waiting run on to its end, without any time passing.
    pub fn hurry_inits(&self, chunk: &str) -> Result<()> {
        self.keeping_texts(|| self.call("hurry_inits", &[text(chunk)]))
    }

    /// Gives an entity a new instance of its script in place of the one that it has, and runs its `init`.
    pub fn start_again(&self, entity: Entity, script: &str) -> Result<()> {
        self.keeping_texts(|| self.call("start_again", &[data::Value::Entity(entity), text(script)]))
    }

    /// For each question, calls a function with a table and each item of a list, and returns the results, or none if
    /// one is no boolean. This is only for a copy of the game that is thrown away. The collector must be held.
    pub fn try_tests(&self, graph: &Graph, questions: impl Iterator<Item = [Id; 3]>) -> Result<Vec<Vec<bool>>> {
        let mut graph = graph.clone();
        let list = graph.add_list(Role::Plain, questions.flatten().map(Value::Object));
        self.write_graph(&mut graph, &list)?;
        let answers = |list: Peek| list.items().map(|answer| matches!(answer.item(), Item::Bool(true))).collect();
        self.ask("try_tests", &[], |lists| lists.items().map(answers).collect())
    }

    /// Calls `on_reload` in each instance of a script that uses one of these chunks, and in those of these entities.
    /// `None` stands for the scene.
    pub fn announce_edit(&self, chunks: &[String], entities: &[Option<Entity>]) -> Result<()> {
        let chunks = chunks.iter().map(|chunk| text(chunk).into()).collect();
        let holder = |entity: &Option<Entity>| entity.map_or(data::Value::Bool(false), data::Value::Entity).into();
        self.call(
            "announce_edit",
            &[data::Value::List(chunks), data::Value::List(entities.iter().map(holder).collect())],
        )
    }

    /// Runs `work`, and gives a unit to each text that `loadstring` compiles meanwhile.
    pub(super) fn keeping_texts<T>(&self, work: impl FnOnce() -> T) -> T {
        self.host().keeps_texts = true;
        let result = work();
        self.host().keeps_texts = false;
        result
    }

    /// Has errors point into the files that the stage has now. Call it when those have changed.
    pub fn follow_files(&self) {
        self.shared.errors.borrow_mut().follow(&self.stage().library.files);
    }
}

fn add_note(graph: &mut Graph, table: Id, note: Value) {
    if let Object::Table(table) = graph.edit(table) {
        table.entries.push((Value::Nil, note));
    }
}
