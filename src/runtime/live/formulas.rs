//! Computes a field that an edit has added to a maker's code, for the tables that play has made before the edit.
//!
//! The field's expression is run alone, once for each table. The call that made the table is long over, so a parameter
//! is read from a field that was set from it.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::closures::File;
use super::makers::{Maker, Versions, is_initializer};
use super::merge::Merge;
use super::recipes::Recipes;
use super::sources::Source;
use crate::script::definitions::{Definition, Target, definitions_in};
use crate::script::graph::{Id, Role, Value};
use crate::script::listing::{Instruction, Kind, Local};
use crate::script::units::Function;

/// Where a formula's variable comes from.
enum Input {
    Table,
    /// The table's field with this key.
    Field(Value),
    /// A variable of theirs.
    Variable(Value),
}

pub struct Formula {
    pub key: Value,
    /// The maker's file and line.
    pub place: String,
    /// A chunk that is given the inputs, and returns the value.
    text: String,
    inputs: Vec<Input>,
    globals: Value,
    /// Whether it reads something that may have changed since a table was made.
    pub is_estimate: bool,
    pub tables: Vec<Id>,
}

impl Formula {
    /// Adds to ours what `compute_fields` in `script/kernel/editing.luau` takes.
    pub fn record(&self, merge: &mut Merge) -> Value {
        let mut inputs = Vec::new();
        for input in &self.inputs {
            let (name, value) = match input {
                Input::Table => ("is_table", Value::Bool(true)),
                Input::Field(key) => ("key", key.clone()),
                Input::Variable(variable) => {
                    let variable = merge.resolve(variable);
                    merge.fill_imports();
                    ("value", merge.ours.content(&variable).clone())
                }
            };
            inputs.push(record_of(merge, [(name, value)]));
        }
        let inputs = merge.ours.add_list(Role::Plain, inputs);
        let tables = merge.ours.add_list(Role::Plain, self.tables.iter().copied().map(Value::Object));
        let globals = merge.resolve(&self.globals);
        let (key, text) = (self.key.clone(), Value::text(&self.text));
        record_of(merge, [("key", key), ("text", text), ("globals", globals), ("inputs", inputs), ("tables", tables)])
    }
}

fn record_of<const N: usize>(merge: &mut Merge, fields: [(&str, Value); N]) -> Value {
    let record = merge.ours.add_list(Role::Plain, []);
    for (name, value) in fields {
        merge.ours.set_field(record.id().unwrap_or_default(), name, value);
    }
    record
}

pub struct Formulas {
    pub all: Vec<Formula>,
    /// Indices in `all`, by the function, the index of the recipe and the key. `None` is a field that has no formula.
    known: FxHashMap<(Function, usize, Value), Option<usize>>,
    /// By the id of the unit.
    definitions: FxHashMap<usize, Rc<Vec<Definition>>>,
    functions: Vec<Rc<Versions>>,
    /// The functions that set each field of a table that exists already.
    setters: OnceCell<FxHashMap<Value, Vec<Function>>>,
}

impl Formulas {
    pub fn new(functions: &[Rc<Versions>]) -> Self {
        let (all, known, definitions, setters) = Default::default();
        Self { all, known, definitions, functions: functions.to_vec(), setters }
    }

    /// Has a field be computed for a table, and returns whether it can be. `maker` has the table's own recipe.
    pub fn request(&mut self, table: Id, key: &Value, maker: &Maker, file: &File) -> bool {
        let id = (maker.versions.new.clone(), maker.new_index, key.clone());
        if !self.known.contains_key(&id) {
            let formula = self.formula_of(key, maker, file);
            self.known.insert(id.clone(), formula.is_some().then_some(self.all.len()));
            self.all.extend(formula);
        }
        self.known[&id].inspect(|index| self.all[*index].tables.push(table)).is_some()
    }

    /// Whether any function but the maker may have changed a field.
    pub fn is_changed_in_play(&self, key: &Value, maker: &Function) -> bool {
        let setters = self.setters.get_or_init(|| find_setters(&self.functions));
        setters.get(key).is_some_and(|setters| setters.iter().any(|setter| setter != maker))
    }

    fn formula_of(&mut self, key: &Value, maker: &Maker, file: &File) -> Option<Formula> {
        let function = &maker.versions.new;
        let (pc, line) = *maker.new_recipe().assignments.get(key)?;
        let read_file = || Rc::new(definitions_in(&function.unit.source));
        let definitions = self.definitions.entry(function.unit.id).or_insert_with(read_file).clone();
        let mut candidates = definitions.iter().filter(|definition| {
            definition.target == Target::Field
                && key.as_text() == Some(&definition.name)
                && definition.lines.contains(&line)
        });
        let definition = candidates.next().filter(|_| candidates.next().is_none())?;

        let mut writer = Writer {
            maker,
            file,
            definitions: &definitions,
            pc,
            registers: Recipes::registers_at(function, pc),
            begun: FxHashSet::default(),
            bound: FxHashSet::default(),
            parameters: Vec::new(),
            declarations: String::new(),
            fields_read: Vec::new(),
        };
        writer.bind_variables_of(definition)?;

        let reads_state = writer.fields_read.iter().any(|field| self.is_changed_in_play(field, function));
        let (names, inputs): (Vec<&str>, Vec<Input>) = writer.parameters.into_iter().unzip();
        let head = if names.is_empty() { String::new() } else { format!("local {} = ...;\n", names.join(", ")) };
        Some(Formula {
            key: key.clone(),
            place: maker.place(),
            text: format!("{head}{}return ({}\n)", writer.declarations, definition.text),
            inputs,
            globals: file.globals.clone(),
            is_estimate: reads_state || writer.bound.contains("time"),
            tables: Vec::new(),
        })
    }
}

