//! Finds the code that has made a table during play: the constructors of its class, or else the braces that fit it
//! best.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeMap;
use super::likeness::{Pairing, hash, overlap};
use super::recipes::{Origin, Recipe, Recipes};
use super::slots::list_of;
use super::sources::Source;
use crate::script::graph::{Graph, Id, Value};
use crate::script::units::Function;

/// What class libraries call the method that fills a new object.
const INITIALIZERS: [&str; 9] =
    ["new", "init", "initialize", "initialise", "constructor", "ctor", "create", "_init", "__init"];
/// What games call a method that sets up an object that exists already.
const STARTERS: [&str; 11] = [
    "init",
    "load",
    "setup",
    "start",
    "restart",
    "reset",
    "enter",
    "on_enter",
    "onEnter",
    "enteredState",
    "pushedState",
];
/// What class libraries call the fields that lead from a class to its parents. Any name that begins with `_` counts
/// too.
const PARENT_LINKS: [&str; 4] = ["class", "super", "parent", "base"];
/// The most tables that are looked at as a class's ancestors.
const MOST_ANCESTORS: usize = 64;

/// A function before an edit and after it. One that the edit has added stands for both.
pub struct Versions {
    pub old: Function,
    pub new: Function,
    pub old_recipes: Rc<Recipes>,
    pub new_recipes: Rc<Recipes>,
    pub is_added: bool,
}

impl Versions {
    pub fn of_all(code: &CodeMap) -> Vec<Rc<Self>> {
        let versions = |old: Function, new: Function, is_added: bool| {
            let new_recipes = Rc::new(Recipes::of(&new));
            // A recipe names each closure by its number, which an edit elsewhere in the file may shift.
            let is_same = old.hash == new.hash && old.children == new.children;
            let old_recipes = if is_same { new_recipes.clone() } else { Rc::new(Recipes::of(&old)) };
            Rc::new(Self { old_recipes, new_recipes, old, new, is_added })
        };
        let kept = code.inner_functions().map(|(old, new)| versions(old, new, false));
        kept.chain(code.added_functions().map(|new| versions(new.clone(), new, true))).collect()
    }

    /// Returns the indices of each old recipe and of the new one that it has become.
    fn paired_recipes(&self) -> Vec<(usize, usize)> {
        let (old, new) = (&self.old_recipes.tables, &self.new_recipes.tables);
        if self.old.hash == self.new.hash {
            return (0..old.len()).zip(0..new.len()).collect();
        }
        let keys = |recipe: &Recipe| -> Vec<u64> { recipe.fields.iter().map(|(key, _)| hash(key)).collect() };
        let kind = |recipe: &Recipe| (recipe.origin, recipe.is_returned);
        let mut pairing = Pairing::new(0..old.len(), 0..new.len());
        pairing.by_score(0.5, |one, other| overlap(&keys(&old[*one]), &keys(&new[*other])));
        let main_kind = |recipe: &Recipe| Some(kind(recipe)).filter(|kind| *kind != (Origin::Literal, false));
        pairing.by_keys(|one| main_kind(&old[*one]), |other| main_kind(&new[*other]), |_, _| true);
        pairing.pairs.sort_unstable();
        pairing.pairs
    }
}

/// One table in a function's code.
#[derive(Clone)]
pub struct Maker {
    pub versions: Rc<Versions>,
    /// The indices of its recipe.
    pub old_index: usize,
    pub new_index: usize,
}

impl Maker {
    pub fn old_recipe(&self) -> &Recipe {
        &self.versions.old_recipes.tables[self.old_index]
    }

    pub fn new_recipe(&self) -> &Recipe {
        &self.versions.new_recipes.tables[self.new_index]
    }

    /// Returns the file and the line, for messages.
    pub fn place(&self) -> String {
        format!("{}:{}", self.versions.new.unit.source.path, self.new_recipe().line)
    }

    /// Whether the table is an object or a part of one, and no record of something that has happened.
    pub fn makes_object(&self) -> bool {
        self.is_constructor() || self.old_recipe().is_part_of_receiver
    }

    /// Returns the position of the parameter that a source of this function is.
    pub fn parameter_in(&self, source: &Source) -> Option<usize> {
        self.versions.new_recipes.parameter_in(source).filter(|_| *source != Source::Table(self.new_index))
    }

