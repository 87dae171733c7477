use coracle::base::Random;
use coracle::nav::Nav;
use coracle::physics::Filter;
use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::properties::seeded;
use super::{Stage, assert_near};

const WEST: Vec3 = vec3(-5.0, 0.5, 0.0);
const EAST: Vec3 = vec3(5.0, 0.5, 0.0);

struct Yard {
    stage: Stage,
    nav: Nav,
}

impl Yard {
    fn new() -> Self {
        Self { stage: Stage::floored().0, nav: Nav::default() }
    }

    fn wall(&mut self, x: f32, z: f32, width: f32, depth: f32) -> coracle::base::Entity {
        self.stage.block([x, 1.0, z], [width, 2.0, depth])
    }

    /// Four walls of tiles about the origin, `reach` from it.
    fn enclose(&mut self, reach: i32) {
        for (along, side) in
            (-reach..=reach).flat_map(|along| [(along as f32, reach as f32), (along as f32, -reach as f32)])
        {
            self.wall(along, side, 1.0, 1.0);
            self.wall(side, along, 1.0, 1.0);
        }
    }

    fn path(&mut self, from: Vec3, to: Vec3, radius: f32) -> Option<Vec<Vec3>> {
        self.nav.path(&mut self.stage.world, &mut self.stage.physics, from, to, radius, None).unwrap()
    }

    /// The length of a path, which must keep its clearance all the way.
    #[track_caller]
    fn walk(&mut self, from: Vec3, path: &[Vec3], radius: f32) -> f32 {
        let legs = std::iter::once(&from).chain(path).zip(path);
        let lengths = legs.map(|(from, to)| {
            for step in 0..=(from.distance(*to) * 10.0) as usize {
                let point = from.move_towards(*to, step as f32 / 10.0).with_y(1.0);
                let touched =
                    self.stage.physics.overlap_sphere(&mut self.stage.world, point, radius - 1e-3, &Filter::default());
                assert_eq!(touched, [], "at {point} of {path:?}");
            }
            from.distance(*to)
        });
        lengths.sum()
    }
}

#[test]
fn a_path_is_straight_past_floors_roofs_bodies_and_triggers() {
    let mut yard = Yard::new();
    yard.stage.block([0.0, 3.0, 0.0], [30.0, 1.0, 30.0]);
    yard.stage.spawn("position: (0, 0.5, 0), collider: (), body: ()");
    yard.stage.spawn("position: (2, 0.5, 0), collider: (trigger: true)");
    for height in [-0.2, 0.0, 0.5, 1.0] {
        assert_eq!(yard.path(WEST.with_y(height), EAST, 0.5), Some(vec![EAST.with_y(height)]));
    }
}

#[test]
fn a_path_takes_the_short_way_round_a_wall_from_any_height() {
    let mut yard = Yard::new();
    yard.stage.block([0.0, 0.4, 2.0], [1.0, 0.8, 10.0]);
    for height in [0.0, 0.5, 1.0] {
        let path = yard.path(WEST.with_y(height), EAST, 0.5).unwrap();
        assert!((12.2..12.5).contains(&yard.walk(WEST.with_y(height), &path, 0.5)) && path.len() <= 5, "{path:?}");
    }
}

#[test]
fn a_doorway_lets_through_exactly_those_that_fit() {
    for yaw in [0, 33] {
        let mut yard = Yard::new();
        yard.enclose(8);
        let frame = yard.stage.spawn(&format!("rotation: (0, {yaw}, 0)"));
        for z in [-7.5, 13.5] {
            yard.stage.spawn_under(Some(frame), &format!("position: (0, 1, {z}), scale: (0.6, 2, 20), collider: ()"));
        }
        let path = yard.path(WEST, EAST, 0.5).unwrap();
        yard.walk(WEST, &path, 0.5);
        assert_eq!(yard.path(WEST, EAST, 0.51), None);
    }
}

#[test]
fn no_path_leads_into_or_out_of_a_closed_room_even_with_no_radius() {
    let mut yard = Yard::new();
    yard.enclose(3);
    for radius in [0.0, 0.5] {
        assert_eq!((yard.path(WEST, Vec3::ZERO, radius), yard.path(Vec3::ZERO, EAST, radius)), (None, None));
    }
}

#[test]
fn blocked_ends_move_to_the_nearest_free_point() {
    let mut yard = Yard::new();
    yard.enclose(8);
    yard.wall(0.0, 0.0, 1.0, 1.0);
    let goals = [([0.0, 0.0], [-1.0, 0.0]), ([0.1, 0.3], [0.1, 1.0]), ([7.4, 7.3], [7.0, 7.0])];
    for ([x, z], [free_x, free_z]) in goals {
        assert_near(*yard.path(WEST, vec3(x, 0.5, z), 0.5).unwrap().last().unwrap(), [free_x, 0.5, free_z], 1e-3);
    }
    let path = yard.path(vec3(-0.45, 0.5, 0.1), EAST, 0.5).unwrap();
    assert_near(path[0], [-1.0, 0.5, 0.1], 1e-3);
    yard.walk(path[0], &path, 0.5);
}

