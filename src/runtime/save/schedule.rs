//! Decides when `save.ron` may next be written, and tells the player while writing fails.

use std::path::Path;
use std::time::Duration;

use crate::base::Diagnostic;
use crate::runtime::Reporter;

/// The shortest pause between two writes, and the first pause after a failed one.
pub const SHORTEST_PAUSE: Duration = Duration::from_millis(100);
/// The pause after a failure doubles with each further failure, up to this.
const LONGEST_RETRY_PAUSE: Duration = Duration::from_secs(4);
/// The most bytes to write in a second, on average. A large save is written less often, to spare the disk.
const BYTES_PER_SECOND: f64 = (1 << 20) as f64;

/// The time of the next write, and the failures that have delayed it. All times are those of `WallClock::now`.
#[derive(Default)]
pub struct Schedule {
    next_write: Duration,
    /// `None` if the last write succeeded.
    failure: Option<Failure>,
}

/// The writes that have failed since the last one that succeeded.
struct Failure {
    /// The warning about the first of them, which the window shows until a write succeeds.
    warning: Diagnostic,
    last_cause: String,
    next_pause: Duration,
}

impl Schedule {
    pub fn may_write(&self, now: Duration) -> bool {
        now >= self.next_write
    }

    /// Returns why the last write failed, if it did.
    pub fn last_failure(&self) -> Option<&str> {
        self.failure.as_ref().map(|failure| failure.last_cause.as_str())
    }

    pub fn is_failing(&self) -> bool {
        self.failure.is_some()
    }

    /// Notes that a save of this many bytes has been written.
    pub fn note_success(&mut self, now: Duration, bytes: usize, reporter: &mut Reporter) {
        self.next_write = now + SHORTEST_PAUSE + Duration::from_secs_f64(bytes as f64 / BYTES_PER_SECOND);
        if let Some(failure) = self.failure.take() {
            reporter.withdraw(&failure.warning);
            reporter.note("the save has now been written");
        }
    }

    /// Notes that the save at `path` could not be written.
    pub fn note_failure(&mut self, now: Duration, path: &Path, cause: String, reporter: &mut Reporter) {
        let failure = self.failure.get_or_insert_with(|| {
            let problem = Diagnostic::new(format!("cannot write the save {}: {cause}", path.display()));
            let warning = problem.help("the game goes on, and the write is tried again").warning();
            Failure { warning, last_cause: String::new(), next_pause: SHORTEST_PAUSE }
        });
        // The reporter ignores a problem that it is already showing, so the player is not told at every try.
        reporter.report(failure.warning.clone());
        self.next_write = now + failure.next_pause;
        failure.next_pause = LONGEST_RETRY_PAUSE.min(failure.next_pause * 2);
        failure.last_cause = cause;
    }
}