    fn is_argument(&self) -> bool {
        let mut arguments = self.versions.old_recipes.calls.values().flat_map(|call| &call.arguments);
        !self.makes_object() && arguments.any(|argument| *argument == Source::Table(self.old_index))
    }

    /// Whether making this table is what the function is for.
    fn is_constructor(&self) -> bool {
        self.old_recipe().is_returned || self.old_recipe().origin == Origin::Receiver
    }
}

pub struct Makers<'a> {
    code: &'a CodeMap,
    pub all: Vec<Maker>,
    /// The index of the maker that each factory extends. `Made::parents` finds these.
    pub parents: FxHashMap<usize, usize>,
    /// Indices in `all`: by the new function, by a key that a literal has, and by a class.
    by_function: FxHashMap<Function, Vec<usize>>,
    by_key: FxHashMap<Value, Vec<usize>>,
    by_class: FxHashMap<Vec<Id>, Vec<usize>>,
}

impl<'a> Makers<'a> {
    pub fn new(functions: &[Rc<Versions>], code: &'a CodeMap) -> Self {
        let (all, parents, by_function, by_key, by_class) = Default::default();
        let mut makers = Self { code, all, parents, by_function, by_key, by_class };
        for versions in functions {
            for (old_index, new_index) in versions.paired_recipes() {
                let maker = Maker { versions: versions.clone(), old_index, new_index };
                let index = makers.all.len();
                makers.by_function.entry(versions.new.clone()).or_default().push(index);
                let recipe = maker.old_recipe();
                let is_literal =
                    recipe.origin == Origin::Literal || (recipe.origin == Origin::Other && recipe.is_returned);
                if is_literal && !versions.is_added {
                    // A table that fits may lack one of these keys, but hardly both.
                    for (key, _) in recipe.fields.iter().filter(|(key, _)| key.as_text().is_some()).take(2) {
                        makers.by_key.entry(current_key(key, code)).or_default().push(index);
                    }
                }
                makers.all.push(maker);
            }
        }
        makers
    }

    /// Returns the indices of the constructors of a table's class: those that it fits, and the others. The graph must
    /// have the new code, and the new names of fields.
    pub fn constructors_of(&mut self, graph: &Graph, table: Id) -> (Vec<usize>, Vec<usize>) {
        let class = class_of(graph, table);
        if !self.by_class.contains_key(&class) {
            let functions = methods_named(graph, &class, &INITIALIZERS);
            self.by_class
                .insert(class.clone(), functions.filter_map(|function| self.main_table_of(function)).collect());
        }
        self.by_class[&class]
            .iter()
            .partition(|index| !self.all[**index].versions.is_added && self.fit(graph, table, **index).is_some())
    }

    /// Returns the indices of the methods that have set up a table during play, such as a screen's `enter`. The sign is
    /// that it has each field that one sets, and did not have them all at the start. Or one `has_left_closure` for it.
    pub fn starters_of(
        &self,
        graph: &Graph,
        table: Id,
        had_key: impl Fn(&Value) -> bool,
        has_left_closure: impl Fn(&Function) -> bool,
    ) -> Vec<usize> {
        let has_run = |index: &usize| {
            let (versions, recipe) = (&self.all[*index].versions, self.all[*index].old_recipe());
            let is_complete = self.fit(graph, table, *index).is_some_and(|fit| fit.absent_keys.0 == 0);
            let has_set_fields = is_complete && recipe.fields.iter().any(|(key, _)| !had_key(key));
            recipe.origin == Origin::Receiver
                && !versions.is_added
                && (has_set_fields || has_left_closure(&versions.new))
        };
        // A library may keep the states that an object is in as a list, under a hidden key.
        let hidden =
            graph.entries(table).iter().filter(|(key, _)| key.as_text().is_some_and(|name| name.starts_with("__")));
        let states = hidden
            .filter_map(|(_, list)| list.id())
            .flat_map(|list| list_of(graph, list))
            .filter_map(|state| state.id());
        let class: Vec<Id> =
            [table].into_iter().chain(class_of(graph, table)).chain(states.take(MOST_ANCESTORS)).collect();
        methods_named(graph, &class, &STARTERS)
            .filter_map(|function| self.main_table_of(function))
            .filter(has_run)
            .collect()
    }

