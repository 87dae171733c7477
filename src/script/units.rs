//! The compiled code of a game. A *unit* is one version of one file, or one text that `loadstring` was given.
//!
//! Each function in the heap is labelled with its unit. A game shares its `Units` with the scratch runtimes of its live
//! edits, so the same code has the same label in all of them, and is compiled only once.

use std::cell::OnceCell;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::compile::Bytecode;
use super::graph::{Graph, Value};
use super::listing::Listing;
use super::raw;
use crate::base::{Result, Source};

/// The most bytes of `loadstring`'s texts that are kept. Any further ones get no unit.
const KEPT_TEXT_BYTES: usize = 16 << 20;

const LISTING_BYTES_PER_BYTE: usize = 24;

pub struct Unit {
    /// Its label in the heap, counted from 1.
    pub id: usize,
    /// The name that Luau knows it by.
    pub chunk: String,
    pub source: Arc<Source>,
    pub(super) bytecode: Bytecode,
    listings: OnceCell<Vec<Listing>>,
}

impl Unit {
    /// Returns its functions, by their numbers. Each comes after those inside it, so the last is the top level.
    pub fn listings(&self) -> &[Listing] {
        self.listings.get_or_init(|| raw::list_functions(&self.bytecode))
    }

    pub fn functions(self: &Rc<Self>) -> impl DoubleEndedIterator<Item = Function> {
        (0..self.listings().len()).map(|number| self.function(number))
    }

    pub fn function(self: &Rc<Self>, number: usize) -> Function {
        Function { unit: self.clone(), number }
    }

    /// Estimates the memory that `listings` take.
    pub(super) fn listing_bytes(&self) -> usize {
        self.bytecode.bytes().len() * LISTING_BYTES_PER_BYTE
    }

    /// Returns the key that its file's module has in the root of a graph.
    pub fn module_key(&self) -> Value {
        Graph::module_key(&self.source.path, self.source.layer)
    }

    pub fn is_of_file(&self) -> bool {
        !self.bytecode.shares_globals
    }

    /// Returns the chunk name that its functions take once a newer version of the file has the plain one.
    pub(super) fn outdated_name(&self) -> String {
        format!("{}~{}", self.chunk, xxhash_rust::xxh3::xxh3_64(self.bytecode.bytes()) as u32)
    }
}

/// One function as it is written, of which there may be many closures.
#[derive(Clone)]
pub struct Function {
    pub unit: Rc<Unit>,
    pub number: usize,
}

impl Function {
    /// Returns the functions that are defined directly inside it, in their order.
    pub fn children(&self) -> impl Iterator<Item = Function> {
        self.children.iter().map(|number| self.unit.function(*number))
    }
}

impl Deref for Function {
    type Target = Listing;

    fn deref(&self) -> &Listing {
        &self.unit.listings()[self.number]
    }
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        self.unit.id == other.unit.id && self.number == other.number
    }
}

impl Eq for Function {}

impl Hash for Function {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.unit.id, self.number).hash(state);
    }
}

#[derive(Default)]
pub struct Units {
    all: Vec<Rc<Unit>>,
    /// Indices in `all`, by the chunk's name, its layer and the hash of its bytecode.
    by_content: FxHashMap<(String, usize, [u8; 16]), usize>,
    /// The text that each chunk was last compiled from, and the result.
    last_compiled: FxHashMap<String, (Arc<Source>, Rc<Unit>)>,
    text_bytes: usize,
}

impl Units {
    pub fn get(&self, id: usize) -> Option<&Rc<Unit>> {
        self.all.get(id.checked_sub(1)?)
    }

    /// Compiles a file, unless this very text was the last to be compiled under its name.
    pub fn of_file(&mut self, chunk: &str, source: &Arc<Source>) -> Result<Rc<Unit>> {
        if let Some((compiled, unit)) = self.last_compiled.get(chunk)
            && Arc::ptr_eq(compiled, source)
        {
            return Ok(unit.clone());
        }
        let unit = self.add(chunk, source, Bytecode::of_script(source)?);
        self.last_compiled.insert(chunk.into(), (source.clone(), unit.clone()));
        Ok(unit)
    }

    /// Returns the unit of a text that `loadstring` has compiled, or `None` if too many are kept already.
    pub(super) fn of_text(&mut self, source: &Arc<Source>, bytecode: &Bytecode) -> Option<Rc<Unit>> {
        let is_known = self.by_content.contains_key(&(source.path.clone(), source.layer, *bytecode.hash()));
        if !is_known {
            if self.text_bytes > KEPT_TEXT_BYTES {
                return None;
            }
            self.text_bytes += source.text.len() + bytecode.bytes().len();
        }
        Some(self.add(&source.path, source, bytecode.clone()))
    }

    /// Frees the listings of the units that nothing else holds. They are made again if they are needed.
    pub fn trim(&mut self) {
        for unit in self.all.iter_mut().filter_map(Rc::get_mut) {
            unit.listings.take();
        }
    }

    fn add(&mut self, chunk: &str, source: &Arc<Source>, bytecode: Bytecode) -> Rc<Unit> {
        let key = (chunk.to_owned(), source.layer, *bytecode.hash());
        if let Some(known) = self.by_content.get(&key) {
            return self.all[*known].clone();
        }
        let id = self.all.len() + 1;
        let unit =
            Rc::new(Unit { id, chunk: chunk.into(), source: source.clone(), bytecode, listings: OnceCell::new() });
        self.by_content.insert(key, self.all.len());
        self.all.push(unit.clone());
        unit
    }
}
