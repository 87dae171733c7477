//! Brings an edit to the lists that play has picked by a test, as a system of an ECS picks entities by its filter.
//!
//! A *selection* is a list in a table, which also has a test and leads to a longer list. The test, given the table and
//! an item, is true for just those items of the longer list that are in the selection. That is found by calling it, in
//! a copy of the game. After the edit it is called again, and each item whose answer has changed joins or leaves, and
//! the table's hook for that is called.

use rustc_hash::{FxHashMap, FxHashSet};

use super::makers::methods_of;
use super::naming::name_place;
use super::slots::{list_index, list_of};
use crate::base::Result;
use crate::runtime::Runtime;
use crate::script::graph::{Graph, Id, Object, Role, Value};
use crate::script::listing::Kind;

/// The most calls of tests for one edit.
const MOST_CALLS: usize = 2_000_000;

/// The keys under which a library's tables keep a selection.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Layout {
    test: Value,
    list: Value,
    /// The two keys that lead to the longer list.
    source: [Value; 2],
}

/// A table that has a layout's keys, and what they hold.
#[derive(Clone, Copy)]
struct Selection {
    table: Id,
    test: Id,
    list: Id,
    source: Id,
}

/// What the game's selections were before an edit.
#[derive(Default)]
pub struct Selections {
    /// Each with the keys of the tables that map a selected item to its position.
    layouts: Vec<(Layout, Vec<Value>)>,
    /// By the addresses of the table and the item.
    answers: FxHashMap<(u64, u64), bool>,
    /// The addresses of the tables that had no hook for joining.
    hookless: FxHashSet<u64>,
}

impl Selections {
    /// `graph` is that of the game in play, and the collector must be held.
    pub fn of(runtime: &mut Runtime, graph: &Graph) -> Self {
        let candidates: Vec<(Layout, Selection)> = graph.ids().flat_map(|table| candidates_in(graph, table)).collect();
        let answers = ask(runtime, graph, candidates.iter().map(|(_, selection)| *selection));

        let mut found = Self::default();
        for ((layout, selection), answers) in candidates.into_iter().zip(answers) {
            let listed: FxHashSet<Id> = objects_in(graph, selection.list).collect();
            let chosen: FxHashSet<Id> = answers.iter().filter(|(_, answer)| *answer).map(|(item, _)| *item).collect();
            let is_known = found.layouts.iter().any(|(known, _)| *known == layout);
            if !is_known && listed == chosen && !chosen.is_empty() {
                found.layouts.push((layout, keys_of_positions(graph, selection)));
            }
        }
        let all = found.all_in(graph);
        for ((_, selection), answers) in
            all.iter().zip(ask(runtime, graph, all.iter().map(|(_, selection)| *selection)))
        {
            let is_hookless = hooks_of(graph, selection.table).all(|hook| !hook.is_for_joining);
            found.hookless.extend(graph.address(selection.table).filter(|_| is_hookless));
            for (item, answer) in answers {
                found
                    .answers
                    .extend(graph.address(selection.table).zip(graph.address(item)).map(|pair| (pair, answer)));
            }
        }
        found
    }

    /// Returns each selection in a graph, with the index of its layout.
    fn all_in(&self, graph: &Graph) -> Vec<(usize, Selection)> {
        let with_layout = |(index, (layout, _)): (usize, &(Layout, _))| {
            graph.ids().filter_map(|table| Some((index, layout.find(graph, table)?))).collect::<Vec<_>>()
        };
        self.layouts.iter().enumerate().flat_map(with_layout).collect()
    }

