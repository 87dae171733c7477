//! Describes the API's `events` and `task`. Their code is all in `kernel/events.luau` and `kernel/tasks.luau`.

use super::{Entry, describe};

// Each entry is `"name": "Luau type", "example";`, under its text for the reference.
pub const ENTRIES: &[Entry] = describe! {
    /// Calls a function at each emit, until the subscription is cancelled or its script ends.
    "events.on": "(name: string, handler: (...any) -> ...any) -> Subscription",
        r#"events.on("scored", function(points) print(points) end)"#;

    /// Calls a function at the next emit only.
    "events.once": "(name: string, handler: (...any) -> ...any) -> Subscription",
        r#"events.once("won", function() print("well done") end)"#;

    /// Runs the handlers now, in the order in which they subscribed. One that waits does not hold up the rest.
    "events.emit": "(name: string, ...any) -> ()", r#"events.emit("scored", 10)"#;

    /// Waits for an emit, and returns its arguments. After the timeout, it returns nothing.
    "events.wait": "(name: string, timeout: number?) -> ...any", r#"local points = events.wait("scored", 0.5)"#;

    /// Stops its handler from running, even in an emit that is under way.
    "Subscription.cancel": "() -> ()", r#"events.on("tick", print):cancel()"#;

    /// Runs a function now, up to its first wait, and then returns. The function continues when its wait is over.
    "task.spawn": "(fn: (...any) -> ...any, ...any) -> Task",
        "task.spawn(function() task.wait(1) entity:destroy() end)";

    /// Waits some seconds of game time, or until the next tick. Returns the time that passed.
    "task.wait": "(seconds: number?) -> number", "task.wait(0.5)";

    /// Calls a function once, after some seconds.
    "task.delay": "(seconds: number, fn: () -> ...any) -> Task", "task.delay(2, function() entity:destroy() end)";

    /// Calls a function after each interval, with no drift.
    "task.every": "(seconds: number, fn: () -> ...any) -> Task", "task.every(0.5, function() crates:get() end)";

    /// Stops a task or a timer. Nil, or one that has ended, is ignored.
    "task.cancel": "(handle: Task?) -> ()", "task.cancel(task.delay(2, print))";

    /// The same as `task.cancel`.
    "Task.cancel": "() -> ()", "task.every(1, print):cancel()";
};
