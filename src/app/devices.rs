//! Turns winit's keyboard, mouse, touch and window events into calls on the `Collector`.

use glam::{UVec2, Vec2};
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::ModifiersState;

use super::collector::Collector;
use super::keys;
use crate::input::Button;
use crate::ui::{Gui, KeyPress};

/// How far a touchpad scrolls for one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 60.0;
/// A locked pointer moves as if on a screen this many pixels high, so that mouse look is as fast in any window.
const MOUSE_LOOK_HEIGHT: f32 = 720.0;

/// The state of the window and its devices that is needed to interpret their events.
pub struct Devices {
    /// The window's size in physical pixels, which are also the unit of the pointer's position at any scale factor.
    pub size: [u32; 2],
    pub has_focus: bool,
    pub modifiers: ModifiersState,
    /// The id of the finger that acts as the mouse. Other fingers are ignored until it lifts.
    mouse_finger: Option<u64>,
    /// Whether the system reports each movement of a grabbed mouse twice, as X11 does.
    pub echoes_motion: bool,
    /// The last movement, while its second report is still to come.
    expected_echo: Option<(f64, f64)>,
}

impl Devices {
    pub fn new(size: [u32; 2]) -> Self {
        Self {
            size,
            // A display with no window manager never gives the focus, so it is assumed until it is lost.
            has_focus: true,
            modifiers: ModifiersState::empty(),
            mouse_finger: None,
            echoes_motion: false,
            expected_echo: None,
        }
    }

    /// Handles the mouse's raw movement, which is reported even while the pointer is locked.
    pub fn handle_mouse_motion(&mut self, pixels: (f64, f64), collector: &mut Collector) {
        let is_echo = self.expected_echo.take() == Some(pixels);
        if is_echo {
            return;
        }
        if self.echoes_motion {
            self.expected_echo = Some(pixels);
        }
        // This cancels the window's height out of the fractions, and leaves `MOUSE_LOOK_HEIGHT` in its place.
        let scale = self.size[1] as f32 / MOUSE_LOOK_HEIGHT;
        collector.move_mouse(self.to_window_fractions(pixels.into()) * scale);
    }

    /// Handles one of the window's events. Keys and buttons that games have no name for are ignored.
    pub fn handle_window_event(&mut self, event: &WindowEvent, collector: &mut Collector, gui: &mut Gui) {
        match event {
            WindowEvent::Resized(size) => {
                self.size = [size.width, size.height];
                collector.resize(self.size);
            }
            WindowEvent::Focused(true) => self.has_focus = true,
            WindowEvent::Focused(false) => {
                self.has_focus = false;
                collector.release_all(gui, |_| true);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // A synthetic press is of a key that went down in another window, such as the Tab of Alt+Tab.
            WindowEvent::KeyboardInput { event, is_synthetic: true, .. } if event.state.is_pressed() => {}
            WindowEvent::KeyboardInput { event, .. } => self.handle_key(event, collector, gui),
            WindowEvent::CursorMoved { position, .. } => {
                collector.move_pointer(gui, self.to_window_fractions(*position));
            }
            WindowEvent::CursorLeft { .. } => gui.move_pointer(None),
            WindowEvent::MouseInput { state, button, .. } => {
                let Some(button) = keys::mouse_button(*button) else { return };
                if state.is_pressed() {
                    collector.press_pointer(gui, button);
                } else {
                    collector.release(gui, button);
                }
            }
            WindowEvent::MouseWheel { delta, .. } => collector.turn_wheel(gui, wheel_notches(*delta)),
            WindowEvent::Touch(touch) => self.handle_touch(touch, collector, gui),
            _ => {}
        }
    }

    fn handle_key(&self, event: &KeyEvent, collector: &mut Collector, gui: &mut Gui) {
        let Some(button) = keys::key_button(event.physical_key) else { return };
        if event.state.is_pressed() {
            let press = KeyPress { shift: self.modifiers.shift_key(), repeat: event.repeat };
            collector.press_key(gui, button, press);
        } else {
            collector.release(gui, button);
        }
    }

    /// Treats the first finger on the screen as the mouse with its left button.
    fn handle_touch(&mut self, touch: &Touch, collector: &mut Collector, gui: &mut Gui) {
        let mouse_finger = *self.mouse_finger.get_or_insert(touch.id);
        if touch.id != mouse_finger {
            return;
        }

        collector.move_pointer(gui, self.to_window_fractions(touch.location));
        match touch.phase {
            TouchPhase::Started => collector.press_pointer(gui, Button::MOUSE_LEFT),
            TouchPhase::Moved => {}
            TouchPhase::Ended | TouchPhase::Cancelled => {
                if touch.phase == TouchPhase::Cancelled {
                    gui.cancel_pointer();
                }
                collector.release(gui, Button::MOUSE_LEFT);
                self.mouse_finger = None;
            }
        }
    }

    fn to_window_fractions(&self, pixels: PhysicalPosition<f64>) -> Vec2 {
        // A minimized window can have a size of zero.
        let window_size = UVec2::from(self.size).as_vec2().max(Vec2::ONE);
        Vec2::new(pixels.x as f32, pixels.y as f32) / window_size
    }
}

/// Returns the vertical part of a scroll, in notches of a wheel.
fn wheel_notches(delta: MouseScrollDelta) -> f32 {
    match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines,
        MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
    }
}
