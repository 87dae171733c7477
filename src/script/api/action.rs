//! `action`, whose natives build the steps of an action, and the private natives with which the kernel drives runs.
//!
//! An action is stored as a flat list of `Step`s, which hold no Lua functions. The kernel keeps the functions of
//! `action.call` and `action.custom` in a list of its own. When a run comes to such a step, it returns a *request* to
//! the kernel, with the position in that list of the function to call.

use glam::Vec3;

use super::data::LimitOption;
use super::{Entry, describe, private};
use crate::actions::{Channel, Ease, Goal, Motion, Next, Outcome, Pace, Program, Request, RunId, Step, StuckLoop};
use crate::base::{Color, Diagnostic, Result, advice};
use crate::data::{Value, record};
use crate::scene::Scale;
use crate::script::host::Host;
use crate::script::raw::{Item, ScriptFrame, Stack};

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
// An entry with no Rust function is written in the kernel.
pub const ENTRIES: &[Entry] = describe! {
    /// Moves to a point in the parent's space.
    "action.move_to": "(point: vector, options: MoveOptions) -> Action" = move_to,
        "entity:run(action.move_to(vec(0, 3, 0), { speed = 5 }))";

    /// Moves by an offset from wherever the move begins.
    "action.move_by": "(offset: vector, options: MoveOptions) -> Action" = move_by,
        r#"entity:run(action.move_by(vec(4, 0, 0), { duration = 1, ease = "quad_in_out" }))"#;

    /// Moves through points in turn, at one pace over the whole path.
    "action.move_along": "(points: { vector }, options: MoveOptions) -> Action" = move_along,
        "entity:run(action.move_along({ vec(1, 0, 0), vec(1, 0, 1) }, { speed = 2, face = true }))";

    /// Tweens the given fields to new values, all at the same time.
    "action.to": "(fields: Tweened, options: MoveOptions) -> Action" = to,
        r#"entity:run(action.to({ color = "red", scale = 2 }, { duration = 0.5 }))"#;

    /// Adds to `position`, `rotation` or `scale`.
    "action.by": "(fields: Tweened, options: MoveOptions) -> Action" = by,
        "entity:run(action.by({ rotation = vec(0, 360, 0) }, { duration = 2 }))";

    /// Moves toward an entity, wherever that goes. It is cancelled if the target dies.
    "action.follow": "(target: Entity, options: FollowOptions) -> Action" = follow,
        "entity:run(action.follow(other, { speed = 3, stop_at = 1 }))";

    /// Does nothing for some seconds.
    "action.wait": "(seconds: number) -> Action" = wait, "entity:run(action.wait(0.2))";

    /// Calls a function, and takes no time. The function may wait without holding up the action.
    "action.call": "(fn: (entity: Entity) -> ()) -> Action"
        = call => "() -> Steps",
        r#"entity:run(action.call(function() events.emit("landed") end))"#;

    /// Calls a function every tick, until it returns true.
    "action.custom": "(fn: (entity: Entity, elapsed: number, dt: number) -> boolean?) -> Action"
        = custom => "() -> Steps",
        "entity:run(action.custom(function(_, elapsed) return elapsed > 1 end))";

    /// Runs the actions one after another. If one ends partway through a tick, the next gets the rest of the tick.
    "action.sequence": "(actions: { Action }) -> Action"
        = sequence => "(steps: { unknown }) -> Steps",
        "entity:run(action.sequence({ action.wait(1), action.to({ scale = 0 }, { duration = 1 }) }))";

    /// Runs the actions at the same time, and ends when all of them have ended.
    "action.parallel": "(actions: { Action }) -> Action"
        = parallel => "(steps: { unknown }) -> Steps",
        "entity:run(action.parallel({ action.wait(1), action.to({ alpha = 0 }, { duration = 1 }) }))";

    /// Repeats an action, for ever by default.
    "action.loop": "(action: Action, options: LoopOptions?) -> Action"
        = repeat => "(steps: unknown, options: unknown) -> Steps",
        "entity:run(action.loop(action.move_by(vec(0, 1, 0), { duration = 1 }), { yoyo = true }))";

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

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Advances the runs until one needs the kernel. The number of results says what the kernel must do:
    /// - Nothing: stop, because every run is up to date for this tick.
    /// - `run_id`: a run has ended, so drain `next_ended_run`. The ended run need not be the one with this id.
    /// - `run_id, position`: call the function of an `action.call`, which is at `position` in the run's list.
    /// - `run_id, position, step, elapsed, dt`: call the function of an `action.custom`. `step` is the index to give to
    ///   `complete_step`. `elapsed` is the seconds since the step began, and `dt` the seconds since it last ran.
    "next_action_request": "() -> (RunId?, number?, number?, number?, number?)" = next_action_request;
    /// Returns `run_id, outcome` for the next run that has ended, or nothing if there is none.
    "next_ended_run": "() -> (RunId?, Outcome)" = next_ended_run;
    /// Marks a custom step as finished, after its function has returned true.
    "complete_step": "(run: RunId, step: number) -> ()" = complete_step;
    /// Ends a run where it is.
    "cancel_run": "(run: RunId) -> ()" = cancel_run;
    /// Skips a run ahead until it ends or needs the kernel. The results mean the same as in `next_action_request`:
    /// - Nothing: the run has ended.
    /// - `position`: call the function of an `action.call`.
    /// - `position, step, elapsed, dt`: call the function of an `action.custom`.
    "finish_run": "(run: RunId) -> (number?, number?, number?, number?)" = finish_run;
    /// Checks and sets the number that multiplies a run's pace.
    "set_run_speed": "(run: RunId, speed: unknown) -> ()" = set_run_speed;
};

