//! Maps winit's keys and mouse buttons to the `Button`s that games know.
//!
//! A key is known by its position, so that WASD is one shape on every layout.

use winit::event::MouseButton;
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::input::Button;

/// Returns the button for a key, or `None` if games have no name for it.
pub fn key_button(key: PhysicalKey) -> Option<Button> {
    let PhysicalKey::Code(code) = key else { return None };
    let name = match code {
        KeyCode::ShiftLeft => "left_shift",
        KeyCode::ShiftRight => "right_shift",
        KeyCode::ControlLeft => "left_ctrl",
        KeyCode::ControlRight => "right_ctrl",
        KeyCode::AltLeft => "left_alt",
        KeyCode::AltRight => "right_alt",
        KeyCode::BracketLeft => "left_bracket",
        KeyCode::BracketRight => "right_bracket",
        KeyCode::Equal => "equals",
        _ => return button_from_web_name(&format!("{code:?}")),
    };
    Button::named(name)
}

/// Finds a button by the web's name for its key, which is also the name of its `KeyCode`. `KeyW` is `w`, `ArrowUp` is
/// `up`, and `PageDown` is `page_down`.
fn button_from_web_name(web_name: &str) -> Option<Button> {
    const PREFIXES: [&str; 3] = ["Key", "Digit", "Arrow"];
    let unprefixed = PREFIXES.iter().find_map(|prefix| web_name.strip_prefix(prefix)).unwrap_or(web_name);
    let name = Button::NAMES.iter().find(|name| name.replace('_', "").eq_ignore_ascii_case(unprefixed))?;
    Button::named(name)
}

/// Returns the button for one of the mouse's three main buttons.
pub fn mouse_button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::MOUSE_LEFT),
        MouseButton::Right => Some(Button::MOUSE_RIGHT),
        MouseButton::Middle => Some(Button::MOUSE_MIDDLE),
        _ => None,
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use winit::platform::scancode::PhysicalKeyExtScancode;

    use super::*;

    #[test]
    fn every_named_key_has_exactly_one_position() {
        let name_at = |scancode| key_button(PhysicalKey::from_scancode(scancode)).map(Button::name);
        assert_eq!([17, 30, 31, 32].map(name_at), ["w", "a", "s", "d"].map(Some));
        for name in Button::NAMES.iter().filter(|name| !name.starts_with("mouse_") && !name.starts_with("pad_")) {
            assert_eq!((0..128).filter(|&scancode| name_at(scancode) == Some(name)).count(), 1, "{name}");
        }
    }
}
