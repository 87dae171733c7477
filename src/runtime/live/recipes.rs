//! Reads from a function's instructions what it puts in the tables that it makes, and what it passes to each call.
//!
//! The scene's start shows all this by value, but only for the calls that it makes. For the calls that play has made,
//! the code is all there is to go by.

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::likeness::hash;
use super::renames::Word;
use super::sources::{MOST_PARTS, Root, Source};
use crate::script::graph::Value;
use crate::script::listing::{Instruction, Kind, Listing, Operator};

/// The fields that a function sets in one table.
#[derive(Default)]
pub struct Recipe {
    pub fields: Vec<(Value, Source)>,
    /// The pc and the line at which each field is set, unless only a branch sets it.
    pub assignments: FxHashMap<Value, (usize, usize)>,
    /// What it sets in the tables that the fields hold, as in `self.size.x = 1`. Each is under both keys.
    pub inner_fields: Vec<([Value; 2], Source)>,
    pub metatable: Option<Source>,
    /// The key in `calls` of the call that has returned it, such as a parent's constructor.
    first_call: Option<usize>,
    pub origin: Origin,
    pub is_returned: bool,
    /// Whether the function also sets keys that it computes, as when it copies a table of options.
    pub has_computed_keys: bool,
    /// Whether it is put in a field of the first parameter.
    pub is_part_of_receiver: bool,
    /// The names of the locals that hold the table.
    pub names: Vec<Word>,
    pub line: usize,
    /// How many branches were open as the table was made.
    depth: usize,
    /// The pc at which it was.
    pc: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Origin {
    /// It is written with braces.
    #[default]
    Literal,
    Receiver,
    /// The function has it from elsewhere, such as a parent class's constructor.
    Other,
}

/// A call of `task.every` or `task.delay`.
pub struct TimerCall {
    pub seconds: Source,
    pub callback: Source,
}

pub struct Call {
    pub callee: Callee,
    pub arguments: Vec<Source>,
    pub line: usize,
    /// Whether it is made for its effect, with no result taken.
    pub is_statement: bool,
    /// Whether it is among the `timers` too.
    pub is_timer: bool,
    /// The digest of its result.
    digest: u64,
    /// How many branches are open around it.
    depth: usize,
}

#[derive(Clone, PartialEq)]
pub enum Callee {
    Function(Source),
    /// The method of the first argument that has this name.
    Method(Value),
}

impl Call {
    /// Returns the number of the first function that is written among the arguments.
    pub fn closure(&self) -> Option<usize> {
        self.arguments
            .iter()
            .find_map(|argument| if let Source::Closure(number) = argument { Some(*number) } else { None })
    }

    /// Whether a value is this call's result.
    pub fn gives(&self, value: &Source) -> bool {
        matches!(value, Source::Computed { digest, .. } if *digest == self.digest)
    }

    pub fn has_same_callee(&self, other: &Self) -> bool {
        match (&self.callee, &other.callee) {
            (Callee::Function(one), Callee::Function(other)) => one.is_like(other),
            (one, other) => one == other,
        }
    }
}

#[derive(Default)]
pub struct Recipes {
    pub tables: Vec<Recipe>,
    /// By the pc that each returns to.
    pub calls: BTreeMap<usize, Call>,
    pub timers: Vec<TimerCall>,
}

impl Recipes {
    pub fn of(function: &Listing) -> Self {
        Reader::read_up_to(function, usize::MAX).recipes
    }

    /// Returns what the registers hold before the instruction at a pc.
    pub fn registers_at(function: &Listing, pc: usize) -> FxHashMap<usize, Source> {
        let registers = Reader::read_up_to(function, pc).registers.into_iter();
        registers.filter(|(_, (_, end))| *end > pc).map(|(register, (source, _))| (register, source)).collect()
    }

    /// Returns the position of the parameter that a source is.
    pub fn parameter_in(&self, source: &Source) -> Option<usize> {
        match source {
            Source::Parameter(position) => Some(*position),
            Source::Table(index) if self.tables[*index].origin == Origin::Receiver => Some(0),
            _ => None,
        }
    }

    pub fn call_giving(&self, value: &Source) -> Option<&Call> {
        matches!(value, Source::Computed { .. }).then(|| self.calls.values().rfind(|call| call.gives(value)))?
    }

    pub fn first_call_of(&self, index: usize) -> Option<&Call> {
        self.calls.get(&self.tables[index].first_call?)
    }

