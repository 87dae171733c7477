//! Names for keys and mouse buttons. A key is known by its position, so that WASD is one shape on every layout.

use winit::event::MouseButton;
use winit::keyboard::{KeyCode, PhysicalKey};

use crate::input::Button;

pub fn key(key: PhysicalKey) -> Option<Button> {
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
        _ => return by_standard_name(&format!("{code:?}")),
    };
    Button::named(name)
}

/// The other keys have the web's names for them, such as `KeyW`, `ArrowUp` and `PageDown`, in snake case.
fn by_standard_name(name: &str) -> Option<Button> {
    let bare = ["Key", "Digit", "Arrow"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
    Button::named(Button::NAMES.iter().find(|known| known.replace('_', "").eq_ignore_ascii_case(bare))?)
}

pub fn mouse(button: MouseButton) -> Option<Button> {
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
    fn w4_every_named_key_has_exactly_one_position() {
        let at = |scancode| key(PhysicalKey::from_scancode(scancode)).map(Button::name);
        assert_eq!([17, 30, 31, 32].map(at), ["w", "a", "s", "d"].map(Some));
        for name in Button::NAMES.iter().filter(|name| !name.starts_with("mouse_") && !name.starts_with("pad_")) {
            assert_eq!((0..128).filter(|&scancode| at(scancode) == Some(name)).count(), 1, "{name}");
        }
    }
}
