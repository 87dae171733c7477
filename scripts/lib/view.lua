--!strict
-- Keeps a part of the world in view, in a window of any shape.

local framed_aspect: number? = nil

local view = {}

-- Moves or widens the camera until it shows this many metres to each side of `focus`, and above and below it.
-- The camera keeps the angle and the lens that the scene gave it. Call this in every tick: it acts only the first
-- time, and when the window has changed shape.
function view.frame(focus: vector, half_width: number, half_height: number)
    if framed_aspect == camera.aspect() then
        return
    end
    framed_aspect = camera.aspect()
    local eye = scene.camera()
    local half = math.max(half_height, half_width / camera.aspect())
    if eye:get("camera.ortho_height") then
        eye:set({ camera = { ortho_height = 2 * half } })
        eye:teleport(vec(focus.x, focus.y, eye.position.z))
    else
        eye:teleport(focus - eye.forward * (half / math.tan(math.rad(eye:get("camera.fov") / 2))))
    end
end

return view
