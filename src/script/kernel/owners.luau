--!strict
--!native
-- Keeps track of which script is running, and of the timers, subscriptions and waiting threads that each script has
-- started, so that they all end with the script. The script is their *owner*, and they are its *resources*.

-- Something on whose behalf game code runs: an instance of a script, a file's top level, the scene, or a test.
export type Owner = {
    -- False once it has ended. It can then start nothing that lasts.
    alive: boolean,
    -- The chunk name of its file, or a description such as "the scene".
    name: string,
    resources: { Resource }?,
    -- The pools that it has made. `id` is 0 once a pool is closed.
    pools: { { id: number } }?,
}

-- A subscription, a timer or a waiting thread. Each of those types has these fields.
export type Resource = {
    owner: Owner,
    -- Its position in the owner's `resources`, or 0 if it has ended.
    index: number,
    -- The function that cleans up when the resource ends. Its argument is the resource.
    release: (any) -> (),
}

export type State = {
    -- The owner of the code that is running.
    owner: Owner,
    -- The owner of the console's code, and of runs and pools whose script has ended. Each scene has a new one.
    scene_owner: Owner,
    -- How many callbacks that may wait are running inside one another.
    depth: number,
    -- The name of the running callback that may not wait, such as "`update`", for messages. Otherwise it is empty.
    cannot_yield: string,
    -- The game time, in seconds.
    now: number,
}

local owners = {}

function owners.new(name: string): Owner
    return { alive = true, name = name }
end

local state: State = {
    owner = owners.new("the runtime"),
    scene_owner = owners.new("the scene"),
    depth = 0,
    cannot_yield = "",
    now = 0,
}
owners.state = state

-- Adds a new resource to its owner, which must be the running one, and returns true.
-- If the owner has ended, it adds nothing and returns false. The caller must then not start the resource.
function owners.register(resource: Resource): boolean
    local owner = resource.owner
    if not owner.alive then
        return false
    end

    local resources: { Resource } = owner.resources or {}
    owner.resources = resources
    table.insert(resources, resource)
    resource.index = #resources
    return true
end

-- Ends a resource, unless it has ended already.
local function release(resource: Resource)
    local index = resource.index
    if index == 0 then
        return
    end

    -- The last resource takes its place.
    local resources = resource.owner.resources :: { Resource }
    local last = table.remove(resources) :: Resource
    if last ~= resource then
        resources[index] = last
        last.index = index
    end

    resource.index = 0
    resource.release(resource)
end
owners.release = release

-- Ends all of an owner's resources.
function owners.release_all(owner: Owner)
    local resources = owner.resources
    while resources and #resources > 0 do
        release(resources[#resources])
    end
end

-- Ends an owner. Nothing that it has started runs after this.
function owners.retire(owner: Owner)
    owner.alive = false
    owners.release_all(owner)
end

return owners