#[test]
fn the_walker_and_its_target_are_no_obstacles_but_a_bystander_is() {
    let mut yard = Yard::new();
    yard.stage.block(WEST.into(), [1.0; 3]);
    let [target, bystander] = [9.0, 20.0].map(|z| yard.stage.block([5.0, 0.5, z], [1.0; 3]));
    yard.stage.run(1);
    yard.stage.slide(target, [0.0, 0.0, -9.0]);
    assert_eq!(yard.path(WEST, EAST, 0.5), Some(vec![EAST]));
    yard.stage.world.set_position(bystander, Vec3::Y * 0.5);
    assert!(yard.path(WEST, EAST, 0.5).unwrap().len() > 1);
}

#[test]
fn a_tag_narrows_the_obstacles() {
    let mut yard = Yard::new();
    yard.stage.spawn(r#"position: (0, 1, 0), scale: 2, tags: ["wall"], collider: ()"#);
    let Stage { world, physics, .. } = &mut yard.stage;
    let mut length = |tag| yard.nav.path(world, physics, WEST, EAST, 0.5, Some(tag)).unwrap().unwrap().len();
    assert!(length("wall") > 1 && length("tree") == 1);
}

#[test]
fn paths_follow_changes_to_the_walls() {
    let mut yard = Yard::new();
    yard.enclose(8);
    yard.wall(0.0, -2.0, 1.0, 12.0);
    let open = yard.path(WEST, EAST, 0.5);
    let door = yard.wall(0.0, 6.0, 1.0, 4.0);
    assert!(open.is_some() && yard.path(WEST, EAST, 0.5).is_none());
    for _ in 0..2 {
        yard.stage.tick(|stage| stage.nudge(door, [0.0, 5.0, 0.0]));
        assert_eq!(yard.path(WEST, EAST, 0.5), open);
        yard.stage.tick(|stage| stage.nudge(door, [0.0, -5.0, 0.0]));
        assert_eq!(yard.path(WEST, EAST, 0.5), None);
    }
    yard.stage.destroy(door);
    assert_eq!(yard.path(WEST, EAST, 0.5), open);
}

#[test]
fn a_path_winds_through_a_maze_of_thousands_of_tiles() {
    let mut yard = Yard::new();
    yard.enclose(40);
    for (x, z) in (-19..20).flat_map(|row| (-39..40).map(move |z| (2 * row, z))) {
        (z != if x % 4 == 0 { 39 } else { -39 }).then(|| yard.wall(x as f32, z as f32, 1.0, 1.0));
    }
    let from = vec3(-39.0, 0.5, 0.0);
    let path = yard.path(from, vec3(39.0, 0.5, 0.0), 0.4).unwrap();
    assert!((3000.0..3150.0).contains(&yard.walk(from, &path, 0.4)));
}

#[test]
fn a_path_crosses_a_forest_of_thousands_of_pillars_nearly_straight() {
    let mut yard = Yard::new();
    (0..3600).for_each(|index| _ = yard.wall((index / 60 * 2 - 60) as f32, (index % 60 * 2 - 60) as f32, 1.0, 1.0));
    let (from, to) = (vec3(-59.0, 0.5, -59.0), vec3(57.0, 0.5, 37.0));
    let path = yard.path(from, to, 0.3).unwrap();
    assert!(yard.walk(from, &path, 0.3) < 1.3 * from.distance(to));
}

proptest! {
    #![proptest_config(seeded(40))]

    /// A flood over a grid, with room to spare, is the brute force.
    #[test]
    fn a_path_is_clear_and_no_longer_than_a_flood_finds(seed: u64) {
        let (mut yard, mut random) = (Yard::new(), Random::new(seed));
        for _ in 0..45 {
            let [x, z, width, depth, yaw] = [(-8.0, 8.0), (-11.0, 11.0), (0.1, 4.0), (0.1, 1.5), (0.0, 360.0)]
                .map(|(low, high)| random.range(low, high));
            let shape = ["box", "box", "cylinder", "capsule"][random.below(4) as usize];
            let pose = format!("position: ({x}, 1, {z}), scale: ({width}, 4, {depth}), rotation: (0, {yaw}, 0)");
            yard.stage.spawn(&format!("{pose}, collider: (shape: {shape:?})"));
        }
        yard.enclose(12);
        let place = |(x, z): (i32, i32)| vec3(x as f32 / 4.0, 1.0, z as f32 / 4.0);
        let Stage { world, physics, .. } = &mut yard.stage;
        let steps = |&(x, z): &(i32, i32)| {
            let around = (0..9).map(|index| (x + index % 3 - 1, z + index / 3 - 1));
            let free = around.filter(|&cell| physics.overlap_sphere(world, place(cell), 0.4, &Filter::default()).is_empty());
            free.map(|cell| (cell, (place(cell).distance(place((x, z))) * 1000.0).ceil() as u32)).collect::<Vec<_>>()
        };
        let flood = pathfinding::prelude::dijkstra(&(-44, 0), steps, |&cell| cell == (44, 0));
        let length = yard.path(place((-44, 0)), place((44, 0)), 0.3).map(|path| yard.walk(place((-44, 0)), &path, 0.3));
        prop_assert!(flood.is_none_or(|(_, cost)| length.is_some_and(|length| length <= cost as f32 / 1000.0)));
    }
}
