//! The adapters around a running game: the window, the devices, the wall clock and the file watcher.
//!
//! `App::run` is the way in. It starts one of two main loops, `event_loop` with a `GameWindow` or else `headless`.
//! Both drive a `Play`, which holds the session with its input and its UI.

mod canvas;
mod clock;
mod collector;
mod devices;
mod display;
mod event_loop;
mod headless;
mod keys;
mod native;
mod pads;
mod play;
mod screens;
mod settle;
mod shutdown;
mod stillness;
mod swapchain;
mod terminal;
mod watcher;
mod window;

use std::path::PathBuf;
use std::thread::JoinHandle;

pub use clock::Clock;
pub use collector::Collector;
pub use native::native_platform;
pub use terminal::write_to_terminal;
pub use watcher::Watcher;

use crate::base::{Diagnostic, Result};
use crate::render::Gpu;
use crate::runtime::{Ending, ModFolder, Session};

/// How to run a game, as the command line asks.
#[derive(Default)]
pub struct Options {
    /// The size of the window or the screenshot in pixels, in place of the manifest's.
    pub size: Option<[u32; 2]>,
    /// How many ticks to run, as fast as possible. With `None`, the game runs in real time until it is ended.
    pub ticks: Option<u64>,
    /// Whether to run with no window and no sound.
    pub headless: bool,
    /// Where to save the last frame.
    pub screenshot: Option<PathBuf>,
}

/// Runs one session, in a window or headless. Create it before loading the game, so that the GPU starts meanwhile.
pub struct App {
    /// The installed mods, which the mods screen shows.
    pub mod_folder: Option<ModFolder>,
    options: Options,
    /// The thread that opens the GPU. This is `None` if nothing will be drawn, and once the GPU has been taken.
    gpu_thread: Option<JoinHandle<Result<Gpu>>>,
    was_window_closed: bool,
}

impl App {
    /// Starts the GPU, and starts listening for requests to end. Call it while the process has only one thread,
    /// because it may change the environment.
    pub fn new(options: Options) -> Self {
        // Outside a desktop session, Mesa's layer for choosing a GPU prints errors about Wayland as it starts.
        if cfg!(target_os = "linux") && !has_desktop_session() {
            // SAFETY: no other thread reads the environment yet.
            unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
        }
        shutdown::listen();

        let needs_gpu = !options.headless || options.screenshot.is_some();
        let gpu_thread = if needs_gpu { Some(std::thread::spawn(Gpu::headless)) } else { None };
        Self { mod_folder: None, options, gpu_thread, was_window_closed: false }
    }

    /// Plays until the game is over, its window is closed or the system ends it. Then it finishes the session, whatever
    /// went wrong on the way, so that the game can save.
    pub fn run(mut self, session: &mut Session) -> Result<()> {
        let result =
            if self.options.headless { headless::run(&mut self, session) } else { event_loop::run(&mut self, session) };
        session.finish(self.ending());
        result
    }

    /// Returns why the run has ended. A run of fixed length is simply over, unless it was interrupted.
    fn ending(&self) -> Ending {
        let was_interrupted = self.was_window_closed || shutdown::is_requested();
        if self.options.ticks.is_some() && !was_interrupted { Ending::Over } else { Ending::Closed }
    }

    /// Waits for the GPU that `new` started, and returns it. Only the first call can succeed.
    fn take_gpu(&mut self) -> Result<Gpu> {
        if let Some(thread) = self.gpu_thread.take()
            && let Ok(opened) = thread.join()
        {
            return opened;
        }
        Err(Diagnostic::new("the GPU driver failed to start").help("update the driver"))
    }
}

impl Drop for App {
    /// Waits for the GPU's thread, because a process that exits while a driver is being loaded can crash.
    fn drop(&mut self) {
        drop(self.take_gpu());
    }
}

/// Returns whether the process runs in a Linux desktop session, which always names a folder for its sockets.
fn has_desktop_session() -> bool {
    std::env::var_os("XDG_RUNTIME_DIR").is_some_and(|folder| PathBuf::from(folder).is_absolute())
}
