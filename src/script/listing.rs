//! A compiled function as plain data: its variables and its instructions. `raw::list_functions` makes these.
//!
//! A *pc* is the position of an instruction, in words. A *register* is a slot of a call's frame.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::graph::Value;

#[derive(Default)]
pub struct Listing {
    /// It is empty for an anonymous function.
    pub name: Rc<[u8]>,
    /// The line on which it begins.
    pub line: usize,
    pub parameter_count: usize,
    pub is_vararg: bool,
    pub upvalues: Vec<Upvalue>,
    pub locals: Vec<Local>,
    pub instructions: Vec<Instruction>,
    /// The numbers of the functions that are defined directly inside it, in their order.
    pub children: Vec<usize>,
    /// It differs if the function, or one inside it, does anything else. Lines and the names of locals do not count.
    pub hash: u64,
}

/// A variable of an enclosing function.
pub struct Upvalue {
    pub name: Rc<[u8]>,
    /// Whether the file's top level declares it.
    pub is_top_level: bool,
    /// Whether anything assigns to it, so that closures must share a cell and cannot each hold a copy.
    pub is_shared: bool,
}

pub struct Local {
    pub name: Rc<[u8]>,
    /// The pcs at which it exists.
    pub scope: Range<usize>,
    pub register: usize,
    /// Whether closures share it through a cell.
    pub is_shared: bool,
}

pub struct Instruction {
    pub pc: usize,
    /// The pc of the next instruction.
    pub end: usize,
    pub line: usize,
    pub opcode: u8,
    pub kind: Kind,
    /// The constants that it names.
    pub constants: Vec<Value>,
    /// The register that it writes. For an instruction that writes none, it is the first one that it reads.
    pub target: Option<usize>,
    pub is_write: bool,
    /// The other registers that it reads.
    pub sources: Vec<usize>,
    /// The pc that it may jump to.
    pub jump: Option<usize>,
}

/// What an instruction does, as far as a live edit cares.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// Calls the function in its target. `results` is -1 if it takes all that the function returns.
    Call {
        results: i32,
    },
    /// Makes a closure of the function with this number. A capture follows for each upvalue.
    Closure(usize),
    CaptureLocal {
        register: usize,
        is_shared: bool,
    },
    CaptureUpvalue(usize),
    /// Puts its constant in its target.
    Constant,
    /// Jumps back to this pc. In a `for` loop, its target is the first of the loop's own registers.
    Repeat(usize),
    /// Reads or writes the upvalue with this index.
    Upvalue(usize),
    /// Stores its target in the field that its constant names, of the table in this register.
    SetField(usize),
    /// Makes a table. Its constants are the keys, each followed by its value if that is a constant.
    NewTable,
    /// Copies its source.
    Move,
    /// Reads the global, and the fields in it, that its constants name.
    Global,
    /// Reads the field of its source that its constant names.
    GetField,
    /// Reads the entry of its first source whose key is its second.
    GetItem,
    /// Stores its target in an entry of the table in this register.
    SetItem(usize),
    /// Combines its two sources, or its source and its constant.
    Operation {
        operator: Operator,
        is_constant_first: bool,
    },
    /// Appends its sources to the table in its target.
    SetItems,
    /// Returns its target, and then its sources.
    Return,
    /// Puts the method of its source that its constant names in its target, and its source in the next register.
    Method,
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Or,
}

impl Listing {
    /// Returns the local that a register holds at a pc.
    pub fn local_at(&self, register: usize, pc: usize) -> Option<&Local> {
        self.locals.iter().find(|local| local.register == register && local.scope.contains(&pc))
    }

    /// Returns the index of the instruction that ends at a pc, where a waiting call of the function goes on.
    pub fn instruction_before(&self, pc: usize) -> Option<usize> {
        self.instructions.binary_search_by_key(&pc, |instruction| instruction.end).ok()
    }

    /// Returns the last instruction before an index that has this target.
    pub fn last_write(&self, register: usize, before: usize) -> Option<&Instruction> {
        self.instructions[..before].iter().rfind(|instruction| instruction.target == Some(register))
    }

    /// Returns the names that the function declares or assigns to.
    pub fn bound_names(&self) -> impl Iterator<Item = &[u8]> {
        self.locals.iter().map(|local| &*local.name).chain(self.stored_names())
    }

    /// Returns the globals and fields that it sets. `a.b += 1` does not count, as it needs a `b` that is set elsewhere.
    pub fn stored_names(&self) -> impl Iterator<Item = &[u8]> {
        let mut last_reads = FxHashMap::default();
        let mut stored = Vec::new();
        for instruction in self.instructions.iter().filter(|instruction| instruction.jump.is_none()) {
            let Some(name) = instruction.constants.last() else { continue };
            let place = (instruction.line, instruction.target);
            if instruction.is_write {
                last_reads.insert(name, place);
            } else if last_reads.get(name) != Some(&place) {
                stored.push(name);
            }
        }
        let tables = self.instructions.iter().filter(|instruction| instruction.kind == Kind::NewTable);
        let keys = stored.into_iter().chain(tables.flat_map(|instruction| instruction.constants.iter().step_by(2)));
        keys.filter_map(|key| if let Value::Text(text) = key { Some(&**text) } else { None })
    }

    /// Returns the name of the field, global or upvalue that an instruction uses.
    pub fn name_in(&self, instruction: &Instruction) -> Option<Rc<[u8]>> {
        match (instruction.kind, instruction.constants.last()) {
            (Kind::Upvalue(index), _) => Some(self.upvalues[index].name.clone()),
            (
                Kind::Other | Kind::Method | Kind::Global | Kind::GetField | Kind::SetField(_),
                Some(Value::Text(name)),
            ) => Some(name.clone()),
            _ => None,
        }
    }
}

/// Follows the captures of a unit's functions, to fill in each one's `children` and what its variables are.
pub(super) fn resolve_captures(listings: &mut [Listing]) {
    let top_level = listings.len().saturating_sub(1);
    // A function comes after those inside it, so this visits the outer ones first.
    for number in (0..listings.len()).rev() {
        let (earlier, rest) = listings.split_at_mut(number);
        let Listing { instructions, children, locals, upvalues, .. } = &mut rest[0];
        let mut inner_upvalues = [].iter_mut();

        for instruction in instructions {
            match instruction.kind {
                Kind::Closure(child) => {
                    children.push(child);
                    inner_upvalues = earlier[child].upvalues.iter_mut();
                }
                Kind::CaptureUpvalue(index) => {
                    let Some(inner) = inner_upvalues.next() else { continue };
                    inner.is_top_level = upvalues[index].is_top_level;
                    inner.is_shared = upvalues[index].is_shared;
                }
                Kind::CaptureLocal { register, is_shared } => {
                    let Some(inner) = inner_upvalues.next() else { continue };
                    inner.is_top_level = number == top_level;
                    inner.is_shared = is_shared;
                    // The scope of a `local function` begins only after the function has captured itself.
                    let open = locals.iter_mut().filter(|local| local.scope.end > instruction.pc);
                    let holders = open.filter(|local| local.register == register);
                    if let Some(local) = holders.min_by_key(|local| local.scope.end) {
                        local.is_shared |= is_shared;
                    }
                }
                _ => {}
            }
        }
    }
}
