//! Finds and loads code for the kernel.

use std::rc::Rc;
use std::sync::Arc;

use super::{Entry, describe_error, private};
use crate::base::{Diagnostic, Result, Source, limits};
use crate::files;
use crate::script::compile::{Bytecode, locate_module};
use crate::script::errors::unversioned;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const PRIVATE: &[Entry] = private! {
    /// Loads one of the kernel's modules as a function.
    "load_kernel": "(name: string, globals: Table) -> Function" = load_kernel;
    /// Returns the chunk name of the file that `require(name)` means in another file.
    "locate_required": "(name: string, from_chunk: string) -> string" = locate_required;
    /// Returns the chunk name of the script that a scene or an entity names.
    "locate_script": "(name: string) -> string" = locate_script;
    /// Returns the chunk name of the file at a path.
    "locate_file": "(path: string) -> string" = locate_file;
    /// Loads a file that has been located as a function, with these globals.
    "load": "(chunk: string, globals: Table) -> Function" = load;
    /// Loads text as a function, or returns nil and the syntax error.
    "load_text": "(text: string, name: string, globals: Table) -> (Function?, string?)" = load_text;
    /// Returns a thread that has nothing to run yet, for `start`.
    "new_thread": "() -> thread" = new_thread;
    /// Returns how deep callbacks and data may nest.
    "nesting_limit": "() -> number" = nesting_limit;
};

macro_rules! kernel {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../kernel/", $name, ".luau")))),*] };
}

const KERNEL: &[(&str, &str)] = kernel![
    "owners", "tasks", "events", "modules", "actions", "scripts", "entities", "screen", "inspect", "testing",
    "sandbox", "heap", "ghost", "patching", "tracing"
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

    pub(super) fn chunk(&self, name: &str) -> Option<Arc<Source>> {
        self.errors.borrow().located.get(name).cloned()
    }
}

/// `(name, chunk of the file that requires it)`
fn locate_required(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let source = locate_module(&host.stage.library.files, stack.text(1)?, host.chunk(stack.text(2)?).as_deref());
    let source = source.map_err(|mut problem| {
        if problem.place.source().is_none() {
            problem.message.insert_str(0, "require: ");
        }
        problem
    })?;
    host.give_chunk(stack, source)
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
        _ if host.counts_calls => Rc::new(Bytecode::counting_calls(&source)?),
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

fn new_thread(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.new_thread();
    Ok(())
}

fn nesting_limit(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(limits::NESTING)
}
