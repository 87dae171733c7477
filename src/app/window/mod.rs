//! The game's window, with the GPU, the gamepads and the sound that go with it.
//!
//! The event loop passes it each event, and then calls `advance`, which runs the ticks that are due and draws if
//! anything has changed. `events` handles the events, and `settings` applies the title, fullscreen and pointer lock.
//!
//! A run is either *in real time*, with ticks that follow the wall clock, or *of fixed length*, as with `--ticks`,
//! which runs one tick in each frame as fast as it can.

mod events;
mod settings;

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::PresentMode;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::Window;

use super::App;
use super::canvas::{self, Canvas};
use super::clock::{BLEND_AT_LAST_TICK, Clock, TICK};
use super::devices::Devices;
use super::display::Display;
use super::pads::Pads;
use super::play::Play;
use super::swapchain::Swapchain;
use crate::audio::Audio;
use crate::base::{Diagnostic, Result};
use crate::render::Gpu;
use crate::runtime::Session;

/// The smallest window that a mod can ask for.
const SMALLEST_FOR_MODS: LogicalSize<u32> = LogicalSize::new(480, 320);
/// The time between attempts to replace a lost GPU. A driver takes some seconds to come back.
const GPU_RETRY_INTERVAL: Duration = Duration::from_secs(1);
/// The longest wait for the GPU to finish its work when the window closes.
const GPU_IDLE_TIMEOUT: Duration = Duration::from_secs(5);
/// The shortest time between frames, as a fraction of the monitor's refresh interval. Normally vsync sets the pace.
/// This limit only prevents a busy loop with a driver that ignores vsync.
const MIN_FRAME_FRACTION: f32 = 0.9;
/// How long a frame that is due waits for Wayland's frame callback. After that its ticks run, and nothing is drawn.
const FRAME_CALLBACK_TIMEOUT: Duration = Duration::from_millis(40);

/// An open window that shows a `Play`.
pub struct GameWindow {
    window: Arc<Window>,
    swapchain: Swapchain<Display>,
    canvas: Canvas,
    /// It gathers winit's events for egui's next pass.
    egui: egui_winit::State,
    pub devices: Devices,
    /// The gamepads, which are started after the first frame so that they do not delay it.
    pads: Option<Pads>,
    audio: Audio,
    clock: Clock,
    /// The earliest time for the next frame.
    next_frame: Instant,
    /// The time between two refreshes of the window's monitor.
    refresh_interval: Duration,
    /// Whether the window is minimized or fully covered.
    is_hidden: bool,
    /// Whether a Wayland compositor has yet to ask for the next frame. It never asks for one of a window that it does
    /// not show, and presenting one before then would block the whole loop.
    awaits_frame_callback: bool,
    /// The title that the window was last given.
    title: String,
    /// Whether the game last asked for fullscreen. F11 may have overruled it since.
    game_wants_fullscreen: bool,
}

impl GameWindow {
    pub fn open(event_loop: &ActiveEventLoop, app: &mut App, play: &mut Play) -> Result<Self> {
        let window = Arc::new(create_window(event_loop, app.options.size, play)?);
        let devices = Devices::new(window.inner_size().into());
        play.collector.resize(devices.size);

        let early_gpu = app.take_gpu().ok();
        // A run of fixed length goes as fast as it can, so it does not wait for vsync.
        let present_mode = if play.is_real_time() { PresentMode::Fifo } else { PresentMode::AutoNoVsync };
        let display = Display::new(window.clone(), early_gpu, event_loop.owned_display_handle(), present_mode)?;

        Ok(Self {
            egui: new_egui_state(&window, &display, play),
            refresh_interval: refresh_interval_of(&window),
            window,
            canvas: Canvas::new(display.format),
            swapchain: Swapchain::new(display),
            devices,
            pads: None,
            audio: Audio::default(),
            clock: Clock::new(Instant::now()),
            next_frame: Instant::now(),
            is_hidden: false,
            awaits_frame_callback: false,
            title: settings::window_title(play),
            game_wants_fullscreen: play.session.manifest().window.fullscreen,
        })
    }

    /// Runs a frame, if one is due. Returns when to call it again.
    pub fn advance(&mut self, play: &mut Play) -> Instant {
        let now = Instant::now();
        if now >= self.wake_time() {
            self.run_frame(play, now);
        }
        self.wake_time()
    }

