//! Background work on the system's threads.

use std::any::Any;
use std::io::{self, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::base::Diagnostic;
use crate::platform::{Job, Process};

type Work = Box<dyn FnOnce() + Send>;

pub struct NativeProcess;

impl Process for NativeProcess {
    fn spawn(&self, job: Work) -> Box<dyn Job> {
        // A failed `spawn` drops its closure, so the job is sent through a channel instead of being moved in. If there
        // is no thread, `send` fails and gives the job back, and it runs here.
        let (sender, receiver) = mpsc::channel::<Work>();
        let spawned = thread::Builder::new().spawn(move || {
            if let Ok(job) = receiver.recv() {
                job();
            }
        });
        if let Err(mpsc::SendError(job)) = sender.send(job) {
            job();
        }
        Box::new(ThreadJob(spawned.ok()))
    }

    fn repeat(&self, period: Duration, mut check: Box<dyn FnMut() + Send>) -> io::Result<Box<dyn Any>> {
        // Nothing is ever sent. Dropping the sender wakes the thread, and ends it.
        let (sender, receiver) = mpsc::channel::<()>();
        thread::Builder::new().spawn(move || {
            while receiver.recv_timeout(period) == Err(RecvTimeoutError::Timeout) {
                check();
            }
        })?;
        Ok(Box::new(sender))
    }

    fn abort(&self, problem: &Diagnostic) -> ! {
        _ = writeln!(io::stderr(), "{problem}");
        std::process::exit(1)
    }
}

/// A job's thread, or `None` if the job has run without one.
struct ThreadJob(Option<JoinHandle<()>>);

impl Job for ThreadJob {
    fn is_finished(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    fn wait(self: Box<Self>) {
        if let Some(thread) = self.0 {
            // A panic has been printed already, and the job's owner notices that it left no result.
            _ = thread.join();
        }
    }
}
