//! The game's window: one `advance` runs the ticks that are due, and draws if anything changed.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::event_loop::ActiveEventLoop;
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Fullscreen, Window};

use super::App;
use super::canvas::{self, Canvas};
use super::clock::{Clock, TICK};
use super::devices::Devices;
use super::display::Display;
use super::pads::Pads;
use super::play::Play;
use super::swapchain::Swapchain;
use crate::audio::Audio;
use crate::base::{Diagnostic, Result};

/// Events that may wait for egui's next pass while the screen is still.
const BACKLOG: usize = 64;

pub struct GameWindow {
    window: Arc<Window>,
    swapchain: Swapchain<Display>,
    canvas: Canvas,
    egui: egui_winit::State,
    pub devices: Devices,
    /// Started after the first frame.
    pads: Option<Pads>,
    audio: Audio,
    clock: Clock,
    next_frame: Instant,
    /// Between two refreshes of the window's monitor.
    refresh: Duration,
    is_hidden: bool,
    title: String,
    /// What the game last asked for. F11 may have overruled it since.
    wants_fullscreen: bool,
}

impl GameWindow {
    pub fn open(events: &ActiveEventLoop, app: &mut App, play: &mut Play) -> Result<Self> {
        let (wanted, title) = (&play.session.manifest().window, title_of(play));
        let size: Size = match app.options.size {
            Some(pixels) => PhysicalSize::<u32>::from(pixels).into(),
            None => LogicalSize::new(wanted.width, wanted.height).into(),
        };
        let fullscreen = (wanted.fullscreen && app.options.size.is_none()).then_some(Fullscreen::Borderless(None));
        let attributes =
            Window::default_attributes().with_title(&title).with_inner_size(size).with_fullscreen(fullscreen);
        let window = Arc::new(events.create_window(attributes).map_err(|cause| {
            Diagnostic::new(format!("cannot open a window: {cause}")).help("try a smaller --size, or --headless")
        })?);
        let devices = Devices::new(window.inner_size().into());
        play.collector.resize(devices.size);
        let display =
            Display::new(window.clone(), app.take_gpu().ok(), events.owned_display_handle(), play.is_timed())?;
        let egui = egui_for(&window, &display, play);
        Ok(Self {
            refresh: refresh_of(&window),
            window,
            canvas: Canvas::new(display.format),
            swapchain: Swapchain::new(display),
            egui,
            devices,
            pads: None,
            audio: Audio::default(),
            clock: Clock::starting(Instant::now()),
            next_frame: Instant::now(),
            is_hidden: false,
            title,
            wants_fullscreen: wanted.fullscreen,
        })
    }

    pub fn hear(&mut self, event: &WindowEvent, play: &mut Play) {
        if self.is_own_key(event, play) {
            return;
        }
        let is_press = matches!(event, WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed());
        let is_shortcut = self.devices.modifiers.control_key() || self.devices.modifiers.super_key();
        if !(is_press && play.editor.takes_key(is_shortcut)) {
            self.devices.hear(event, &mut play.collector, &mut play.gui);
        }
        play.needs_drawing |= play.editor.is_visible();
        _ = self.egui.on_window_event(&self.window, event);
        match event {
            WindowEvent::RedrawRequested | WindowEvent::Resized(_) => play.needs_drawing = true,
            WindowEvent::Occluded(is_hidden) => (self.is_hidden, play.needs_drawing) = (*is_hidden, true),
            WindowEvent::Moved(_) | WindowEvent::ScaleFactorChanged { .. } => self.refresh = refresh_of(&self.window),
            // A text field must get its letters before the next key or click moves the focus.
            WindowEvent::KeyboardInput { .. } | WindowEvent::MouseInput { .. } | WindowEvent::Ime(_) => self.pass(play),
            _ if self.egui.egui_input().events.len() > BACKLOG || play.gui.is_typing() => self.pass(play),
            _ => {}
        }
    }

