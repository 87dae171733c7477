//! Gives new code to the closures that play has made, of which the scene's start knows nothing.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::makers::methods_of;
use super::merge::Merge;
use super::renames::Word;
use super::slots::{Slot, slots, unslotted};
use crate::script::graph::{Closure, Code, Graph, Id, Role, Value};
use crate::script::listing::{Kind, Upvalue};
use crate::script::units::Function;

/// What a graph has for one file.
#[derive(Default)]
pub struct File {
    pub globals: Value,
    /// Those of its top level that closures hold.
    pub variables: FxHashMap<Word, Value>,
}

impl Merge<'_> {
    /// Updates each closure of ours that the merge of objects has not reached. One is left as it is if its function is
    /// gone, or now needs a variable that it has no way to reach.
    pub fn update_other_closures(&mut self) {
        let files = files_of(self.theirs);
        let mut is_done = vec![false; self.ours.ids().len()];
        for id in self.their_links.iter().flatten().chain(self.replaced.values()) {
            is_done[*id] = true;
        }
        let holders = OnceCell::new();
        for id in (0..is_done.len()).filter(|id| !is_done[*id]) {
            if let Some(closure) = self.updated(id, &files, &holders) {
                self.set_closure(id, closure);
            }
        }
    }

    fn updated(&mut self, id: Id, files: &FxHashMap<Value, File>, holders: &OnceCell<Holders>) -> Option<Closure> {
        let old = self.ours.function(id)?.clone();
        let new = self.code.successor(&old)?.clone();
        let file = files.get(&new.unit.module_key());
        let old_slots = slots(self.ours, id);

        let mut upvalues = Vec::new();
        for (index, upvalue) in new.upvalues.iter().enumerate() {
            let top_level = file.filter(|_| upvalue.is_top_level).and_then(|file| file.variables.get(&upvalue.name));
            let held = self.value_at(&old_slots, &Slot::Variable(upvalue.name.clone()));
            let is_new_name = old.upvalues.iter().all(|old| old.name != upvalue.name);
            let value = match top_level {
                Some(variable) => self.resolve(variable),
                None => match held.or_else(|| only_unused(&old_slots, &old, &new, upvalue)) {
                    // A constant that has taken another variable's place must not keep that one's object alive.
                    Some(Value::Object(_)) if is_new_name && is_folded(&new, index) => Value::Nil,
                    Some(value) => value.clone(),
                    None if is_folded(&new, index) => Value::Nil,
                    None if *upvalue.name == *b"self" => {
                        Value::Object(holders.get_or_init(|| Holders::of(self.ours)).receiver_of(self.ours, id, &new)?)
                    }
                    None => return None,
                },
            };
            // The closures that hold copies of a variable cannot be told from those that hold copies of another.
            if upvalue.is_shared && !self.ours.is_cell(&value) {
                return None;
            }
            upvalues.push(value);
        }

        let globals = match file {
            Some(file) if old.unit.module_key() != new.unit.module_key() => self.resolve(&file.globals),
            _ => self.ours.closure(id)?.globals.clone(),
        };
        Some(Closure { code: Code::Game(new), globals, upvalues })
    }
}

/// How many objects may lie between a closure and the object whose method has made it.
const FARTHEST_RECEIVER: usize = 4;

/// The objects that hold each object. A script's `self` counts as holding all that the script has started.
struct Holders(FxHashMap<Id, Vec<Id>>);

impl Holders {
    fn of(graph: &Graph) -> Self {
        let mut holders: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        for id in graph.ids() {
            let holder = graph.field(id, "self").id().filter(|_| graph.role(id) == Role::Instance).unwrap_or(id);
            for held in slots(graph, id).into_iter().filter_map(|(_, value)| value.id()).chain(unslotted(graph, id)) {
                holders.entry(held).or_default().push(holder);
            }
            if graph.role(id) == Role::Run {
                let owner = graph.field(id, "owner").id().and_then(|owner| graph.field(owner, "self").id());
                holders.entry(id).or_default().extend(owner);
            }
        }
        Self(holders)
    }

    /// Returns the `self` of the call that has made a closure: the one nearest holder that has the method around
    /// `code`.
    fn receiver_of(&self, graph: &Graph, closure: Id, code: &Function) -> Option<Id> {
        let parent = |inner: &Function| code.unit.functions().find(|outer| outer.children.contains(&inner.number));
        let is_method = |function: &Function| {
            function.parameter_count > 0 && function.local_at(0, 0).is_some_and(|first| *first.name == *b"self")
        };
        let method = std::iter::successors(parent(code), parent).find(is_method)?;
        let has_method =
            |id: &Id| methods_of(graph, vec![*id]).any(|(_, member)| graph.function(member) == Some(&method));

        let mut level = vec![closure];
        for _ in 0..FARTHEST_RECEIVER {
            level = level.iter().filter_map(|id| self.0.get(id)).flatten().copied().collect();
            level.sort_unstable();
            level.dedup();
            match level.iter().copied().filter(has_method).collect::<Vec<_>>()[..] {
                [] => {}
                [receiver] => return Some(receiver),
                _ => return None,
            }
        }
        None
    }
}

/// Whether the compiler has put an upvalue's constant value in the code, and kept the upvalue only for debuggers.
fn is_folded(function: &Function, index: usize) -> bool {
    let uses = [Kind::Upvalue(index), Kind::CaptureUpvalue(index)];
    !function.instructions.iter().any(|instruction| uses.contains(&instruction.kind))
}

/// Returns the value of an upvalue whose name alone has changed, in a function that is otherwise the same.
fn only_unused<'a>(
    old_slots: &'a [(Slot, Value)],
    old: &Function,
    new: &Function,
    upvalue: &Upvalue,
) -> Option<&'a Value> {
    let index = new.upvalues.iter().position(|other| other.name == upvalue.name)?;
    let old_name = &old.upvalues.get(index)?.name;
    let is_declared =
        |name: &Word| new.unit.listings().iter().flat_map(|listing| &listing.locals).any(|local| local.name == *name);
    let is_renamed = old.upvalues.len() == new.upvalues.len() && !is_declared(old_name);
    old_slots.get(index).filter(|_| is_renamed).map(|(_, value)| value)
}

/// Returns the files by the keys of their modules.
pub fn files_of(graph: &Graph) -> FxHashMap<Value, File> {
    let mut files = FxHashMap::default();
    for (key, module) in graph.roots(Role::Module) {
        let mut file = File { globals: graph.field(module, "globals").clone(), ..File::default() };
        for (name, value) in graph.note(module).id().map_or(&[][..], |index| graph.entries(index)) {
            if let Value::Text(name) = name {
                file.variables.insert(name.clone(), value.clone());
            }
        }
        files.insert(key.clone(), file);
    }
    files
}