    /// Updates the selections after the edit, and returns what stays old. The collector must have been held since `of`.
    pub fn update(&self, runtime: &mut Runtime) -> Result<Vec<String>> {
        let mut old_parts = Vec::new();
        if self.layouts.is_empty() {
            return Ok(old_parts);
        }
        let mut graph = runtime.vm.read_graph();
        let all = self.all_in(&graph);
        let answers = ask(runtime, &graph, all.iter().map(|(_, selection)| *selection));

        let mut calls = Vec::new();
        for ((layout, selection), mut answers) in all.into_iter().zip(answers) {
            let old_answer = |item: Id| self.answers.get(&graph.address(selection.table).zip(graph.address(item))?);
            answers.retain(|(item, answer)| old_answer(*item) != Some(answer));
            let members: FxHashSet<Id> = objects_in(&graph, selection.list).collect();
            answers.retain(|(item, answer)| members.contains(item) != *answer);
            if !answers.is_empty() {
                set_members(&mut graph, selection, &answers, &self.layouts[layout].1);
            }
            // A hook that is new has yet to see any member.
            if graph.address(selection.table).is_some_and(|address| self.hookless.contains(&address)) {
                answers.retain(|(_, has_joined)| !has_joined);
                answers.extend(objects_in(&graph, selection.list).map(|item| (item, true)));
            }
            for hook in hooks_of(&graph, selection.table) {
                let items = answers.iter().filter(|(_, has_joined)| *has_joined == hook.is_for_joining);
                calls.extend(items.map(|(item, _)| ([hook.closure, selection.table, *item], hook.key.clone())));
            }
        }
        let list = graph.add_list(Role::Plain, calls.iter().flat_map(|(call, _)| call.map(Value::Object)));
        runtime.vm.write_graph(&mut graph, &list)?;

        let mut failed = FxHashSet::default();
        for (([_, table, _], key), has_run) in calls.into_iter().zip(runtime.vm.call_hooks()?) {
            if !has_run && failed.insert((table, key.clone())) {
                old_parts
                    .push(format!("{}, which has failed for what has joined or left", name_place(&graph, table, &key)));
            }
        }
        Ok(old_parts)
    }
}

impl Layout {
    fn find(&self, graph: &Graph, table: Id) -> Option<Selection> {
        let inner = |holder: Id, key: &Value| graph.get(holder, key).id().filter(|id| is_plain_table(graph, *id));
        let list = inner(table, &self.list)?;
        let source = inner(inner(table, &self.source[0])?, &self.source[1])?;
        let (_, test) = tests_of(graph, table).find(|(key, _)| **key == self.test)?;
        Some(Selection { table, test, list, source })
    }
}

fn is_plain_table(graph: &Graph, id: Id) -> bool {
    graph.table(id).is_some_and(|table| table.role == Role::Plain)
}

fn objects_in(graph: &Graph, list: Id) -> impl Iterator<Item = Id> {
    list_of(graph, list).into_iter().filter_map(|item| item.id())
}

/// Returns the named fields of a table that hold tables.
fn inner_tables(graph: &Graph, table: Id) -> impl Iterator<Item = (&Value, Id)> {
    let named = graph.entries(table).iter().filter(|(key, _)| key.as_text().is_some());
    named.filter_map(move |(key, value)| Some((key, value.id().filter(|id| is_plain_table(graph, *id))?)))
}

/// Returns the functions of a table or its class that take two arguments, return a value, and set nothing.
fn tests_of(graph: &Graph, table: Id) -> impl Iterator<Item = (&Value, Id)> {
    let is_test = move |id: &Id| {
        graph.function(*id).is_some_and(|function| {
            let has =
                |is_kind: fn(Kind) -> bool| function.instructions.iter().any(|instruction| is_kind(instruction.kind));
            function.parameter_count == 2
                && has(|kind| kind == Kind::Return)
                && !has(|kind| matches!(kind, Kind::SetField(_)))
        })
    };
    methods_of(graph, vec![table]).filter(move |(_, id)| is_test(id))
}

fn candidates_in(graph: &Graph, table: Id) -> Vec<(Layout, Selection)> {
    let first_item = |list: Id| graph.entries(list).first().filter(|(key, _)| list_index(key) == Some(0))?.1.id();
    let lists = inner_tables(graph, table).filter(|_| is_plain_table(graph, table));
    let mut candidates = Vec::new();
    for (list_key, list) in lists.filter(|(_, list)| first_item(*list).is_some()) {
        let tests: Vec<_> = tests_of(graph, table).collect();
        let owners = inner_tables(graph, table).filter(|_| !tests.is_empty());
        let sources = owners
            .flat_map(|(outer, owner)| inner_tables(graph, owner).map(move |(inner, source)| ([outer, inner], source)));
        for (keys, source) in sources.filter(|(_, source)| {
            *source != list && objects_in(graph, *source).any(|item| Some(item) == first_item(list))
        }) {
            for (test_key, test) in &tests {
                let layout =
                    Layout { test: (*test_key).clone(), list: list_key.clone(), source: keys.map(Value::clone) };
                candidates.push((layout, Selection { table, test: *test, list, source }));
            }
        }
    }
    candidates
}

