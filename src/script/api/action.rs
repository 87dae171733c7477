use glam::Vec3;

use super::{Entry, describe, private};
use crate::actions::{Channel, Ease, Goal, Motion, Outcome, Pace, Program, Request, RunId, Step, Stuck};
use crate::base::{Color, Diagnostic, Result};
use crate::data::{Value, record};
use crate::scene::Scale;
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};

pub const ENTRIES: &[Entry] = describe! {
    /// Moves to a point in the parent's space.
    "action.move_to": "(point: vector, options: MoveOptions) -> Action" = move_to, "entity:run(action.move_to(vec(0, 3, 0), { speed = 5 }))";
    /// Moves by an offset from wherever the move begins.
    "action.move_by": "(offset: vector, options: MoveOptions) -> Action" = move_by, r#"entity:run(action.move_by(vec(4, 0, 0), { duration = 1, ease = "quad_in_out" }))"#;
    /// Moves through points in turn, at one pace over the whole path.
    "action.move_along": "(points: { vector }, options: MoveOptions) -> Action" = move_along, "entity:run(action.move_along({ vec(1, 0, 0), vec(1, 0, 1) }, { speed = 2, face = true }))";
    /// Takes fields to new values, together.
    "action.to": "(fields: Tweened, options: MoveOptions) -> Action" = to, r#"entity:run(action.to({ color = "red", scale = 2 }, { duration = 0.5 }))"#;
    /// Adds to `position`, `rotation` or `scale`.
    "action.by": "(fields: Tweened, options: MoveOptions) -> Action" = by, "entity:run(action.by({ rotation = vec(0, 360, 0) }, { duration = 2 }))";
    /// Moves toward an entity, wherever that goes. It is cancelled if the target dies.
    "action.follow": "(target: Entity, options: FollowOptions) -> Action" = follow, "entity:run(action.follow(other, { speed = 3, stop_at = 1 }))";
    /// Does nothing for some seconds.
    "action.wait": "(seconds: number) -> Action" = wait, "entity:run(action.wait(0.2))";
    /// Calls a function, and goes straight on. The function may wait without holding up the action.
    "action.call": "(fn: (entity: Entity) -> ()) -> Action" = call => "() -> Steps", r#"entity:run(action.call(function() events.emit("landed") end))"#;
    /// Calls a function every tick, until it returns true.
    "action.custom": "(fn: (entity: Entity, elapsed: number, dt: number) -> boolean?) -> Action" = custom => "() -> Steps", "entity:run(action.custom(function(_, elapsed) return elapsed > 1 end))";
    /// One after another. Time left over from one goes to the next.
    "action.sequence": "(actions: { Action }) -> Action" = sequence => "(steps: { unknown }) -> Steps", "entity:run(action.sequence({ action.wait(1), action.to({ scale = 0 }, { duration = 1 }) }))";
    /// All at once. It ends with the last.
    "action.parallel": "(actions: { Action }) -> Action" = parallel => "(steps: { unknown }) -> Steps", "entity:run(action.parallel({ action.wait(1), action.to({ alpha = 0 }, { duration = 1 }) }))";
    /// Repeats an action, for ever by default.
    "action.loop": "(action: Action, options: LoopOptions?) -> Action" = repeat => "(steps: unknown, options: unknown) -> Steps", "entity:run(action.loop(action.move_by(vec(0, 1, 0), { duration = 1 }), { yoyo = true }))";
    /// "running", or how it ended. Read-only.
    "Run.status": r#""running" | Outcome"#, r#"assert(run.status == "running")"#;
    /// Multiplies its pace. At 0 it holds still.
    "Run.speed": "number", "run.speed = 2";
    /// Waits until it ends, and returns how.
    "Run.wait": "() -> Outcome", "local outcome = run:wait()";
    /// Ends it where it is.
    "Run.cancel": "() -> ()", "run:cancel()";
    /// Jumps to its end, making the calls on the way. An endless loop completes its present pass.
    "Run.finish": "() -> ()", "run:finish()";
};

pub const PRIVATE: &[Entry] = private! {
    /// Advances the runs until one needs the kernel, and returns its id, or nothing when all are done. The id alone means
    /// that runs have ended. Otherwise a request follows, as for `finish_run`.
    "next_action_request": "() -> (RunId?, number?, number?, number?, number?)" = next_action_request;
    /// Returns the id and the outcome of the next run that has ended, or nothing.
    "next_ended_run": "() -> (RunId?, Outcome)" = next_ended_run;
    /// Marks a custom step as finished, after its function has returned true.
    "complete_step": "(run: RunId, step: number) -> ()" = complete_step;
    /// Ends a run where it is.
    "cancel_run": "(run: RunId) -> ()" = cancel_run;
    /// Skips a run to its next request, or to its end, where it returns nothing. A request is the position of the
    /// function to call and, for a custom step, the step, the elapsed seconds and `dt`.
    "finish_run": "(run: RunId) -> (number?, number?, number?, number?)" = finish_run;
    /// Checks and sets the number that multiplies a run's pace.
    "set_run_speed": "(run: RunId, speed: unknown) -> ()" = set_run_speed;
};

