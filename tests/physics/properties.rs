//! Random games, held to brute force and to the rules that must never break.

use std::collections::BTreeSet;

use coracle::base::{Entity, Random};
use coracle::frame::Ray;
use coracle::nav::Nav;
use coracle::physics::{Filter, Physics, Report, pick};
use glam::Vec3;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Stage, blueprint};

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

struct Game {
    stage: Stage,
    random: Random,
    /// Whether numbers are sometimes zero, tiny or huge.
    is_wild: bool,
}

impl Game {
    fn new(seed: u64, is_wild: bool) -> Self {
        Self { stage: Stage::new(), random: Random::new(seed), is_wild }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.below(choices.len() as u64) as usize]
    }

    fn number(&mut self, low: f64, high: f64) -> f32 {
        if self.is_wild && self.random.below(6) == 0 {
            return self.pick(&[0.0, 1e-40, 1e-20, 1e-6, 1e4, 9e8, 1e20, f32::MAX]) * self.pick(&[1.0, -1.0]);
        }
        self.random.range(low, high) as f32
    }

    fn vector(&mut self, low: f64, high: f64) -> Vec3 {
        Vec3::from_array([0; 3].map(|_| self.number(low, high)))
    }

    fn fields(&mut self) -> String {
        let (shape, trigger) = (self.pick(&["box", "sphere", "capsule", "cylinder"]), self.pick(&[true, false, false]));
        let [drag, friction] = [0; 2].map(|_| self.number(0.0, 1.0).abs().min(1e38) * self.pick(&[0.0, 1.0]));
        let body = format!("body: (drag: {drag:?}, friction: {friction:?}, bounce: {})", self.pick(&[0.0, 0.5, 1.0]));
        format!("collider: (shape: {shape:?}, trigger: {trigger}), {}", self.pick(&["", body.as_str()]))
    }

    fn act(&mut self) {
        let living: Vec<Entity> = self.stage.world.entities().collect();
        let (place, size, turn) = (self.vector(-6.0, 6.0), self.vector(0.3, 4.0), self.vector(-180.0, 180.0));
        if living.len() < 5 || self.random.below(6) == 0 {
            let mut blueprint = blueprint(&self.fields());
            (blueprint.fields.position, blueprint.fields.scale.0) = (place, size);
            blueprint.fields.rotation = turn * self.pick(&[Vec3::ZERO, Vec3::Y, Vec3::ONE]);
            self.stage.world.spawn(&blueprint, None, &mut |_, _| {}).unwrap();
            return;
        }
        let (entity, other, fields) = (self.pick(&living), self.pick(&living), blueprint(&self.fields()).fields);
        let stage = &mut self.stage;
        match self.random.below(12) {
            0 => stage.destroy(entity),
            1 => stage.teleport(entity, place),
            2 => stage.world.set_rotation(entity, turn),
            3 => stage.world.set_scale(entity, size),
            4 if !self.is_wild || stage.world.pose(entity).transform.is_finite() => {
                _ = stage.world.set_parent(entity, Some(other))
            }
            5 => stage.world.set_collider(entity, fields.collider),
            6 => stage.world.set_collider(entity, None),
            7 => stage.world.bodies.get_mut(entity.slot()).into_iter().for_each(|body| body.velocity = turn),
            8 | 9 => _ = stage.slide(entity, place),
            _ => stage.world.set_position(entity, place),
        }
    }

    /// Acts before and after the step, and calls `check` right after it.
    fn play(&mut self, ticks: usize, mut check: impl FnMut(&mut Self)) {
        for _ in 0..ticks {
            self.stage.world.begin_tick();
            (0..self.random.below(6)).for_each(|_| self.act());
            let Stage { world, physics, gravity, reports } = &mut self.stage;
            physics.step(world, *gravity, coracle::base::TICK, reports);
            check(self);
            (0..self.random.below(2)).for_each(|_| self.act());
            self.stage.world.recycle();
        }
    }

    fn ray(&mut self) -> Ray {
        Ray { origin: self.vector(-8.0, 8.0), direction: self.vector(-1.0, 1.0).normalize_or(Vec3::X) }
    }
}

fn track(inside: &mut BTreeSet<[Entity; 2]>, reports: Vec<Report>) {
    for report in reports {
        match report {
            Report::Enter { .. } => assert!(inside.insert(report.entities()), "a second {report:?}"),
            Report::Exit { .. } => assert!(inside.remove(&report.entities()), "a stray {report:?}"),
            Report::Collide { point, normal, speed, .. } => assert!((point + normal + speed).is_finite(), "{report:?}"),
        }
    }
}

