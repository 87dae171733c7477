//! The main loop of a run in a window. It connects to the window system, hands winit's events to the `GameWindow`, and
//! decides when the run ends.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::play::Play;
use super::window::GameWindow;
use super::{App, shutdown, write_to_terminal};
use crate::base::{Diagnostic, Result};
use crate::editor::{Editor, RunKind};
use crate::runtime::{Ending, Message, Session};

/// Opens the window, and plays until the run is over or the window is closed.
pub fn run(app: &mut App, session: &mut Session) -> Result<()> {
    let event_loop = connect()?;
    let display = event_loop.owned_display_handle();
    shutdown::survive_loss_of_display(&display);

    let play = RefCell::new(new_play(app, session));
    let mut handler = Handler { app, play: &play, window: WindowState::NotYetOpened };
    let on_display_lost = || exit_without_display(&play);
    let run_loop = AssertUnwindSafe(|| event_loop.run_app(&mut handler));
    let outcome = shutdown::with_display_loss_callback(&on_display_lost, || catch_unwind(run_loop));

    // Once the X server is gone, winit and the GPU driver can panic. So a panic in the loop is ignored, and the window
    // is leaked so that its destructors do not run.
    if shutdown::is_display_lost(&display) {
        std::mem::forget(handler.window);
        finish_as_closed(&mut play.borrow_mut());
        return Err(display_lost());
    }
    let loop_result = match outcome {
        Ok(loop_result) => loop_result,
        Err(panic) => resume_unwind(panic),
    };

    handler.close_window()?;
    loop_result.map_err(|_| display_lost())
}

/// Prepares a `Play` with the editor and the screens, which only a run in a window has.
fn new_play<'a>(app: &mut App, session: &'a mut Session) -> Play<'a> {
    let run_kind = match app.options.ticks {
        Some(_) => RunKind::FixedLength,
        None if session.is_replay() => RunKind::Replay,
        None => RunKind::Interactive,
    };
    let mut play = Play::new(session, app.options.ticks);
    play.editor = Editor::for_window(run_kind);
    play.mod_folder = app.mod_folder.take();
    play
}

/// Keeps the unsaved edits, runs `on_destroy` and writes the save, all without using the window.
fn finish_as_closed(play: &mut Play) {
    play.editor.finish(play.session);
    play.session.finish(Ending::Closed);
}

/// Saves and exits from inside the Xlib call that has found the X server gone, because that call may crash if it goes
/// on. If a frame is under way, this does nothing, and the run ends after the frame.
fn exit_without_display(play: &RefCell<Play>) {
    let Ok(mut play) = play.try_borrow_mut() else { return };
    finish_as_closed(&mut play);
    write_to_terminal(Message::Problem(&display_lost()));
    std::process::exit(1);
}

fn display_lost() -> Diagnostic {
    Diagnostic::new("the connection to the display was lost")
}

/// Connects to the window system.
fn connect() -> Result<EventLoop<()>> {
    // winit panics when a library that it loads by name is missing. That panic is caught, and not printed.
    let panic_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| {}));
    let outcome = catch_unwind(|| {
        let mut builder = EventLoop::builder();
        // The default menu's Quit ends the process at once, without asking about unsaved edits.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
        builder.build()
    });
    std::panic::set_hook(panic_hook);

    match outcome {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(_)) | Err(_) => Err(no_display()),
    }
}

/// Returns the error for a window system that cannot be reached, with help that fits the environment.
fn no_display() -> Diagnostic {
    let remedy = if is_variable_set("DISPLAY") || is_variable_set("WAYLAND_DISPLAY") {
        "check that DISPLAY or WAYLAND_DISPLAY is right and that X11's libraries are there \
         (`sudo apt install libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1`)"
    } else {
        "run it on a desktop, with DISPLAY or WAYLAND_DISPLAY set"
    };
    Diagnostic::new("there is no display to open a window on").help(format!("{remedy}, or play with --headless"))
}

fn is_variable_set(name: &str) -> bool {
    std::env::var(name).is_ok_and(|value| !value.is_empty())
}

/// Whether the game's window has been opened. winit lets a window be opened only from inside the running loop.
enum WindowState {
    NotYetOpened,
    Open(Box<GameWindow>),
    FailedToOpen(Diagnostic),
}

