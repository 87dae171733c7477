use std::rc::Rc;
use std::sync::LazyLock;

use coracle::assets::Assets;
use coracle::base::{Color, Source};
use coracle::data::{Field, parse, read_as};
use coracle::frame::{Draw, Frame, PlacedLight, View};
use coracle::render::{Antialiasing, Gpu, Offscreen, Renderer};
use coracle::scene::Fields;
use coracle::world::{facing, orientation_of};
use glam::{Affine3A, UVec2, Vec3, vec3};
use image::RgbaImage;

pub const SIZE: UVec2 = UVec2::new(160, 120);

/// The software driver, where there is one.
static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let instance = Gpu::instance(None);
    let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    match adapters.into_iter().find(|adapter| adapter.get_info().device_type == wgpu::DeviceType::Cpu) {
        Some(adapter) => Gpu::on_adapter(instance, adapter).unwrap(),
        None => Gpu::new(instance, None).unwrap(),
    }
});

pub struct Studio {
    pub renderer: Renderer,
    pub assets: Assets,
}

impl Studio {
    pub fn new(files: &[(&str, &[u8])]) -> Self {
        Self { renderer: renderer(Antialiasing::Off), assets: crate::assets::samples::assets(files) }
    }

    pub fn draw(&mut self, frame: &Frame) -> RgbaImage {
        let (target, mut encoder) =
            (Offscreen::new(&GPU, SIZE).unwrap(), GPU.device.create_command_encoder(&Default::default()));
        self.renderer.draw(&GPU, &mut encoder, &target.view, SIZE, frame, &self.assets);
        GPU.queue.submit([encoder.finish()]);
        target.read(&GPU).unwrap()
    }

    /// Draws a frame that must have no problems.
    #[track_caller]
    pub fn shoot(&mut self, frame: &Frame) -> RgbaImage {
        let picture = self.draw(frame);
        let problems = self.renderer.take_problems();
        assert!(problems.is_empty(), "{problems:?}");
        picture
    }

    /// `with` matches the reference, and would not if its feature were off as in `without`.
    #[track_caller]
    pub fn compare(&mut self, name: &str, with: &Frame, without: &Frame) {
        assert_reference(name, &self.shoot(with), &self.shoot(without));
    }
}

pub fn renderer(antialiasing: Antialiasing) -> Renderer {
    Renderer::new(&GPU, Offscreen::FORMAT, antialiasing)
}

/// Whether fewer than one pixel in a hundred differs visibly.
pub fn alike(a: &RgbaImage, b: &RgbaImage) -> bool {
    let differs = |(a, b): &(&image::Rgba<u8>, &image::Rgba<u8>)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 12);
    a.pixels().zip(b.pixels()).filter(differs).count() * 100 < a.pixels().len()
}

#[track_caller]
pub fn assert_reference(name: &str, with: &RgbaImage, without: &RgbaImage) {
    let path = format!("{}/tests/render/reference/{name}.png", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("CORACLE_BLESS").is_some() {
        image::DynamicImage::from(with.clone()).into_rgb8().save(&path).unwrap();
    }
    let reference = image::open(&path).unwrap().into_rgba8();
    if !alike(with, &reference) {
        let actual = format!("{}/{name}.png", env!("CARGO_TARGET_TMPDIR"));
        with.save(&actual).unwrap();
        panic!("{actual} differs from {path}");
    }
    assert!(!alike(without, &reference), "{name} looks the same with its feature off");
}

pub fn centre(picture: &RgbaImage) -> [u8; 3] {
    let [red, green, blue, _] = picture.get_pixel(SIZE.x / 2, SIZE.y / 2).0;
    [red, green, blue]
}

pub fn ron<T: Field + Default>(text: &str) -> T {
    read_as(&parse(&Source::new("test.ron", text)).unwrap()).unwrap()
}

/// From an entity's fields.
pub fn thing(fields: &str) -> Draw {
    let fields: Fields = ron(&format!("({fields})"));
    Draw {
        transform: Affine3A::from_scale_rotation_translation(
            fields.scale.0,
            orientation_of(fields.rotation),
            fields.position,
        ),
        color: fields.color,
        mesh: fields.mesh.unwrap_or_default(),
        material: fields.material.as_ref().map(Rc::clone),
        animation: None,
    }
}

pub fn light(fields: &str, position: Vec3) -> PlacedLight {
    PlacedLight { light: ron(fields), position, forward: -position.normalize() }
}

/// Things round the origin, seen from a little above in a sun with no shadows.
pub fn scene<S: AsRef<str>>(things: &[S]) -> Frame {
    let position = vec3(0.0, 1.6, 3.6);
    Frame {
        view: View { position, orientation: orientation_of(facing(-position).unwrap()), ..View::default() },
        lights: vec![light("(shadows: false)", vec3(2.0, 3.0, 2.0))],
        draws: things.iter().map(|fields| thing(fields.as_ref())).collect(),
        ..Frame::default()
    }
}

/// The same from the front, four units wide and three high, on black.
pub fn flat<S: AsRef<str>>(things: &[S]) -> Frame {
    let mut frame = Frame { view: View { camera: ron("(ortho_height: 3)"), ..View::default() }, ..scene(things) };
    let sky = &mut frame.environment.sky;
    (sky.top, sky.horizon, sky.ground) = (Color::BLACK, Color::BLACK, Color::BLACK);
    frame
}