    /// Returns when the next frame is due, unless an event comes first.
    fn wake_time(&self) -> Instant {
        if self.awaits_frame_callback { self.next_frame + FRAME_CALLBACK_TIMEOUT } else { self.next_frame }
    }

    /// Runs the ticks that are due, plays their sounds, draws if anything has changed, and sets `next_frame`.
    fn run_frame(&mut self, play: &mut Play, now: Instant) {
        if self.gpu().is_lost()
            && let Err(problem) = self.replace_gpu(play)
        {
            // The game is paused until the driver is back.
            eprintln!("{problem}");
            self.next_frame = now + GPU_RETRY_INTERVAL;
            return;
        }

        if let Some(pads) = &self.pads {
            pads.deliver(&mut play.collector, &mut play.gui, self.devices.has_focus);
        }
        let blend = self.run_due_ticks(play, now);

        play.needs_drawing |= play.editor.needs_repaint();
        if play.may_have_changed() {
            play.capture_frame(blend);
        }
        self.audio.play(play.session.take_sounds(), &play.frame().view, &play.session.assets());

        let is_out_of_date = play.needs_drawing || play.gui.needs_repaint();
        let has_drawn = is_out_of_date && self.draw(play, blend);
        self.apply_settings(play);

        // In a run of fixed length, `next_frame` stays in the past, so the next frame follows at once.
        if play.is_real_time() {
            self.pads.get_or_insert_with(Pads::start);

            // While the picture moves, frames follow the monitor. A still game only needs to wake for its next tick.
            let is_animating = has_drawn || (play.session.is_in_motion() && !self.is_hidden);
            self.next_frame = if is_animating { now + self.min_frame_time() } else { self.clock.next_tick() };
        }
    }

    /// Runs the ticks that are due at `now`, and returns the blend to draw them with. A run of fixed length has one
    /// tick in each frame, and takes no edits.
    fn run_due_ticks(&mut self, play: &mut Play, now: Instant) -> f32 {
        if !play.is_real_time() {
            play.editor.update(play.session);
            play.tick();
            return BLEND_AT_LAST_TICK;
        }

        let due_ticks = self.clock.advance(now);
        play.apply_edits();
        play.editor.update(play.session);
        play.run_ticks(due_ticks);
        play.show_stop();
        self.clock.blend()
    }

    /// Returns the shortest time between two frames. Even on a slow monitor, it is shorter than a tick.
    fn min_frame_time(&self) -> Duration {
        self.refresh_interval.min(TICK).mul_f32(MIN_FRAME_FRACTION)
    }

    fn gpu(&self) -> &Gpu {
        &self.swapchain.surface.gpu
    }

    /// Opens a new GPU in place of one that was lost, and replaces everything that had resources on the old one.
    fn replace_gpu(&mut self, play: &mut Play) -> Result<()> {
        let display = self.swapchain.surface.reopen()?;
        play.reset_gui();
        self.egui = new_egui_state(&self.window, &display, play);
        self.canvas = Canvas::new(display.format);
        self.swapchain = Swapchain::new(display);
        self.awaits_frame_callback = false;
        Ok(())
    }

    /// Runs one pass of egui, which handles the events gathered since the last and lays out the UI and the overlay.
    fn run_ui_pass(&mut self, play: &mut Play) {
        let input = self.egui.take_egui_input(&self.window);
        let output = play.gui.run_pass(input, |ui| play.editor.show(ui, play.session));
        self.egui.handle_platform_output(&self.window, output);
    }

    /// Draws and presents the latest frame. Returns `false` if the window has no image to draw into at the moment.
    fn draw(&mut self, play: &mut Play, blend: f32) -> bool {
        if self.is_hidden || self.awaits_frame_callback {
            return false;
        }
        let Some(image) = self.swapchain.next_image(self.devices.size) else { return false };

        play.needs_drawing = false;
        play.collector.blend = blend;
        self.run_ui_pass(play);

        let display = &self.swapchain.surface;
        let descriptor = wgpu::TextureViewDescriptor { format: Some(display.format), ..Default::default() };
        let target = image.texture.create_view(&descriptor);
        self.canvas.draw(&display.gpu, &target, play);

        if play.is_real_time() && is_on_wayland(&self.window) {
            self.request_frame_callback();
        }
        self.gpu().queue.present(image);
        true
    }