record! {
    /// The pace of a move or a tween. Give `speed` or `duration`.
    pub struct MoveOptions("a move's options") {
        /// In units a second. The distance is measured when the move begins.
        speed: Option<f64> = None => f64::MIN_POSITIVE..,
        /// In seconds.
        duration: Option<f64> = None => 0.0..,
        /// How it speeds up and slows down.
        ease: Ease = Ease::Linear,
        /// Whether it turns about y to face the way that it goes.
        face: bool = false,
    }
}

record! {
    /// The fields that actions can move.
    pub struct Tweened("the fields of an action") {
        /// In the parent's space.
        position: Option<Vec3> = None,
        /// In degrees. It takes the long way if the numbers say so.
        rotation: Option<Vec3> = None,
        /// One number, or three.
        scale: Option<Scale> = None,
        /// Any colour. A vector leaves `alpha` as it is.
        color: Option<Color> = None,
        /// The colour's alpha alone.
        alpha: Option<f32> = None => 0.0..=1.0,
    }
}

record! {
    /// How to follow.
    pub struct FollowOptions("the options of `follow`") {
        /// In units a second. It must be given.
        speed: Option<f64> = None => f64::MIN_POSITIVE..,
        /// It finishes once it is this near. Without it, or inside a loop, it follows for ever.
        stop_at: Option<f32> = None => 0.0..,
        /// Whether it turns about y to face the target.
        face: bool = false,
    }
}

record! {
    /// How to repeat.
    pub struct LoopOptions("a loop's options") {
        /// How many passes. Under `yoyo`, there and back is two.
        times: Option<u32> = None,
        /// Whether every second pass plays backward.
        yoyo: bool = false,
    }
}

fn motion(host: &mut Host, stack: &mut Stack) -> Result<Motion> {
    let MoveOptions { speed, duration, ease, face } = host.read(stack, 2)?;
    match (speed, duration) {
        (Some(speed), None) => Ok(Motion { pace: Pace::Speed(speed), ease, face }),
        (None, Some(seconds)) => Ok(Motion { pace: Pace::Duration(seconds), ease, face }),
        _ => Err(Diagnostic::new("give either `speed` or `duration`")
            .help("the options look like `{ speed = 5 }` or `{ duration = 1 }`")),
    }
}

fn give(stack: &Stack, steps: &[Step]) -> Result<()> {
    stack.push_steps(steps);
    Ok(())
}

fn move_to(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let step = Step::tween(Channel::Position, Goal::To(stack.vector(1)?), motion(host, stack)?);
    give(stack, &[step])
}

fn move_by(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let step = Step::tween(Channel::Position, Goal::By(stack.vector(1)?), motion(host, stack)?);
    give(stack, &[step])
}

fn move_along(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let points: Vec<Vec3> = host.read(stack, stack.table(1)?)?;
    let steps = Step::along(&points, motion(host, stack)?)?;
    give(stack, &steps)
}

fn tweens(host: &mut Host, stack: &mut Stack, relative: bool) -> Result<()> {
    let (fields, motion) = (host.read::<Tweened>(stack, stack.table(1)?)?, motion(host, stack)?);
    let is_tint = host.with_data(stack, 1, |_, node| {
        Ok(node.get("color").is_some_and(|color| matches!(color.value, Value::Vector(_))))
    })?;
    if relative && (fields.color.is_some() || fields.alpha.is_some()) {
        return Err(Diagnostic::new("a colour cannot be added to").help("use `action.to` for `color` and `alpha`"));
    }
    let alpha = fields.alpha.or(fields.color.filter(|_| !is_tint).map(Color::alpha));
    let values = [
        (Channel::Position, fields.position),
        (Channel::Rotation, fields.rotation),
        (Channel::Scale, fields.scale.map(|scale| scale.0)),
        (Channel::Color, fields.color.map(Color::rgb)),
        (Channel::Alpha, alpha.map(|alpha| Vec3::X * alpha)),
    ];
    let goal = if relative { Goal::By } else { Goal::To };
    let goals = values.into_iter().filter_map(|(channel, value)| Some((channel, goal(value?))));
    let steps: Program = goals
        .map(|(channel, goal)| {
            Step::tween(channel, goal, Motion { face: motion.face && channel == Channel::Position, ..motion })
        })
        .collect();
    match steps.len() {
        0 => Err(Diagnostic::new("there is no field to change").help(crate::base::advice("", Tweened::NAMES))),
        1 => give(stack, &steps),
        _ => give(stack, &Step::parallel(steps)?),
    }
}

