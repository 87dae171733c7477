--!strict
-- The functions that Rust gives the kernel.
-- Generated from the source. `UPDATE_GENERATED=1 cargo test generated` writes it again.

-- An entity. Modules that become machine code must use this name: Luau takes a bare name that it does not know for a
-- full userdata, and leaves machine code whenever an argument is of another type.
export type EntityHandle = Entity
export type Table = { [unknown]: unknown }
export type Function = (...unknown) -> ...unknown
-- The part of an action that Rust runs. It is a userdata.
export type Steps = Action
export type RunId = number
export type PoolId = number
export type SoundId = number
-- How many groups of widgets are open.
export type GroupLevel = number
-- Whether a change has left scripts to start or end, or something for them to hear.
export type MustSettle = boolean

-- The natives that only the kernel sees.
export type Host = {
    -- Calls a function as `pcall` does, but nothing inside can wait, and an error's frames are kept for its report. After false, the second result is the error.
    read guarded: <A..., R...>(fn: (A...) -> R..., A...) -> (boolean, R...),
    -- Runs a function on a thread that is new or has finished. Returns true if it finished, nothing if it is waiting, and false with the error if it failed.
    read start: <A...>(thread: thread, fn: (A...) -> ...unknown, A...) -> (boolean?, unknown),
    -- Continues a waiting thread. Its results are those of `start`.
    read resume: (thread: thread, ...unknown) -> (boolean?, unknown),
    -- The `__index` of entities.
    read read_field: (entity: Entity, key: unknown) -> unknown,
    -- The `__newindex` of entities.
    read write_field: (entity: Entity, key: unknown, value: unknown) -> (),
    -- Loads one of the kernel's modules as a function.
    read load_kernel: (name: string, globals: Table) -> Function,
    -- Returns the chunk name of the file that `require(name)` means in another file.
    read locate_required: (name: string, from_chunk: string) -> string,
    -- Returns the chunk name of the script that a scene or an entity names.
    read locate_script: (name: string) -> string,
    -- Returns the chunk name of the file at a path.
    read locate_file: (path: string) -> string,
    -- Compiles a file that has been located, if its text is new. Returns a number that changes whenever its text does.
    read compile: (chunk: string) -> number,
    -- Loads a file that has been located as a function, with these globals. Its machine code is never freed.
    read load: (chunk: string, globals: Table) -> Function,
    -- Does what `load` does, but makes no machine code.
    read load_interpreted: (chunk: string, globals: Table) -> Function,
    -- Returns a copy of a loaded file's function that has other globals. The two share their machine code.
    read copy_function: (top_level: Function, globals: Table) -> Function,
    -- Loads text as a function, or returns nil and the syntax error.
    read load_text: (text: string, name: string, globals: Table) -> (Function?, string?),
    -- Returns a thread that has nothing to run yet, for `start`.
    read new_thread: () -> thread,
    -- Returns how deep callbacks and data may nest.
    read nesting_limit: () -> number,
    -- Raises an error at the game code that is running.
    read fail: (message: string, help: string?) -> never,
    -- Raises an error at a line of a file, by default its last.
    read fail_in: (chunk: string, message: string, help: string, line: number?) -> never,
    -- Describes a value for a message.
    read describe: (value: unknown) -> string,
    -- Raises the error for a name that a module or a handle of the API does not have.
    read unknown_member: (owner: string, key: unknown) -> never,
    -- Returns what was raised as text.
    read error_text: (raised: unknown) -> string,
    -- Keeps an error to be reported later, so that the kernel can go on and find more.
    read keep_problem: (raised: unknown) -> (),
    -- Hears of an error that a script has caught, and stops the script if memory ran out.
    read note_caught_error: (raised: unknown) -> (),
    -- Returns whether a value is a function that a game's code defined.
    read is_game_function: (value: unknown) -> boolean,
    -- Returns the globals of a function written in Lua, and nil for any other value.
    read globals_of: (fn: unknown) -> Table,
    -- Returns a function's upvalue and its name, or nothing past the last.
    read upvalue: (fn: unknown, position: number) -> (unknown, string?),
    -- Sets an upvalue of a function written in Lua. It may run a full garbage collection, so it can be slow.
    read set_upvalue: (fn: unknown, position: number, value: unknown) -> (),
    -- Freezes or thaws a table, and returns whether it was frozen.
    read set_frozen: (holder: unknown, frozen: boolean) -> boolean,
    -- Returns the functions on a waiting thread's stack, and then the tables and threads there.
    read thread_contents: (thread: thread) -> ({ unknown }, { unknown }),
    -- Returns the wall clock in seconds, for the overlay's profile only.
    read clock: () -> number,
    -- Adds the time since `began`, which `clock` gave, to a script's share of the profile.
    read note_time: (script: string, began: number) -> (),
    -- Adds a line to the overlay's log of events.
    read log_event: (text: string) -> (),
    -- Shows a result or an error in the overlay's console.
    read console_reply: (text: string, is_error: boolean) -> (),
    -- Returns a value as RON, or nothing if RON cannot hold it.
    read ron_text: (value: unknown) -> string?,
    -- Adds a table's numbers, booleans and strings to the tick's checksum.
    read sum_fields: (self: Table) -> (),
    -- Takes the entities whose scripts must start, as a flat list with three values for each: the entity, its script's name, and whether it overrides any props. Returns nothing if there are none.
    read take_starting: () -> { Entity | string | boolean }?,
    -- Takes the entities whose scripts must end. Returns nothing if there are none.
    read take_ending: () -> { Entity }?,
    -- Returns the names of the scene's scripts, and whether the first is the scene's own and not a mod's.
    read scene_scripts: () -> ({ string }, boolean),
    -- Checks an entity's props, or with nil the scene's, against the declared defaults, and writes them into `self`.
    read apply_props: (self: Table, declared: Table, entity: Entity?, script: string) -> (),
    -- Keeps a problem for each of the scene's props that none of its scripts declares, and returns whether all are valid. An item is false for a script that did not load.
    read check_scene_props: (declared: { Table | false }) -> boolean,
    -- Returns the next entity whose running script has been given new props, or nil.
    read next_new_props: () -> Entity?,
    -- Writes that entity's new props into `self`, and moves on to the next. Give nil if its script has ended.
    read apply_new_props: (self: Table?, declared: Table?, script: string?) -> (),
    -- Raises the message that `validate` returned, at the props of an entity or, with nil, of the scene.
    read reject_props: (entity: Entity?, message: string) -> never,
    -- Returns what `tostring` shows for an entity.
    read entity_to_string: (entity: Entity) -> string,
    -- Advances the runs until one needs the kernel, and returns its id, or nothing when all are done. The id alone means that runs have ended. Otherwise a request follows, as for `finish_run`.
    read next_action_request: () -> (RunId?, number?, number?, number?, number?),
    -- Returns the id and the outcome of the next run that has ended, or nothing.
    read next_ended_run: () -> (RunId?, Outcome),
    -- Marks a custom step as finished, after its function has returned true.
    read complete_step: (run: RunId, step: number) -> (),
    -- Ends a run where it is.
    read cancel_run: (run: RunId) -> (),
    -- Skips a run to its next request, or to its end, where it returns nothing. A request is the position of the function to call and, for a custom step, the step, the elapsed seconds and `dt`.
    read finish_run: (run: RunId) -> (number?, number?, number?, number?),
    -- Checks and sets the number that multiplies a run's pace.
    read set_run_speed: (run: RunId, speed: unknown) -> (),
    -- Takes the contacts that a script may hear, as a flat list with six values for each: the kind (1 enter, 2 exit, 3 collide), two entities and, for a collision, the point, the normal and the speed. Returns nothing if there are none.
    read take_contacts: () -> { number | Entity | vector | false }?,
    -- Returns the next click of this tick, or nothing.
    read next_click: () -> Click?,
    -- Frees a pool whose entities have all been released.
    read close_pool: (pool: PoolId) -> (),
    -- Closes the panel, row or column that was opened at a level, and any that are still open inside it.
    read close_ui_group: (level: GroupLevel) -> (),
    -- The `math.random` that games see. It follows the run's seed.
    read math_random: (low: number?, high: number?) -> number,
    -- The `math.randomseed` that games see.
    read math_randomseed: (seed: number) -> (),
    -- Asks the runner for some ticks, which it runs when the test next yields.
    read request_steps: (ticks: unknown) -> (),
    -- Raises the error of the test's last request, if it failed.
    read raise_test_failure: () -> (),
    -- Returns whether each use of a widget in the last tick reached its script.
    read widget_answered: () -> boolean,
    -- Returns `chunk:line` for the game code that a thread is waiting in.
    read line_of_thread: (thread: thread?) -> string?,
}