    /// Returns the index of the nearest constructor of a class that sets any field.
    pub fn first_constructor(&self, graph: &Graph, class: Id) -> Option<usize> {
        let mut indices =
            methods_named(graph, &[class], &INITIALIZERS).filter_map(|function| self.main_table_of(function));
        indices.find(|index| !self.all[*index].old_recipe().fields.is_empty())
    }

    /// Returns the index of the factory that has most likely gone on with a table of `parent`'s.
    pub fn extension_of(&self, graph: &Graph, table: Id, parent: usize) -> Option<usize> {
        let extensions = self.parents.iter().filter(|(_, other)| **other == parent).map(|(index, _)| *index);
        let likely = extensions.filter(|index| self.adds_to_parent(graph, table, *index));
        likely.filter_map(|index| Some((self.fit(graph, table, index)?, index))).max().map(|(_, index)| index)
    }

    /// Whether a table has anything from a maker that the maker's parent, if it has one, does not give.
    fn adds_to_parent(&self, graph: &Graph, table: Id, index: usize) -> bool {
        let Some(parent) = self.parents.get(&index).map(|parent| self.all[*parent].old_recipe()) else { return true };
        self.all[index].old_recipe().fields.iter().any(|(key, source)| match parent.source_of(key) {
            Some(inherited) => inherited != source && *source == Source::Constant(graph.get(table, key).clone()),
            None => *graph.get(table, key) != Value::Nil,
        })
    }

    pub fn of_function(&self, function: &Function) -> &[usize] {
        self.by_function.get(function).map_or(&[], Vec::as_slice)
    }

    /// Returns the index of what a function sets in its first argument.
    pub fn receiver_of(&self, function: &Function) -> Option<usize> {
        let is_receiver = |index: &usize| self.all[*index].new_recipe().origin == Origin::Receiver;
        self.of_function(function).iter().copied().find(is_receiver)
    }

    /// Returns the index of the table that a function returns, or else of its `self`.
    pub fn main_table_of(&self, function: &Function) -> Option<usize> {
        let constructors = self.of_function(function).iter().filter(|index| self.all[**index].is_constructor());
        constructors.max_by_key(|index| self.all[**index].old_recipe().is_returned).copied()
    }

    /// Returns the indices of the braces that fit a table best.
    pub fn literals_of(&self, graph: &Graph, table: Id) -> Vec<usize> {
        let key_count = graph.entries(table).iter().filter(|(key, _)| key.as_text().is_some()).count();
        self.best_literals(graph, table, |fit, maker| {
            let is_whole = fit.keys == key_count && fit.absent_keys.0 == 0 && maker.is_constructor();
            is_whole || (fit.keys >= 2 && 3 * fit.keys >= key_count)
        })
    }

    /// Returns the indices of the braces whose fields a constructor has most likely copied into an object.
    pub fn options_of(&self, graph: &Graph, object: Id) -> Vec<usize> {
        self.best_literals(graph, object, |fit, maker| fit.absent_keys.0 == 0 && maker.is_argument())
    }

    fn best_literals(&self, graph: &Graph, table: Id, is_enough: impl Fn(&Fit, &Maker) -> bool) -> Vec<usize> {
        let keys = graph.entries(table).iter().filter(|(key, _)| key.as_text().is_some());
        let candidates = keys.filter_map(|(key, _)| self.by_key.get(key)).flatten();
        let mut fits: Vec<_> = candidates.filter_map(|index| Some((self.fit(graph, table, *index)?, *index))).collect();
        fits.retain(|(fit, index)| is_enough(fit, &self.all[*index]) && self.adds_to_parent(graph, table, *index));
        fits.sort_unstable();
        fits.dedup();
        let best = fits.last().map(|(fit, _)| *fit);
        fits.into_iter().filter(|(fit, _)| Some(*fit) == best).map(|(_, index)| index).collect()
    }

