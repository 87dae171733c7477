//! `Luau`, which owns a VM: its heap, its machine code, and the way into it.
//!
//! Nothing outside the heap refers to an object in it, apart from objects that are made as the VM starts and never
//! freed. The heap in turn refers only to things that last as long as the VM. So an `Image` restores the VM in full.

use std::cell::{RefCell, UnsafeCell};
use std::ffi::{c_int, c_void};
use std::rc::Rc;

use mlua_sys as ffi;

use super::arena::Arena;
use super::bindings::{self, CodeCache};
use super::image::{Image, Tally};
use super::interrupt::Interrupt;
use super::layout::{Header, MARK};
use super::{Stack, State, install, objects};
use crate::base::limits;
use crate::script::api;
use crate::script::errors::OUT_OF_MEMORY;
use crate::script::host::Shared;

/// Where `run_work` lies on the stack of the main thread.
const RUN_WORK: c_int = 1;

/// The type to which `Luau::enter` erases its closure.
type Work<'a> = &'a mut dyn FnMut(&mut Stack);

/// One Luau VM. Dropping it frees the heap whole, as no object in it has a destructor.
pub struct Luau {
    /// The main thread. It is borrowed while Luau runs, and while anything reads the heap.
    state: RefCell<State>,
    /// Luau holds a pointer to the arena, and changes it whenever it allocates.
    arena: Rc<UnsafeCell<Arena>>,
    /// Null if scripts are only interpreted.
    code_cache: CodeCache,
    interrupt: Interrupt,
    image_bytes: Tally,
    /// The heap holds a pointer to this.
    _shared: Rc<Shared>,
}

/// Whether a VM runs scripts as machine code, where the processor allows. The game is the same either way.
#[derive(Clone, Copy, PartialEq)]
pub enum Execution {
    MachineCode,
    Interpreted,
}

impl Luau {
    /// Starts a VM that has Luau's standard library. Its collector does not run until `start_collector`.
    pub fn new(shared: &Rc<Shared>, execution: Execution) -> Result<Self, String> {
        let arena = Rc::new(UnsafeCell::new(Arena::new(limits::SCRIPT_MEMORY)));
        // SAFETY: `allocate` is given the arena, which lives as long as the VM is used.
        let state = unsafe { ffi::lua_newstate(allocate, arena.get().cast()) };
        if state.is_null() {
            return Err(OUT_OF_MEMORY.into());
        }

        let mut code_cache = std::ptr::null_mut();
        // SAFETY: The VM is new. The arena's first segment has room for all that is allocated here, so nothing raises
        // an error. The cache and `shared` live as long as the VM.
        unsafe {
            if execution == Execution::MachineCode {
                code_cache = bindings::coracle_add_code_cache(state);
            }
            install::attach_shared(state, shared);
            ffi::luaL_openlibs(state);
            ffi::lua_settop(state, 0);
            ffi::lua_pushcfunction(state, run_work);
        }

        Ok(Self {
            state: RefCell::new(state),
            arena,
            code_cache,
            // SAFETY: `drop` disconnects it.
            interrupt: unsafe { Interrupt::of(state) },
            image_bytes: Tally::default(),
            _shared: shared.clone(),
        })
    }

    /// Runs `work` with an empty stack, as a C function. Returns the text of the error, if one is raised in it.
    pub fn enter<T>(&self, work: impl FnOnce(&mut Stack) -> T) -> Result<T, String> {
        let mut work = Some(work);
        let mut result = None;
        let mut erased: Work = &mut |stack| result = work.take().map(|work| work(stack));

        let state = self.state.borrow_mut();
        // SAFETY: The main thread holds only `run_work`, so it has room, and is left that way. `erased` outlives the
        // call. Neither push allocates, and `lua_pcall` catches any error.
        let error = unsafe {
            ffi::lua_pushvalue(*state, RUN_WORK);
            ffi::lua_pushlightuserdata(*state, (&raw mut erased).cast());
            ffi::lua_pcall(*state, 1, 0, 0);
            let stack = Stack::new(*state);
            let error = (stack.top() > RUN_WORK as usize).then(|| api::describe_error(&stack, stack.top()));
            ffi::lua_settop(*state, RUN_WORK);
            error
        };
        result.ok_or_else(|| error.unwrap_or_default())
    }

    /// Runs `look` while nothing can change the heap. It is given the table that `Stack::set_roots` has named.
    pub fn look<T>(&self, look: impl FnOnce(super::Peek) -> T) -> T {
        let state = self.state.borrow();
        // SAFETY: The VM is set up. All that changes the heap borrows `state` mutably, so it has to wait.
        look(unsafe { install::roots(*state) })
    }

    pub fn interrupt(&self) -> Interrupt {
        self.interrupt.clone()
    }
}

/// The heap.
impl Luau {
    /// Returns the bytes in the heap, which grows by whole pages and holds garbage too.
    pub fn heap_bytes(&self) -> usize {
        let _idle = self.state.borrow();
        // SAFETY: Luau is not running, so nothing changes the arena.
        unsafe { (*self.arena.get()).used() }
    }

