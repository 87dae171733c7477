//! The binary in a real window, and its watch on a game's files.

mod devices;
mod editing;
pub mod harness;
mod missing;
mod replays;
mod river;
mod runs;
mod watching;

use harness::{Window, folder};
use tempfile::TempDir;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
/// That of a primary button.
const ACCENT: [u8; 3] = [0xf2, 0xb1, 0x34];

/// A small red cube, well away from the middle of the screen, and a scene script.
fn game(camera: &str, script: &str) -> TempDir {
    let scene = format!(
        r#"(script: "main", entities: [
            (position: (0, 0, 10), camera: ({camera})),
            (name: "target", position: (3, 2, 0), scale: 0.5, mesh: "cube", color: "red",
                material: (unlit: true), collider: (shape: "box")),
        ])"#
    );
    folder(&[("game.ron", "(window: (480, 320))"), ("scenes/main.ron", &scene), ("scripts/main.lua", script)])
}

impl Window {
    /// Waits for a colour to show, and returns where.
    #[track_caller]
    fn find(&mut self, color: [u8; 3]) -> [f32; 2] {
        let picture =
            self.until_picture(&format!("{color:?}"), |picture| harness::find_color(picture, color).is_some());
        harness::find_color(&picture, color).unwrap()
    }

    #[track_caller]
    fn click_on(&mut self, color: [u8; 3]) {
        let at = self.find(color);
        self.click(at);
    }
}
