use coracle::base::{Entity, TICK, limits};
use coracle::frame::{Frame, Particle};
use coracle::particles::Particles;
use coracle::scene::Blueprint;
use coracle::world::World;
use glam::{Quat, Vec3, vec3};

use super::studio::{Studio, flat, ron};

fn shown(particles: &Particles, behind: f64) -> Vec<Particle> {
    let mut shown = Vec::new();
    particles.draw(behind, &mut shown);
    shown
}

fn burst(emitter: &str, seconds: f64) -> Particles {
    let mut particles = Particles::default();
    particles.burst(&ron(emitter), Vec3::ZERO, Quat::IDENTITY);
    particles.step(&World::default(), seconds);
    particles
}

fn emitting(emitter: &str) -> (World, Entity) {
    let mut world = World::default();
    let blueprint = Blueprint { fields: ron(&format!("(particles: {emitter})")), ..Blueprint::default() };
    let entity = world.spawn(&blueprint, None, &mut |_, _| {}).unwrap();
    (world, entity)
}

#[test]
fn a_burst_draws_as_soft_dots() {
    let particles = burst(r#"(count: 80, size: 0.4, color: "orange", end_color: "red", additive: true)"#, 0.4);
    let empty = || flat::<&str>(&[]);
    Studio::new(&[]).compare("particles", &Frame { particles: shown(&particles, 0.0), ..empty() }, &empty());
}

#[test]
fn a_particle_flies_its_arc_between_ticks_too() {
    let flight = "count: 1, speed: 4, direction: (1, 0, 0), spread: 0, variation: 0, gravity: (0, -10, 0), lifetime: 2";
    let particle = &shown(&burst(&format!("({flight}, size: 1, end_size: 3)"), 1.0), 0.5)[0];
    assert!(particle.position.abs_diff_eq(vec3(2.0, -1.25, 0.0), 1e-4));
    assert_eq!((particle.size, particle.color.alpha()), (1.5, 0.75));
    let slowed = &shown(&burst(&format!("({flight}, drag: 20)"), 1.0), 0.0)[0];
    assert!(slowed.position.abs_diff_eq(vec3(0.2, -0.475, 0.0), 1e-4));
}

#[test]
fn a_moving_emitter_leaves_an_even_trail_and_a_hidden_one_stops() {
    let ((mut world, entity), mut particles) =
        (emitting("(rate: 240, speed: 0, lifetime: 1, variation: 0)"), Particles::default());
    for tick in 1..=120 {
        world.begin_tick();
        world.set_position(entity, Vec3::X * tick as f32);
        particles.step(&world, TICK);
    }
    let trail = shown(&particles, 0.0);
    assert!(trail.len().abs_diff(240) <= 1);
    assert!(trail.windows(2).all(|pair| (pair[1].position.x - pair[0].position.x - 0.25).abs() < 1e-3));
    world.set_visible(entity, false);
    (0..63).for_each(|_| particles.step(&world, TICK));
    assert!(particles.is_empty());
}

#[test]
fn live_particles_are_capped_and_room_comes_back() {
    let (mut particles, emitter) = (Particles::default(), ron("(count: 90000)"));
    for _ in 0..2 {
        (0..5).for_each(|_| particles.burst(&emitter, Vec3::ZERO, Quat::IDENTITY));
        assert_eq!(shown(&particles, 0.0).len(), limits::PARTICLES);
        (0..2).for_each(|_| particles.step(&World::default(), 1.0));
        assert!(particles.is_empty());
    }
}
