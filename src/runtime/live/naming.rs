//! Words what has stayed old, in the names that the game's files use.

use rustc_hash::{FxHashMap, FxHashSet};

use super::slots::{Slot, is_active, slots, unslotted};
use crate::script::Vm;
use crate::script::graph::{Graph, Id, Role, Value};
use crate::script::units::Function;

/// The most conflicts that are named. Thousands of entities may have the same one.
const MOST_NAMED: usize = 10_000;

/// The shortest way from the root to each object that a script can still reach.
struct Ways<'a> {
    graph: &'a Graph,
    /// Nearest first.
    objects: Vec<Id>,
    reached_by: FxHashMap<Id, (Id, Slot)>,
    /// The keys of the game's tables, each after its table. No script names those, so they are the last resort.
    keys: Vec<(Id, Id)>,
}

impl<'a> Ways<'a> {
    fn through(graph: &'a Graph) -> Self {
        let mut ways = Self { graph, objects: vec![Graph::ROOT], reached_by: FxHashMap::default(), keys: Vec::new() };
        let mut next = 0;
        while let Some(holder) = ways.objects.get(next).copied().or_else(|| ways.take_key()) {
            next += 1;
            let has_ended = match graph.role(holder) {
                Role::Timer | Role::Subscription => !is_active(graph, holder),
                role => role == Role::Task,
            };
            if !has_ended {
                ways.visit(holder);
            }
        }
        ways
    }

    fn visit(&mut self, holder: Id) {
        let mut held = slots(self.graph, holder);
        // A module's variables come before its value.
        held.sort_by_key(|(slot, _)| *slot != Slot::Field(Value::Nil));
        match self.graph.role(holder) {
            Role::Plain => self.keys.extend(unslotted(self.graph, holder).map(|key| (holder, key))),
            _ => held.extend(unslotted(self.graph, holder).map(|id| (Slot::Content, Value::Object(id)))),
        }
        for (slot, id) in held.into_iter().filter_map(|(slot, value)| Some((slot, value.id()?))) {
            self.reached_by.entry(id).or_insert_with(|| {
                self.objects.push(id);
                (holder, slot)
            });
        }
    }

    /// Goes on to a key that nothing else has led to.
    fn take_key(&mut self) -> Option<Id> {
        let (table, key) =
            std::iter::from_fn(|| self.keys.pop()).find(|(_, key)| !self.reached_by.contains_key(key))?;
        self.reached_by.insert(key, (table, Slot::Content));
        self.objects.push(key);
        Some(key)
    }

    fn path_to(&self, last: &(Id, Slot)) -> Path {
        let steps: Vec<_> = std::iter::successors(Some(last), |(holder, _)| self.reached_by.get(holder)).collect();
        steps.into_iter().rev().fold(Path::default(), |path, (holder, slot)| path.to(self.graph, *holder, slot))
    }
}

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
            _ if holder == Graph::ROOT => String::new(),
            (Slot::Field(Value::Text(name)), Role::Instance | Role::Index) => text(name),
            (Slot::Field(Value::Text(name)), Role::Plain) if before.is_empty() => text(name),
            (Slot::Field(Value::Text(name)), Role::Plain) => format!("{before}.{}", text(name)),
            (Slot::Field(key), Role::Plain) => {
                format!("{before}[{}]", key.as_number().map_or("...".into(), |number| number.to_string()))
            }
            (Slot::Variable(name) | Slot::Local(_, name), _) => text(name),
            (Slot::Metatable, _) => format!("getmetatable({before})"),
            (Slot::Upvalue(_) | Slot::Content, Role::Plain) => before.clone(),
            _ => String::new(),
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
    let ways = Ways::through(graph);
    let name = |conflict: &(Id, Slot)| {
        let Path { expression, file } = ways.path_to(conflict);
        format!("`{expression}` in {file}, which play has changed too")
    };
    conflicts.iter().take(MOST_NAMED).map(name).collect()
}

/// Names a field of a table, and the file in which a script would reach it.
pub fn name_place(graph: &Graph, table: Id, key: &Value) -> String {
    let Path { expression, file } = Ways::through(graph).path_to(&(table, Slot::Field(key.clone())));
    format!("`{expression}` in {file}")
}

/// Names the outdated functions that the game may still call, or is waiting in.
pub fn name_old_code(graph: &Graph, vm: &Vm) -> Vec<String> {
    let mut is_outdated = FxHashMap::default();
    let mut is_old = |id: &Id| {
        let unit = graph.function(*id).map(|function| &function.unit);
        unit.is_some_and(|unit| *is_outdated.entry(unit.id).or_insert_with(|| vm.is_outdated(unit)))
    };
    if !graph.ids().any(|id| is_old(&id)) {
        return Vec::new();
    }

    let ways = Ways::through(graph);
    let mut named = FxHashSet::default();
    let mut names = Vec::new();
    for id in ways.objects.iter().copied().filter(is_old) {
        let Some(function) = graph.function(id) else { continue };
        let is_deleted = !vm.stage().library.files.exists(&function.unit.source.path);
        if !named.insert((function.unit.id, Some(function.number).filter(|_| !is_deleted))) {
            continue;
        }
        let what = match String::from_utf8_lossy(&function.name) {
            _ if is_deleted => format!("the code of the deleted {}", function.unit.source.path),
            name if name.is_empty() => format!("the function that was at {}", place_of(function)),
            name => format!("`{name}` that was at {}", place_of(function)),
        };
        let last = &ways.reached_by[&id];
        names.push(match (&last.1, ways.path_to(last).expression) {
            (Slot::Call(_), _) => format!("{what}, which a task is waiting in"),
            (_, expression) if expression.is_empty() => format!("{what}, which play still holds"),
            (_, expression) => format!("{what}, which `{expression}` still holds"),
        });
    }
    names
}

pub fn place_of(function: &Function) -> String {
    format!("{}:{}", function.unit.source.path, function.line)
}