    /// Asks the compositor to say when it wants the frame after this one, which winit then reports as
    /// `RedrawRequested`. Call it just before presenting.
    fn request_frame_callback(&mut self) {
        self.window.pre_present_notify();
        self.window.request_redraw();
        self.awaits_frame_callback = true;
    }

    /// Finishes the editor and the sound, and saves a screenshot if a path is given. The process must end soon after.
    pub fn close(mut self, play: &mut Play, screenshot_path: Option<&Path>) -> Result<()> {
        play.editor.finish(play.session);
        let screenshot_result = match screenshot_path {
            Some(path) => self.save_screenshot(play, path),
            None => Ok(()),
        };
        self.audio.finish();

        // The system frees all this faster than dropping it would, but the driver must be idle when the process ends.
        self.wait_for_gpu();
        std::mem::forget(self);
        screenshot_result
    }

    fn save_screenshot(&self, play: &mut Play, path: &Path) -> Result<()> {
        // A minimized window can have a size of zero.
        let [width, height] = self.devices.size;
        canvas::screenshot(self.gpu(), play, [width.max(1), height.max(1)], path)
    }

    /// Waits until the GPU has done all its work, or the wait times out.
    fn wait_for_gpu(&self) {
        if !self.gpu().is_lost() {
            let wait = wgpu::PollType::Wait { submission_index: None, timeout: Some(GPU_IDLE_TIMEOUT) };
            _ = self.gpu().device.poll(wait);
        }
    }
}

/// Creates the window that the manifest describes. A size from the command line, in pixels, overrules both its size and
/// its fullscreen.
fn create_window(event_loop: &ActiveEventLoop, size_override: Option<[u32; 2]>, play: &Play) -> Result<Window> {
    let wanted = &play.session.manifest().window;
    let size: Size = match size_override {
        Some(pixels) => PhysicalSize::<u32>::from(pixels).into(),
        None => usable_size(event_loop, play.session).into(),
    };
    let is_fullscreen = wanted.fullscreen && size_override.is_none();

    let attributes = Window::default_attributes()
        .with_title(settings::window_title(play))
        .with_inner_size(size)
        .with_fullscreen(is_fullscreen.then_some(settings::FULLSCREEN));
    event_loop.create_window(attributes).map_err(|cause| {
        Diagnostic::new(format!("cannot open a window: {cause}")).help("try a smaller --size, or --headless")
    })
}

/// Returns the window size that the manifest asks for. A size from a mod is clamped between `SMALLEST_FOR_MODS` and the
/// monitor's size, so that the player can still read the offer to switch that mod off.
fn usable_size(event_loop: &ActiveEventLoop, session: &Session) -> LogicalSize<u32> {
    let wanted = &session.manifest().window;
    let own = session.own_manifest().window;
    let mut size = LogicalSize::new(wanted.width, wanted.height);
    if size == LogicalSize::new(own.width, own.height) {
        return size;
    }
    if let Some(monitor) = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next()) {
        let largest: LogicalSize<u32> = monitor.size().to_logical(monitor.scale_factor());
        size = LogicalSize::new(size.width.min(largest.width), size.height.min(largest.height));
    }
    LogicalSize::new(size.width.max(SMALLEST_FOR_MODS.width), size.height.max(SMALLEST_FOR_MODS.height))
}

fn new_egui_state(window: &Window, display: &Display, play: &Play) -> egui_winit::State {
    let context = play.gui.context().clone();
    let max_texture_side = display.gpu.device.limits().max_texture_dimension_2d as usize;
    egui_winit::State::new(context, egui::ViewportId::ROOT, window, None, None, Some(max_texture_side))
}

/// Returns the time between two refreshes of the window's monitor, or one tick if that is not known.
fn refresh_interval_of(window: &Window) -> Duration {
    let rate = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    match rate {
        Some(millihertz) if millihertz > 0 => Duration::from_secs(1000) / millihertz,
        _ => TICK,
    }
}

fn is_on_wayland(window: &Window) -> bool {
    let Ok(handle) = window.window_handle() else { return false };
    matches!(handle.as_raw(), RawWindowHandle::Wayland(_))
}