// `record!` declares a table of options as a struct. The string after its name is what error messages call it.
// A field is `name: Type = default => allowed range`. So `= None => f64::MIN_POSITIVE..` may be left out, and must be
// above zero if it is given.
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
        /// In degrees. Angles do not wrap: from 0 to 350 is a turn of 350 degrees, and not of 10 the other way.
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

/// The highest `speed` that a run can be given.
const MAX_RUN_SPEED: f64 = 1e6;

/// Reads argument 2 as `MoveOptions`.
fn read_motion(host: &mut Host, stack: &mut Stack) -> Result<Motion> {
    let MoveOptions { speed, duration, ease, face } = host.read(stack, 2)?;
    let pace = match (speed, duration) {
        (Some(speed), None) => Pace::Speed(speed),
        (None, Some(seconds)) => Pace::Duration(seconds),
        _ => {
            let problem = Diagnostic::new("give either `speed` or `duration`");
            return Err(problem.help("the options look like `{ speed = 5 }` or `{ duration = 1 }`"));
        }
    };
    Ok(Motion { pace, ease, face })
}

/// Pushes an action as a native's result.
fn give_action(stack: &Stack, steps: &[Step]) -> Result<()> {
    stack.push_steps(steps);
    Ok(())
}

fn move_to(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let point = stack.vector(1)?;
    let motion = read_motion(host, stack)?;
    give_action(stack, &[Step::tween(Channel::Position, Goal::To(point), motion)])
}

fn move_by(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let offset = stack.vector(1)?;
    let motion = read_motion(host, stack)?;
    give_action(stack, &[Step::tween(Channel::Position, Goal::By(offset), motion)])
}

fn move_along(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let points: Vec<Vec3> = host.read(stack, stack.table(1)?)?;
    let motion = read_motion(host, stack)?;
    give_action(stack, &Step::along(&points, motion)?)
}