    /// Returns how well a table fits a maker's old recipe with those that it extends, or `None` if it lacks too many of
    /// its keys.
    fn fit(&self, graph: &Graph, table: Id, index: usize) -> Option<Fit> {
        let lineage = std::iter::successors(Some(index), |index| self.parents.get(index).copied()).take(MOST_ANCESTORS);
        let lineage: Vec<&Maker> = lineage.map(|index| &self.all[index]).collect();
        let is_overridden =
            |key, depth: usize| lineage[..depth].iter().any(|maker| maker.old_recipe().assignments.contains_key(key));
        let fields = lineage.iter().enumerate().flat_map(|(depth, maker)| {
            maker
                .old_recipe()
                .fields
                .iter()
                .filter(move |(key, _)| !is_overridden(key, depth))
                .map(move |field| (maker, field))
        });
        let mut fit = Fit::default();
        let mut missing = 0;
        for (maker, (key, source)) in fields {
            let value = graph.get(table, &current_key(key, self.code));
            let may_be_nil = !matches!(source, Source::Constant(_) | Source::Table(_) | Source::Closure(_));
            match source {
                _ if *value == Value::Nil => {
                    missing += usize::from(!may_be_nil);
                    fit.absent_keys.0 += 1;
                    continue;
                }
                Source::Constant(constant) if constant == value => fit.same_values += 1,
                Source::Closure(number) => {
                    let closure = maker.versions.old.unit.function(*number);
                    let function = value.id().and_then(|id| graph.function(id));
                    fit.same_values += usize::from(function == self.code.successor(&closure));
                }
                _ => {}
            }
            fit.keys += 1;
        }
        (4 * missing <= fit.keys + fit.absent_keys.0).then_some(fit)
    }
}

/// Earlier fields count before later ones.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    keys: usize,
    same_values: usize,
    absent_keys: std::cmp::Reverse<usize>,
}

pub fn is_starter(function: &Function) -> bool {
    STARTERS.iter().any(|name| *function.name == *name.as_bytes())
}

pub fn is_initializer(function: &Function) -> bool {
    INITIALIZERS.iter().any(|name| *function.name == *name.as_bytes())
}

/// Returns an old key under its new name.
pub fn current_key(key: &Value, code: &CodeMap) -> Value {
    let renamed = if let Value::Text(name) = key { code.renames.everywhere(name) } else { None };
    renamed.map_or(key.clone(), |name| Value::Text(name.clone()))
}

fn is_parent_link(key: &Value) -> bool {
    key.as_text().is_some_and(|name| name.starts_with('_') || PARENT_LINKS.contains(&name))
}

/// Returns the tables that say which class an object has: its metatable, and its `class` if it has both.
pub fn class_of(graph: &Graph, object: Id) -> Vec<Id> {
    let metatable = graph.table(object).and_then(|table| table.metatable.id());
    metatable.into_iter().chain(metatable.and_then(|_| graph.field(object, "class").id())).collect()
}

/// Returns these tables, and those of the classes that they belong to, nearest first.
fn ancestors(graph: &Graph, mut found: Vec<Id>) -> Vec<Id> {
    let mut next = 0;
    while let Some(class) = found.get(next).and_then(|id| graph.table(*id)).filter(|_| next < MOST_ANCESTORS) {
        next += 1;
        let links = class.entries.iter().filter(|(key, _)| is_parent_link(key)).map(|(_, value)| value);
        for id in links.chain([&class.metatable]).filter_map(Value::id) {
            if graph.table(id).is_some() && !found.contains(&id) {
                found.push(id);
            }
        }
    }
    found
}

/// Returns the closures of the game that these tables and their ancestors hold, each with its key.
pub fn methods_of(graph: &Graph, tables: Vec<Id>) -> impl Iterator<Item = (&Value, Id)> {
    let entries = ancestors(graph, tables).into_iter().flat_map(|class| graph.entries(class));
    entries.filter_map(|(key, value)| Some((key, value.id().filter(|id| graph.function(*id).is_some())?)))
}

/// Returns each function once.
fn methods_named<'a>(
    graph: &'a Graph,
    tables: &[Id],
    names: &'a [&str],
) -> impl Iterator<Item = &'a Function> + use<'a> {
    let mut seen = FxHashSet::default();
    let named =
        methods_of(graph, tables.to_vec()).filter(|(key, _)| key.as_text().is_some_and(|name| names.contains(&name)));
    named.filter_map(move |(_, id)| graph.function(id).filter(|_| seen.insert(id)))
}
