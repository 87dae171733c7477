//! The adapters around a running game: the window, the devices, the wall clock and the file watcher.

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

#[derive(Default)]
pub struct Options {
    /// In pixels, in place of the manifest's.
    pub size: Option<[u32; 2]>,
    /// Runs so many ticks as fast as it can, and ends.
    pub ticks: Option<u64>,
    pub headless: bool,
    /// Where to save the last frame.
    pub screenshot: Option<PathBuf>,
}

/// Make it before loading the game, so that the GPU starts meanwhile.
pub struct App {
    /// What the mods screen shows.
    pub mod_folder: Option<ModFolder>,
    options: Options,
    gpu: Option<JoinHandle<Result<Gpu>>>,
    was_window_closed: bool,
}

impl App {
    /// Call it while the process has one thread.
    pub fn new(options: Options) -> Self {
        // Outside a desktop session, Mesa's layer for choosing a GPU prints errors about Wayland as it starts.
        let has_session = std::env::var_os("XDG_RUNTIME_DIR").is_some_and(|folder| PathBuf::from(folder).is_absolute());
        if cfg!(target_os = "linux") && !has_session {
            // SAFETY: no other thread reads the environment yet.
            unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
        }
        shutdown::listen();
        let draws = !options.headless || options.screenshot.is_some();
        Self {
            mod_folder: None,
            options,
            gpu: draws.then(|| std::thread::spawn(Gpu::headless)),
            was_window_closed: false,
        }
    }

    /// Plays until the game is over, its window is closed or the system ends it. Then it finishes the session, whatever
    /// went wrong on the way, so that the game can save.
    pub fn run(mut self, session: &mut Session) -> Result<()> {
        let result =
            if self.options.headless { headless::run(&mut self, session) } else { event_loop::run(&mut self, session) };
        let was_cut_off = self.options.ticks.is_some() && !self.was_window_closed && !shutdown::is_requested();
        session.finish(if was_cut_off { Ending::Over } else { Ending::Closed });
        result
    }

    fn take_gpu(&mut self) -> Result<Gpu> {
        let started = self.gpu.take().and_then(|thread| thread.join().ok());
        started.unwrap_or_else(|| Err(Diagnostic::new("the GPU driver failed to start").help("update the driver")))
    }
}

impl Drop for App {
    /// A process that exits while a driver is being loaded can crash.
    fn drop(&mut self) {
        _ = self.take_gpu();
    }
}
