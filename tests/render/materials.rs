use coracle::frame::Primitive;
use glam::{Affine3A, vec3};

use super::studio::{Studio, alike, centre, flat, scene};
use crate::assets::samples::png;

fn checker() -> Vec<u8> {
    png(64, 64, |x, y| if (x / 8 + y / 8) % 2 == 0 { [255; 4] } else { [x as u8 * 4, y as u8 * 4, 80, 255] })
}

fn ball(material: &str) -> coracle::frame::Frame {
    scene(&[format!(r#"mesh: "sphere", scale: 3, color: "goldenrod", material: ({material})"#)])
}

#[test]
fn the_primitives_take_a_texture() {
    let row = |material: &str| {
        let place = |(index, name)| {
            let (x, y) = ((index % 4) as f32 * 1.2 - 1.8, if index < 4 { 1.0 } else { -0.6 });
            format!("mesh: {name:?}, position: ({x}, {y}, 0), scale: 0.9, material: ({material})")
        };
        scene(&Primitive::NAMES.iter().enumerate().map(place).collect::<Vec<_>>())
    };
    Studio::new(&[("assets/t.png", &checker())]).compare("primitives", &row(r#"texture: "assets/t.png""#), &row(""));
}

#[test]
fn each_primitive_is_one_unit_across() {
    let mut studio = Studio::new(&[]);
    for name in Primitive::NAMES {
        let pitch = if *name == "plane" { 90 } else { 0 };
        let picture =
            studio.shoot(&flat(&[format!("mesh: {name:?}, rotation: ({pitch}, 0, 0), material: (unlit: true)")]));
        let (xs, ys): (Vec<_>, Vec<_>) =
            picture.enumerate_pixels().filter(|it| it.2[0] > 0).map(|it| (it.0, it.1)).unzip();
        let [width, height] = [xs, ys].map(|all| all.iter().max().unwrap() - all.iter().min().unwrap() + 1);
        assert!(width.abs_diff(40) <= 1 && height.abs_diff(if *name == "capsule" { 80 } else { 40 }) <= 1, "{name}");
    }
}

#[test]
fn roughness_metal_and_emission_show() {
    let mut studio = Studio::new(&[]);
    studio.compare("roughness", &ball("roughness: 0.3"), &ball(""));
    studio.compare("metal", &ball("roughness: 0.3, metal: 1"), &ball("roughness: 0.3"));
    studio.compare("emission", &ball(r#"emission: "blue""#), &ball(""));
}

#[test]
fn unlit_shows_every_level_exactly() {
    let strip = |level: u32| {
        let (x, y) = ((level % 16) as f32 / 4.0 - 1.875, 1.40625 - (level / 16) as f32 * 0.1875);
        format!(
            r##"mesh: "quad", position: ({x}, {y}, 0), scale: (0.25, 0.1875, 1), color: "#{level:02x}0000", material: (unlit: true)"##
        )
    };
    let picture = Studio::new(&[]).shoot(&flat(&(0..256).map(strip).collect::<Vec<_>>()));
    for level in 0..256 {
        assert_eq!(picture.get_pixel(level % 16 * 10 + 5, level / 16 * 15 / 2 + 3).0, [level as u8, 0, 0, 255]);
    }
}

#[test]
fn transparent_things_blend_from_far_to_near() {
    let panes = |alpha: &str| {
        let colors = [("ff0000", 1.0), ("00ff00", -1.0), ("0000ff", 0.0)];
        scene(&colors.map(|(rgb, z)| {
            format!(r##"mesh: "quad", scale: 2, position: ({}, 0, {z}), color: "#{rgb}{alpha}""##, z / 2.0)
        }))
    };
    let (mut studio, mut reversed) = (Studio::new(&[]), panes("90"));
    reversed.draws.reverse();
    studio.compare("transparency", &panes("90"), &panes("ff"));
    assert_eq!(studio.shoot(&reversed), studio.shoot(&panes("90")));
    let glow = |color| format!(r#"color: "{color}", material: (unlit: true, additive: true)"#);
    assert_eq!(centre(&studio.shoot(&flat(&[glow("#640000"), glow("#643200")]))), [200, 50, 0]);
}

#[test]
fn a_distant_texture_evens_out() {
    let fine = png(256, 256, |x, y| if (x + y) % 2 == 0 { [255; 4] } else { [0, 0, 0, 255] });
    let quad = r#"mesh: "quad", scale: 1.1, material: (texture: "assets/t.png", unlit: true)"#;
    let picture = Studio::new(&[("assets/t.png", &fine)]).shoot(&flat(&[quad]));
    assert!((65..95).all(|x| picture.get_pixel(x, 60)[0].abs_diff(184) < 8), "half the light, in sRGB");
}

#[test]
fn a_negative_scale_mirrors_and_keeps_the_outside_out() {
    let mut studio = Studio::new(&[]);
    for mesh in ["sphere", "cube"] {
        let mut frame = scene(&[format!("mesh: {mesh:?}, scale: 2, rotation: (0, 30, 0)")]);
        let upright = studio.shoot(&frame);
        frame.draws[0].transform *= Affine3A::from_scale(vec3(-1.0, 1.0, 1.0));
        assert!(alike(&upright, &studio.shoot(&frame)), "{mesh}");
    }
}

#[test]
fn only_a_double_sided_mesh_shows_from_inside() {
    let (mut studio, empty) = (Studio::new(&[]), scene::<&str>(&[]));
    assert_eq!(studio.shoot(&scene(&["scale: 20"])), studio.shoot(&empty));
    assert!(!alike(&studio.shoot(&scene(&["scale: 20, material: (double_sided: true)"])), &studio.shoot(&empty)));
}