/// Finds what each variable of an expression is.
struct Writer<'a> {
    maker: &'a Maker,
    file: &'a File,
    definitions: &'a [Definition],
    /// Where the field is set, and what the registers hold there.
    pc: usize,
    registers: FxHashMap<usize, Source>,
    /// The variables that have been met, and those of them that are settled.
    begun: FxHashSet<&'a str>,
    bound: FxHashSet<&'a str>,
    parameters: Vec<(&'a str, Input)>,
    declarations: String,
    fields_read: Vec<Value>,
}

impl<'a> Writer<'a> {
    /// Returns `None` if one cannot be had.
    fn bind_variables_of(&mut self, definition: &'a Definition) -> Option<()> {
        if definition.uses.is_bound {
            return None;
        }
        self.fields_read.extend(definition.uses.fields.iter().map(|field| Value::text(field)));
        for name in &definition.uses.variables {
            if self.bound.contains(name.as_str()) {
                continue;
            }
            // In `local speed = speed or 5`, the second is another variable, which is out of reach.
            if !self.begun.insert(name) {
                return None;
            }
            self.bind(name)?;
            self.bound.insert(name);
        }
        Some(())
    }

    fn bind(&mut self, name: &'a str) -> Option<()> {
        let function = &self.maker.versions.new;
        let is_visible = |local: &&Local| *local.name == *name.as_bytes() && local.scope.contains(&self.pc);
        if let Some(local) = function.locals.iter().filter(is_visible).max_by_key(|local| local.scope.start) {
            return self.bind_local(name, local);
        }
        if let Some(upvalue) = function.upvalues.iter().find(|upvalue| *upvalue.name == *name.as_bytes()) {
            let variable = self.file.variables.get(&upvalue.name).filter(|_| upvalue.is_top_level)?;
            self.parameters.push((name, Input::Variable(variable.clone())));
            return Some(());
        }
        let reads_it = |step: &Instruction| step.kind == Kind::Global && step.constants[0].as_text() == Some(name);
        if function.instructions.iter().any(reads_it) {
            return Some(());
        }
        // The compiler has put its constant value in its place.
        self.declare(name, Target::TopLevelLocal, function.line)
    }

    fn bind_local(&mut self, name: &'a str, local: &Local) -> Option<()> {
        let (function, recipe) = (&self.maker.versions.new, self.maker.new_recipe());
        let source = self.registers.get(&local.register);
        if source == Some(&Source::Table(self.maker.new_index)) {
            self.parameters.push((name, Input::Table));
            return Some(());
        }
        let was_set = |key: &Value| self.maker.old_recipe().source_of(key).is_some();
        let twin = recipe.fields.iter().find(|(key, other)| Some(other) == source && was_set(key));
        if let Some((key, _)) = twin.filter(|(_, source)| !matches!(source, Source::Constant(_))) {
            self.fields_read.push(key.clone());
            self.parameters.push((name, Input::Field(key.clone())));
            return Some(());
        }

        let is_assigned =
            |step: &Instruction| step.is_write && step.target == Some(local.register) && local.scope.contains(&step.pc);
        if local.register < function.parameter_count || function.instructions.iter().any(is_assigned) {
            return None;
        }
        let declaration = &function.instructions[function.instruction_before(local.scope.start)?];
        self.declare(name, Target::Local, declaration.line)
    }

    /// Repeats the last declaration of a local up to a line, unless that would do anything a second time.
    fn declare(&mut self, name: &str, target: Target, line: usize) -> Option<()> {
        let declares_it = |definition: &&Definition| {
            let is_in_reach = target == Target::TopLevelLocal || definition.lines.contains(&line);
            definition.target == target && definition.name == name && *definition.lines.start() <= line && is_in_reach
        };
        let definition = self.definitions.iter().rfind(declares_it).filter(|definition| !definition.uses.has_call)?;
        self.bind_variables_of(definition)?;
        self.declarations += &format!("local {name} = {}\n;", definition.text);
        Some(())
    }
}

fn find_setters(functions: &[Rc<Versions>]) -> FxHashMap<Value, Vec<Function>> {
    let mut setters: FxHashMap<Value, Vec<Function>> = FxHashMap::default();
    for function in functions.iter().map(|versions| &versions.new).filter(|function| !is_initializer(function)) {
        let mut new_tables = FxHashSet::default();
        for instruction in &function.instructions {
            match (instruction.kind, instruction.target) {
                (Kind::SetField(table), _) if !new_tables.contains(&table) => {
                    setters.entry(instruction.constants[0].clone()).or_default().push(function.clone());
                }
                (Kind::NewTable, Some(register)) => _ = new_tables.insert(register),
                (_, Some(register)) if instruction.is_write => _ = new_tables.remove(&register),
                _ => {}
            }
        }
    }
    setters
}
