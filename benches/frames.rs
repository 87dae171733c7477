//! Times the renderer with no window, on whichever GPU there is: `cargo bench --bench frames`.

use std::path::Path;
use std::time::{Duration, Instant};

use coracle::app::native_platform;
use coracle::data::{Entry, Value};
use coracle::files::{Files, Layer};
use coracle::frame::Frame;
use coracle::render::{Antialiasing, Gpu, Offscreen, Renderer};
use coracle::runtime::{Options, Session};
use glam::UVec2;

const SIZES: [UVec2; 2] = [UVec2::new(1280, 720), UVec2::new(3840, 2160)];
/// Long enough for each game to be in full play.
const TICKS_BEFORE: usize = 150;
const TIME_FOR_EACH: Duration = Duration::from_millis(700);

/// The bundled games, under a folder of `benches`.
fn open(folder: &str, scene: &str, props: Vec<Entry>) -> Session {
    let files = Files::new(Layer::bundled())
        .with_mod(Layer::open(&native_platform().disk, &Path::new("benches").join(folder)).unwrap());
    let mut session =
        Session::open(native_platform(), files, Options { scene: Some(scene.into()), props, ..Options::default() })
            .unwrap();
    (0..TICKS_BEFORE).for_each(|_| session.tick(Vec::new()));
    assert!(!session.is_halted());
    session
}

/// The median time to cull, record and submit a frame, and then to wait for the GPU, in ms.
fn time(gpu: &Gpu, session: &mut Session, size: UVec2) -> [f64; 2] {
    let antialiasing = if session.manifest().msaa { Antialiasing::Msaa } else { Antialiasing::Off };
    let mut renderer = Renderer::new(gpu, Offscreen::FORMAT, antialiasing);
    let (target, mut frame) = (Offscreen::new(gpu, size).unwrap(), Frame::default());
    let (start, mut times) = (Instant::now(), [Vec::new(), Vec::new()]);
    while times[0].len() < 5 || start.elapsed() < TIME_FOR_EACH {
        let began = Instant::now();
        session.frame(0.5, &mut frame);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        renderer.draw(gpu, &mut encoder, &target.view, size, &frame, &session.assets());
        gpu.queue.submit([encoder.finish()]);
        let submitted = Instant::now();
        gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        times[0].push(submitted - began);
        times[1].push(submitted.elapsed());
    }
    let problems = renderer.take_problems();
    assert!(problems.is_empty(), "{problems:?}");
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1e3
    })
}

fn main() {
    let gpu = Gpu::headless().unwrap();
    println!("ms a frame on {}, as the processor's part + the wait for the GPU\n", gpu.adapter.get_info().name);
    println!("| | 1280 × 720 | 3840 × 2160 |\n|---|---|---|");
    let row = |name: &str, mut session: Session| {
        let cells = SIZES.map(|size| time(&gpu, &mut session, size)).map(|[own, wait]| format!("{own:.2} + {wait:.2}"));
        println!("| {name} | {} |", cells.join(" | "));
    };
    for scene in ["river/classic", "disks/classic", "ufo/classic", "patrol/classic"] {
        row(scene, open("player", scene, Vec::new()));
    }
    row("10,000 lit cubes", open("workloads", "draw", Vec::new()));
    for case in ["hierarchies", "figures", "particles"] {
        for count in [10_000, 100_000] {
            let props = [("case", Value::Text(case.into())), ("count", Value::Number(count.into()))];
            row(
                &format!("{case}, {count}"),
                open("wide", "main", props.map(|(name, value)| Entry::new(name, value)).into()),
            );
        }
    }
}
