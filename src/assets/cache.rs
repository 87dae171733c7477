//! Loads each asset once, and remembers which files it came from so that a reload can keep it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Store;
use crate::base::{Diagnostic, Fault, Name, Place, Result, limits};
use crate::files::{Bytes, Files, resolve};

pub(super) trait Asset: Sized {
    /// What it is called in messages.
    const NOUN: &str;
    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self>;
}

/// The loading of one asset.
pub(super) struct Loader<'a> {
    pub path: &'a str,
    store: &'a Store,
    cost: Cost,
}

#[derive(Clone, Default)]
struct Cost {
    inputs: Vec<(Name, Bytes)>,
    decoded: usize,
}

impl Loader<'_> {
    pub fn files(&self) -> &Files {
        &self.store.files
    }

    pub fn read(&mut self, path: &str) -> Result<Bytes> {
        let bytes = self.store.files.bytes(path)?;
        self.cost.inputs.push((path.into(), bytes.clone()));
        Ok(bytes)
    }

    /// Asks for memory before it is used, as a small file can decode to a great deal.
    pub fn reserve(&mut self, bytes: usize) -> Result<()> {
        self.cost.decoded = self.cost.decoded.saturating_add(bytes);
        if self.store.decoded.get().saturating_add(self.cost.decoded) <= limits::DECODED {
            return Ok(());
        }
        let message = format!("it takes the game's assets past the limit of {} MiB in memory", limits::DECODED >> 20);
        Err(Diagnostic::new(message).help("use smaller images and shorter sounds"))
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("the file is damaged: {cause}")).help("export it again")
}

/// Names the asset in a problem that has no line to show.
pub(super) fn blame<T: Asset>(path: &str, mut problem: Diagnostic) -> Diagnostic {
    if problem.place.line().is_none() {
        problem.message = format!("cannot load the {} {path:?}: {}", T::NOUN, problem.message);
        problem.kind = Some(Fault::Asset);
    }
    problem.at(&Place::file(path))
}

struct Slot<T> {
    asset: Result<Rc<T>>,
    cost: Cost,
    /// Why the file's present content is not what is served.
    stale: Option<Diagnostic>,
    wanted: Cell<bool>,
}

impl<T: Asset> Slot<T> {
    /// Fails only if the file cannot be read. A broken one is remembered, so that it is not decoded again.
    fn load(store: &Store, path: &str) -> Result<Self> {
        let mut loader = Loader { path, store, cost: Cost::default() };
        let bytes = loader.read(path)?;
        let asset = T::load(&mut loader, bytes).map(Rc::new).map_err(|problem| blame::<T>(path, problem));
        if asset.is_ok() {
            store.decoded.set(store.decoded.get() + loader.cost.decoded);
        }
        Ok(Self { asset, cost: loader.cost, stale: None, wanted: Cell::new(true) })
    }

    fn reloaded(&self, store: &Store, path: &str) -> Self {
        let kept = |stale, wanted| {
            store.decoded.set(store.decoded.get().saturating_add(self.cost.decoded));
            Self { asset: self.asset.clone(), cost: self.cost.clone(), stale, wanted: Cell::new(wanted) }
        };
        let same = |(path, before): &(Name, Bytes)| {
            store.files.bytes(path).is_ok_and(|now| Rc::ptr_eq(&now, before) || now == *before)
        };
        if self.cost.inputs.iter().all(same) {
            return kept(None, true);
        }
        match Self::load(store, path) {
            Ok(Self { asset: Err(problem), .. }) => kept(Some(problem), true),
            Ok(fresh) => fresh,
            Err(missing) => kept(Some(missing.at(&Place::file(path))), false),
        }
    }
}

pub(super) struct Cache<T> {
    slots: RefCell<FxHashMap<Name, Slot<T>>>,
    /// Other spellings of paths, such as `./assets/a.png`.
    aliases: RefCell<FxHashMap<Name, Name>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { slots: RefCell::default(), aliases: RefCell::default() }
    }
}

impl<T: Asset> Cache<T> {
    pub fn get(&self, store: &Store, path: &str) -> Result<Rc<T>> {
        if let Some(known) = self.known(path).or_else(|| self.known(self.aliases.borrow().get(path)?)) {
            return known;
        }
        let resolved = Name::from(resolve("", path)?);
        if resolved != path && self.aliases.borrow().len() < limits::FILES {
            self.aliases.borrow_mut().insert(path.into(), resolved.clone());
        }
        self.known(&resolved).unwrap_or_else(|| {
            let slot = Slot::load(store, &resolved)?;
            self.slots.borrow_mut().entry(resolved).or_insert(slot).asset.clone()
        })
    }

    fn known(&self, path: &str) -> Option<Result<Rc<T>>> {
        let slots = self.slots.borrow();
        let slot = slots.get(path)?;
        slot.wanted.set(true);
        Some(slot.asset.clone())
    }

    pub fn reloaded(&self, store: &Store) -> Self {
        let slots = self.slots.borrow();
        let good = slots.iter().filter(|(_, slot)| slot.asset.is_ok());
        let slots = good.map(|(path, slot)| (path.clone(), slot.reloaded(store, path))).collect();
        Self { slots: RefCell::new(slots), aliases: RefCell::default() }
    }

    pub fn stale(&self) -> Vec<Diagnostic> {
        self.slots.borrow().values().filter(|slot| slot.wanted.get()).filter_map(|slot| slot.stale.clone()).collect()
    }
}
