//! Lists the functions in a piece of bytecode, through `luau/listing.cpp`.

use std::ffi::{c_int, c_void};
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use mlua_sys as ffi;
use xxhash_rust::xxh3::Xxh3Default;

use super::arena::Arena;
use super::layout::Slot;
use super::luau::allocate;
use super::objects::{self, Proto};
use super::reading::plain_value;
use crate::base::limits;
use crate::script::compile::Bytecode;
use crate::script::graph::Value;
use crate::script::listing::{self, Instruction, Kind, Listing, Local, Operator, Upvalue};

/// Mirrors the struct of that name in `luau/listing.cpp`.
#[repr(C)]
struct InstructionParts {
    pc: c_int,
    line: c_int,
    opcode: c_int,
    kind: c_int,
    operand: c_int,
    target: c_int,
    results: c_int,
    first: c_int,
    range_start: c_int,
    range_end: c_int,
    second: c_int,
    third: c_int,
    jump: c_int,
    is_write: bool,
}

/// A string of Luau's, or null.
type Name = *const c_void;

/// Mirrors the struct of that name in `luau/listing.cpp`.
#[repr(C)]
struct Listener<'a> {
    context: &'a mut Lister,
    function: unsafe extern "C" fn(&mut Lister, Name, c_int, c_int, bool),
    upvalue: unsafe extern "C" fn(&mut Lister, Name),
    local: unsafe extern "C" fn(&mut Lister, Name, c_int, c_int, c_int),
    instruction: unsafe extern "C" fn(&mut Lister, &InstructionParts, *const u32, c_int),
    constant: unsafe extern "C" fn(&mut Lister, &Slot),
}

#[expect(improper_ctypes, reason = "C++ only passes the `Lister` back")]
unsafe extern "C" {
    fn coracle_list_function(proto: Proto, listener: &mut Listener);
}

#[derive(Default)]
struct Lister {
    listing: Listing,
    hasher: Xxh3Default,
}

/// Returns the functions in the bytecode, by their numbers.
///
/// It loads them into a VM of their own, as a game's VM changes instructions as it runs them.
pub fn list_functions(bytecode: &Bytecode) -> Vec<Listing> {
    let bytes = bytecode.bytes();
    let mut arena = Arena::new(limits::SCRIPT_MEMORY);
    // SAFETY: Only Luau's compiler can make a `Bytecode`. The function stays on the stack, and the arena outlives the
    // VM.
    let mut listings: Vec<Listing> = unsafe {
        let state = ffi::lua_newstate(allocate, (&raw mut arena).cast());
        assert!(!state.is_null());
        let status = ffi::luau_load(state, c"".as_ptr(), bytes.as_ptr().cast(), bytes.len(), 0);
        let protos = match status {
            0 => objects::protos_within(objects::read_closure(ffi::lua_topointer(state, -1) as u64).proto),
            _ => Vec::new(),
        };
        protos.into_iter().map(|proto| list_function(proto)).collect()
    };

    listing::resolve_captures(&mut listings);
    for number in 0..listings.len() {
        let mut hasher = Xxh3Default::new();
        hasher.write_u64(listings[number].hash);
        for child in &listings[number].children {
            hasher.write_u64(listings[*child].hash);
        }
        listings[number].hash = hasher.finish();
    }
    listings
}

/// # Safety
/// `proto` is alive, or null.
unsafe fn list_function(proto: Proto) -> Listing {
    let mut lister = Lister::default();
    if !proto.is_null() {
        let mut listener = Listener { context: &mut lister, function, upvalue, local, instruction, constant };
        // SAFETY: The proto is alive, and each callback is given what it expects.
        unsafe { coracle_list_function(proto, &mut listener) };
    }
    Listing { hash: lister.hasher.finish(), ..lister.listing }
}

