//! Loads the kernel into a new VM, and gives it the natives.

use std::sync::{Arc, LazyLock};

use super::api;
use super::compile::Bytecode;
use super::raw::{BootObjects, Item, Stack};
use crate::base::{Diagnostic, Result, Source};

/// The number of slots in the metatable of entities, far more than it needs. Luau looks `__index` up there for each use
/// of an entity's field, and spare slots make a hash collision unlikely.
const ENTITY_METATABLE_CAPACITY: usize = 64;

/// What scripts read as `_VERSION`.
const LUAU_VERSION: &str = "Luau 0.747";

static BOOT: LazyLock<Result<Bytecode>> = LazyLock::new(|| {
    let source: Arc<Source> = Source::new("boot", include_str!("kernel/boot.luau"));
    Bytecode::of_kernel(&source)
});

/// Runs the kernel, and makes the table that `kernel/entry_points.luau` returns the VM's roots.
pub(super) fn load_kernel(stack: &mut Stack) -> Result<BootObjects> {
    let globals = stack.push_standard_globals();
    stack.set_field(globals, c"_VERSION", Item::from(LUAU_VERSION));
    let natives = push_natives(stack);

    let bytecode = BOOT.as_ref().map_err(Diagnostic::clone)?;
    if !stack.load(bytecode, "@kernel/boot", globals) {
        return Err(Diagnostic::new(api::describe_error(stack, stack.top())));
    }
    let boot = stack.top();
    stack.push_copy(natives);
    stack.call(boot);
    stack.set_roots(stack.top());
    Ok(stack.pin_boot_objects())
}

/// Pushes the table of all that Rust gives the kernel, and returns its index. The type `Natives` in
/// `kernel/natives.luau` describes it.
fn push_natives(stack: &mut Stack) -> usize {
    let natives = stack.new_table(0, 0);
    // This makes an empty table, in which the kernel keeps its own modules as it loads them.
    inner_table(stack, natives, "kernel_modules");

    let entity_metatable = stack.new_table(0, ENTITY_METATABLE_CAPACITY);
    stack.set_field_from(natives, "entity_metatable", entity_metatable);
    stack.set_entity_metatable(entity_metatable);

    let host = inner_table(stack, natives, "host");
    let wrapped = inner_table(stack, natives, "wrapped");
    let globals = inner_table(stack, natives, "api_globals");
    let handles = inner_table(stack, natives, "api_handles");
    let entity_methods = inner_table(stack, handles, "Entity");
    // This maps each entity to the `self` of its script, so that `entity.script` needs no call into the kernel.
    let selves = inner_table(stack, natives, "selves");

    // Each native goes into the table that its name says: `host.fail` is private to the kernel, `Entity.move` is a
    // method of a handle, `scene.find` is in a module, and `vec` is a global.
    stack.make_natives(entity_methods, selves, |stack, name| {
        let native = stack.top();
        let (holder, member) = match name.split_once('.') {
            Some(("host", private_name)) => (host, private_name),
            Some((kind, method)) if api::is_handle(kind) => (inner_table(stack, handles, kind), method),
            Some((module, member)) => (inner_table(stack, globals, module), member),
            None => (globals, name),
        };
        stack.set_field_from(holder, member, native);
        // The kernel may replace a public native with a wrapper of its own, which finds the original here.
        if holder != host {
            stack.set_field_from(wrapped, name, native);
        }
    });
    natives
}

/// Pushes the table `outer[name]`, which it creates if it does not exist, and returns its index.
fn inner_table(stack: &mut Stack, outer: usize, name: &str) -> usize {
    let existing = stack.push_field(outer, name);
    if stack.get(existing) == Item::Table {
        return existing;
    }
    let created = stack.new_table(0, 0);
    stack.set_field_from(outer, name, created);
    created
}
