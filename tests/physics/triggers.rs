use coracle::base::Entity;
use coracle::physics::Report;

use super::{SHAPES, Stage, blueprint};

const SHEET: &str = "position: (5, 0, 0), scale: (0.1, 4, 4), collider: (trigger: true)";

fn visit(trigger: Entity, solid: Entity) -> [Report; 2] {
    [Report::Enter { trigger, solid }, Report::Exit { trigger, solid }]
}

#[test]
fn an_enter_gets_one_exit_however_the_overlap_ends() {
    let endings: [fn(&mut Stage, Entity); 6] = [
        |stage, side| stage.nudge(side, [9.0, 0.0, 0.0]),
        |stage, side| stage.teleport(side, [9.0, 0.0, 0.0]),
        |stage, side| stage.destroy(side),
        |stage, side| stage.world.set_collider(side, None),
        |stage, side| stage.world.set_labels(side, None, blueprint(r#"tags: ["ghost"]"#).fields.tags),
        |stage, side| {
            let flipped = format!("collider: (trigger: {})", !stage.world.collider(side).unwrap().trigger);
            stage.world.set_collider(side, blueprint(&flipped).fields.collider);
        },
    ];
    for (end, side) in endings.into_iter().flat_map(|end| [(end, 0), (end, 1)]) {
        let mut stage = Stage::new();
        let pair =
            [true, false].map(|trigger| stage.spawn(&format!(r#"collider: (trigger: {trigger}, ignore: ["ghost"])"#)));
        stage.run(3);
        stage.tick(|stage| end(stage, pair[side]));
        assert_eq!(stage.take(), visit(pair[0], pair[1]));
        pair.into_iter().for_each(|entity| stage.destroy(entity));
        stage.run(3);
        assert_eq!(stage.take(), []);
    }
}

#[test]
fn a_fast_body_enters_and_leaves_thin_triggers_in_the_order_that_it_meets_them() {
    for (shape, _) in SHAPES {
        let mut stage = Stage::new();
        let far = stage.spawn(&SHEET.replace("(5,", "(8,"));
        let near = stage.spawn(SHEET);
        let body = stage.spawn(&format!("body: (velocity: (600, 0, 0)), {shape}"));
        stage.run(3);
        assert_eq!(stage.take(), [visit(near, body), visit(far, body)].concat());
    }
}

#[test]
fn a_pass_is_noticed_whatever_moved() {
    let movers: [fn(&mut Stage, [Entity; 3]); 5] = [
        |stage, [_, solid, _]| stage.nudge(solid, [10.0, 0.0, 0.0]),
        |stage, [_, solid, _]| _ = stage.slide(solid, [10.0, 0.0, 0.0]),
        |stage, [.., parent]| stage.nudge(parent, [10.0, 0.0, 0.0]),
        |stage, [trigger, ..]| stage.nudge(trigger, [-10.0, 0.0, 0.0]),
        |stage, [trigger, solid, _]| {
            stage.nudge(trigger, [-4.0, 0.0, 0.0]);
            stage.nudge(solid, [4.0, 0.0, 0.0]);
        },
    ];
    for (mover, body) in movers.into_iter().flat_map(|mover| [(mover, ""), (mover, "body: (gravity_scale: 0)")]) {
        let mut stage = Stage::new();
        let (trigger, parent) = (stage.spawn(SHEET), stage.spawn(""));
        let solid = stage.spawn_under(Some(parent), &format!("collider: (), {body}"));
        stage.run(3);
        stage.tick(|stage| mover(stage, [trigger, solid, parent]));
        assert_eq!(stage.take(), visit(trigger, solid));
    }
}

#[test]
fn a_bounce_within_one_tick_is_followed() {
    let mut stage = Stage::new();
    let trigger = stage.spawn(SHEET);
    stage.block([6.0, 0.0, 0.0], [1.0, 9.0, 9.0]);
    let ball = stage.spawn("body: (velocity: (600, 0, 0), bounce: 1), collider: ()");
    stage.run(1);
    assert_eq!(stage.take()[..2], visit(trigger, ball));
}

#[test]
fn a_teleport_is_not_swept_but_the_move_after_it_is() {
    let mut stage = Stage::new();
    let (trigger, parent) = (stage.spawn(SHEET), stage.spawn(""));
    let solid = stage.spawn_under(Some(parent), "collider: ()");
    stage.run(1);
    stage.tick(|stage| stage.teleport(solid, [10.0, 0.0, 0.0]));
    stage.teleport(parent, [-10.0, 0.0, 0.0]);
    stage.run(1);
    stage.teleport(solid, [20.0, 0.0, 0.0]);
    stage.tick(|stage| stage.nudge(solid, [1.0, 0.0, 0.0]));
    assert_eq!(stage.take(), []);
    stage.teleport(solid, [10.0, 0.0, 0.0]);
    stage.tick(|stage| stage.nudge(solid, [11.0, 0.0, 0.0]));
    assert_eq!(stage.take(), visit(trigger, solid));
}

#[test]
fn setting_the_position_of_a_new_entity_only_places_it() {
    let mut stage = Stage::new();
    stage.spawn(SHEET);
    stage.tick(|stage| {
        let solid = stage.spawn("collider: ()");
        stage.nudge(solid, [10.0, 0.0, 0.0]);
    });
    assert_eq!(stage.take(), []);
}

#[test]
fn triggers_notice_neither_triggers_nor_what_lies_flush() {
    let (mut stage, _) = Stage::floored();
    let zones = [0; 2].map(|_| stage.spawn("position: (0, 0.35, 0), scale: 0.7, collider: (trigger: true)"));
    stage.ticks(10, |stage| stage.nudge(zones[0], [0.1, 0.0, 0.0]));
    assert_eq!(stage.take(), []);
}

#[test]
fn a_heap_of_colliders_in_one_place_meets_a_limit() {
    let mut stage = Stage::new();
    stage.run(1);
    assert!(stage.physics.check_limits().is_ok());
    for kind in ["collider: (trigger: true)", "collider: ()"].map(blueprint) {
        (0..30_000).for_each(|_| _ = stage.world.spawn(&kind, None, &mut |_, _| {}));
    }
    stage.run(1);
    assert!(stage.physics.check_limits().is_err_and(|problem| format!("{problem:?}").contains("limit")));
}

#[test]
fn the_next_owner_of_a_slot_inherits_no_overlap_contact_or_rest() {
    let (mut stage, floor) = Stage::floored();
    let trigger = stage.spawn("position: (0, 1, 0), collider: (trigger: true)");
    let first = stage.spawn("position: (0, 0.5, 0), body: (), collider: ()");
    stage.run(10);
    stage.tick(|stage| stage.destroy(first));
    stage.take();
    let second = stage.spawn("position: (0, 0.5, 0), body: (), collider: ()");
    assert_eq!((second.slot(), stage.ground(second)), (first.slot(), None));
    stage.run(2);
    let heard: Vec<_> = stage.take().iter().map(Report::entities).collect();
    assert_eq!(heard, [[trigger, second], [second, floor]]);
}
