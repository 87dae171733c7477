//! Gives the calls that threads wait in their edited arguments, down to the time or the event that a thread waits for.
//!
//! If the scene's start waits in the same call, it shows the arguments by value. Otherwise the caller's code tells
//! them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::changes::Change;
use super::made::Made;
use super::makers::Versions;
use super::merge::Merge;
use super::recipes::Call;
use super::sources::{Binding, Source};
use crate::script::graph::{Frame, Id, Object, Value};
use crate::script::units::Function;

/// The old and the new value of an argument.
type Edited = (Value, Value);

/// An argument of `task.wait` or `events.wait` that has a new value.
pub struct ChangedWait {
    pub thread: Id,
    pub old: Value,
    pub new: Value,
}

impl Merge<'_> {
    /// Returns the threads that wait in the same call as at the scene's start. Call it after `update_threads`.
    pub fn merge_waits(&mut self) -> FxHashSet<Id> {
        let (base, theirs) = (self.base, self.theirs);
        let mut merged = FxHashSet::default();
        for triple in self.triples() {
            let (base_frames, their_frames) = (base.frames(triple.base), theirs.frames(triple.theirs));
            let our_frames = self.ours.frames(triple.ours);
            let (Some(old), Some(new), Some(index)) =
                (wait_in(base_frames), wait_in(their_frames), wait_in(our_frames))
            else {
                continue;
            };
            let (old, new) = (&base_frames[old], &their_frames[new]);
            if !places_of(their_frames).eq(places_of(our_frames)) || old.function != new.function {
                continue;
            }
            merged.insert(triple.ours);
            // `events.wait` has two arguments. The second register of `task.wait` is the same in both starts.
            for (position, (old, new)) in old.registers.iter().zip(&new.registers).take(2).enumerate() {
                if old != new {
                    self.change_wait(triple.ours, index, position, &(old.clone(), new.clone()));
                }
            }
        }
        merged
    }

    /// Changes an argument of the API's function in the frame at `index`, if it has the old value.
    fn change_wait(&mut self, thread: Id, index: usize, position: usize, (old, new): &Edited) {
        let is_plain = |value: &Value| matches!(value, Value::Nil | Value::Number(_) | Value::Text(_));
        if is_plain(old) && is_plain(new) && self.ours.frames(thread)[index].registers.get(position) == Some(old) {
            self.set_register(thread, index, position, new.clone());
            self.changed_waits.push(ChangedWait { thread, old: old.clone(), new: new.clone() });
        }
    }

    /// Changes a parameter of the game's function in the frame at `index`. Returns whether it now has the new value.
    fn change_parameter(&mut self, thread: Id, index: usize, position: usize, (old, new): &Edited) -> bool {
        let frame = &self.ours.frames(thread)[index];
        let is_parameter = frame.code.as_ref().is_some_and(|code| position < code.parameter_count);
        let Some(variable) = frame.registers.get(position).filter(|_| is_parameter).cloned() else { return false };
        if self.ours.content(&variable) != old {
            return self.ours.content(&variable) == new;
        }
        if self.ours.is_cell(&variable) {
            self.set_content(&variable, new.clone());
        } else {
            self.set_register(thread, index, position, new.clone());
        }
        true
    }

    fn set_register(&mut self, thread: Id, index: usize, register: usize, value: Value) {
        if let Object::Thread(frames) = self.ours.edit(thread) {
            frames[index].registers[register] = value;
        }
    }
}

impl Made<'_, '_> {
    /// Follows each thread's calls inwards, and returns the waits that stay old. `earlier` has the frames that each
    /// moved thread had, and `merged` the threads whose waits the scene's start has decided.
    pub fn update_arguments(&mut self, earlier: &FxHashMap<Id, Vec<Frame>>, merged: &FxHashSet<Id>) -> Vec<String> {
        let mut follower = Follower {
            versions: self.functions.iter().map(|versions| (versions.new.clone(), versions.clone())).collect(),
            starts: self.merge.triples().iter().map(|triple| (triple.ours, [triple.base, triple.theirs])).collect(),
            made: self,
        };
        let mut old_waits = Vec::new();
        for thread in follower.made.merge.ours.ids() {
            let old_wait = follower.follow(thread, earlier.get(&thread));
            old_waits.extend(old_wait.filter(|_| !merged.contains(&thread)));
        }
        old_waits
    }
}