    /// Returns the calls whose results are used, unless that is to begin a table with.
    pub fn calls_for_values(&self) -> Vec<&Call> {
        let first_calls: FxHashSet<usize> = self.tables.iter().filter_map(|recipe| recipe.first_call).collect();
        self.calls
            .iter()
            .filter(|(pc, call)| !call.is_statement && !first_calls.contains(pc))
            .map(|(_, call)| call)
            .collect()
    }

    /// Returns the calls that take part in making a table: the one that returns it, and those that are always made, and
    /// are given the table or a closure.
    pub fn steps_of(&self, index: usize) -> impl Iterator<Item = &Call> {
        let concerns_it = move |call: &Call| call.arguments.contains(&Source::Table(index)) || call.closure().is_some();
        let is_step =
            move |call: &&Call| call.is_statement && call.depth <= self.tables[index].depth && concerns_it(call);
        self.first_call_of(index).into_iter().chain(self.calls.values().filter(is_step))
    }
}

impl Recipe {
    pub fn source_of(&self, key: &Value) -> Option<&Source> {
        self.fields.iter().find(|field| field.0 == *key).map(|field| &field.1)
    }

    /// Returns the table's items, if it has nothing but constant ones.
    pub fn constant_items(&self) -> Option<Vec<Value>> {
        let item = |(key, source): &(Value, Source)| match source {
            Source::Constant(item) if key.as_number().is_some() => Some(item.clone()),
            _ => None,
        };
        self.fields.iter().map(item).collect()
    }

    fn set(&mut self, key: Value, source: Source) {
        self.fields.retain(|field| field.0 != key);
        if source != Source::Constant(Value::Nil) {
            self.fields.push((key, source));
        }
    }
}

struct Reader<'a> {
    function: &'a Listing,
    recipes: Recipes,
    /// What each register holds, and the pc at which the branch that has put it there ends.
    registers: FxHashMap<usize, (Source, usize)>,
    /// The pcs at which the branches around the present instruction end.
    branch_ends: Vec<usize>,
    /// Of the instructions on this line since the last field was set.
    digest: u64,
    /// The paths that those have read.
    inputs: Vec<Source>,
    /// For each register that has been read from a recipe's table, the index of that, and the key.
    read_from: FxHashMap<usize, (usize, Value)>,
    /// The name of the method that the next instruction calls.
    method: Option<Value>,
    pc: usize,
    /// The pcs of each loop.
    loops: Vec<Range<usize>>,
}

/// The most paths that are noted for one expression.
const MOST_INPUTS: usize = 8;

impl<'a> Reader<'a> {
    fn read_up_to(function: &'a Listing, pc: usize) -> Self {
        let loops = function.instructions.iter().filter_map(loop_ending_in).collect();
        let (recipes, registers, branch_ends, inputs, read_from) = Default::default();
        let mut reader = Self {
            function,
            recipes,
            registers,
            branch_ends,
            digest: 0,
            inputs,
            read_from,
            method: None,
            pc: 0,
            loops,
        };
        for index in 1..function.parameter_count {
            reader.write(index, Source::Parameter(index));
        }
        if function.parameter_count > 0 {
            reader.begin_table(0, Origin::Receiver, function.line);
        }
        let mut line = 0;
        for instruction in function.instructions.iter().take_while(|instruction| instruction.pc < pc) {
            if std::mem::replace(&mut line, instruction.line) != line {
                reader.begin_expression();
            }
            reader.follow(instruction);
        }
        reader
    }

    fn begin_expression(&mut self) {
        self.digest = 0;
        self.inputs.clear();
    }

    fn note_input(&mut self, register: usize) {
        let Some((source, _)) = self.registers.get(&register) else { return };
        for path in source.paths() {
            if self.inputs.len() < MOST_INPUTS && !self.inputs.contains(path) {
                self.inputs.push(path.clone());
            }
        }
    }

    fn follow(&mut self, instruction: &Instruction) {
        self.pc = instruction.pc;
        self.branch_ends.retain(|end| *end > instruction.pc);
        self.registers.retain(|_, (_, end)| *end > instruction.pc);
        let name = self.function.name_in(instruction);
        self.digest = hash((self.digest, instruction.opcode, &instruction.constants, name));
        if !matches!(instruction.kind, Kind::GetField | Kind::Move) {
            instruction.sources.iter().for_each(|register| self.note_input(*register));
        }
        if let Some(target) = instruction.target {
            self.run(instruction, target);
        }
        self.branch_ends.extend(instruction.jump.filter(|end| *end > instruction.pc));
    }

