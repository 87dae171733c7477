//! What the kernel needs of Rust: loading files, raising errors, and looking inside functions.

use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHasher;

use super::{Entry, members_of, private};
use crate::base::{Diagnostic, Place, Result, Source, advice, limits};
use crate::files;
use crate::script::compile::{Bytecode, locate_module};
use crate::script::errors::{OUT_OF_MEMORY, unversioned};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const PRIVATE: &[Entry] = private![
    load_kernel,
    locate,
    locate_script,
    locate_file,
    load,
    load_text,
    thread,
    nesting_limit,
    fail,
    fail_in,
    describe,
    unknown_member,
    error_text,
    keep_problem,
    caught,
    is_game_function,
    globals_of,
    upvalue,
    set_upvalue,
    thread_contents,
    set_frozen,
    clock,
    note_time,
    log_event,
    console_reply,
    ron_text,
    sum_fields,
];

macro_rules! kernel {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../kernel/", $name, ".luau")))),*] };
}

const KERNEL: &[(&str, &str)] = kernel![
    "owners", "tasks", "events", "modules", "actions", "scripts", "entities", "screen", "inspect", "testing",
    "sandbox", "patching"
];

fn push_chunk(stack: &Stack, bytecode: &Bytecode, name: &str, globals: usize) -> Result<()> {
    if stack.load(bytecode, name, globals) { Ok(()) } else { Err(Diagnostic::new(describe_error(stack, stack.top()))) }
}

fn load_kernel(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    let (_, text) =
        KERNEL.iter().find(|(known, _)| *known == name).ok_or_else(|| stack.wrong(1, "a part of the kernel"))?;
    push_chunk(stack, &Bytecode::of_kernel(&Source::new(name, *text))?, &format!("@kernel/{name}"), stack.table(2)?)
}

impl Host {
    /// Names a file for Luau's messages. A file that a mod has covered is named with its layer.
    fn give_chunk(&mut self, stack: &Stack, source: Arc<Source>) -> Result<()> {
        let name = self.stage.library.files.chunk_name(&source.path, source.layer);
        stack.push(Item::from(&*name));
        self.errors.borrow_mut().note_located(name, source);
        Ok(())
    }

    fn chunk(&self, name: &str) -> Option<Arc<Source>> {
        self.errors.borrow().located.get(name).cloned()
    }
}

/// `(name, chunk of the file that requires it)`
fn locate(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let source = locate_module(&host.stage.library.files, stack.text(1)?, host.chunk(stack.text(2)?).as_deref());
    host.give_chunk(
        stack,
        source.map_err(|mut problem| {
            if problem.place.source().is_none() {
                problem.message.insert_str(0, "require: ");
            }
            problem
        })?,
    )
}

fn locate_script(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.give_chunk(stack, host.stage.library.files.named(&files::SCRIPT, stack.text(1)?, None)?)
}

fn locate_file(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.give_chunk(stack, host.stage.library.files.text_of_chunk(stack.text(1)?)?)
}

/// `(chunk, globals)`
fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    let source =
        host.errors.borrow_mut().begin_loading(name).ok_or_else(|| stack.wrong(1, "a chunk that has been located"))?;
    let bytecode = match host.compiled.get(unversioned(name)) {
        Some((compiled, bytecode)) if Arc::ptr_eq(compiled, &source) => bytecode.clone(),
        _ => Rc::new(Bytecode::of_script(&source)?),
    };
    host.compiled.insert(unversioned(name).into(), (source, bytecode.clone()));
    push_chunk(stack, &bytecode, &format!("={name}"), stack.table(2)?)
}

/// `(text, name, globals)` gives a function, or nil and a message.
fn load_text(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let (text, name) = (stack.label(1)?, format!("[{}]", stack.label(2)?.chars().take(40).collect::<String>()));
    if text.len() > limits::CODE_FILE {
        return Err(Diagnostic::new(format!("this code's size is past the limit of {} MiB", limits::CODE_FILE >> 20)));
    }
    match Bytecode::of_script(&Source::new(&name, text)) {
        Ok(bytecode) => push_chunk(stack, &bytecode.for_loadstring(), &format!("={name}"), stack.table(3)?),
        Err(problem) => {
            stack.push(Item::Nil);
            stack.give(&*format!("{}: {}", problem.place, problem.message))
        }
    }
}

fn thread(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.new_thread();
    Ok(())
}

fn nesting_limit(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(limits::NESTING)
}

/// `(message, help?)`
fn fail(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut problem = Diagnostic::new(stack.label(1)?);
    problem.help = stack.label(2).ok().map(String::from);
    Err(problem)
}