/// Whether a new world with only these two finds one in the other, with the solid's collider scaled by `size`.
fn overlap_alone(stage: &Stage, pair: [Entity; 2], size: f32) -> bool {
    let mut alone = Stage::new();
    for (entity, size) in [(pair[0], 1.0), (pair[1], size)] {
        let mut line: Vec<Entity> = std::iter::once(entity).chain(stage.world.ancestors(entity)).collect();
        let mut parent = None;
        while let Some(next) = line.pop() {
            let mut copy = coracle::scene::Blueprint { fields: stage.world.describe(next), ..Default::default() };
            (copy.fields.body, copy.fields.collider) = (None, copy.fields.collider.filter(|_| next == entity));
            copy.fields.scale.0 *= if next == entity { size } else { 1.0 };
            parent = alone.world.spawn(&copy, parent, &mut |_, _| {}).ok();
        }
    }
    Physics::default().step(&mut alone.world, Vec3::ZERO, 0.0, &mut alone.reports);
    !alone.reports.is_empty()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn rays_through_the_trees_find_what_brute_force_finds(seed: u64) {
        Game::new(seed, false).play(100, |game| {
            game.act();
            let ray = game.ray();
            let Stage { world, physics, .. } = &mut game.stage;
            let expected = pick(world, ray, 1.0);
            let hits = physics.raycast_all(world, ray, f32::INFINITY, &Filter::default());
            assert_eq!(hits.len(), expected.len());
            for (hit, expected) in hits.iter().zip(&expected) {
                assert!((hit.distance - expected.distance).abs() < 1e-2, "{hit:?} is not {expected:?}");
                assert!(physics.overlap_sphere(world, hit.point, 0.01, &Filter::default()).contains(&hit.entity));
            }
            assert_eq!(physics.raycast(world, ray, f32::INFINITY, &Filter::default()), hits.first().copied());
        });
    }

    #[test]
    fn enters_and_exits_pair_up_and_match_a_test_of_every_pair(seed: u64) {
        let (mut game, mut inside) = (Game::new(seed, false), BTreeSet::new());
        game.play(80, |Game { stage, .. }| {
            track(&mut inside, stage.take());
            let side = |trigger| stage.world.colliders().filter(move |(_, collider)| collider.trigger == trigger);
            for pair in side(true).flat_map(|(trigger, _)| side(false).map(move |(solid, _)| [trigger, solid])) {
                let is_inside = inside.contains(&pair);
                assert_eq!(overlap_alone(stage, pair, if is_inside { 1.02 } else { 0.98 }), is_inside, "{pair:?}");
            }
        });
        game.stage.world.entities().collect::<Vec<_>>().into_iter().for_each(|entity| game.stage.destroy(entity));
        track(&mut inside, game.stage.take());
        prop_assert!(inside.is_empty());
    }

    #[test]
    fn queries_change_nothing_and_a_game_repeats_exactly(seed: u64) {
        let [plain, queried] = [false, true].map(|queries| {
            let mut game = Game::new(seed, false);
            game.play(100, |Game { stage, .. }| {
                let filter = Filter { include_triggers: true, ..Filter::default() };
                queries.then(|| stage.physics.overlap_sphere(&mut stage.world, Vec3::ZERO, 5.0, &filter));
            });
            game.stage.take()
        });
        prop_assert_eq!(plain, queried);
    }

    #[test]
    fn nothing_gets_out_of_a_room_with_thin_walls(seed: u64) {
        let mut game = Game::new(seed, false);
        let room = game.stage.spawn("");
        for (axis, side) in Vec3::AXES.into_iter().flat_map(|axis| [(axis, 5.0), (axis, -5.0)]) {
            let (position, size) = ((axis * side).to_array(), (Vec3::splat(12.0) - axis * 11.99).to_array());
            game.stage.spawn_under(Some(room), &format!("position: {position:?}, scale: {size:?}, collider: ()"));
        }
        let tilt = game.vector(-90.0, 90.0);
        game.stage.world.set_rotation(room, tilt);
        let inmates = [0; 8].map(|_| {
            let (fields, turn) = (game.fields().replace("true", "false"), game.vector(-90.0, 90.0).to_array());
            game.stage.spawn(&format!("rotation: {turn:?}, scale: (1, 1.5, 1), {fields}"))
        });
        for _ in 0..200 {
            let (inmate, throw) = (game.pick(&inmates), game.vector(-1.0, 1.0) * game.pick(&[0.1, 10.0, 1000.0]));
            game.stage.tick(|stage| match stage.world.bodies.get_mut(inmate.slot()) {
                Some(body) => body.velocity = throw,
                None => _ = stage.slide(inmate, throw),
            });
            let local = inmates.map(|inmate| game.stage.world.pose(room).to_local(game.stage.at(inmate)).unwrap());
            prop_assert!(local.iter().all(|place| place.abs().max_element() < 4.52), "{local:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn wild_numbers_break_nothing(seed: u64) {
        let (mut nav, mut inside) = (Nav::default(), BTreeSet::new());
        Game::new(seed, true).play(60, |game| {
            let (ray, goal, radius) = (game.ray(), game.vector(-9.0, 9.0), game.number(0.0, 2.0).abs());
            game.stage.gravity = game.vector(-10.0, 10.0);
            track(&mut inside, game.stage.take());
            let Stage { world, physics, .. } = &mut game.stage;
            assert!(world.bodies.iter().all(|(_, body)| body.velocity.is_finite()));
            assert!(world.entities().all(|entity| world.position(entity).is_finite()));
            let hits = physics.raycast_all(world, ray, f32::INFINITY, &Filter::default());
            assert!(hits.iter().all(|hit| hit.point.is_finite() && hit.normal.is_normalized()));
            physics.overlap_sphere(world, goal, radius, &Filter::default());
            let path = nav.path(world, physics, ray.origin, goal, radius, None);
            assert!(path.into_iter().flatten().flatten().all(|point| point.is_finite()));
        });
    }
}