fn to(host: &mut Host, stack: &mut Stack) -> Result<()> {
    tweens(host, stack, false)
}

fn by(host: &mut Host, stack: &mut Stack) -> Result<()> {
    tweens(host, stack, true)
}

fn follow(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Item::Entity(target) = stack.argument(1) else { return Err(stack.wrong(1, "an entity")) };
    let FollowOptions { speed, stop_at, face } = host.read(stack, 2)?;
    let speed = speed
        .ok_or_else(|| Diagnostic::new("give a `speed`").help("the options look like `{ speed = 3, stop_at = 1 }`"))?;
    give(stack, &[Step::follow(target, speed, stop_at, face)])
}

fn wait(_: &mut Host, stack: &mut Stack) -> Result<()> {
    give(stack, &[Step::wait(stack.number_within(1, 0.0, f64::MAX)?)])
}

fn call(_: &mut Host, stack: &mut Stack) -> Result<()> {
    give(stack, &[Step::call()])
}

fn custom(_: &mut Host, stack: &mut Stack) -> Result<()> {
    give(stack, &[Step::custom()])
}

fn inner_steps(stack: &mut Stack) -> Result<Program> {
    let mut steps = Program::new();
    for position in 1..=stack.length(stack.table(1)?) {
        let index = stack.push_item(1, position);
        let wrong = || {
            Diagnostic::new(format!("item {position} should be an action, but it is {}", stack.get(index).describe()))
        };
        steps.extend_from_slice(stack.steps(index).ok_or_else(|| wrong().help("wrap a function in `action.call`"))?);
        Step::check_count(steps.len())?;
        stack.truncate(index - 1);
    }
    Ok(steps)
}

fn sequence(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let steps = Step::sequence(inner_steps(stack)?)?;
    give(stack, &steps)
}

fn parallel(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let steps = Step::parallel(inner_steps(stack)?)?;
    give(stack, &steps)
}

fn repeat(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let LoopOptions { times, yoyo } = host.read_options(stack, 2, Some("times"))?;
    let inner = stack.steps(1).ok_or_else(|| stack.wrong(1, "an action"))?;
    let caller = stack.frames().next();
    let site = host.loop_sites.iter().position(|known| *known == caller).unwrap_or_else(|| {
        host.loop_sites.push(caller);
        host.loop_sites.len() - 1
    });
    give(stack, &Step::repeat(inner.into(), times, yoyo, site as u32)?)
}

fn stuck(host: &Host, Stuck { problem, site }: Stuck) -> Diagnostic {
    let frame = host.loop_sites.get(site as usize).and_then(Option::as_ref);
    problem.at(&frame.map(|frame| host.errors.borrow().place_of(frame)).unwrap_or_default())
}

fn run_id(stack: &Stack) -> Result<RunId> {
    Ok(RunId(stack.whole(1)? as u64))
}

/// The function's position and, for a custom step, the step, the elapsed time and `dt`.
fn push_request(stack: &Stack, request: Request) {
    match request {
        Request::Call { function } => stack.push((function + 1).into()),
        Request::Custom { function, step, elapsed, dt } => {
            [(function + 1).into(), step.into(), elapsed.into(), dt.into()]
                .into_iter()
                .for_each(|item| stack.push(item));
        }
    }
}

fn next_action_request(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let next = host.stage.actions.next_request(&mut host.stage.world);
    if let Some((id, request)) = next.map_err(|cause| stuck(host, cause))? {
        stack.push(id.0.into());
        request.inspect(|request| push_request(stack, *request));
    }
    Ok(())
}

fn finish_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let request = host.stage.actions.step(run_id(stack)?, &mut host.stage.world, true);
    request.map_err(|cause| stuck(host, cause))?.inspect(|request| push_request(stack, *request));
    Ok(())
}

fn next_ended_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some(ended) = host.stage.next_ended_run() else { return Ok(()) };
    stack.push(ended.id.0.into());
    stack.give(ended.outcome.name())
}

fn complete_step(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.actions.complete(run_id(stack)?, stack.whole(2)? as usize);
    Ok(())
}

fn cancel_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    host.stage.actions.end(run_id(stack)?, Outcome::Cancelled);
    Ok(())
}

fn set_run_speed(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let wrong = |_| {
        Diagnostic::new(format!(
            "a run's `speed` should be a number from 0 to 1000000, but it is {}",
            stack.argument(2).describe()
        ))
    };
    host.stage.set_run_speed(run_id(stack)?, stack.number_within(2, 0.0, 1e6).map_err(wrong)?);
    Ok(())
}
