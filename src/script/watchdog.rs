//! Stops a script that runs too long. It costs a running script nothing: another thread arms Luau's interrupt.

use std::cell::{Cell, OnceCell};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use mlua::luau::InterruptHandle;

use crate::base::{Diagnostic, limits};

const POLL: Duration = Duration::from_millis(200);

#[derive(Default)]
pub struct Watchdog {
    /// Odd while a stretch of work is being timed.
    stretch: Arc<AtomicU64>,
    /// The last stretch that ran out of time.
    expired: Arc<AtomicU64>,
    /// Whether Luau has the thread, and not the runtime's own code.
    is_in_script: Arc<AtomicBool>,
    aborted: Cell<bool>,
    /// Dropping the sender ends the thread.
    running: OnceCell<(InterruptHandle, mpsc::Sender<()>)>,
}

impl Watchdog {
    pub fn start(&self, interrupt: InterruptHandle) -> std::io::Result<()> {
        let (alive, dropped) = mpsc::channel();
        let (stretch, expired, handle) = (self.stretch.clone(), self.expired.clone(), interrupt.clone());
        let is_in_script = self.is_in_script.clone();
        // Polls are counted in place of reading a clock, so that a computer's sleep is not blamed on a script.
        let watch = move || {
            let (mut seen, mut waited, mut ignored) = (0, Duration::ZERO, Duration::ZERO);
            while dropped.recv_timeout(POLL) == Err(mpsc::RecvTimeoutError::Timeout) {
                let present = stretch.load(Ordering::Relaxed);
                (seen, waited) =
                    (present, if present == seen && present % 2 == 1 { waited + POLL } else { Duration::ZERO });
                if waited >= limits::SCRIPT_TIME {
                    expired.store(present, Ordering::Release);
                    handle.arm();
                }
                let is_ignored = waited >= limits::SCRIPT_TIME && is_in_script.load(Ordering::Relaxed);
                ignored = if is_ignored { ignored + POLL } else { Duration::ZERO };
                if ignored >= limits::SCRIPT_TIME {
                    give_up();
                }
            }
        };
        std::thread::Builder::new().name("watchdog".into()).spawn(watch)?;
        self.running.get_or_init(|| (interrupt, alive));
        Ok(())
    }

    #[inline]
    pub fn set_in_script(&self, is_in_script: bool) {
        self.is_in_script.store(is_in_script, Ordering::Relaxed);
    }

    pub fn begin(&self) {
        self.aborted.set(false);
        self.stretch.store((self.stretch.load(Ordering::Relaxed) + 1) | 1, Ordering::Relaxed);
    }

    pub fn end(&self) {
        self.aborted.set(false);
        self.stretch.store((self.stretch.load(Ordering::Relaxed) | 1) + 1, Ordering::Relaxed);
    }

    /// Has the interrupt fire at the script's next step. Call it again from there, or a `pcall` would end the matter.
    pub fn abort(&self) {
        self.aborted.set(true);
        self.running.get().inspect(|(interrupt, _)| _ = interrupt.arm());
    }

    /// False for an interrupt that was armed just as its stretch ended.
    pub fn must_stop(&self) -> bool {
        self.aborted.get() || self.expired.load(Ordering::Acquire) == self.stretch.load(Ordering::Relaxed)
    }
}

/// Luau can be interrupted only at a call or a turn of a loop, so thousands of lines that each compare two huge strings
/// cannot. The save and the recording are whole up to the tick before.
fn give_up() -> ! {
    let message = "a script ran past the time limit in code that cannot be interrupted, so the game has to end";
    eprintln!("{}", Diagnostic::new(message).help("look for a long run of statements that work on very long strings"));
    std::process::exit(1)
}
