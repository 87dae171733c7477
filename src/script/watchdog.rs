//! Stops a script that runs too long.
//!
//! A *piece of work* is all that runs under one time limit, such as a tick. A background check notices when one has
//! gone on for too long, and only then arms Luau's *interrupt*, a callback that can raise an error inside the script.
//! Until then the watchdog costs a running script nothing.

use std::any::Any;
use std::cell::{Cell, OnceCell};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use super::raw::Interrupt;
use crate::base::{Diagnostic, limits};
use crate::platform::Process;

/// The time between two checks.
const CHECK_PERIOD: Duration = Duration::from_millis(200);

/// The game's side of the watchdog. Call `start` once, and then `begin` and `end` around each piece of work.
#[derive(Default)]
pub struct Watchdog {
    progress: Arc<Progress>,
    /// Whether the work in hand has been told to stop.
    is_aborted: Cell<bool>,
    started: OnceCell<Started>,
}

struct Started {
    interrupt: Interrupt,
    /// Dropping this ends the background checks.
    _checks: Box<dyn Any>,
}

/// What the game's thread and the background check tell each other.
#[derive(Default)]
struct Progress {
    /// Goes up at each `begin` and each `end`. It is odd during a piece of work, and then identifies that piece.
    work: AtomicU64,
    /// The last piece of work that ran out of time.
    expired_work: AtomicU64,
    /// Whether Luau is running, and not the runtime's own code.
    is_in_script: AtomicBool,
}

impl Watchdog {
    /// Starts the background checks.
    pub fn start(&self, process: &Arc<dyn Process>, interrupt: Interrupt) -> std::io::Result<()> {
        let mut checker = Checker {
            progress: self.progress.clone(),
            interrupt: interrupt.clone(),
            process: process.clone(),
            last_work: 0,
            time_spent: Duration::ZERO,
            time_ignored: Duration::ZERO,
        };
        let checks = process.repeat(CHECK_PERIOD, Box::new(move || checker.check()))?;
        self.started.get_or_init(|| Started { interrupt, _checks: checks });
        Ok(())
    }

    #[inline]
    pub fn set_in_script(&self, is_in_script: bool) {
        self.progress.is_in_script.store(is_in_script, Ordering::Relaxed);
    }

    /// Starts the time limit afresh.
    pub fn begin(&self) {
        self.is_aborted.set(false);
        let next_odd = (self.progress.work.load(Ordering::Relaxed) + 1) | 1;
        self.progress.work.store(next_odd, Ordering::Relaxed);
    }

    /// Stops timing, until the next `begin`.
    pub fn end(&self) {
        self.is_aborted.set(false);
        let next_even = (self.progress.work.load(Ordering::Relaxed) | 1) + 1;
        self.progress.work.store(next_even, Ordering::Relaxed);
    }

    /// Makes the interrupt fire at the script's next call or turn of a loop. The interrupt must call this again each
    /// time, or a `pcall` would catch its error and carry on.
    pub fn abort(&self) {
        self.is_aborted.set(true);
        if let Some(started) = self.started.get() {
            started.interrupt.arm();
        }
    }

    /// Returns whether the interrupt must stop the script. It returns false if the interrupt was armed just as the slow
    /// work ended, and has fired during later work.
    pub fn must_stop(&self) -> bool {
        let expired_work = self.progress.expired_work.load(Ordering::Acquire);
        self.is_aborted.get() || expired_work == self.progress.work.load(Ordering::Relaxed)
    }
}

/// The background side. It counts its checks and reads no clock, so that a computer's sleep is not blamed on a script.
struct Checker {
    progress: Arc<Progress>,
    interrupt: Interrupt,
    process: Arc<dyn Process>,
    /// `Progress::work` at the last check.
    last_work: u64,
    /// How long that piece of work has gone on.
    time_spent: Duration,
    /// How long a script has kept running since the interrupt was armed.
    time_ignored: Duration,
}

impl Checker {
    fn check(&mut self) {
        let work = self.progress.work.load(Ordering::Relaxed);
        let is_working = work % 2 == 1;
        let is_same_work = is_working && work == self.last_work;
        self.last_work = work;
        self.time_spent = if is_same_work { self.time_spent + CHECK_PERIOD } else { Duration::ZERO };

        let has_expired = self.time_spent >= limits::SCRIPT_TIME;
        if has_expired {
            self.progress.expired_work.store(work, Ordering::Release);
            self.interrupt.arm();
        }

        let is_ignored = has_expired && self.progress.is_in_script.load(Ordering::Relaxed);
        self.time_ignored = if is_ignored { self.time_ignored + CHECK_PERIOD } else { Duration::ZERO };
        if self.time_ignored >= limits::SCRIPT_TIME {
            self.give_up();
        }
    }

    /// Ends the program, as the last resort against a script that the interrupt cannot stop.
    ///
    /// Luau fires the interrupt only at a call or an iteration of a loop. Code with neither, such as thousands of lines
    /// that compare huge strings, never gets there. The save and the recording are complete up to the previous tick.
    fn give_up(&self) -> ! {
        let message = "a script ran past the time limit in code that cannot be interrupted, so the game has to end";
        let help = "look for a long run of statements that work on very long strings";
        self.process.abort(&Diagnostic::new(message).help(help))
    }
}
