use coracle::frame::Frame;

use super::studio::{Studio, centre, flat};
use crate::assets::samples::png;

const COLORS: [[u8; 3]; 4] = [[255, 0, 0], [0, 255, 0], [0, 0, 255], [255, 255, 0]];

/// Two rows of two frames, each an L of its own colour that leaves the top right clear.
fn studio() -> Studio {
    let sheet = png(8, 8, |x, y| {
        let [red, green, blue] = COLORS[(x / 4 + y / 4 * 2) as usize];
        if x % 4 == 3 && y % 4 < 3 { [0; 4] } else { [red, green, blue, 255] }
    });
    let fading = png(2, 1, |x, _| if x == 0 { [255, 255, 255, 254] } else { [0; 4] });
    Studio::new(&[("assets/s.png", &sheet), ("assets/fading.png", &fading)])
}

fn sprite(material: &str) -> Frame {
    flat(&[format!(r#"mesh: "quad", scale: 2, material: (texture: "assets/s.png", unlit: true, {material})"#)])
}

#[test]
fn pixel_art_is_crisp_and_cut_out() {
    let mut studio = studio();
    studio.compare("pixel_art", &sprite(r#"filter: "nearest""#), &sprite(""));
    for material in [r#"filter: "nearest""#, r#"filter: "nearest", tiling: (101, 101)"#] {
        assert!(studio.shoot(&sprite(material)).iter().all(|level| matches!(level, 0 | 255)), "{material}");
    }
}

#[test]
fn a_frame_or_region_shows_nothing_of_its_neighbours() {
    let mut studio = studio();
    let cases = [
        ("sheet: (2, 2), frame: 1", 1),
        ("sheet: (2, 2), frame: 6.9", 2),
        ("sheet: (2, 2), frame: -1", 3),
        ("sheet: (2, 2), fps: 4", 2),
        ("sheet: (2, 2), frame: 1, frames: 2, fps: 4", 1),
        ("sheet: (2, 2), frame: 1, frames: 2, fps: 6", 2),
        ("region: (4, 4, 4, 4)", 3),
        ("region: (0, 0.5, 0.5, 0.5), tiling: (3, 3)", 2),
        ("region: (4, 0, 4, 8), sheet: (1, 2), frame: 1", 3),
    ];
    for (material, frame) in cases {
        let picture = studio.shoot(&Frame { time: 0.6, ..sprite(material) });
        assert_eq!(centre(&picture), COLORS[frame], "{material}");
        assert!(
            picture.pixels().all(|pixel| [COLORS[frame], [0; 3]].contains(&[pixel[0], pixel[1], pixel[2]])),
            "{material}"
        );
    }
}

#[test]
fn sprites_flip_and_tile() {
    let mut studio = studio();
    let mut crisp = |material: &str| studio.shoot(&sprite(&format!(r#"filter: "nearest", {material}"#)));
    for frame in ["", "sheet: (2, 2),"] {
        let plain = crisp(frame);
        assert_eq!(crisp(&format!("{frame} flip_x: true")), image::imageops::flip_horizontal(&plain));
        assert_eq!(crisp(&format!("{frame} flip_y: true")), image::imageops::flip_vertical(&plain));
    }
    studio.compare("tiling", &sprite(r#"filter: "nearest", tiling: (2, 5)"#), &sprite(r#"filter: "nearest""#));
}

#[test]
fn a_soft_edge_has_no_dark_fringe() {
    let quad = r#"mesh: "quad", scale: 2, material: (texture: "assets/fading.png", unlit: true)"#;
    let mut frame = flat(&[quad]);
    frame.environment = super::studio::ron(r#"(sky: "white")"#);
    assert!(studio().shoot(&frame).iter().all(|level| *level >= 254));
}

#[test]
fn order_beats_depth_and_depth_beats_the_list() {
    let mut studio = studio();
    for mesh in ["quad", "sphere"] {
        let mut top = |things: [(&str, i32, i32); 2]| {
            let fields = |(color, z, order)| {
                format!(
                    "mesh: {mesh:?}, color: {color:?}, position: (0, 0, {z}), material: (unlit: true, order: {order})"
                )
            };
            centre(&studio.shoot(&flat(&things.map(fields))))
        };
        assert_eq!(top([("red", 0, 0), ("lime", 0, 0)]), COLORS[1]);
        assert_eq!(top([("red", 1, 0), ("lime", 0, 0)]), COLORS[0]);
        assert_eq!(top([("red", -5, 1), ("lime", 5, 0)]), COLORS[0]);
        assert_eq!(top([("red", -5, 0), ("#00ff0080", 5, -1)]), COLORS[0]);
    }
}
