--!strict
-- The first Luau code that the VM runs. It gives the kernel's modules a `require`, and returns the functions that Rust
-- calls. Start reading at `entry_points.luau`.
type Natives = {
    host: { load_kernel: (name: string, globals: { [string]: unknown }) -> () -> unknown },
    kernel_modules: { [string]: unknown },
}

local natives: Natives = ...
local loaded = natives.kernel_modules
loaded["./natives"] = natives

-- The globals of the kernel's modules: Luau's standard ones, and not the sandboxed ones that games are given.
local globals: { [string]: unknown } = table.clone(_G)

local function require_module(path: string): unknown
    if loaded[path] == nil then
        local name = string.sub(path, #"./" + 1)
        loaded[path] = natives.host.load_kernel(name, globals)()
    end
    return loaded[path]
end

globals.require = require_module
return require_module("./entry_points")
