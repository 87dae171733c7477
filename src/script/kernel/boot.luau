--!strict
-- Loads the kernel's parts in order. Each adds to `kernel`, for Rust and for later parts, and to `api`, for games.
local api: any, selves: any, entity_metatable: any = ...

local host = api.host
api.host = nil
local kernel: any = { selves = selves, entity_metatable = entity_metatable }

-- The kernel keeps the standard library as it is, whatever games are given in its place.
local globals = table.clone(_G)
for _, name in
    {
        "owners",
        "tasks",
        "events",
        "modules",
        "actions",
        "scripts",
        "entities",
        "screen",
        "inspect",
        "testing",
        "sandbox",
    }
do
    host.load_kernel(name, globals)(host, api, kernel)
end

-- Most runs never edit a script, so these parts load when they are first needed.
function kernel.load_patching()
    if not kernel.patch_module then
        for _, name in { "heap", "ghost", "patching" } do
            host.load_kernel(name, globals)(host, api, kernel)
        end
    end
end

function kernel.load_tracing()
    host.load_kernel("tracing", globals)(host, api, kernel)
end

return kernel