    fn run(&mut self, instruction: &Instruction, target: usize) {
        let constant = || instruction.constants.first().cloned().unwrap_or_default();
        let operand = || instruction.sources.first().map_or(self.computed(), |register| self.read(*register));
        let holder = (instruction.kind == Kind::GetField).then(operand);
        let source = match instruction.kind {
            Kind::Constant => Source::Constant(constant()),
            Kind::Closure(number) => Source::Closure(number),
            Kind::Move => operand(),
            Kind::Global => Source::Path(Root::Globals, instruction.constants.clone()),
            Kind::Upvalue(index) => Source::Path(Root::Upvalue(self.function.upvalues[index].name.clone()), Vec::new()),
            Kind::GetField => self.field_of(operand(), constant()),
            Kind::GetItem => {
                let parts = [operand(), self.read(instruction.sources[1])];
                self.within_limit(Source::Path(Root::Item(Rc::new(parts)), Vec::new()))
            }
            Kind::Operation { operator, is_constant_first } => {
                let second = instruction.sources.get(1).map_or(Source::Constant(constant()), |other| self.read(*other));
                self.operation(operator, if is_constant_first { [second, operand()] } else { [operand(), second] })
            }
            Kind::SetItem(table) => {
                if let Source::Table(index) = self.read(table) {
                    self.recipes.tables[index].has_computed_keys = true;
                }
                return;
            }
            Kind::Method => {
                self.write(target + 1, operand());
                self.method = Some(constant());
                self.computed()
            }
            Kind::Call { .. } => self.call(target, instruction),
            Kind::NewTable => {
                let recipe = self.begin_table(target, Origin::Literal, instruction.line);
                for field in instruction.constants.chunks_exact(2) {
                    recipe.set(field[0].clone(), Source::Constant(field[1].clone()));
                }
                self.begin_expression();
                return;
            }
            Kind::SetField(table) => return self.set_field(table, constant(), self.read(target), instruction),
            Kind::SetItems => return self.set_items(target, instruction),
            Kind::Return => {
                if let Source::Table(index) = self.read(target) {
                    self.recipes.tables[index].is_returned = true;
                }
                return;
            }
            _ => self.computed(),
        };
        if instruction.is_write {
            self.write(target, source);
            if let Some(Source::Table(index)) = holder {
                self.read_from.insert(target, (index, constant()));
            }
        }
    }

    fn computed(&self) -> Source {
        Source::Computed { digest: self.digest, inputs: self.inputs.clone(), fallback: None }
    }

    fn within_limit(&self, source: Source) -> Source {
        if source.part_count() <= MOST_PARTS { source } else { self.computed() }
    }

    fn operation(&self, operator: Operator, operands: [Source; 2]) -> Source {
        let is_clear =
            |operand: &Source| matches!(operand, Source::Constant(_) | Source::Path(..) | Source::Operation(..));
        let is_clear = operands.iter().all(is_clear);
        let operation = Source::Operation(operator, Rc::new(operands));
        if is_clear {
            return self.within_limit(operation);
        }
        Source::Computed { digest: self.digest, inputs: self.inputs.clone(), fallback: operation.fallback().cloned() }
    }

    fn read(&self, register: usize) -> Source {
        self.registers.get(&register).map_or(self.computed(), |(source, _)| source.clone())
    }

    fn write(&mut self, register: usize, source: Source) {
        let end = self.branch_ends.iter().copied().min().unwrap_or(usize::MAX);
        self.registers.insert(register, (source, end));
        self.read_from.remove(&register);
    }

    fn begin_table(&mut self, register: usize, origin: Origin, line: usize) -> &mut Recipe {
        let index = self.recipes.tables.len();
        self.write(register, Source::Table(index));
        self.recipes.tables.push(Recipe {
            origin,
            line,
            depth: self.branch_ends.len(),
            pc: self.pc,
            ..Recipe::default()
        });
        &mut self.recipes.tables[index]
    }

    fn field_of(&self, holder: Source, key: Value) -> Source {
        match holder {
            Source::Path(root, fields) => Source::Path(root, [fields, vec![key]].concat()),
            Source::Table(index) => match self.recipes.tables[index].source_of(&key) {
                Some(Source::Table(_) | Source::Closure(_)) => self.computed(),
                Some(source) => source.clone(),
                None if self.recipes.tables[index].origin == Origin::Receiver => {
                    Source::Path(Root::Parameter(0), vec![key])
                }
                None => self.computed(),
            },
            Source::Parameter(position) => Source::Path(Root::Parameter(position), vec![key]),
            Source::Computed { digest, .. } => Source::Path(Root::Result(digest), vec![key]),
            _ => self.computed(),
        }
    }

