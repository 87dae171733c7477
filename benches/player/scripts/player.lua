--!strict
local Player = {}

function Player.init()
    task.every(1, function()
        local played = scene.script()
        if scene.name() ~= "river/classic" and played.state ~= "playing" then
            played:start(true)
        end
    end)
end

return Player
