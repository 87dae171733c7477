//! The `Platform` of a desktop system: its real disk, clock and threads.

mod disk;
mod process;

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use crate::platform::{Platform, WallClock};

/// Returns the services of the system that the program is running on.
pub fn native_platform() -> Platform {
    let user_folders = directories::BaseDirs::new();
    Platform {
        disk: Arc::new(disk::NativeDisk),
        clock: Arc::new(NativeClock { started: Instant::now() }),
        process: Arc::new(process::NativeProcess),
        data_home: user_folders.map(|folders| folders.data_dir().join("coracle")),
        allows_machine_code: true,
    }
}

struct NativeClock {
    started: Instant,
}

impl WallClock for NativeClock {
    fn now(&self) -> Duration {
        self.started.elapsed()
    }

    fn since_epoch(&self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default()
    }

    fn sleep(&self, time: Duration) {
        std::thread::sleep(time);
    }
}
