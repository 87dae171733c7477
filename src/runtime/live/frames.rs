//! Moves the calls that threads wait in to the new code: each goes on after the same call, with its locals kept.

use rustc_hash::FxHashMap;

use super::likeness::{align, hash};
use super::merge::{Merge, Triple};
use super::renames::{Renames, Word};
use super::slots::{Slot, slots};
use crate::script::graph::{Frame, Id, Object, Value};
use crate::script::listing::{Instruction, Kind, Listing, Local};
use crate::script::units::Function;

/// The slots that a thread had as the scene started, under the old files and the new.
struct Starts {
    their_thread: Id,
    base: Vec<(Slot, Value)>,
    theirs: Vec<(Slot, Value)>,
}

impl Merge<'_> {
    /// Returns the frames that each changed thread had.
    pub fn update_threads(&mut self) -> FxHashMap<Id, Vec<Frame>> {
        let mut earlier = FxHashMap::default();
        let is_thread = |triple: &Triple| !self.theirs.frames(triple.theirs).is_empty();
        let triples: FxHashMap<Id, Triple> =
            self.triples().into_iter().filter(is_thread).map(|triple| (triple.ours, triple)).collect();
        for id in self.ours.ids().filter(|id| self.ours.address(*id).is_some()).collect::<Vec<_>>() {
            if self.ours.frames(id).is_empty() {
                continue;
            }
            let starts = triples.get(&id).map(|triple| Starts {
                their_thread: triple.theirs,
                base: slots(self.base, triple.base),
                theirs: slots(self.theirs, triple.theirs),
            });
            let frames = self.updated_frames(id, starts.as_ref());
            if frames != self.ours.frames(id) {
                earlier.insert(id, self.ours.frames(id).to_vec());
                *self.ours.edit(id) = Object::Thread(frames);
            }
        }
        earlier
    }

    fn updated_frames(&mut self, thread: Id, starts: Option<&Starts>) -> Vec<Frame> {
        let mut frames = self.ours.frames(thread).to_vec();
        let game_calls: Vec<usize> = (0..frames.len()).filter(|index| frames[*index].code.is_some()).collect();
        for (depth, index) in game_calls.into_iter().enumerate() {
            let frame = &frames[index];
            // The start says something about a call only if it was in a call of the same function.
            let starts = starts.filter(|starts| {
                let function = self
                    .value_at(&starts.base, &Slot::Call(depth))
                    .and_then(|closure| self.base.function(closure.id()?));
                let theirs = self
                    .value_at(&starts.theirs, &Slot::Call(depth))
                    .and_then(|closure| self.theirs.function(closure.id()?));
                function.is_some() && theirs == frame.function.id().and_then(|id| self.ours.function(id))
            });
            match self.moved(frame, depth, starts) {
                Some((moved, results)) => {
                    frames[index] = moved;
                    if let (Some(callee), Some(results)) = (frames.get_mut(index + 1), results) {
                        callee.results = results;
                    }
                }
                // The call goes on in the closure as it was.
                None => {
                    frames[index].function = frame
                        .function
                        .id()
                        .and_then(|id| self.replaced.get(&id))
                        .map_or(frame.function.clone(), |old| Value::Object(*old))
                }
            }
        }
        frames
    }

    /// Returns a frame as it would be in its closure's present code, and the number of results that it then expects.
    fn moved(&mut self, frame: &Frame, depth: usize, starts: Option<&Starts>) -> Option<(Frame, Option<i32>)> {
        let old = frame.code.clone()?;
        let new = self.ours.function(frame.function.id()?)?.clone();
        let old_call = old.instruction_before(frame.position);
        let is_in_call = old_call.is_some_and(|index| matches!(old.instructions[index].kind, Kind::Call { .. }));
        let mut moved = Frame { code: Some(new.clone()), ..frame.clone() };
        if !is_in_call {
            // It waits inside the iterator of a `for` loop.
            return (old.hash == new.hash).then_some((moved, None));
        }
        let old_call = old_call?;
        let new_call =
            if old.hash == new.hash { old_call } else { same_call(&old, old_call, &new, &self.code.renames)? };
        let call = &new.instructions[new_call];
        let Kind::Call { results } = call.kind else { return None };

        let old_registers = registers_at(&old, old_call);
        let new_registers = registers_at(&new, new_call);
        let sources = follow_registers(&old_registers, &new_registers, &self.code.renames)?;
        moved.registers.clear();
        for (register, source) in new_registers.iter().zip(sources) {
            let ours = source.and_then(|index| frame.registers.get(index));
            let value = match register {
                Register::Local(local) => {
                    let value = self.merged_local(Slot::Local(depth, local.name.clone()), ours, starts);
                    let value = value.or_else(|| first_value(&new, local, new_call))?;
                    // Only the code that shares a local closes its cell.
                    if local.is_shared { value } else { self.ours.content(&value).clone() }
                }
                Register::Temporary(_) => ours?.clone(),
            };
            moved.registers.push(value);
        }

        moved.position = call.end;
        moved.arguments.clear();
        if new.is_vararg {
            moved.arguments.resize(new.parameter_count, Value::Nil);
            moved.arguments.extend(frame.arguments.iter().skip(old.parameter_count).cloned());
        }
        Some((moved, Some(results)))
    }

    /// Returns the value of a local, or `None` if neither play nor the scene's start has given it one.
    fn merged_local(&mut self, slot: Slot, ours: Option<&Value>, starts: Option<&Starts>) -> Option<Value> {
        let Some(starts) = starts else { return ours.cloned() };
        let theirs = starts.theirs.iter().rfind(|(other, _)| *other == slot).map(|(_, value)| value);
        match (self.value_at(&starts.base, &slot), theirs, ours) {
            (Some(base), Some(theirs), Some(ours)) => {
                Some(self.merged_variable(starts.their_thread, &slot, [base, theirs, ours]))
            }
            (_, Some(theirs), None) => Some(self.resolve(theirs)),
            _ => ours.cloned(),
        }
    }
}