struct Follower<'f, 'a, 'm> {
    made: &'f mut Made<'a, 'm>,
    /// By the new function.
    versions: FxHashMap<Function, Rc<Versions>>,
    /// What each object of ours is in base and in theirs.
    starts: FxHashMap<Id, [Id; 2]>,
}

impl Follower<'_, '_, '_> {
    /// Returns a phrase for the thread's wait, if that stays old.
    fn follow(&mut self, thread: Id, earlier: Option<&Vec<Frame>>) -> Option<String> {
        let frames = self.made.merge.ours.frames(thread).to_vec();
        let wait = wait_in(&frames)?;
        let earlier = earlier.unwrap_or(&frames);

        let mut parameters: FxHashMap<usize, Edited> = FxHashMap::default();
        let mut old_wait = None;
        for (index, caller) in frames[..wait].iter().enumerate() {
            let edited_parameters = std::mem::take(&mut parameters);
            let Some(versions) = caller.code.as_ref().and_then(|code| self.versions.get(code)).cloned() else {
                continue;
            };
            let old_call = versions.old_recipes.calls.get(&earlier[index].position);
            let old_call = old_call.filter(|_| earlier[index].code.as_ref() == Some(&versions.old));
            let Some((old_call, new_call)) = old_call.zip(versions.new_recipes.calls.get(&caller.position)) else {
                continue;
            };

            let is_wait = index + 1 == wait;
            let mut is_known = true;
            for position in 0..old_call.arguments.len().max(new_call.arguments.len()) {
                let sources = [old_call, new_call].map(|call| argument_of(call, position));
                let edited = match self.change_of(sources, &versions, caller, &edited_parameters) {
                    Some(Change::Value(old, new)) => (old, new),
                    Some(_) => {
                        let present = frames[index + 1].registers.get(position);
                        is_known &= !matches!(present, Some(Value::Number(_) | Value::Text(_)));
                        continue;
                    }
                    None => continue,
                };
                let merge = &mut *self.made.merge;
                if !is_wait && merge.change_parameter(thread, index + 1, position, &edited) {
                    parameters.insert(position, edited);
                } else if is_wait && old_call.has_same_callee(new_call) {
                    merge.change_wait(thread, index + 1, position, &edited);
                } else {
                    is_known = false;
                }
            }
            if is_wait && !is_known {
                let path = &versions.new.unit.source.path;
                old_wait = Some(format!("the wait at {path}:{}, which has begun", new_call.line));
            }
        }
        old_wait
    }

    /// Returns what the edit has done to an argument that the function in `caller` passes.
    fn change_of(
        &mut self,
        [old, new]: [&Source; 2],
        versions: &Versions,
        caller: &Frame,
        edited_parameters: &FxHashMap<usize, Edited>,
    ) -> Option<Change> {
        if let Some(parameter) = versions.new_recipes.parameter_in(new).filter(|_| old == new) {
            return edited_parameters.get(&parameter).map(|(old, new)| Change::Value(old.clone(), new.clone()));
        }
        let receiver = caller.registers.first().and_then(|first| self.made.merge.ours.content(first).id());
        let binding = receiver.and_then(|receiver| self.starts.get(&receiver)).copied().map(Binding::of_receiver);
        self.made.change_between(old, new, versions, binding.as_slice())
    }
}

fn argument_of(call: &Call, position: usize) -> &Source {
    call.arguments.get(position).unwrap_or(&Source::Constant(Value::Nil))
}

/// Returns the index of the frame that the game's innermost function has called.
fn wait_in(frames: &[Frame]) -> Option<usize> {
    let index = frames.iter().rposition(|frame| frame.code.is_some())? + 1;
    (index < frames.len()).then_some(index)
}

fn places_of(frames: &[Frame]) -> impl Iterator<Item = (&Function, usize)> {
    frames.iter().filter_map(|frame| Some((frame.code.as_ref()?, frame.position)))
}
