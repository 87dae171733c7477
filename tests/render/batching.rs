use coracle::render::{Antialiasing, Gpu, Offscreen, Renderer};
use glam::{Affine3A, Vec3};

use super::studio::{SIZE, Studio, alike, scene};
use crate::assets::samples::{Gltf, assets, files, png};

fn crowd(fields: impl Fn(usize) -> String) -> coracle::frame::Frame {
    let place = |index: usize| {
        format!(
            "position: ({}, 0, {}), scale: 0.1, {}",
            (index % 20) as f32 / 8.0 - 1.2,
            (index / 20) as f32 / -8.0,
            fields(index)
        )
    };
    scene(&(0..400).map(place).collect::<Vec<_>>())
}

#[test]
fn things_with_their_own_colours_and_materials_share_a_call() {
    let mut studio = Studio::new(&[]);
    let share = |index| index as f32 / 400.0;
    let mut frame =
        crowd(|index| format!("color: ({0}, 0, 1), material: (roughness: {0}, emission: (0, {0}, 0))", share(index)));
    frame.draws.iter_mut().step_by(4).for_each(|draw| draw.transform.translation.x += 50.0);
    studio.shoot(&frame);
    assert_eq!((studio.renderer.stats().draw_calls, studio.renderer.stats().instances), (1, 300));
}

#[test]
fn small_things_look_as_they_would_if_lit_at_each_pixel() {
    let mut studio = Studio::new(&[("assets/white.png", &png(1, 1, |_, _| [255; 4]))]);
    for mesh in ["cube", "sphere", "quad"] {
        let [quick, full] = ["", r#"texture: "assets/white.png""#].map(|material| {
            studio.shoot(&crowd(|index| {
                format!(
                    "mesh: {mesh:?}, rotation: ({index}, {}, 0), color: \"teal\", material: ({material})",
                    index * 7
                )
            }))
        });
        assert!(alike(&quick, &full), "{mesh}");
    }
}

#[test]
fn reloads_and_changing_materials_leave_nothing_behind() {
    let mut studio = Studio::new(&[]);
    let kept = [1, 2, 3, 4].map(|round: u8| {
        let shader =
            format!("struct Params {{ a: f32 }} // {round}\nfn surface(s: Surface) -> Surface {{ return s; }}");
        let mut model = Gltf::strip();
        model.json["nodes"][0]["name"] = round.to_string().into();
        let image = png(1, 1, |_, _| [round; 4]);
        let game = files(&[
            ("assets/t.png", &image),
            ("assets/m.glb", &model.binary()),
            ("shaders/a.wgsl", shader.as_bytes()),
        ]);
        studio.assets = studio.assets.reloaded(game);
        let material = format!(r#"texture: "assets/t.png", shader: "shaders/a.wgsl", params: (a: {round})"#);
        studio.shoot(&scene(&[format!(r#"mesh: "assets/m.glb", material: ({material})"#)]));
        studio.renderer.stats().cached_resources
    });
    assert_eq!(kept, [kept[0]; 4]);
}

#[test]
fn missing_files_and_wild_transforms_spoil_nothing_else() {
    let (mut studio, mut frame) = (Studio::new(&[]), scene(&["", r#"mesh: "assets/gone.glb""#, "scale: 0", "", ""]));
    frame.lights[0].light.shadows = true;
    frame.draws[3].transform = Affine3A::from_scale(Vec3::NAN);
    frame.draws[4].transform = Affine3A::from_translation(Vec3::MAX);
    let picture = studio.draw(&frame);
    assert!(studio.renderer.take_problems()[0].message.contains("assets/gone.glb"));
    frame.draws.truncate(1);
    assert!(alike(&picture, &studio.shoot(&frame)));
}

#[test]
fn a_lost_device_is_reported_and_nothing_panics() {
    let (gpu, frame) = (Gpu::headless().unwrap(), scene(&["mesh: \"cube\""]));
    let mut renderer = Renderer::new(&gpu, Offscreen::FORMAT, Antialiasing::Msaa);
    let target = Offscreen::new(&gpu, SIZE).unwrap();
    gpu.device.destroy();
    _ = gpu.device.poll(wgpu::PollType::Poll);
    assert!(gpu.is_lost());
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    renderer.draw(&gpu, &mut encoder, &target.view, SIZE, &frame, &assets(&[]));
    gpu.queue.submit([encoder.finish()]);
    assert!(renderer.take_problems().iter().any(|problem| problem.message.contains("lost")));
    assert!(target.read(&gpu).is_err());
}