    /// Acts on the keys that belong to the runtime.
    fn is_own_key(&mut self, event: &WindowEvent, play: &mut Play) -> bool {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return false };
        let KeyEvent { physical_key: PhysicalKey::Code(code), state: ElementState::Pressed, repeat: false, .. } = event
        else {
            return false;
        };
        match code {
            KeyCode::F1 if self.devices.modifiers.shift_key() => {
                if play.editor.is_open() {
                    play.editor.toggle(play.session, play.gui.context().content_rect());
                }
                play.open_screens();
            }
            KeyCode::F5 if play.has_screens_open() => {}
            KeyCode::F5 if play.session.notice().is_some() || play.session.is_halted() => play.session.apply_pending(),
            KeyCode::F1 => {
                play.editor.toggle(play.session, play.gui.context().content_rect());
                play.needs_drawing = true;
            }
            KeyCode::F2 if play.editor.is_open() => {
                play.editor.toggle_playing();
                play.needs_drawing = true;
            }
            KeyCode::F11 => {
                self.window.set_fullscreen(self.window.fullscreen().xor(Some(Fullscreen::Borderless(None))))
            }
            _ => return false,
        }
        true
    }

    /// Returns when to call it again.
    pub fn advance(&mut self, play: &mut Play) -> Instant {
        let now = Instant::now();
        if now < self.next_frame {
            return self.next_frame;
        }
        if self.swapchain.surface.gpu.is_lost() && self.replace_gpu(play).is_err() {
            // A driver takes some seconds to come back, and the game waits for it.
            self.next_frame = now + Duration::from_secs(1);
            return self.next_frame;
        }
        if let Some(pads) = &self.pads {
            pads.deliver(&mut play.collector, &mut play.gui, self.devices.has_focus);
        }
        let (ticks, blend) = if play.is_timed() { (self.clock.advance(now), self.clock.blend()) } else { (1, 1.0) };
        if play.is_timed() {
            play.follow_edits();
        }
        play.editor.update(play.session);
        play.run_ticks(ticks);
        play.needs_drawing |= play.editor.needs_repaint();
        if play.may_have_changed() {
            play.look(blend);
        }
        self.audio.play(play.session.take_sounds(), &play.frame().view, &play.session.assets());
        let drew = (play.needs_drawing || play.gui.has_changed()) && self.draw(play, blend);
        self.follow_game(play);
        if play.is_timed() {
            self.pads.get_or_insert_with(Pads::start);
            // Waiting for the monitor sets the pace. This only keeps a driver that does not wait from spinning.
            let goes_on = drew || (play.session.is_in_motion() && !self.is_hidden);
            self.next_frame = if goes_on { now + self.refresh.min(TICK).mul_f32(0.9) } else { self.clock.next_tick() };
        }
        self.next_frame
    }

    fn replace_gpu(&mut self, play: &mut Play) -> Result<()> {
        let display = self.swapchain.surface.reopen().inspect_err(|problem| eprintln!("{problem}"))?;
        play.renew_gui();
        (self.egui, self.canvas) = (egui_for(&self.window, &display, play), Canvas::new(display.format));
        self.swapchain = Swapchain::new(display);
        Ok(())
    }

    fn pass(&mut self, play: &mut Play) {
        let output = play.gui.pass(self.egui.take_egui_input(&self.window), |ui| play.editor.show(ui, play.session));
        self.egui.handle_platform_output(&self.window, output);
    }

    /// Returns whether there was something to draw into.
    fn draw(&mut self, play: &mut Play, blend: f32) -> bool {
        let size = if self.is_hidden { [0, 0] } else { self.devices.size };
        let Some(image) = self.swapchain.next(size) else { return false };
        (play.needs_drawing, play.collector.blend) = (false, blend);
        self.pass(play);
        let Display { gpu, format, .. } = &self.swapchain.surface;
        let target =
            image.texture.create_view(&wgpu::TextureViewDescriptor { format: Some(*format), ..Default::default() });
        self.canvas.draw(gpu, &target, play);
        gpu.queue.present(image);
        true
    }

    /// Gives the window the title, the size and the pointer that the game asks for.
    fn follow_game(&mut self, play: &mut Play) {
        if self.title != title_of(play) {
            self.title = title_of(play);
            self.window.set_title(&self.title);
        }
        if self.wants_fullscreen != play.session.wants_fullscreen() {
            self.wants_fullscreen = play.session.wants_fullscreen();
            self.window.set_fullscreen(self.wants_fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        let is_playing = self.devices.has_focus && !play.gui.has_modal();
        self.lock_pointer(play, is_playing && !play.editor.needs_pointer() && play.session.wants_pointer_locked());
    }

    fn lock_pointer(&mut self, play: &mut Play, locks: bool) {
        if locks != play.collector.is_locked {
            // Each system has one of the two ways. A grab that fails is tried again on the next frame.
            let modes =
                if locks { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
            let is_done = modes.into_iter().any(|mode| self.window.set_cursor_grab(mode).is_ok());
            play.collector.lock_pointer(&mut play.gui, locks && is_done);
            let handle = self.window.window_handle().map(|handle| handle.as_raw());
            self.devices.echoes_motion = matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)));
            self.window.set_cursor_visible(!play.collector.is_locked);
        }
    }

    pub fn close(mut self, play: &mut Play, screenshot: Option<&Path>) -> Result<()> {
        play.editor.finish(play.session);
        let gpu = &self.swapchain.surface.gpu;
        let size = self.devices.size.map(|side| side.max(1));
        let saved = screenshot.map_or(Ok(()), |path| canvas::screenshot(gpu, play, size, path));
        self.audio.finish();
        // The process is about to end, and the system frees all this faster. A driver must be at rest by then.
        if !gpu.is_lost() {
            _ = gpu.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(Duration::from_secs(5)) });
        }
        std::mem::forget(self);
        saved
    }
}

fn egui_for(window: &Window, display: &Display, play: &Play) -> egui_winit::State {
    let largest = Some(display.gpu.device.limits().max_texture_dimension_2d as usize);
    egui_winit::State::new(play.gui.context().clone(), egui::ViewportId::ROOT, window, None, None, largest)
}

fn title_of(play: &Play) -> String {
    let manifest = play.session.manifest();
    let title = manifest.title.as_deref().unwrap_or("Coracle");
    if play.editor.authoring.has_unsaved_edits() { format!("{title} (unsaved edits)") } else { title.into() }
}

fn refresh_of(window: &Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    millihertz.filter(|rate| *rate > 0).map_or(TICK, |rate| Duration::from_secs(1000) / rate)
}
