//! The natives with which the kernel finds and loads code: its own modules, a game's files, and `loadstring`'s text.
//!
//! A game's file is first *located*, which gives its chunk name, and is then loaded by that name. A *chunk name*
//! is the name that Luau knows a file by: its path, with its layer if a mod has covered it.

use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use super::{Entry, describe_error, private};
use crate::base::{Diagnostic, Result, Source, limits};
use crate::files;
use crate::script::compile::{Bytecode, locate_module};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::script::units::Unit;

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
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
    /// Does what `load` does, but makes no machine code.
    "load_interpreted": "(chunk: string, globals: Table) -> Function" = load_interpreted;
    /// Loads text as a function, and returns that. After a syntax error, it returns `nil, message`.
    "load_text": "(text: string, name: string, globals: Table) -> (Function?, string?)" = load_text;
    /// Returns a thread that has nothing to run yet, for `start`.
    "new_thread": "() -> thread" = new_thread;
    /// Returns how deep callbacks and data may nest.
    "nesting_limit": "() -> number" = nesting_limit;
};

/// Embeds the kernel's modules. Each `name` becomes the pair of "name" and the text of `kernel/name.luau`.
macro_rules! kernel_modules {
    ($($name:ident)*) => {
        &[$((stringify!($name), include_str!(concat!("../kernel/", stringify!($name), ".luau")))),*]
    };
}

const KERNEL: &[(&str, &str)] = kernel_modules! {
    actions api arguments callbacks chunks contacts editing entities entry_points events inspect instances lifecycle
    loops modules owners pools props sandbox saving scenes schedule settling sounds tasks testing widgets
};

/// The bytecode of each module in `KERNEL`. Tests and rebuilds start many VMs, and only the first has to compile it.
static KERNEL_BYTECODE: [OnceLock<Bytecode>; KERNEL.len()] = [const { OnceLock::new() }; KERNEL.len()];

/// The name that a game gives to `loadstring` is cut to this many characters.
const LOADSTRING_NAME_LENGTH: usize = 40;

/// Pushes bytecode as a function whose globals are the table at the index `globals`.
fn push_function(stack: &Stack, bytecode: &Bytecode, chunk_name: &str, globals: usize) -> Result<()> {
    if stack.load(bytecode, chunk_name, globals) {
        Ok(())
    } else {
        Err(Diagnostic::new(describe_error(stack, stack.top())))
    }
}

fn load_kernel(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    let Some(index) = KERNEL.iter().position(|(known, _)| *known == name) else {
        return Err(stack.argument_error(1, "a module of the kernel"));
    };
    let bytecode = kernel_bytecode(index)?;
    let globals = stack.table(2)?;
    push_function(stack, bytecode, &format!("@kernel/{name}"), globals)
}

fn kernel_bytecode(index: usize) -> Result<&'static Bytecode> {
    if let Some(bytecode) = KERNEL_BYTECODE[index].get() {
        return Ok(bytecode);
    }
    let (name, text) = KERNEL[index];
    let bytecode = Bytecode::of_kernel(&Source::new(name, text))?;
    Ok(KERNEL_BYTECODE[index].get_or_init(|| bytecode))
}

impl Host {
    /// Records a file as located, which keeps its text for `load` and for messages. Pushes its chunk name.
    fn give_chunk(&mut self, stack: &Stack, source: Arc<Source>) -> Result<()> {
        let name = self.stage.library.files.chunk_name(&source.path, source.layer);
        stack.push(Item::from(&*name));
        self.errors.borrow_mut().note_located(name, source);
        Ok(())
    }

    /// Returns the newest text of a file that has been located.
    pub(in crate::script) fn chunk(&self, name: &str) -> Option<Arc<Source>> {
        self.errors.borrow().newest_sources.get(name).cloned()
    }

    /// Compiles the file whose chunk name is argument 1, unless the cache has the bytecode of this very text.
    fn compile_argument(&mut self, stack: &Stack) -> Result<Rc<Unit>> {
        let chunk = stack.text(1)?;
        let Some(source) = self.chunk(chunk) else {
            return Err(stack.argument_error(1, "a chunk that has been located"));
        };
        self.errors.borrow_mut().note_chunk(chunk.into(), source.clone());
        self.units.borrow_mut().of_file(chunk, &source)
    }
}

/// Returns the name under which Luau loads game code. It starts with `=`, and the kernel's names start with `@`.
fn game_chunk_name(name: &str) -> String {
    format!("={name}")
}

fn locate_required(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    let requiring_file = host.chunk(stack.text(2)?);
    match locate_module(&host.stage.library.files, name, requiring_file.as_deref()) {
        Ok(source) => host.give_chunk(stack, source),
        Err(mut problem) => {
            // Name the function that failed, unless the problem already points into a file.
            if problem.place.source().is_none() {
                problem.message.insert_str(0, "require: ");
            }
            Err(problem)
        }
    }
}

fn locate_script(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let name = stack.text(1)?;
    let no_referrer = None;
    let source = host.stage.library.files.find_by_name(&files::SCRIPT, name, no_referrer)?;
    host.give_chunk(stack, source)
}

fn locate_file(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let source = host.stage.library.files.text_of_chunk(stack.text(1)?)?;
    host.give_chunk(stack, source)
}

fn load(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let unit = host.compile_argument(stack)?;
    let chunk_name = game_chunk_name(stack.text(1)?);
    let globals = stack.table(2)?;
    push_function(stack, &unit.bytecode, &chunk_name, globals)?;
    stack.label_unit(stack.top(), unit.id);
    Ok(())
}

fn load_interpreted(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let bytecode = host.compile_argument(stack)?.bytecode.clone().interpreted();
    let chunk_name = game_chunk_name(stack.text(1)?);
    let globals = stack.table(2)?;
    push_function(stack, &bytecode, &chunk_name, globals)
}

fn load_text(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let text = stack.display_text(1)?;
    let given_name: String = stack.display_text(2)?.chars().take(LOADSTRING_NAME_LENGTH).collect();
    let name = format!("[{given_name}]");
    if text.len() > limits::CODE_FILE {
        return Err(Diagnostic::new(format!("this code's size is past the limit of {} MiB", limits::CODE_FILE >> 20)));
    }

    let source = Source::new(&name, text);
    let bytecode = match Bytecode::of_script(&source) {
        Ok(bytecode) => bytecode.for_loadstring(),
        Err(problem) => {
            stack.push(Item::Nil);
            return stack.give(&*format!("{}: {}", problem.place, problem.message));
        }
    };
    push_function(stack, &bytecode, &game_chunk_name(&name), stack.table(3)?)?;
    if host.keeps_texts
        && let Some(unit) = host.units.borrow_mut().of_text(&source, &bytecode)
    {
        stack.label_unit(stack.top(), unit.id);
    }
    Ok(())
}

fn new_thread(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.new_thread();
    Ok(())
}

fn nesting_limit(_: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(limits::NESTING)
}
