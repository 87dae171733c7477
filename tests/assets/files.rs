//! Images, sounds and fonts, and what all assets share: caching, places and reloads.

use std::rc::Rc;

use coracle::assets::Alpha;
use coracle::base::{Place, Source};
use coracle::data::{AssetKind, AssetReference};

use super::samples::{Gltf, assets, files, jpeg, png, wav};
use super::{assert_says, refusal};

/// The tables that every font has, with no letters in them.
fn font() -> Vec<u8> {
    let tags = [b"cmap", b"head", b"hhea", b"maxp"];
    let mut bytes = vec![0, 1, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0];
    for (index, tag) in (0u32..).zip(tags) {
        bytes.extend([*tag, [0; 4], (76 + index * 64).to_be_bytes(), 64u32.to_be_bytes()].as_flattened());
    }
    bytes.resize(76 + 4 * 64, 0);
    bytes[76 + 64 + 18] = 4; // 1024 units to the em
    bytes
}

fn grey(level: u8) -> Vec<u8> {
    png(2, 2, |_, _| [level, level, level, 255])
}

fn check(kind: AssetKind, bytes: &[u8]) -> coracle::base::Result<()> {
    let place = Place::on_line(&Source::new("scenes/main.ron", "(\n)"), 2);
    assets(&[("assets/thing", bytes)]).check(&AssetReference { kind, path: "assets/thing".into(), place })
}

#[test]
fn images_and_sounds_decode() {
    let holed = png(2, 1, |x, _| [9, 8, 7, 255 * x as u8]);
    let assets = assets(&[("assets/a.png", &holed), ("assets/b.jpg", &jpeg()), ("assets/c.wav", &wav(2, 500))]);
    let (a, b) = (assets.image("assets/a.png").unwrap(), assets.image("assets/b.jpg").unwrap());
    assert_eq!((&a.rgba[..], a.alpha), (&[9, 8, 7, 0, 9, 8, 7, 255][..], Alpha::Binary));
    assert_eq!((b.width, b.height, b.alpha), (32, 16, Alpha::Opaque));
    assert_eq!(assets.sound("assets/c.wav").unwrap().frames.len(), 500);
    assert!(Rc::ptr_eq(&a, &assets.image("./assets/../assets/a.png").unwrap()));
}

#[test]
fn a_cut_or_foreign_file_is_named_at_the_line_that_uses_it() {
    let samples = [
        (AssetKind::Image, png(16, 16, |x, y| [(x * y) as u8, x as u8, 0, 255])),
        (AssetKind::Image, jpeg()),
        (AssetKind::Sound, wav(1, 4000)),
        (AssetKind::Font, font()),
        (AssetKind::Model, Gltf::arm().binary()),
        (AssetKind::Model, Gltf::arm().text()),
    ];
    for (kind, whole) in &samples {
        check(*kind, whole).unwrap();
        let cuts = (0..10).map(|tenth| &whole[..whole.len() * tenth / 10]);
        for bytes in cuts.chain(samples.iter().filter(|other| other.0 != *kind).map(|other| &other.1[..])) {
            let message = check(*kind, bytes).expect_err(&format!("{kind:?} of {} bytes", bytes.len())).to_string();
            assert_says(&message, &["scenes/main.ron:2", "assets/thing", "help:"]);
        }
    }
}

#[test]
fn a_damaged_header_loads_or_is_named() {
    let samples = [(AssetKind::Image, grey(1)), (AssetKind::Image, jpeg()), (AssetKind::Sound, wav(1, 64))];
    for (kind, whole) in samples.into_iter().chain([(AssetKind::Model, Gltf::arm().binary())]) {
        let damage = (0..whole.len().min(200)).flat_map(|at| [(at, 0), (at, 255)]).filter_map(|(at, byte)| {
            let mut bytes = whole.clone();
            bytes[at] = byte;
            check(kind, &bytes).err()
        });
        assert!(damage.inspect(|problem| assert_says(&problem.message, &["assets/thing"])).count() > 10);
    }
}

#[test]
fn a_cut_ogg_is_named_and_a_bare_mp3_plays_as_far_as_it_goes() {
    let (ogg, mp3) = (include_bytes!("../audio/fixtures/440.ogg"), include_bytes!("../audio/fixtures/440.mp3"));
    let frames = |bytes: &[u8]| assets(&[("assets/s", bytes)]).sound("assets/s").map(|sound| sound.frames.len());
    assert!(frames(ogg).unwrap() > 1000);
    for length in (0..ogg.len()).step_by(50) {
        assert_says(&refusal(frames(&ogg[..length])), &["assets/s"]);
    }
    assert!(frames(&mp3[..mp3.len() / 2]).unwrap() < frames(mp3).unwrap());
}

#[test]
fn what_is_too_large_is_refused() {
    assert_says(&refusal(check(AssetKind::Image, &png(8193, 1, |_, _| [0; 4]))), &["8193 by 1", "limit"]);
    assert_says(&refusal(check(AssetKind::Sound, &wav(4, 10))), &["two channels"]);
    let (mut long, frames) = (wav(1, 0), 29_000_000u32);
    long[4..8].copy_from_slice(&(frames * 2 + 36).to_le_bytes());
    long[40..44].copy_from_slice(&(frames * 2).to_le_bytes());
    long.extend(vec![0; frames as usize * 2]);
    assert_says(&refusal(check(AssetKind::Sound, &long)), &["limit"]);
}

#[test]
fn a_reload_shares_what_is_unchanged_and_outlives_a_broken_edit() {
    let first = assets(&[("assets/a.png", &grey(1)), ("assets/b.png", &grey(2))]);
    let [a, b] = ["assets/a.png", "assets/b.png"].map(|path| first.image(path).unwrap());
    let broken = || files(&[("assets/a.png", &grey(1)), ("assets/b.png", b"oops")]);
    let second = first.reloaded(broken()).reloaded(broken());
    assert!(Rc::ptr_eq(&a, &second.image("assets/a.png").unwrap()));
    assert!(Rc::ptr_eq(&b, &second.image("assets/b.png").unwrap()));
    assert_says(&format!("{:?}", second.reload_problems()), &["assets/b.png", "not a PNG"]);

    let third = second.reloaded(files(&[("assets/b.png", &grey(3))]));
    assert_eq!(third.image("assets/b.png").unwrap().rgba[0], 3);
    assert!(third.reload_problems().is_empty(), "nothing has asked for the deleted file");
    assert!(third.image("assets/a.png").is_ok());
    assert_says(&format!("{:?}", third.reload_problems()), &["there is no file", "assets/a.png"]);
}

#[test]
fn a_model_reloads_when_a_file_beside_it_changes() {
    let mut gltf = Gltf::strip();
    let text = gltf.with_uri(Some("my%20data.bin"));
    let game = |gltf: &Gltf| files(&[("assets/m/a.gltf", &text), ("assets/m/my data.bin", &gltf.buffer)]);
    let first = coracle::assets::Assets::new(game(&gltf));
    let left = |assets: &coracle::assets::Assets| {
        assets.model("assets/m/a.gltf").unwrap().parts[0].geometry.vertices[0].position.x
    };
    assert_eq!(left(&first), -0.5);
    gltf.buffer[..4].copy_from_slice(&7f32.to_le_bytes());
    assert_eq!(left(&first.reloaded(game(&gltf))), 7.0);
}
