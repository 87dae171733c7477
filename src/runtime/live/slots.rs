//! The places in an object that hold the game's own values. An edit is found and merged place by place.
//!
//! The kernel's bookkeeping, such as a timer's position in the queue, is in none of them.

use super::renames::{Renames, Word};
use crate::script::graph::{Code, Graph, Id, Object, Role, Value};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    Field(Value),
    Metatable,
    Globals,
    /// An upvalue of the game's code, by its name.
    Variable(Word),
    /// An upvalue of other code, by its index.
    Upvalue(usize),
    Content,
    /// The function of a call that a thread waits in. Only calls of the game's code count.
    Call(usize),
    /// A local of such a call.
    Local(usize, Word),
}

impl Slot {
    /// Returns the slot under its new name, if an edit has renamed it.
    pub fn renamed(&self, renames: &Renames) -> Option<Self> {
        match self {
            Self::Field(Value::Text(name)) => Some(Self::Field(Value::Text(renames.of_field(name)?.clone()))),
            Self::Variable(name) => Some(Self::Variable(renames.of(name)?.clone())),
            Self::Local(depth, name) => Some(Self::Local(*depth, renames.of(name)?.clone())),
            _ => None,
        }
    }
}

/// Returns whether a field of a table is the game's, and not the kernel's bookkeeping.
pub fn is_game_field(role: Role, key: &Value) -> bool {
    let fields: &[&str] = match role {
        Role::Plain | Role::Index => return true,
        Role::Module => &["chunk", "name", "value", "globals", "class", "required", "owner"],
        Role::Owner => &["name"],
        Role::Instance => &["name", "entity", "self", "module"],
        Role::Task => &["thread"],
        Role::Timer => &["callback", "delay", "interval"],
        Role::Subscription => &["name", "handler"],
        Role::Run => &["entity", "functions", "on_end", "factor"],
        Role::Waiter | Role::Pool | Role::Playback => &[],
    };
    *key == Value::Nil || key.as_text().is_some_and(|name| fields.contains(&name))
}

/// Returns the slots of an object that do not hold nil, and the variables that do.
pub fn slots(graph: &Graph, id: Id) -> Vec<(Slot, Value)> {
    let mut slots = Vec::new();
    match &graph[id] {
        Object::Table(table) => {
            slots.reserve(table.entries.len() + 1);
            let entries = table.entries.iter().filter(|(key, _)| is_game_field(table.role, key));
            slots.extend(entries.map(|(key, value)| (Slot::Field(key.clone()), value.clone())));
            if table.metatable != Value::Nil {
                slots.push((Slot::Metatable, table.metatable.clone()));
            }
        }
        Object::Closure(closure) => {
            let upvalues = closure.upvalues.iter().enumerate();
            slots.extend(upvalues.map(|(index, value)| (upvalue_slot(&closure.code, index), value.clone())));
            slots.push((Slot::Globals, closure.globals.clone()));
        }
        Object::Thread(frames) => {
            let calls = frames.iter().filter_map(|frame| Some((frame, frame.code.as_ref()?)));
            for (depth, (frame, code)) in calls.enumerate() {
                slots.push((Slot::Call(depth), frame.function.clone()));
                for (register, value) in frame.registers.iter().enumerate() {
                    if let Some(local) = code.local_at(register, frame.position - 1) {
                        slots.push((Slot::Local(depth, local.name.clone()), value.clone()));
                    }
                }
            }
            // A coroutine that has not begun has only its function.
            if let [frame] = &frames[..] {
                slots.extend(frame.registers.first().map(|function| (Slot::Content, function.clone())));
            }
        }
        Object::Cell(value) => slots.push((Slot::Content, value.clone())),
        Object::Proxy(metatable) => slots.push((Slot::Metatable, metatable.clone())),
        Object::Buffer(_) | Object::Action(_) => {}
    }
    slots
}

pub fn upvalue_slot(code: &Code, index: usize) -> Slot {
    match code {
        Code::Game(function) => Slot::Variable(function.upvalues[index].name.clone()),
        _ => Slot::Upvalue(index),
    }
}

/// Returns the values of a table at 1, 2 and so on, up to the first that is nil.
pub fn list_of(graph: &Graph, table: Id) -> Vec<Value> {
    let entries = graph.entries(table);
    let mut items = vec![Value::Nil; entries.iter().filter(|(key, _)| matches!(key, Value::Number(_))).count()];
    for (key, value) in entries {
        if let Some(item) = list_index(key).and_then(|index| items.get_mut(index)) {
            *item = value.clone();
        }
    }
    items.into_iter().take_while(|item| *item != Value::Nil).collect()
}

/// Returns the index, counted from 0, that a key has in a list.
pub fn list_index(key: &Value) -> Option<usize> {
    let number = key.as_number().filter(|number| number.fract() == 0.0 && (1.0..1e9).contains(number))?;
    Some(number as usize - 1)
}

/// Returns the timers, subscriptions, pools and waiting threads of an owner. Any other object has none.
pub fn belongings(graph: &Graph, owner: Id) -> Vec<Id> {
    if !matches!(graph.role(owner), Role::Owner | Role::Instance) {
        return Vec::new();
    }
    let resources: Vec<Id> = graph.members(graph.field(owner, "resources")).collect();
    let (waiters, mut others): (Vec<Id>, Vec<Id>) = resources.iter().partition(|id| graph.role(**id) == Role::Waiter);
    // A waiter and its subscription are details of its thread, and the kernel uses a waiter again for another.
    let of_waiters: Vec<Id> = waiters.iter().filter_map(|waiter| graph.field(*waiter, "subscription").id()).collect();
    others.retain(|id| !of_waiters.contains(id));
    others.extend(waiters.iter().filter_map(|waiter| graph.field(*waiter, "thread").id()));
    others.extend(graph.members(graph.field(owner, "pools")));
    others
}

/// Returns the objects that one holds in no slot: its keys and its belongings.
pub fn unslotted(graph: &Graph, id: Id) -> impl Iterator<Item = Id> {
    graph.entries(id).iter().filter_map(|(key, _)| key.id()).chain(belongings(graph, id))
}

/// Returns the game's closure that a timer, a subscription or a thread runs. A closure of the game gives itself.
pub fn main_closure(graph: &Graph, id: Id) -> Option<Id> {
    let is_games = |id: &Id| graph.function(*id).is_some();
    match (&graph[id], graph.role(id)) {
        (_, Role::Timer) => graph.field(id, "callback").id(),
        (_, Role::Subscription) => main_closure(graph, graph.field(id, "handler").id()?),
        (Object::Thread(_), _) => slots(graph, id).first()?.1.id(),
        (Object::Closure(_), _) if is_games(&id) => Some(id),
        // `events.once` wraps its handler in a closure of the kernel.
        (Object::Closure(closure), _) => closure.upvalues.iter().filter_map(Value::id).find(is_games),
        _ => None,
    }
}

/// Whether a timer or a subscription has yet to end.
pub fn is_active(graph: &Graph, resource: Id) -> bool {
    graph.field(resource, "index").as_number().is_some_and(|index| index != 0.0)
}