-- The natives behind the API's functions that the kernel wraps or calls.
export type Wrapped = {
    read ["print"]: (line: string) -> (),
    read ["scene.spawn"]: (prefab_or_fields: unknown, fields: unknown) -> (Entity, MustSettle),
    read ["scene.read"]: (entities: { Entity }, field: unknown, into: unknown) -> { unknown },
    read ["Entity.set"]: (entity: Entity, fields: unknown) -> MustSettle,
    read ["Entity.destroy"]: (entity: Entity) -> MustSettle,
    read ["Entity.run"]: (entity: Entity, steps: unknown) -> RunId,
    read ["Entity.cancel_actions"]: (entity: Entity) -> MustSettle,
    read ["Entity.animate"]: (entity: Entity, clip: unknown, options: unknown) -> RunId,
    read ["action.call"]: () -> Steps,
    read ["action.custom"]: () -> Steps,
    read ["action.sequence"]: (steps: { unknown }) -> Steps,
    read ["action.parallel"]: (steps: { unknown }) -> Steps,
    read ["action.loop"]: (steps: unknown, options: unknown) -> Steps,
    read ["pool.new"]: (prefab_or_fields: unknown, options: unknown) -> PoolId,
    read ["Pool.get"]: (pool: PoolId, fields: unknown) -> (Entity?, MustSettle?),
    read ["Pool.release"]: (pool: PoolId, entity: Entity) -> MustSettle,
    read ["Pool.release_all"]: (pool: PoolId) -> { Entity },
    read ["Pool.stats"]: (pool: PoolId) -> PoolStats,
    read ["ui.panel"]: (options: unknown) -> GroupLevel,
    read ["ui.row"]: () -> GroupLevel,
    read ["ui.column"]: () -> GroupLevel,
    read ["time.now"]: () -> number,
    read ["save.set"]: (key: unknown, value: unknown, script: string) -> (),
    read ["audio.play"]: (path: unknown, options: unknown) -> SoundId,
    read ["audio.music"]: (path: unknown, options: unknown) -> SoundId,
    read ["Playback.stop"]: (sound: SoundId) -> (),
    read ["Test.load"]: (t: unknown, ...unknown) -> (),
    read ["Test.click"]: (t: unknown, ...unknown) -> (),
    read ["Test.click_at"]: (t: unknown, ...unknown) -> (),
    read ["Test.press_button"]: (t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean,
    read ["Test.change"]: (t: unknown, name: string, value: unknown, is_last_try: boolean) -> boolean,
}

export type Natives = {
    read host: Host,
    read wrapped: Wrapped,
    -- The API's globals, and the methods of each kind of handle. At first they hold only natives.
    read api_globals: { [string]: unknown },
    read api_handles: { [string]: { [string]: unknown } },
    -- The metatable of every entity. At first it is empty.
    read entity_metatable: { [string]: unknown },
    -- Where `entity.script` finds the `self` of an entity's script.
    read selves: { [Entity]: Table },
    -- What each module of the kernel has returned, by its path.
    read kernel_modules: { [string]: unknown },
}

-- This file is only for the type checker. In the VM, `boot.luau` answers for it with the table that Rust has made.
local natives: Natives = ...
return natives