/// `(chunk, message, help)`, for a fault of a whole file.
fn fail_in(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let last_line = |source: Arc<Source>| Place::on_line(&source, source.line_of(source.text.trim_end().len()));
    Err(Diagnostic::new(stack.label(2)?)
        .at(&host.chunk(stack.text(1)?).map(last_line).unwrap_or_default())
        .help(stack.label(3)?))
}

fn describe(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&*stack.argument(1).describe())
}

/// `(module or handle, key)`
fn unknown_member(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let (owner, key) = (stack.text(1)?, stack.label(2).unwrap_or_default());
    let key: String = key.chars().take(100).collect();
    Err(Diagnostic::new(format!("`{owner}.{key}` is not part of the API")).help(advice(&key, members_of(owner))))
}

/// What was raised, as text. It runs no `__tostring`, which could raise in turn.
pub fn describe_error(stack: &Stack, index: usize) -> String {
    match stack.get(index) {
        Item::Text(text) => String::from_utf8_lossy(&text[..text.len().min(1 << 16)]).into_owned(),
        other => format!("`error` was called with {} in place of a message", other.describe()),
    }
}

fn error_text(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(&*describe_error(stack, 1))
}

fn keep_problem(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut errors = host.errors.borrow_mut();
    let problem = errors.explain(&describe_error(stack, 1));
    errors.kept.push(problem);
    Ok(())
}

/// A script has caught an error, which it may not if that was for lack of memory.
fn caught(host: &mut Host, stack: &mut Stack) -> Result<()> {
    if matches!(stack.argument(1), Item::Text(text) if text.ends_with(OUT_OF_MEMORY.as_bytes())) {
        host.errors.borrow_mut().note(&describe_error(stack, 1), stack.frames());
        host.watchdog.abort();
    }
    Ok(())
}

fn is_game_function(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(stack.is_game_function(1))
}

fn globals_of(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.push_globals_of(1);
    Ok(())
}

/// `(function, number)` gives the upvalue and its name, or nothing.
fn upvalue(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.push_upvalue(1, stack.number(2)? as u8).map_or(Ok(()), |name| stack.give(&*name))
}

fn set_upvalue(_: &mut Host, stack: &mut Stack) -> Result<()> {
    if stack.arguments() == 3 {
        stack.set_upvalue(1, stack.number(2)? as u8, 3);
    }
    Ok(())
}

/// `(table, frozen)` returns whether it was.
fn set_frozen(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(stack.set_frozen(stack.table(1)?, stack.is_true(2)))
}

/// Gives the functions that a waiting thread is inside or has in its locals, and the tables and threads in those.
fn thread_contents(_: &mut Host, stack: &mut Stack) -> Result<()> {
    if stack.argument(1) != Item::Thread {
        return Err(stack.wrong(1, "a thread"));
    }
    let (functions, locals) = (stack.new_table(0, 0), stack.new_table(0, 0));
    stack.copy_thread_contents(1, functions, locals);
    Ok(())
}

/// For the overlay's profile only: no game can reach it.
fn seconds_now() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}

fn clock(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(seconds_now())
}

/// `(script, when it began)`
fn note_time(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let spent = Duration::try_from_secs_f64(seconds_now() - stack.number(2)?).unwrap_or_default();
    *host.script_times.entry(stack.label(1)?).or_default() += spent;
    Ok(())
}

fn log_event(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let events = &mut host.stage.output.events;
    if events.len() < limits::PROBLEMS {
        events.push((host.stage.clock.tick, stack.label(1)?.chars().take(400).collect()));
    }
    Ok(())
}

/// `(text, whether it is an error)`
fn console_reply(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.output.reply_is_error = stack.argument(2) == Item::Bool(true);
    host.stage.output.replies.push(stack.label(1)?.into());
    Ok(())
}

/// Nothing for a value that RON cannot hold.
fn ron_text(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.lasting(stack, 1).map_or(Ok(()), |value| stack.give(&*value.to_string()))
}

/// Adds a table's plain fields, such as a score, to the checksum, in a way that ignores their order.
fn sum_fields(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let (table, top) = (stack.table(1)?, stack.top());
    let mut cursor = 0;
    while let Some(next) = stack.next(table, cursor) {
        let mut hasher = FxHasher::default();
        match (stack.get(top + 1), stack.get(top + 2)) {
            (Item::Text(key), Item::Number(number)) => (key, number.to_bits()).hash(&mut hasher),
            (Item::Text(key), Item::Bool(value)) => (key, value).hash(&mut hasher),
            (Item::Text(key), Item::Text(text)) => (key, &text[..text.len().min(64)]).hash(&mut hasher),
            _ => {}
        }
        host.state_sum = host.state_sum.wrapping_add(hasher.finish());
        stack.truncate(top);
        cursor = next;
    }
    Ok(())
}