    /// Returns the result of a call.
    fn call(&mut self, callee: usize, instruction: &Instruction) -> Source {
        let arguments: Vec<Source> = instruction.sources.iter().map(|register| self.read(*register)).collect();
        let call = Call {
            callee: self.method.take().map_or(Callee::Function(self.read(callee)), Callee::Method),
            arguments: arguments.clone(),
            line: instruction.line,
            is_statement: instruction.kind == Kind::Call { results: 0 },
            is_timer: false,
            digest: self.digest,
            depth: self.branch_ends.len(),
        };
        self.recipes.calls.insert(instruction.end, call);

        let Source::Path(root @ (Root::Globals | Root::Upvalue(_)), fields) = self.read(callee) else {
            return self.computed();
        };
        let variable = if let Root::Upvalue(name) = root { Some(Value::Text(name)) } else { None };
        let names: Vec<&str> = variable.iter().chain(&fields).filter_map(Value::as_text).collect();

        match (&names[..], &arguments[..]) {
            (["setmetatable"], [table, rest @ ..]) => {
                if let Source::Table(index) = table {
                    self.recipes.tables[*index].metatable = rest.first().cloned();
                }
                self.recipes.calls.remove(&instruction.end);
                table.clone()
            }
            (["vec"], _) => constant_vector(&arguments).map_or(self.computed(), Source::Constant),
            (["task", "every" | "delay"], [seconds, callback]) => {
                self.recipes.calls.entry(instruction.end).and_modify(|call| call.is_timer = true);
                self.recipes.timers.push(TimerCall { seconds: seconds.clone(), callback: callback.clone() });
                self.computed()
            }
            _ => self.computed(),
        }
    }

    fn set_field(&mut self, table: usize, key: Value, source: Source, instruction: &Instruction) {
        if let Some((index, outer)) = self.read_from.get(&table).cloned() {
            self.recipes.tables[index].inner_fields.push(([outer, key.clone()], source.clone()));
        }
        let local = self.function.local_at(table, instruction.pc);
        if local.is_some() && is_from_elsewhere(&self.read(table)) {
            let source = self.read(table);
            let first_call = self.recipes.calls.iter().rfind(|(_, call)| call.gives(&source)).map(|(pc, _)| *pc);
            self.begin_table(table, Origin::Other, instruction.line).first_call = first_call;
        }
        let (computed, depth) = (self.computed(), self.branch_ends.len());
        self.begin_expression();
        let Source::Table(index) = self.read(table) else { return };

        // What a loop does to a table again and again is its work, and no part of making it.
        let made_at = self.recipes.tables[index].pc;
        if self.loops.iter().any(|pcs| pcs.contains(&self.pc) && (pcs.start > made_at || made_at == 0)) {
            return;
        }
        if let Source::Table(inner) = source {
            self.recipes.tables[inner].is_part_of_receiver |= self.recipes.tables[index].origin == Origin::Receiver;
        }
        let recipe = &mut self.recipes.tables[index];
        recipe.names.extend(local.map(|local| local.name.clone()).filter(|name| !recipe.names.contains(name)));
        let is_conditional = depth > recipe.depth;
        if is_conditional {
            recipe.assignments.remove(&key);
            recipe.set(key, computed);
        } else {
            recipe.assignments.insert(key.clone(), (instruction.pc, instruction.line));
            recipe.set(key, source);
        }
    }

    fn set_items(&mut self, table: usize, instruction: &Instruction) {
        let Source::Table(index) = self.read(table) else { return };
        let mut items: Vec<Source> = instruction.sources.iter().map(|register| self.read(*register)).collect();
        // A list that ends in a call has any number of items.
        if items.is_empty() {
            items.push(self.computed());
        }
        let fields = &mut self.recipes.tables[index].fields;
        let count = fields.iter().rev().find_map(|(key, _)| key.as_number()).unwrap_or(0.0);
        fields.extend(
            items.into_iter().zip(1..).map(|(item, position)| (Value::number(count + f64::from(position)), item)),
        );
    }
}

fn is_from_elsewhere(table: &Source) -> bool {
    match table {
        Source::Path(root, _) => root.is_open() && *root != Root::Parameter(0),
        _ => matches!(table, Source::Computed { .. } | Source::Parameter(_) | Source::Operation(..)),
    }
}

fn loop_ending_in(instruction: &Instruction) -> Option<Range<usize>> {
    if let Kind::Repeat(start) = instruction.kind { Some(start..instruction.pc) } else { None }
}

fn constant_vector(arguments: &[Source]) -> Option<Value> {
    let mut bits = [0; 3];
    for (bits, argument) in bits.iter_mut().zip(arguments) {
        let Source::Constant(number) = argument else { return None };
        *bits = (number.as_number()? as f32).to_bits();
    }
    (arguments.len() >= 2).then_some(Value::Vector(bits))
}
