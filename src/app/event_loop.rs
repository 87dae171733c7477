//! Hands the system's events to the game's window.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::App;
use super::play::Play;
use super::window::GameWindow;
use crate::base::{Diagnostic, Result};
use crate::editor::{Editor, RunKind};
use crate::runtime::{Ending, Session};

struct Handler<'a> {
    app: &'a mut App,
    play: Play<'a>,
    window: Option<Result<GameWindow>>,
}

pub fn run(app: &mut App, session: &mut Session) -> Result<()> {
    let events = connect()?;
    #[cfg(target_os = "linux")]
    super::shutdown::x11::survive_loss_of(&events);
    let run_kind = match app.options.ticks {
        Some(_) => RunKind::FixedLength,
        None if session.is_replay() => RunKind::Replay,
        None => RunKind::Interactive,
    };
    let mut handler = Handler { play: Play::new(session, app.options.ticks), app, window: None };
    handler.play.editor = Editor::for_window(run_kind);
    handler.play.mod_folder = handler.app.mod_folder.take();
    let outcome = catch_unwind(AssertUnwindSafe(|| events.run_app(&mut handler)));
    let Handler { app, mut play, window } = handler;
    let display_lost = || Diagnostic::new("the connection to the display was lost");
    // winit and the GPU driver can panic once the X server is gone, and closing the window could too.
    if is_display_lost() {
        std::mem::forget(window);
        play.editor.finish(play.session);
        return Err(display_lost());
    }
    let outcome = outcome.unwrap_or_else(|panic| resume_unwind(panic));
    match window {
        Some(Ok(window)) => window.close(&mut play, app.options.screenshot.as_deref())?,
        Some(Err(problem)) => {
            // A mod can ask for a window that cannot be had.
            play.session.name_the_mods("the window has failed to open");
            return Err(problem);
        }
        None => {}
    }
    outcome.map_err(|_| display_lost())
}

fn is_display_lost() -> bool {
    #[cfg(target_os = "linux")]
    return super::shutdown::x11::is_lost();
    #[cfg(not(target_os = "linux"))]
    false
}

fn connect() -> Result<EventLoop<()>> {
    // winit panics when a library that it loads by name is missing.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let connected = catch_unwind(|| {
        let mut builder = EventLoop::builder();
        // Its Quit ends the process at once, with no word of unsaved edits.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    });
    std::panic::set_hook(hook);
    let libraries = "`sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1`";
    let is_named = ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var(name).is_ok_and(|it| !it.is_empty()));
    connected.ok().and_then(Result::ok).ok_or_else(|| {
        let remedy = if is_named {
            format!("check that DISPLAY or WAYLAND_DISPLAY is right and that X11's libraries are there ({libraries})")
        } else {
            "run it on a desktop, with DISPLAY or WAYLAND_DISPLAY set".to_owned()
        };
        Diagnostic::new("there is no display to open a window on").help(format!("{remedy}, or play with --headless"))
    })
}

impl Handler<'_> {
    /// Cmd+Q on macOS.
    fn is_quit_key(&self, event: &WindowEvent) -> bool {
        let (WindowEvent::KeyboardInput { event, .. }, Some(Ok(window))) = (event, &self.window) else { return false };
        let is_q = event.state.is_pressed() && !event.repeat && event.logical_key == "q";
        cfg!(target_os = "macos") && is_q && window.devices.modifiers.super_key()
    }
}

impl ApplicationHandler for Handler<'_> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.window.get_or_insert_with(|| GameWindow::open(events, self.app, &mut self.play));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let event = if self.is_quit_key(&event) { WindowEvent::CloseRequested } else { event };
        match (event, &mut self.window) {
            (WindowEvent::CloseRequested, _) if !self.play.editor.lets_window_close(self.play.session) => {}
            (WindowEvent::CloseRequested | WindowEvent::Destroyed, _) => {
                self.app.was_window_closed = true;
                events.exit();
            }
            (event, Some(Ok(window))) if !events.exiting() => {
                window.hear(&event, &mut self.play);
                // While a window is being resized, Windows runs a loop of its own that sends only these.
                if cfg!(windows) && event == WindowEvent::RedrawRequested {
                    self.about_to_wait(events);
                }
            }
            _ => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let (DeviceEvent::MouseMotion { delta }, Some(Ok(window))) = (event, &mut self.window) {
            window.devices.hear_motion(delta, &mut self.play.collector);
        }
    }

    /// On macOS, logging out and the Dock's Quit end the process right after this, and `run_app` never returns.
    fn exiting(&mut self, events: &ActiveEventLoop) {
        let is_own_exit = events.exiting();
        if !is_own_exit {
            self.play.editor.finish(self.play.session);
            self.play.session.finish(Ending::Closed);
            if self.play.session.has_failed() {
                std::process::exit(1);
            }
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.play.editor.intercept_quit(self.play.session);
        match &mut self.window {
            Some(Ok(window)) if !self.play.is_over() && !events.exiting() => {
                let wake = window.advance(&mut self.play);
                events.set_control_flow(ControlFlow::WaitUntil(wake));
            }
            Some(_) => events.exit(),
            None => {}
        }
    }
}
