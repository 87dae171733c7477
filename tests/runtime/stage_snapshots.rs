//! Snapshots of the stage alone, played with no script by a seeded driver.

use std::fmt::Write;
use std::rc::Rc;

use coracle::actions::Next;
use coracle::base::{Entity, Random, Source};
use coracle::data::{Node, parse};
use coracle::files::{Files, Layer};
use coracle::frame::Frame;
use coracle::scene::Library;
use coracle::stage::{Stage, StageSnapshot, Start};
use glam::Vec3;

const KINDS: [&str; 5] = [
    r#"mesh: "sphere", tags: ["ball"], collider: (shape: "sphere"), body: (bounce: 0.5, velocity: (1, 2, 0))"#,
    r#"mesh: "cube", name: "wall", collider: (size: (3, 9, 0.5)), rotation: (0, 30, 0)"#,
    r#"collider: (trigger: true, size: 4)"#,
    r#"particles: (rate: 90), children: [(mesh: "cone", material: (metal: 1))]"#,
    r#"mesh: "cube", collider: (), body: (friction: 0.5)"#,
];

fn fields(text: &str) -> Node {
    parse(&Source::new("test.ron", format!("({text})"))).unwrap()
}

pub fn floored_stage() -> Stage {
    let files = [("scripts/mover.lua".into(), "return {}".into())];
    let library = Rc::new(Library::new(Files::new(Layer::in_memory("game", files))));
    let mut stage = Stage::new(library, Rc::default(), Rc::default(), Start::new("main", 7), 1);
    stage.spawn_with(None, &fields("position: (0, -0.5, 0), collider: (size: (99, 1, 99))")).unwrap();
    stage
}

fn random_point(random: &mut Random) -> Vec3 {
    Vec3::new(random.range(-8.0, 8.0) as f32, 1.0, random.range(-8.0, 8.0) as f32)
}

/// Plays one tick, in which something is spawned, destroyed or moved. Returns all that can be seen of it.
pub fn play_tick(stage: &mut Stage) -> String {
    let mut seen = String::new();
    stage.clock.begin_tick();
    stage.world.begin_tick();

    let point = random_point(&mut stage.random);
    let entities: Vec<Entity> = stage.world.entities().collect();
    let chosen = entities[stage.random.below(entities.len() as u64) as usize];
    let is_floor = chosen == entities[0];
    match stage.random.below(12) as usize {
        5 if !is_floor => stage.destroy(chosen),
        6 if !is_floor => stage.world.set_position(chosen, point),
        kind if kind < KINDS.len() => {
            let entity = stage.spawn_with(None, &fields(KINDS[kind])).unwrap();
            stage.world.set_position(entity, point);
        }
        _ => {
            let goal = random_point(&mut stage.random);
            let path = stage.nav.path(&mut stage.world, &mut stage.physics, point, goal, 0.4, None);
            writeln!(seen, "{:?}", path.unwrap()).unwrap();
        }
    }

    stage.advance_actions();
    assert!(matches!(stage.actions.next_request(&mut stage.world), Ok(Next::UpToDate)));
    stage.step_physics().unwrap();
    stage.world.recycle();

    let mut frame = Frame::default();
    stage.draw(0.5, &mut frame);
    let transforms = Vec::from_iter(frame.draws.iter().map(|draw| draw.transform));
    let particles = Vec::from_iter(frame.particles.iter().map(|particle| particle.position));
    let balls = Vec::from_iter(stage.world.tagged("ball"));
    let reports = std::mem::take(&mut stage.reports);
    write!(seen, "{transforms:?} {particles:?} {balls:?} {reports:?}").unwrap();
    seen
}

#[test]
fn a_restored_stage_plays_on_as_it_did_the_first_time() {
    const TICKS: usize = 120;
    let mut stage = floored_stage();
    let mut snapshots: Vec<StageSnapshot> = Vec::new();
    let mut seen = Vec::new();
    for _ in 0..TICKS {
        snapshots.push(stage.snapshot(snapshots.last()));
        seen.push(play_tick(&mut stage));
    }

    let mut never_snapshotted = floored_stage();
    assert!(seen.iter().all(|expected| play_tick(&mut never_snapshotted) == *expected));

    for start in [100, 3, 60, 100, 0, 61] {
        stage.restore(&snapshots[start]);
        for (tick, expected) in seen.iter().enumerate().skip(start).take(20) {
            assert!(play_tick(&mut stage) == *expected, "tick {tick} differs after a restore to {start}");
        }
    }
}

#[test]
fn a_snapshot_tells_zero_from_negative_zero() {
    let mut stage = floored_stage();
    let entity = stage.spawn_with(None, &fields("")).unwrap();
    let before = stage.snapshot(None);
    stage.world.set_position(entity, -Vec3::ZERO);
    let after = stage.snapshot(Some(&before));

    stage.restore(&after);
    assert!(stage.world.position(entity).x.is_sign_negative());
}

#[test]
fn snapshots_hold_only_what_has_changed_and_know_their_size() {
    let mut stage = floored_stage();
    let mover = fields(r#"mesh: "cube", tags: ["mover"], script: "mover", props: (speed: 2)"#);
    let movers = Vec::from_iter((0..2000).map(|_| stage.spawn_with(None, &mover).unwrap()));
    let total = |snapshots: &[StageSnapshot]| snapshots.iter().map(StageSnapshot::share_of_bytes).sum::<usize>();

    let mut snapshots: Vec<StageSnapshot> = Vec::new();
    let mut totals = Vec::new();
    for tick in 1..=5 {
        stage.world.begin_tick();
        for &mover in &movers {
            stage.world.set_position(mover, Vec3::splat(tick as f32));
        }
        stage.step_physics().unwrap();
        snapshots.push(stage.snapshot(snapshots.last()));
        totals.push(total(&snapshots));
    }

    // The positions change, and so do those of the tick before.
    let changed = 2 * movers.len() * size_of::<Vec3>();
    let added = totals[4] - totals[3];
    assert!((changed..2 * changed).contains(&added), "{added} bytes");

    // The last snapshot now bears all that it shared.
    snapshots.drain(..4);
    assert!(total(&snapshots) > 10 * changed);
}
