//! Words what has stayed old, in the names that the game's files use.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::{Slot, belongings, is_active, slots};
use crate::script::Vm;
use crate::script::graph::{Graph, Id, Role, Value};
use crate::script::units::Function;

/// How a script would reach a value, and the file in which it would.
#[derive(Clone, Default)]
struct Path {
    expression: String,
    file: String,
}

impl Path {
    fn to(&self, graph: &Graph, holder: Id, slot: &Slot) -> Self {
        let text = |word: &[u8]| String::from_utf8_lossy(word).into_owned();
        let before = &self.expression;
        let expression = match (slot, graph.role(holder)) {
            (Slot::Field(Value::Text(name)), Role::Instance | Role::Index) => text(name),
            (_, Role::Module) => String::new(),
            (Slot::Field(Value::Text(name)), _) if before.is_empty() => text(name),
            (Slot::Field(Value::Text(name)), _) => format!("{before}.{}", text(name)),
            (Slot::Field(key), _) => {
                format!("{before}[{}]", key.as_number().map_or("...".into(), |number| number.to_string()))
            }
            (Slot::Variable(name) | Slot::Local(_, name), _) => text(name),
            (Slot::Metatable, _) => format!("getmetatable({before})"),
            (Slot::Globals, _) => String::new(),
            (Slot::Upvalue(_) | Slot::Content | Slot::Call(_), _) => before.clone(),
        };
        let chunk = graph.field(holder, "chunk").as_text().filter(|_| graph.role(holder) == Role::Module);
        let script = graph.field(holder, "name").as_text().filter(|_| graph.role(holder) == Role::Instance);
        let code = graph.function(holder).map(|function| function.unit.chunk.as_str());
        Self { expression, file: chunk.or(script).or(code).unwrap_or(&self.file).into() }
    }
}

/// Names the slots of a graph that both play and the edit have changed.
pub fn name_conflicts(graph: &Graph, conflicts: &[(Id, Slot)]) -> Vec<String> {
    if conflicts.is_empty() {
        return Vec::new();
    }
    // The search is by breadth, so each object gets its shortest path. A module's variables come before its value.
    let mut reached_by: FxHashMap<Id, (Id, Slot)> = FxHashMap::default();
    let mut queue = VecDeque::from([Graph::ROOT]);
    while let Some(holder) = queue.pop_front() {
        let mut inner = slots(graph, holder);
        inner.sort_by_key(|(slot, _)| *slot != Slot::Field(Value::Nil));
        inner.extend(belongings(graph, holder).into_iter().map(|id| (Slot::Content, Value::Object(id))));
        for (slot, id) in inner.into_iter().filter_map(|(slot, value)| Some((slot, value.id()?))) {
            reached_by.entry(id).or_insert_with(|| {
                queue.push_back(id);
                (holder, slot)
            });
        }
    }

    let name = |last: &(Id, Slot)| {
        let steps: Vec<&(Id, Slot)> = std::iter::successors(Some(last), |(holder, _)| reached_by.get(holder)).collect();
        let path = steps.into_iter().rev().fold(Path::default(), |path, (holder, slot)| path.to(graph, *holder, slot));
        format!("`{}` in {}, which play has changed too", path.expression, path.file)
    };
    conflicts.iter().take(MOST_NAMED).map(name).collect()
}

/// The most conflicts that are named. Thousands of entities may have the same one.
const MOST_NAMED: usize = 10_000;

/// Names the outdated functions that the game may still call, or is waiting in.
pub fn name_old_code(graph: &Graph, vm: &Vm) -> Vec<String> {
    let mut names = Vec::new();
    let mut is_outdated = FxHashMap::default();
    let mut seen = FxHashSet::default();
    let mut unvisited = vec![(Graph::ROOT, false)];
    while let Some((id, is_waiting)) = unvisited.pop() {
        let has_ended = match graph.role(id) {
            Role::Timer | Role::Subscription => !is_active(graph, id),
            role => role == Role::Task,
        };
        if has_ended || !seen.insert(id) {
            continue;
        }
        if let Some(function) = graph.function(id)
            && *is_outdated.entry(function.unit.id).or_insert_with(|| vm.is_outdated(&function.unit))
        {
            let name = if function.name.is_empty() {
                "the function".into()
            } else {
                format!("`{}`", String::from_utf8_lossy(&function.name))
            };
            let reason = if is_waiting { "a task is waiting in" } else { "play still holds" };
            names.push(format!("{name} that was at {}, which {reason}", place_of(function)));
        }

        let keys = graph.entries(id).iter().filter_map(|(key, _)| key.id());
        unvisited.extend(keys.chain(belongings(graph, id)).map(|id| (id, false)));
        for (slot, value) in slots(graph, id) {
            unvisited.extend(value.id().map(|id| (id, matches!(slot, Slot::Call(_)))));
        }
    }
    names
}

pub fn place_of(function: &Function) -> String {
    format!("{}:{}", function.unit.source.path, function.line)
}