fn to(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut fields: Tweened = host.read(stack, stack.table(1)?)?;
    let motion = read_motion(host, stack)?;

    // Tweening to a colour also tweens to its alpha. The exception is a colour written as a vector, which has none.
    let color_is_vector = host.with_data(stack, 1, |_, table| {
        Ok(table.get("color").is_some_and(|color| matches!(color.value, Value::Vector(_))))
    })?;
    if fields.alpha.is_none() && !color_is_vector {
        fields.alpha = fields.color.map(Color::alpha);
    }
    give_action(stack, &tweens(&fields, Goal::To, motion)?)
}

fn by(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let fields: Tweened = host.read(stack, stack.table(1)?)?;
    let motion = read_motion(host, stack)?;

    if fields.color.is_some() || fields.alpha.is_some() {
        return Err(Diagnostic::new("a colour cannot be added to").help("use `action.to` for `color` and `alpha`"));
    }
    give_action(stack, &tweens(&fields, Goal::By, motion)?)
}

/// Builds an action that tweens all the given fields at once. `goal` is `Goal::To` or `Goal::By`.
fn tweens(fields: &Tweened, goal: fn(Vec3) -> Goal, motion: Motion) -> Result<Program> {
    // Every channel is a vector. That of alpha uses only x.
    let values = [
        (Channel::Position, fields.position),
        (Channel::Rotation, fields.rotation),
        (Channel::Scale, fields.scale.map(|scale| scale.0)),
        (Channel::Color, fields.color.map(Color::rgb)),
        (Channel::Alpha, fields.alpha.map(|alpha| Vec3::X * alpha)),
    ];

    let mut steps = Program::new();
    for (channel, value) in values {
        let Some(value) = value else { continue };
        // `face` turns the entity toward where it is going, so it applies only to the tween of the position.
        let face = motion.face && channel == Channel::Position;
        steps.push(Step::tween(channel, goal(value), Motion { face, ..motion }));
    }

    match steps.len() {
        0 => Err(Diagnostic::new("there is no field to change").help(list_of_tweened_fields())),
        1 => Ok(steps),
        _ => Step::parallel(steps),
    }
}

/// Returns help that lists the fields of `Tweened`.
fn list_of_tweened_fields() -> String {
    // `advice` lists all the choices if none is close to the name that was given.
    let no_name = "";
    advice(no_name, Tweened::NAMES)
}

fn follow(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Item::Entity(target) = stack.argument(1) else { return Err(stack.argument_error(1, "an entity")) };
    let FollowOptions { speed, stop_at, face } = host.read(stack, 2)?;
    let Some(speed) = speed else {
        return Err(Diagnostic::new("give a `speed`").help("the options look like `{ speed = 3, stop_at = 1 }`"));
    };
    give_action(stack, &[Step::follow(target, speed, stop_at, face)])
}

fn wait(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let seconds = stack.non_negative(1)?;
    give_action(stack, &[Step::wait(seconds)])
}

/// Returns only the step. The kernel keeps the Lua function, here and for `custom`.
fn call(_: &mut Host, stack: &mut Stack) -> Result<()> {
    give_action(stack, &[Step::call()])
}

fn custom(_: &mut Host, stack: &mut Stack) -> Result<()> {
    give_action(stack, &[Step::custom()])
}

fn sequence(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let inner = read_action_list(stack)?;
    give_action(stack, &Step::sequence(inner)?)
}

fn parallel(_: &mut Host, stack: &mut Stack) -> Result<()> {
    let inner = read_action_list(stack)?;
    give_action(stack, &Step::parallel(inner)?)
}

/// Reads argument 1 as a list of actions, and returns all their steps, one action's after another's.
fn read_action_list(stack: &mut Stack) -> Result<Program> {
    let list = stack.table(1)?;
    let mut all_steps = Program::new();

    for position in 1..=stack.length(list) {
        let index = stack.push_item(list, position);
        let Some(steps) = stack.steps(index) else {
            let message = format!("item {position} should be an action, but it is {}", stack.get(index).describe());
            return Err(Diagnostic::new(message).help("wrap a function in `action.call`"));
        };
        all_steps.extend_from_slice(steps);
        Step::check_count(all_steps.len())?;
        stack.truncate(index - 1);
    }
    Ok(all_steps)
}