    /// Returns the bytes that Luau's objects take.
    pub fn object_bytes(&self) -> usize {
        // SAFETY: This only reads a count.
        unsafe { bindings::coracle_object_bytes(*self.state.borrow()) }
    }

    /// Sets the most bytes that the heap may hold.
    pub fn set_heap_limit(&self, bytes: usize) {
        let _idle = self.state.borrow_mut();
        // SAFETY: Luau is not running, so nothing else uses the arena.
        unsafe { (*self.arena.get()).limit = bytes }
    }

    /// Collects what is garbage so far, and lets the collector run from now on.
    pub fn start_collector(&self) {
        // SAFETY: A collection may run whenever the VM is idle.
        unsafe { bindings::coracle_start_collector(*self.state.borrow_mut(), limits::SCRIPT_MEMORY) }
    }

    /// Has the collector do its share of work for what scripts have allocated.
    pub fn pay_collector(&self) {
        // SAFETY: A collection may run whenever the VM is idle.
        unsafe { bindings::coracle_pay_collector(*self.state.borrow_mut()) }
    }

    pub fn collect_all(&self) {
        // SAFETY: A collection may run whenever the VM is idle.
        unsafe { bindings::coracle_collect_all(*self.state.borrow_mut()) }
    }

    /// Runs a whole collection, and lets none run after it until `collect_all`.
    pub fn hold_collector(&self) {
        // SAFETY: A collection may run whenever the VM is idle.
        unsafe { objects::coracle_hold_collector(*self.state.borrow_mut()) }
    }

    pub fn is_collector_held(&self) -> bool {
        // SAFETY: This only reads the collector's state.
        unsafe { objects::coracle_is_collector_held(*self.state.borrow()) }
    }

    /// Sets a bit that only `is_marked` reads. Each address must be that of an object in a `Graph` that is up to date.
    pub fn mark(&self, addresses: impl Iterator<Item = u64>) {
        let _idle = self.state.borrow_mut();
        for address in addresses {
            // SAFETY: An object is alive there, and Luau is not running.
            unsafe { (*(address as *mut Header)).bits |= MARK }
        }
    }

    /// The address must be as for `mark`.
    pub fn is_marked(&self, address: u64) -> bool {
        let _idle = self.state.borrow();
        // SAFETY: An object is alive there, and Luau is not running.
        unsafe { (*(address as *const Header)).bits & MARK != 0 }
    }

    /// Copies the heap. The more alike `previous` is, the less memory the copy takes.
    pub fn image(&self, previous: Option<&Image>) -> Image {
        let _idle = self.state.borrow();
        // SAFETY: Luau is not running, and the watchdog cannot write to the heap either.
        self.interrupt.holding_off(|| unsafe { Image::of(&*self.arena.get(), previous, &self.image_bytes) })
    }

    /// Makes the heap what it was. Panics if the image is of another VM.
    pub fn restore(&self, image: &Image) {
        assert!(image.counts_in(&self.image_bytes), "the image is of another VM");
        let state = self.state.borrow_mut();
        // SAFETY: Luau is not running, the watchdog is held off, and a `Peek` cannot outlive its borrow of `state`.
        // The main thread is where it was, because it is allocated first and never freed.
        unsafe {
            self.interrupt.holding_off(|| *self.arena.get() = image.restore());
            if cfg!(debug_assertions) {
                bindings::coracle_validate(*state);
            }
        }
    }

    /// Returns the memory that all the images of this heap take together.
    pub fn image_bytes(&self) -> usize {
        // SAFETY: Luau is not running, so nothing changes the arena.
        self.image_bytes.get() + unsafe { (*self.arena.get()).bytes_kept_by_clones() }
    }
}

impl Drop for Luau {
    fn drop(&mut self) {
        self.interrupt.disconnect();
        // SAFETY: No code of this VM runs again. Null is allowed.
        unsafe { bindings::coracle_free_code_cache(self.code_cache) }
    }
}

/// Luau's `lua_Alloc`.
///
/// # Safety
/// Only Luau calls this, with a pointer to its arena.
pub(super) unsafe extern "C" fn allocate(
    arena: *mut c_void,
    old: *mut c_void,
    old_size: usize,
    new_size: usize,
) -> *mut c_void {
    // SAFETY: Nothing else uses the arena while Luau runs. Luau gives each block back with its size.
    unsafe { (*arena.cast::<Arena>()).reallocate(old.cast(), old_size, new_size).cast() }
}

/// Runs the closure of `Luau::enter`.
///
/// # Safety
/// Only Luau calls this. Its one argument is a light userdata that points at a `Work`.
unsafe extern "C-unwind" fn run_work(state: State) -> c_int {
    // SAFETY: The argument points at a `Work` that outlives this call. The stack does not outlive it.
    unsafe {
        let work = &mut *ffi::lua_tolightuserdata(state, 1).cast::<Work>();
        ffi::lua_settop(state, 0);
        work(&mut Stack::new(state));
    }
    0
}
