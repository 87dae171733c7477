//! What the core needs from the system that it runs on: a disk, a wall clock and background work.
//!
//! This module only declares the traits. `app` supplies the real implementations, and tests supply ones that fail on
//! purpose. The *core*, which is every module but `app`, `cli` and `audio`, reaches the system only through them. So it
//! can also run where there are no files and no threads.

mod disk;

use std::any::Any;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

pub use disk::{Disk, FileKind, Lock, Metadata, ReadSeek, is_absent};

use crate::base::Diagnostic;

/// The system's services. Clones are cheap, and can be sent to a background job.
#[derive(Clone)]
pub struct Platform {
    pub disk: Arc<dyn Disk>,
    pub clock: Arc<dyn WallClock>,
    pub process: Arc<dyn Process>,
    /// The folder that holds each game's data folder, if the user has one.
    pub data_home: Option<PathBuf>,
    /// Whether scripts may be compiled to machine code. Interpreted, they give the same game more slowly.
    pub allows_machine_code: bool,
}

/// Real time, for profiles, time budgets and retries. Nothing that a game can see may depend on it.
pub trait WallClock: Send + Sync {
    /// Returns the time since some fixed moment of this run. It never goes back.
    fn now(&self) -> Duration;

    /// Returns the time since the start of 1970. It jumps when the user sets the date.
    fn since_epoch(&self) -> Duration;

    fn sleep(&self, time: Duration);

    /// Returns the time that has passed since `earlier`, which came from `now`.
    fn since(&self, earlier: Duration) -> Duration {
        self.now().saturating_sub(earlier)
    }
}

/// The program's own process. It runs work in the background, and can end the program as a last resort.
pub trait Process: Send + Sync {
    /// Starts a job in the background. A system with no threads runs it before returning.
    fn spawn(&self, job: Box<dyn FnOnce() + Send>) -> Box<dyn Job>;

    /// Calls `check` after each `period`, however busy the game is, until the returned value is dropped.
    fn repeat(&self, period: Duration, check: Box<dyn FnMut() + Send>) -> io::Result<Box<dyn Any>>;

    /// Reports a problem and ends the program at once, with status 1.
    fn abort(&self, problem: &Diagnostic) -> !;
}

/// A job that `Process::spawn` has started. Dropping this does not stop it.
pub trait Job {
    fn is_finished(&self) -> bool;

    /// Blocks until the job has finished.
    fn wait(self: Box<Self>);
}