/// # Safety
/// `name` is null, or a string that is alive. The same holds for the callbacks below.
unsafe fn text_of(name: Name) -> Rc<[u8]> {
    if name.is_null() {
        return Rc::default();
    }
    // SAFETY: The string is alive.
    match unsafe { plain_value(Slot { value: name as u64, extra: 0, tag: ffi::LUA_TSTRING }) } {
        Value::Text(text) => text,
        _ => Rc::default(),
    }
}

unsafe extern "C" fn function(lister: &mut Lister, name: Name, line: c_int, parameters: c_int, is_vararg: bool) {
    (parameters, is_vararg).hash(&mut lister.hasher);
    // SAFETY: See `text_of`.
    lister.listing.name = unsafe { text_of(name) };
    lister.listing.line = line as usize;
    lister.listing.parameter_count = parameters as usize;
    lister.listing.is_vararg = is_vararg;
}

unsafe extern "C" fn upvalue(lister: &mut Lister, name: Name) {
    // SAFETY: See `text_of`.
    let name = unsafe { text_of(name) };
    name.hash(&mut lister.hasher);
    lister.listing.upvalues.push(Upvalue { name, is_top_level: false, is_shared: false });
}

unsafe extern "C" fn local(lister: &mut Lister, name: Name, start: c_int, end: c_int, register: c_int) {
    // SAFETY: See `text_of`.
    let name = unsafe { text_of(name) };
    let scope = start as usize..end as usize;
    lister.listing.locals.push(Local { name, scope, register: register as usize, is_shared: false });
}

fn operator_of(sign: c_int) -> Operator {
    match sign.unsigned_abs() as u8 {
        b'+' => Operator::Add,
        b'-' => Operator::Subtract,
        b'*' => Operator::Multiply,
        b'/' => Operator::Divide,
        _ => Operator::Or,
    }
}

unsafe extern "C" fn instruction(lister: &mut Lister, parts: &InstructionParts, words: *const u32, count: c_int) {
    // SAFETY: The instruction has this many words.
    unsafe { std::slice::from_raw_parts(words, count as usize) }.hash(&mut lister.hasher);

    let operand = parts.operand as usize;
    // These are the values of the enum `Kind` in `luau/listing.cpp`.
    let kind = match parts.kind {
        1 => Kind::Call { results: parts.results },
        2 => Kind::Closure(operand),
        3 => Kind::CaptureLocal { register: operand, is_shared: parts.target != 0 },
        4 => Kind::CaptureUpvalue(operand),
        5 => Kind::Constant,
        6 => Kind::Repeat(operand),
        7 => Kind::Upvalue(operand),
        8 => Kind::SetField(operand),
        9 => Kind::NewTable,
        10 => Kind::Move,
        11 => Kind::Global,
        12 => Kind::GetField,
        13 => Kind::Operation { operator: operator_of(parts.operand), is_constant_first: parts.operand < 0 },
        14 => Kind::SetItems,
        15 => Kind::Return,
        16 => Kind::Method,
        17 => Kind::GetItem,
        18 => Kind::SetItem(operand),
        _ => Kind::Other,
    };
    let sources = (parts.range_start..parts.range_end).chain([parts.second, parts.third]);
    lister.listing.instructions.push(Instruction {
        pc: parts.pc as usize,
        end: (parts.pc + count) as usize,
        line: parts.line as usize,
        opcode: parts.opcode as u8,
        kind,
        constants: Vec::new(),
        target: parts.first.try_into().ok(),
        is_write: parts.is_write,
        jump: parts.jump.try_into().ok(),
        sources: sources.filter_map(|register| register.try_into().ok()).collect(),
    });
}

unsafe extern "C" fn constant(lister: &mut Lister, slot: &Slot) {
    // SAFETY: The function keeps its constants alive.
    let value = unsafe { plain_value(*slot) };
    value.hash(&mut lister.hasher);
    if let Some(instruction) = lister.listing.instructions.last_mut() {
        instruction.constants.push(value);
    }
}