/// Returns the index of the call in `new` that a call in `old` has become.
fn same_call(old: &Function, old_call: usize, new: &Function, renames: &Renames) -> Option<usize> {
    let (old_calls, new_calls) = (calls_in(old), calls_in(new));
    let position = old_calls.iter().position(|call| call.index == old_call)?;
    let callee = &old_calls[position].callee;

    // Among the calls of the same function, it is the one that has the same arguments, or else the same place.
    let old_calls: Vec<&Call> = old_calls.iter().filter(|call| call.callee == *callee).collect();
    let new_calls: Vec<&Call> = new_calls.iter().filter(|call| renames.is_same(callee, &call.callee)).collect();
    let position = old_calls.iter().position(|call| call.index == old_call)?;
    if old_calls.len() == new_calls.len() {
        return Some(new_calls[position].index);
    }
    let leads = |calls: &[&Call]| calls.iter().map(|call| call.lead).collect::<Vec<u64>>();
    Some(new_calls[align(&leads(&old_calls), &leads(&new_calls))[position]?].index)
}

struct Call {
    index: usize,
    /// The name of the function that it calls.
    callee: Word,
    /// A hash of what the code does from the call of that name before it, up to this one.
    lead: u64,
}

fn calls_in(function: &Listing) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    for (index, instruction) in function.instructions.iter().enumerate() {
        let (Kind::Call { .. }, Some(register)) = (instruction.kind, instruction.target) else { continue };
        let load = function.last_write(register, index);
        let local = load.and_then(|load| function.local_at(*load.sources.first()?, load.pc));
        let callee =
            load.and_then(|load| function.name_in(load)).or(local.map(|local| local.name.clone())).unwrap_or_default();

        let start = calls.iter().rfind(|call| call.callee == callee).map_or(0, |call| call.index);
        let lead: Vec<_> = function.instructions[start..index].iter().flat_map(|step| &step.constants).collect();
        calls.push(Call { index, callee, lead: hash(lead) });
    }
    calls
}

/// What a register holds during a call.
enum Register<'a> {
    Local(&'a Local),
    /// The state of a `for` loop, or a part of the expression that the call is in. The number tells which.
    Temporary(u64),
}

fn registers_at(function: &Listing, call: usize) -> Vec<Register<'_>> {
    let instruction = &function.instructions[call];
    let is_around = |later: &&Instruction| matches!(later.kind, Kind::Repeat(start) if start <= instruction.pc);
    let loops: Vec<_> = function.instructions[call..].iter().filter(is_around).collect();

    let describe = |register: usize| {
        if let Some(local) = function.local_at(register, instruction.pc) {
            return Register::Local(local);
        }
        // A `for` loop has three registers.
        let own_loop = loops.iter().find(|end| end.target.is_some_and(|first| (first..first + 3).contains(&register)));
        let write = function.last_write(register, call).filter(|write| write.line == instruction.line);
        Register::Temporary(match own_loop {
            Some(end) => hash((end.opcode, end.target.map(|first| register - first))),
            None => hash(write.map(|write| (write.opcode, &write.constants))),
        })
    };
    (0..instruction.target.unwrap_or_default()).map(describe).collect()
}

/// Returns the old register that each new one takes its value from. It fails if a temporary has none.
fn follow_registers(old: &[Register], new: &[Register], renames: &Renames) -> Option<Vec<Option<usize>>> {
    let mut is_used = vec![false; old.len()];
    let mut sources = Vec::new();
    for register in new {
        let is_same = |index: &usize| match (&old[*index], register) {
            (Register::Local(old), Register::Local(new)) => renames.is_same(&old.name, &new.name),
            (Register::Temporary(old), Register::Temporary(new)) => old == new,
            _ => false,
        };
        let source = (0..old.len()).filter(|index| !is_used[*index]).find(is_same);
        match source {
            Some(index) => is_used[index] = true,
            None if matches!(register, Register::Temporary(_)) => return None,
            None => {}
        }
        sources.push(source);
    }
    Some(sources)
}

/// Returns a value for a local that the edit has added: its constant, or nil if nothing reads it after the call.
fn first_value(function: &Listing, local: &Local, call: usize) -> Option<Value> {
    let declaration = function.instructions.partition_point(|instruction| instruction.pc < local.scope.start);
    if let Some(write) = function.last_write(local.register, declaration).filter(|write| write.kind == Kind::Constant) {
        // In `local x = a and 1 or 2`, several instructions write the register.
        let writes = function.instructions[..declaration]
            .iter()
            .filter(|other| other.line == write.line && other.target == write.target);
        if writes.count() == 1 {
            return write.constants.first().cloned();
        }
    }

    // A loop inside the local's scope leads back to code before the call.
    let in_scope = || function.instructions.iter().filter(|instruction| local.scope.contains(&instruction.pc));
    let mut first_pc = function.instructions[call].end;
    for instruction in in_scope().filter(|instruction| instruction.pc >= function.instructions[call].pc) {
        if let Kind::Repeat(start) = instruction.kind
            && start >= local.scope.start
        {
            first_pc = first_pc.min(start);
        }
    }
    let uses = |instruction: &Instruction| {
        instruction.target == Some(local.register) || instruction.sources.contains(&local.register)
    };
    let is_read = in_scope().any(|instruction| instruction.pc >= first_pc && uses(instruction));
    (!is_read).then_some(Value::Nil)
}