/// Calls each selection's test with each item of its longer list, and then sets the game back. A test has no answers if
/// it fails, or returns anything but true or false.
fn ask(runtime: &mut Runtime, graph: &Graph, selections: impl Iterator<Item = Selection>) -> Vec<Vec<(Id, bool)>> {
    let mut calls = 0;
    let within_limit = |selection: &Selection| {
        calls += graph.entries(selection.source).len();
        calls <= MOST_CALLS
    };
    let asked: Vec<Selection> = selections.take_while(within_limit).collect();
    if asked.is_empty() {
        return Vec::new();
    }
    let before = runtime.snapshot(None);
    let questions = asked.iter().map(|selection| [selection.test, selection.table, selection.source]);
    let answers = runtime.vm.try_tests(graph, questions).unwrap_or_default();
    runtime.restore(&before);
    runtime.vm.observer().take_pause();

    let with_items = |(selection, answers): (&Selection, Vec<bool>)| {
        let items = list_of(graph, selection.source).into_iter().zip(answers);
        items.filter_map(|(item, answer)| Some((item.id()?, answer))).collect()
    };
    asked.iter().zip(answers).map(with_items).collect()
}

/// Returns the keys of the tables that map each selected item to its position.
fn keys_of_positions(graph: &Graph, selection: Selection) -> Vec<Value> {
    let positions: FxHashSet<(Value, Value)> = positions_of(list_of(graph, selection.list)).collect();
    let has_positions = |id: Id| graph.entries(id).iter().cloned().collect::<FxHashSet<_>>() == positions;
    inner_tables(graph, selection.table).filter(|(_, id)| has_positions(*id)).map(|(key, _)| key.clone()).collect()
}

fn positions_of(items: Vec<Value>) -> impl Iterator<Item = (Value, Value)> {
    items.into_iter().zip(1..).map(|(item, position): (_, u32)| (item, Value::number(position.into())))
}

/// Adds the items whose answer is true, and removes the others.
fn set_members(graph: &mut Graph, selection: Selection, answers: &[(Id, bool)], keys_of_positions: &[Value]) {
    let old = list_of(graph, selection.list);
    let with_answer = |wanted: bool| {
        answers.iter().filter(move |(_, answer)| *answer == wanted).map(|(item, _)| Value::Object(*item))
    };
    let mut is_placed: FxHashSet<Value> = with_answer(false).collect();
    let items: Vec<Value> =
        old.iter().cloned().chain(with_answer(true)).filter(|item| is_placed.insert(item.clone())).collect();

    for key in keys_of_positions {
        if let Some(Object::Table(map)) = graph.get(selection.table, key).id().map(|id| graph.edit(id)) {
            map.entries = positions_of(items.clone()).collect();
        }
    }
    if let Object::Table(list) = graph.edit(selection.list) {
        list.entries.retain(|(key, _)| list_index(key).is_none());
        list.entries.extend(positions_of(items).map(|(item, position)| (position, item)));
    }
}

/// A method that a library calls with each item that joins or leaves, such as `onAdd`.
pub struct Hook {
    pub key: Value,
    closure: Id,
    pub is_for_joining: bool,
}

/// Returns at most one hook for joining, and one for leaving.
pub fn hooks_of(graph: &Graph, table: Id) -> impl Iterator<Item = Hook> + use<> {
    let find = |endings: [&str; 2], is_for_joining: bool| {
        let is_hook = |name: String| name.starts_with("on") && endings.iter().any(|ending| name.ends_with(ending));
        let (key, closure) = methods_of(graph, vec![table])
            .find(|(key, _)| key.as_text().map(str::to_lowercase).is_some_and(is_hook))?;
        Some(Hook { key: key.clone(), closure, is_for_joining })
    };
    [find(["add", "added"], true), find(["remove", "removed"], false)].into_iter().flatten()
}