/// `action.loop`, whose name is a keyword in Rust.
fn repeat(host: &mut Host, stack: &mut Stack) -> Result<()> {
    // `{ times = math.huge }` is allowed, and means no limit.
    let LoopOptions { times, yoyo } = host.read_options(stack, 2, LimitOption::Named("times"))?;
    let inner = stack.steps(1).ok_or_else(|| stack.argument_error(1, "an action"))?;

    // The loop remembers the line that made it, for the error if it later turns out never to advance.
    let caller = stack.frames().next();
    let site = register_loop_site(host, caller);
    give_action(stack, &Step::repeat(inner.into(), times, yoyo, site as u32)?)
}

/// Returns the index in `Host::loop_sites` of the code that makes a loop, adding it if it is new.
fn register_loop_site(host: &mut Host, caller: Option<ScriptFrame>) -> usize {
    if let Some(site) = host.queues.loop_sites.iter().position(|known| *known == caller) {
        return site;
    }
    host.queues.loop_sites.push(caller);
    host.queues.loop_sites.len() - 1
}

/// Returns the error for a loop that never advances, placed at the `action.loop` that made it.
fn stuck_loop_error(host: &Host, stuck: StuckLoop) -> Diagnostic {
    let frame = host.queues.loop_sites.get(stuck.site as usize).and_then(Option::as_ref);
    stuck.problem.at(&host.errors.borrow().place_or_default(frame))
}

/// Reads argument 1 as the id of a run.
fn run_id(stack: &Stack) -> Result<RunId> {
    Ok(RunId(stack.integer(1)? as u64))
}

/// Pushes `position` for a call, or `position, step, elapsed, dt` for a custom step. `position` is the function's place
/// in the kernel's list, which counts from 1 where `Request` counts from 0.
fn push_request(stack: &Stack, request: Request) {
    match request {
        Request::Call { function } => stack.push((function + 1).into()),
        Request::Custom { function, step, elapsed, dt } => {
            stack.push((function + 1).into());
            stack.push(step.into());
            stack.push(elapsed.into());
            stack.push(dt.into());
        }
    }
}

fn next_action_request(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let next = host.stage.actions.next_request(&mut host.stage.world);
    match next.map_err(|stuck| stuck_loop_error(host, stuck))? {
        Next::Request(id, request) => {
            stack.push(id.0.into());
            push_request(stack, request);
        }
        Next::Ended(id) => stack.push(id.0.into()),
        Next::UpToDate => {}
    }
    Ok(())
}

fn finish_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let id = run_id(stack)?;
    let next = host.stage.actions.finish(id, &mut host.stage.world);

    if let Some(request) = next.map_err(|stuck| stuck_loop_error(host, stuck))? {
        push_request(stack, request);
    }
    Ok(())
}

fn next_ended_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some(ended) = host.stage.next_ended_run() else { return Ok(()) };
    stack.give(ended.id.0)?;
    stack.give(ended.outcome.name())
}

fn complete_step(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let id = run_id(stack)?;
    let step = stack.integer(2)? as usize;
    host.stage.actions.complete_custom_step(id, step);
    Ok(())
}

fn cancel_run(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let id = run_id(stack)?;
    host.stage.actions.end(id, Outcome::Cancelled);
    Ok(())
}

fn set_run_speed(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let id = run_id(stack)?;
    // The script has assigned to a field, so the usual message about an argument would not fit.
    let Ok(speed) = stack.number_within(2, 0.0, MAX_RUN_SPEED) else {
        let given = stack.argument(2).describe();
        let message = format!("a run's `speed` should be a number from 0 to {MAX_RUN_SPEED}, but it is {given}");
        return Err(Diagnostic::new(message));
    };
    host.stage.set_run_speed(id, speed);
    Ok(())
}
