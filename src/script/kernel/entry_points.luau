--!strict
-- The kernel is the part of the runtime that calls game code. This module loads the rest of it, and lists every
-- function that Rust calls. Each has a typed method on `Vm`.
local actions = require("./actions")
local callbacks = require("./callbacks")
local contacts = require("./contacts")
local editing = require("./editing")
local inspect = require("./inspect")
local instances = require("./instances")
local loops = require("./loops")
local modules = require("./modules")
local owners = require("./owners")
local sandbox = require("./sandbox")
local scenes = require("./scenes")
local settling = require("./settling")
local tasks = require("./tasks")
local testing = require("./testing")

-- These only add to the API.
require("./entities")
require("./events")
require("./saving")
require("./sounds")
require("./widgets")

sandbox.seal()

return {
    -- Rust reads these in place, for the overlay and for live edits.
    editing = editing,
    state = owners.state,
    instances = instances,

    -- Rust calls each of the others through this.
    enter = callbacks.enter,

    -- The phases of a tick. Each is given `dt` and the game time.
    begin_tick = scenes.begin_tick,
    run_tasks = tasks.run_due,
    update = loops.update,
    run_actions = actions.run_all,
    deliver_contacts = contacts.deliver,
    late_update = loops.late_update,
    ui = loops.ui,

    -- A scene's start and end, and changes from outside the game.
    begin_scene = scenes.begin_scene,
    begin_ending = scenes.begin_ending,
    end_next_instance = scenes.end_next_instance,
    clear_scene = scenes.clear_scene,
    settle = settling.settle,
    run_module = modules.run_file,

    -- The overlay, and questions about the VM itself.
    renew_scene_prop = inspect.renew_scene_prop,
    run_console = inspect.run_console,
    count_resources = inspect.count_resources,
    standard_library = sandbox.standard_library,
    api_names = sandbox.api_names,

    -- A game's Lua tests.
    collect_tests = testing.collect,
    start_test = testing.start,
    resume_test = testing.resume,
    test_line = testing.current_line,

    -- Live edits.
    load_module = modules.require_chunk,
    hurry_inits = editing.hurry_inits,
    start_again = editing.start_again,
    try_tests = editing.try_tests,
    call_hooks = editing.call_hooks,
    finish_edit = editing.finish,
    compute_fields = editing.compute_fields,
    announce_edit = editing.announce,
}
