//! What a tick computes is the same on every system. Replays depend on the constants here, so a change that alters one
//! makes old replays differ.

use coracle::actions::Ease;
use coracle::base::{Bounded, Color};
use coracle::stage::FieldValue;
use glam::Vec3;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::stage_snapshots::{floored_stage, play_tick};

#[test]
fn physics_paths_and_particles_give_known_bits() {
    let mut stage = floored_stage();
    let mut hasher = Xxh3Default::new();
    for _ in 0..200 {
        let seen = play_tick(&mut stage);
        stage.checksum(&seen, &mut hasher);
    }
    assert_eq!(hasher.digest(), 1905035819538131252);
}

#[test]
fn easing_curves_give_known_bits() {
    let mut bytes = Vec::new();
    for name in Ease::NAMES {
        let ease = Ease::from_name(name).unwrap();
        for step in 0..=100 {
            bytes.extend(ease.at(step as f32 / 100.0).to_le_bytes());
        }
    }
    assert_eq!(xxh3_64(&bytes), 9617649817868091654);
}

#[test]
fn fields_hash_as_they_did_in_the_first_release() {
    let text = Vec::from_iter(0..80);
    let mut sum = 0u64;
    for length in 0..text.len() {
        let key = &text[..length];
        for value in [FieldValue::Number(length as f64), FieldValue::Bool(length % 2 == 0), FieldValue::Text(key)] {
            sum = sum.wrapping_add(value.hash_with_key(key));
        }
    }
    assert_eq!(sum, 17877580028222926203);
}

#[test]
fn every_nan_has_the_same_checksum() {
    let checksum_with = |x: f32| {
        let mut stage = floored_stage();
        let floor = stage.world.entity_at(0);
        stage.world.set_position(floor, Vec3::new(x, 0.0, 0.0));
        let mut hasher = Xxh3Default::new();
        stage.checksum("", &mut hasher);
        (hasher.digest(), FieldValue::Number(x.into()).hash_with_key(b"x"))
    };
    assert_eq!(checksum_with(f32::NAN), checksum_with(-f32::NAN));
    assert_ne!(checksum_with(f32::NAN), checksum_with(0.0));
}

#[test]
fn a_tie_between_zeros_gives_the_bound() {
    assert!((-0.0f32).at_least(0.0).is_sign_positive());
    assert!((-0.0f64).at_most(0.0).is_sign_positive());
    assert_eq!((f32::NAN.at_least(1.0), 1.0.at_most(f32::NAN)), (1.0, 1.0));
}

#[test]
fn a_colour_from_another_space_is_rounded_to_bytes() {
    let color = Color::parse("OKLCH(0.7 0.1 200)").unwrap();
    assert_eq!(Some(color), Color::parse(&color.to_hex()));
}
