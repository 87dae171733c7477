//! The cache for one kind of asset. It loads each path once. When the game's files change, it makes a new cache that
//! shares the unchanged assets.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::loader::{Asset, Footprint, Loader, Store, attribute_to_asset};
use crate::base::{Diagnostic, Name, Place, Result, limits};
use crate::files::normalize;

/// The assets of type `T` that have been asked for so far.
pub(super) struct Cache<T> {
    /// The assets, by canonical path.
    slots: RefCell<FxHashMap<Name, Slot<T>>>,
    /// The canonical path for each other spelling that has been used, such as `./assets/a.png`.
    aliases: RefCell<FxHashMap<Name, Name>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self { slots: RefCell::default(), aliases: RefCell::default() }
    }
}

impl<T: Asset> Cache<T> {
    /// Returns the asset at `path`, and loads it if this is the first request.
    pub fn get(&self, store: &Store, path: &str) -> Result<Rc<T>> {
        if let Some(asset) = self.cached(path) {
            return asset;
        }
        if let Some(asset) = self.cached_by_alias(path) {
            return asset;
        }

        let canonical_path = Name::from(normalize(path)?);
        if canonical_path != path {
            self.add_alias(path, &canonical_path);
        }
        if let Some(asset) = self.cached(&canonical_path) {
            return asset;
        }

        let slot = Slot::load(store, &canonical_path)?;
        let asset = slot.asset.clone();
        self.slots.borrow_mut().insert(canonical_path, slot);
        asset
    }

    /// Returns the cache for the newer files in `store`. Assets that never loaded are dropped, to be tried afresh.
    pub fn reloaded(&self, store: &Store) -> Self {
        let old_slots = self.slots.borrow();
        let new_slots = old_slots
            .iter()
            .filter(|(_, slot)| slot.asset.is_ok())
            .map(|(path, slot)| (path.clone(), slot.reloaded(store, path)))
            .collect();
        Self { slots: RefCell::new(new_slots), aliases: RefCell::default() }
    }

    /// Returns the errors of the assets that failed to reload and are still in use.
    pub fn reload_problems(&self) -> Vec<Diagnostic> {
        let slots = self.slots.borrow();
        slots.values().filter(|slot| slot.is_in_use.get()).filter_map(|slot| slot.reload_problem.clone()).collect()
    }

    /// Returns the outcome of an earlier load, if there was one, and marks the asset as in use.
    fn cached(&self, canonical_path: &str) -> Option<Result<Rc<T>>> {
        let slots = self.slots.borrow();
        let slot = slots.get(canonical_path)?;
        slot.is_in_use.set(true);
        Some(slot.asset.clone())
    }

    fn cached_by_alias(&self, alias: &str) -> Option<Result<Rc<T>>> {
        let aliases = self.aliases.borrow();
        let canonical_path = aliases.get(alias)?;
        self.cached(canonical_path)
    }

    fn add_alias(&self, alias: &str, canonical_path: &Name) {
        // A script can make up any number of spellings. Past the limit, they are resolved on every request.
        let mut aliases = self.aliases.borrow_mut();
        if aliases.len() < limits::FILES {
            aliases.insert(alias.into(), canonical_path.clone());
        }
    }
}

/// The outcome of loading one path.
struct Slot<T> {
    /// The asset, or why its file is broken. Keeping the error saves decoding that file again.
    asset: Result<Rc<T>>,
    /// The files that the asset was loaded from, and the memory that it takes.
    footprint: Footprint,
    /// Why the last reload failed, if it did. `asset` is then the last good version.
    reload_problem: Option<Diagnostic>,
    /// Whether the game is thought to use the asset. It becomes false when a reload cannot read the file, and true
    /// again at the next request. So deleting a file that the game no longer uses is not an error.
    is_in_use: Cell<bool>,
}

impl<T: Asset> Slot<T> {
    /// Loads the asset at `path`. Fails only if the file cannot be read: an error in decoding goes into the slot.
    fn load(store: &Store, path: &str) -> Result<Self> {
        let mut loader = Loader::new(store, path);
        let bytes = loader.read(path)?;
        let decoded = T::load(&mut loader, bytes);
        let footprint = loader.into_footprint();

        let asset = match decoded {
            Ok(asset) => {
                store.charge(&footprint);
                Ok(Rc::new(asset))
            }
            Err(problem) => Err(attribute_to_asset::<T>(path, problem)),
        };
        Ok(Self { asset, footprint, reload_problem: None, is_in_use: Cell::new(true) })
    }

    /// Returns the slot for the newer files in `store`. The asset is decoded again only if its files have changed. If
    /// that fails, the slot keeps the old asset and records the problem.
    fn reloaded(&self, store: &Store, path: &str) -> Self {
        if store.has_same_inputs(&self.footprint) {
            return self.carry_over(store, None);
        }

        match Self::load(store, path) {
            Ok(Self { asset: Err(broken), .. }) => self.carry_over(store, Some(broken)),
            Ok(fresh) => fresh,
            Err(unreadable) => {
                let slot = self.carry_over(store, Some(unreadable.at(&Place::file(path))));
                slot.is_in_use.set(false);
                slot
            }
        }
    }

    /// Returns a slot that shares this one's asset, and counts its memory in the newer `store`.
    fn carry_over(&self, store: &Store, reload_problem: Option<Diagnostic>) -> Self {
        store.charge(&self.footprint);
        Self {
            asset: self.asset.clone(),
            footprint: self.footprint.clone(),
            reload_problem,
            is_in_use: Cell::new(true),
        }
    }
}
