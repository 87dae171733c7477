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
-- How deeply a panel, row or column is nested. It tells `close_ui_group` which group to close.
export type GroupLevel = number
-- Whether a change has made callbacks due, such as `init` or `on_destroy`. If so, the kernel must call `settle`.
export type MustSettle = boolean

-- The natives that only the kernel sees.
export type Host = {
    -- Calls a function as `pcall` does, but nothing inside can wait, and an error's frames are kept for its report.
    -- Returns `true` and the function's results, or `false, error`.
    read guarded: <A..., R...>(fn: (A...) -> R..., A...) -> (boolean, R...),
    -- Runs a function on a thread that is new or has finished. It returns:
    -- - `true` if the function has finished.
    -- - Nothing if the function is waiting.
    -- - `false, error` if the function has failed.
    read start: <A...>(thread: thread, fn: (A...) -> ...unknown, A...) -> (boolean?, unknown),
    -- Does what `start` does, for the handlers of an event, and adds the event to the overlay's log.
    read start_emit: (thread: thread, fn: unknown, ...unknown) -> (boolean?, unknown),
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
    -- Loads a file that has been located as a function, with these globals.
    read load: (chunk: string, globals: Table) -> Function,
    -- Does what `load` does, but makes no machine code.
    read load_interpreted: (chunk: string, globals: Table) -> Function,
    -- Loads text as a function, and returns that. After a syntax error, it returns `nil, message`.
    read load_text: (text: string, name: string, globals: Table) -> (Function?, string?),
    -- Returns a thread that has nothing to run yet, for `start`.
    read new_thread: () -> thread,
    -- Returns how deep callbacks and data may nest.
    read nesting_limit: () -> number,
    -- Raises an error that points at the line of game code that is running.
    read fail: (message: string, help: string?) -> never,
    -- Raises an error that points at a line of a file. Without `line`, it points at the last line.
    read fail_in: (chunk: string, message: string, help: string, line: number?) -> never,
    -- Describes a value for a message.
    read describe: (value: unknown) -> string,
    -- Raises the error for a name that a module or a handle of the API does not have.
    read unknown_member: (owner: string, key: unknown) -> never,
    -- Converts the value of an error, which may be of any type, to text.
    read error_text: (raised: unknown) -> string,
    -- Keeps an error to be reported later, so that the kernel can go on and find more.
    read keep_problem: (raised: unknown) -> (),
    -- Checks an error that a script has caught, as with `pcall`. If memory ran out, it stops the script anyway.
    read note_caught_error: (raised: unknown) -> (),
    -- Returns whether a value is a function that a game's code defined.
    read is_game_function: (value: unknown) -> boolean,
    -- Returns the globals of a function written in Lua, and nil for any other value.
    read globals_of: (fn: unknown) -> Table,
    -- Adds a table's numbers, booleans and strings to the tick's checksum.
    read sum_fields: (self: Table) -> (),
    -- Returns whether a table has a `__tostring`, even behind a protected metatable.
    read has_tostring: (table: unknown) -> boolean,
    -- Returns the tables inside a table that `print` shows by their `__tostring`.
    read tables_with_tostring: (table: unknown) -> { Table },
    -- Returns a table as `print` shows it. `texts` has the text of each of `tables_with_tostring` that gave one.
    read table_text: (table: unknown, texts: { [Table]: string }) -> string,
    -- Shows a result in the overlay's console.
    read console_result: (value: unknown) -> (),
    -- Shows an error in the overlay's console.
    read console_error: (text: string) -> (),
    -- Gives the time from now on to a script, or to none, in the overlay's profile.
    read now_running: (script: string?) -> (),
    -- Adds an event that has no handler to the overlay's log. `start_emit` adds the others.
    read note_unheard_event: (name: string, ...unknown) -> (),
    -- Takes the entities whose scripts must start, or returns nothing if there are none. The result is one flat list
    -- with `entity, script_name, has_props` for each. `has_props` is true if the entity overrides any props.
    read take_starting: () -> { Entity | string | boolean }?,
    -- Takes the entities whose scripts must end. Returns nothing if there are none.
    read take_ending: () -> { Entity }?,
    -- Returns `names, has_own_script` for the scene's scripts. If `has_own_script` is true, the first name is that of
    -- the scene's own script. All other names are those of scripts that mods attach.
    read scene_scripts: () -> ({ string }, boolean),
    -- Checks an entity's props against the `declared` defaults, and writes them into `self`. If `entity` is nil, it
    -- uses the scene's props. `script` is the script's name, for messages.
    read apply_props: (self: Table, declared: Table, entity: Entity?, script: string) -> (),
    -- Returns whether each of the scene's props is declared by one of its scripts, and records a problem for each prop
    -- that is not. `declared` has each script's table of defaults, or false for a script that did not load.
    read check_scene_props: (declared: { Table | false }) -> boolean,
    -- Returns the next entity whose running script has been given new props, or nil.
    read next_new_props: () -> Entity?,
    -- Takes the entity that `next_new_props` returned off the queue, and writes its new props into `self`. If its
    -- script has ended, pass nil for all three arguments, and the props are dropped.
    read apply_new_props: (self: Table?, declared: Table?, script: string?) -> (),
    -- Raises the message that `validate` returned. The error points at the entity's props in their file, or at the
    -- scene's props if `entity` is nil.
    read reject_props: (entity: Entity?, message: string) -> never,
    -- Returns what `tostring` shows for an entity.
    read entity_to_string: (entity: Entity) -> string,
    -- Advances the runs until one needs the kernel. The number of results says what the kernel must do:
    -- - Nothing: stop, because every run is up to date for this tick.
    -- - `run_id`: a run has ended, so drain `next_ended_run`. The ended run need not be the one with this id.
    -- - `run_id, position`: call the function of an `action.call`, which is at `position` in the run's list.
    -- - `run_id, position, step, elapsed, dt`: call the function of an `action.custom`. `step` is the index to give to
    --   `complete_step`. `elapsed` is the seconds since the step began, and `dt` the seconds since it last ran.
    read next_action_request: () -> (RunId?, number?, number?, number?, number?),
    -- Returns `run_id, outcome` for the next run that has ended, or nothing if there is none.
    read next_ended_run: () -> (RunId?, Outcome),
    -- Marks a custom step as finished, after its function has returned true.
    read complete_step: (run: RunId, step: number) -> (),
    -- Ends a run where it is.
    read cancel_run: (run: RunId) -> (),
    -- Skips a run ahead until it ends or needs the kernel. The results mean the same as in `next_action_request`:
    -- - Nothing: the run has ended.
    -- - `position`: call the function of an `action.call`.
    -- - `position, step, elapsed, dt`: call the function of an `action.custom`.
    read finish_run: (run: RunId) -> (number?, number?, number?, number?),
    -- Checks and sets the number that multiplies a run's pace.
    read set_run_speed: (run: RunId, speed: unknown) -> (),
    -- Takes the queued contacts in which either entity has a script, or returns nothing if there are none.
    -- The result is one flat list, with six values for each contact. The first value says what happened:
    -- - `1, trigger, solid, false, false, false`: the solid entered the trigger.
    -- - `2, trigger, solid, false, false, false`: the solid left the trigger.
    -- - `3, mover, solid, point, normal, speed`: the mover collided with the solid.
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
    -- Returns whether the scripts received all the input that was sent to widgets in the last tick.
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
    read ["debug.pause"]: () -> (),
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

-- This file is only for the type checker. In the VM, requiring it gives the table that Rust has made.
local natives: Natives = ...
return natives
