//! Turns a window's events into calls on the collector.

use glam::Vec2;
use winit::dpi::PhysicalPosition;
use winit::event::{KeyEvent, MouseScrollDelta, Touch, TouchPhase, WindowEvent};
use winit::keyboard::ModifiersState;

use super::collector::Collector;
use super::keys;
use crate::input::Button;
use crate::ui::{Gui, Stroke};

/// What a touchpad scrolls for one notch of a wheel.
const NOTCH_PIXELS: f32 = 60.0;
/// A locked pointer moves as if on a screen this many pixels high, so that mouse look is as fast in any window.
const LOOK_HEIGHT: f32 = 720.0;

pub struct Devices {
    /// The window's, in pixels, which is also the unit of the pointer's position at any scale factor.
    pub size: [u32; 2],
    pub has_focus: bool,
    pub modifiers: ModifiersState,
    /// The finger that acts as the mouse.
    finger: Option<u64>,
    /// X11 reports each movement of a grabbed mouse twice.
    pub echoes_motion: bool,
    unechoed: Option<(f64, f64)>,
}

impl Devices {
    pub fn new(size: [u32; 2]) -> Self {
        // A display with no window manager never gives the focus, so it is assumed until it is lost.
        Self {
            size,
            has_focus: true,
            modifiers: ModifiersState::empty(),
            finger: None,
            echoes_motion: false,
            unechoed: None,
        }
    }

    pub fn hear_motion(&mut self, pixels: (f64, f64), collector: &mut Collector) {
        if self.unechoed.take() != Some(pixels) {
            self.unechoed = self.echoes_motion.then_some(pixels);
            let windows_high = self.size[1] as f32 / LOOK_HEIGHT;
            collector.move_mouse(self.fraction(pixels.into()) * windows_high);
        }
    }

    fn fraction(&self, pixels: PhysicalPosition<f64>) -> Vec2 {
        Vec2::new(pixels.x as f32, pixels.y as f32) / glam::UVec2::from(self.size).as_vec2().max(Vec2::ONE)
    }

    pub fn hear(&mut self, event: &WindowEvent, collector: &mut Collector, gui: &mut Gui) -> Option<()> {
        match *event {
            WindowEvent::Resized(size) => {
                self.size = size.into();
                collector.resize(self.size);
            }
            WindowEvent::Focused(true) => self.has_focus = true,
            WindowEvent::Focused(false) => {
                self.has_focus = false;
                collector.release_all(gui, |_| true);
            }
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            // A synthetic press is of a key that went down in another window, such as the Tab of Alt+Tab.
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key, state, repeat, .. }, is_synthetic, ..
            } => {
                let button = keys::key(physical_key)?;
                if !state.is_pressed() {
                    collector.release(gui, button);
                } else if !is_synthetic {
                    collector.press_key(gui, button, Stroke { shift: self.modifiers.shift_key(), repeat });
                }
            }
            WindowEvent::CursorMoved { position, .. } => collector.move_pointer(gui, self.fraction(position)),
            WindowEvent::CursorLeft { .. } => gui.move_pointer(None),
            WindowEvent::MouseInput { state, button, .. } if state.is_pressed() => {
                collector.press_pointer(gui, keys::mouse(button)?);
            }
            WindowEvent::MouseInput { button, .. } => collector.release(gui, keys::mouse(button)?),
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                collector.turn_wheel(gui, lines);
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::PixelDelta(pixels), .. } => {
                collector.turn_wheel(gui, pixels.y as f32 / NOTCH_PIXELS);
            }
            WindowEvent::Touch(Touch { id, phase, location, .. }) if *self.finger.get_or_insert(id) == id => {
                collector.move_pointer(gui, self.fraction(location));
                match phase {
                    TouchPhase::Started => collector.press_pointer(gui, Button::MOUSE_LEFT),
                    TouchPhase::Moved => {}
                    TouchPhase::Ended | TouchPhase::Cancelled => {
                        if phase == TouchPhase::Cancelled {
                            gui.cancel_pointer();
                        }
                        collector.release(gui, Button::MOUSE_LEFT);
                        self.finger = None;
                    }
                }
            }
            _ => {}
        }
        Some(())
    }
}
