use coracle::base::Color;
use coracle::frame::{Frame, Line};
use coracle::render::Antialiasing;
use glam::{Quat, Vec3, vec3};

use super::studio::{Studio, assert_reference, centre, flat, light, renderer, ron, scene};

fn yard(environment: &str) -> Frame {
    let things = [
        r##"mesh: "plane", scale: 8, position: (0, -0.5, 0), color: "#7aa060""##,
        r#"mesh: "sphere", position: (-0.8, 0, 0), color: "tomato""#,
        r#"mesh: "cube", position: (0.9, 0, 0), rotation: (0, 30, 0), color: "steelblue""#,
    ];
    Frame { environment: ron(environment), ..scene(&things) }
}

fn sunny(frame: Frame) -> Frame {
    Frame { lights: vec![light("()", vec3(2.0, 2.0, -1.0))], ..frame }
}

#[test]
fn a_sun_casts_shadows() {
    let mut without = sunny(yard("()"));
    without.lights[0].light.shadows = false;
    let mut studio = Studio::new(&[]);
    for (name, fine) in [("shadows", false), ("fine_shadows", true)] {
        studio.renderer.set_fine_shadows(fine);
        studio.compare(name, &sunny(yard("()")), &without);
    }
}

#[test]
fn what_is_out_of_view_still_casts_a_shadow() {
    let floor = r#"mesh: "plane", scale: 20"#;
    let mut studio = Studio::new(&[]);
    let open = centre(&studio.shoot(&sunny(scene(&[floor]))));
    let shaded = centre(&studio.shoot(&sunny(scene(&[floor, "position: (60, 60, -30), scale: 2"]))));
    assert_eq!(studio.renderer.stats().instances, 1);
    assert!(shaded[1] + 30 < open[1], "{shaded:?} against {open:?}");
}

#[test]
fn shadows_stand_still_while_the_camera_moves() {
    let mut studio = Studio::new(&[]);
    let [still, moved] = [0.0, 1.0].map(|pixels| {
        let mut frame = flat(&[r#"mesh: "quad", scale: 9"#, "position: (-0.5, -0.5, 0.6), rotation: (0, 0, 20)"]);
        frame.lights = vec![light("()", vec3(-1.0, -0.8, 1.0))];
        frame.view.position.x += pixels * 3.0 / 120.0;
        studio.shoot(&frame)
    });
    let shifted = moved
        .enumerate_pixels()
        .filter(|(x, y, pixel)| *x < 159 && still.get_pixel(x + 1, *y)[1].abs_diff(pixel[1]) > 2);
    assert!(shifted.count() < 4);
}

#[test]
fn lamps_light_what_is_near() {
    let dark = || Frame { lights: vec![light("(intensity: 0)", Vec3::Y)], ..yard(r#"(sky: "black")"#) };
    let mut lit = dark();
    lit.lights.push(light(r#"(kind: "point", color: "orange", range: 4)"#, vec3(0.0, 0.6, 1.0)));
    lit.lights
        .extend((0..100).map(|index| light(r#"(kind: "point", range: 1)"#, vec3(0.0, 0.0, -20.0 - index as f32))));
    lit.lights.reverse();
    Studio::new(&[]).compare("lamps", &lit, &dark());
}

#[test]
fn the_sky_is_a_gradient_that_tints_the_shade() {
    let [dusk, day] = [r##"(sky: (top: "#202060", horizon: "#ff9050", ground: "#302020"))"##, "()"].map(|sky| {
        let mut frame = yard(sky);
        (frame.view.orientation, frame.view.position.y) = (Quat::IDENTITY, 0.5);
        frame
    });
    let mut studio = Studio::new(&[]);
    studio.compare("sky", &dusk, &day);
    let mut shade =
        Frame { lights: vec![light("(intensity: 0)", Vec3::Y)], environment: ron(r#"(sky: "red")"#), ..scene(&[""]) };
    let picture = studio.shoot(&shade);
    assert_eq!(picture.get_pixel(0, 0).0, [255, 0, 0, 255]);
    assert!(centre(&picture)[0] > centre(&picture)[2] + 20);
    shade.environment.ambient = 0.0;
    assert_eq!(centre(&studio.shoot(&shade)), [0; 3]);
}

#[test]
fn fog_thickens_with_distance() {
    Studio::new(&[]).compare("fog", &yard("(fog: (near: 2, far: 7))"), &yard("()"));
}

#[test]
fn tone_mapping_rolls_off_highlights_and_leaves_mid_colours() {
    let mut studio = Studio::new(&[]);
    studio.compare("tone_mapping", &yard("(exposure: 4)"), &yard("(exposure: 4, tone_mapping: false)"));
    let mut frame = flat(&[r##"color: "black", material: (emission: "#c86432", metal: 1)"##]);
    frame.environment.ambient = 0.0;
    assert_eq!(centre(&studio.shoot(&frame)), [200, 100, 50]);
}

#[test]
fn msaa_smooths_edges() {
    let bars: Vec<_> = (-4..5)
        .map(|x| format!("position: ({}, 0, 0), scale: (0.2, 9, 1), rotation: (0, 0, 20)", x as f32 / 2.0))
        .collect();
    let mut smooth = Studio { renderer: renderer(Antialiasing::Msaa), ..Studio::new(&[]) };
    assert_reference("msaa", &smooth.shoot(&flat(&bars)), &Studio::new(&[]).shoot(&flat(&bars)));
}

#[test]
fn lines_lie_over_the_scene() {
    let line = |y: i32| Line {
        from: vec3(-2.0, y as f32 / 4.0, -2.0),
        to: vec3(2.0, y as f32 / 4.0, -2.0),
        color: Color::BLACK,
    };
    Studio::new(&[]).compare("lines", &Frame { lines: (-5..0).map(line).collect(), ..yard("()") }, &yard("()"));
}
