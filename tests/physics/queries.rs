use coracle::frame::Ray;
use coracle::physics::{Filter, Hit, draw_wireframes, pick};
use glam::{Vec3, vec3};

use super::{Stage, assert_near};

const ALONG_X: Ray = Ray { origin: Vec3::ZERO, direction: Vec3::X };

impl Stage {
    fn cast(&mut self, origin: Vec3, direction: Vec3) -> Option<Hit> {
        self.physics.raycast(&mut self.world, Ray { origin, direction }, f32::INFINITY, &Filter::default())
    }
}

#[test]
fn colliders_scale_with_their_entities() {
    let cases = [
        ("", "scale: (2, -4, 0), collider: ()", [1.0, 2.0]),
        ("", r#"scale: (1, 1, 3), collider: (shape: "sphere")"#, [1.5, 1.5]),
        ("", r#"scale: (1, 2, 1), collider: (shape: "capsule", height: 1)"#, [0.5, 1.0]),
        ("", r#"scale: (4, 1, 2), collider: (shape: "cylinder", height: 3)"#, [2.0, 1.5]),
        ("scale: (2, 6, 1)", "rotation: (0, 0, 90), collider: ()", [1.0, 3.0]),
        ("rotation: (0, 0, 90), scale: (2, 6, 1)", "collider: (size: (2, 1, 1))", [3.0, 2.0]),
    ];
    for (parent, fields, [wide, high]) in cases {
        let mut stage = Stage::new();
        let parent = stage.spawn(parent);
        stage.spawn_under(Some(parent), fields);
        for (axis, reach) in [(Vec3::X, wide), (Vec3::Y, high)] {
            let hit = stage.cast(axis * 10.0, -axis).unwrap();
            assert_near(hit.point, axis * reach, 1e-4);
            assert_near(hit.normal, axis, 1e-4);
        }
    }
}

#[test]
fn a_mirrored_parent_mirrors_a_turned_child() {
    let mut stage = Stage::new();
    let mirror = stage.spawn("scale: (-1, 1, 1)");
    stage.spawn_under(Some(mirror), "rotation: (0, 0, 45), scale: (10, 0.1, 1), collider: ()");
    assert_near(stage.cast(vec3(-3.0, 9.0, 0.0), Vec3::NEG_Y).unwrap().point, [-3.0, 3.07, 0.0], 0.01);
}

#[test]
fn queries_give_the_nearest_first_and_heed_their_filter() {
    let mut stage = Stage::new();
    let holder = stage.spawn("collider: ()");
    let far = stage.spawn(r#"position: (9, 0, 0), tags: ["far"], collider: (), body: ()"#);
    let near = stage.spawn_under(Some(holder), "position: (3, 0, 0), collider: ()");
    let zone = stage.spawn("position: (6, 0, 0), collider: (trigger: true)");
    let cases = [
        (Filter::default(), 99.0, vec![near, far]),
        (Filter::default(), 8.0, vec![near]),
        (Filter { include_triggers: true, ..Filter::default() }, 99.0, vec![near, zone, far]),
        (Filter { tag: Some("far".into()), ..Filter::default() }, 99.0, vec![far]),
        (Filter { ignored: vec![holder], ..Filter::default() }, 99.0, vec![far]),
        (Filter { ignored_tags: vec!["far".into()], ..Filter::default() }, 99.0, vec![near]),
    ];
    for (filter, distance, expected) in cases {
        let hits = stage.physics.raycast_all(&mut stage.world, ALONG_X, distance, &filter);
        assert_eq!(hits.iter().map(|hit| hit.entity).collect::<Vec<_>>(), expected);
        assert_eq!(stage.physics.raycast(&mut stage.world, ALONG_X, distance, &filter), Some(hits[0]));
        let around = stage.physics.overlap_sphere(&mut stage.world, Vec3::ZERO, distance, &filter);
        assert!(
            around.ends_with(&expected) && around[..around.len() - expected.len()].iter().all(|&own| own == holder)
        );
    }
}

#[test]
fn a_pick_and_an_outline_show_the_drawn_pose() {
    let mut stage = Stage::new();
    let target = stage.block([5.0, -2.0, 0.0], [1.0; 3]);
    stage.tick(|stage| stage.nudge(target, [0.0, 4.0, 0.0]));
    assert_eq!([0.0, 0.5, 1.0].map(|blend| pick(&stage.world, ALONG_X, blend).len()), [0, 1, 0]);
    let mut lines = Vec::new();
    draw_wireframes(&stage.world, 0.5, &mut lines);
    assert_eq!(lines.len(), 12);
    lines.iter().for_each(|line| assert_near((line.from - Vec3::X * 5.0).abs(), [0.5; 3], 1e-6));
}