/// Receives winit's callbacks.
struct Handler<'a, 'session> {
    app: &'a mut App,
    /// This is shared with `exit_without_display`.
    play: &'a RefCell<Play<'session>>,
    window: WindowState,
}

impl Handler<'_, '_> {
    /// Closes the window after the loop has ended, or returns the error that kept it from opening.
    fn close_window(self) -> Result<()> {
        let play = &mut *self.play.borrow_mut();
        match self.window {
            WindowState::NotYetOpened => Ok(()),
            WindowState::Open(window) => window.close(play, self.app.options.screenshot.as_deref()),
            WindowState::FailedToOpen(problem) => {
                // A mod's manifest can ask for an impossible window, so tell the player which mods are on.
                play.session.name_the_mods("the window has failed to open");
                Err(problem)
            }
        }
    }

    /// Returns whether the event is Cmd+Q on macOS, which stands in for the Quit of the default menu.
    fn is_quit_shortcut(&self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event: key, .. } = event else { return false };
        let WindowState::Open(window) = &self.window else { return false };
        let is_q_pressed = key.state.is_pressed() && !key.repeat && key.logical_key == "q";
        cfg!(target_os = "macos") && is_q_pressed && window.devices.modifiers.super_key()
    }

    /// Ends the loop because the window has been closed.
    fn exit_as_closed(&mut self, event_loop: &ActiveEventLoop) {
        self.app.was_window_closed = true;
        event_loop.exit();
    }
}

impl ApplicationHandler for Handler<'_, '_> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let WindowState::NotYetOpened = self.window {
            self.window = match GameWindow::open(event_loop, self.app, &mut self.play.borrow_mut()) {
                Ok(window) => WindowState::Open(Box::new(window)),
                Err(problem) => WindowState::FailedToOpen(problem),
            };
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested || self.is_quit_shortcut(&event) {
            // With unsaved edits, the editor asks first.
            let play = &mut *self.play.borrow_mut();
            if play.editor.lets_window_close(play.session) {
                self.exit_as_closed(event_loop);
            }
            return;
        }
        if event == WindowEvent::Destroyed {
            // macOS destroys the window only as the loop ends, for whatever reason. Asking to exit then would make
            // `exiting` take the Dock's Quit for an exit of the game's own, and skip the save.
            if !cfg!(target_os = "macos") {
                self.exit_as_closed(event_loop);
            }
            return;
        }

        let WindowState::Open(window) = &mut self.window else { return };
        if event_loop.exiting() {
            return;
        }
        window.handle_event(&event, &mut self.play.borrow_mut());

        // While a window is being resized, Windows runs a loop of its own that never calls `about_to_wait`.
        if cfg!(windows) && event == WindowEvent::RedrawRequested {
            self.about_to_wait(event_loop);
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        if let DeviceEvent::MouseMotion { delta } = event
            && let WindowState::Open(window) = &mut self.window
        {
            window.devices.handle_mouse_motion(delta, &mut self.play.borrow_mut().collector);
        }
    }

    /// Runs a frame. winit calls this after each batch of events, and when the time that was asked for has come.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let play = &mut *self.play.borrow_mut();
        play.editor.intercept_quit(play.session);
        match &mut self.window {
            WindowState::NotYetOpened => {}
            WindowState::FailedToOpen(_) => event_loop.exit(),
            WindowState::Open(_) if play.is_over() || event_loop.exiting() => event_loop.exit(),
            WindowState::Open(window) => {
                let next_frame = window.advance(play);
                event_loop.set_control_flow(ControlFlow::WaitUntil(next_frame));
            }
        }
    }

    /// Finishes the session if the system is ending the loop. On macOS, logging out and the Dock's Quit end the process
    /// right after this call, so `run_app` never returns.
    fn exiting(&mut self, event_loop: &ActiveEventLoop) {
        let has_handler_asked_to_exit = event_loop.exiting();
        if has_handler_asked_to_exit {
            return;
        }
        let play = &mut *self.play.borrow_mut();
        finish_as_closed(play);
        if play.session.has_failed() {
            std::process::exit(1);
        }
    }
}
