--!strict
-- Feedback that the games share: floating points, confetti and the sting of a loss.

type Popup = { position: vector, rise: vector, text: string, style: TextStyle, born: number }

local POPUP_SECONDS = 0.9
local CONFETTI = { "#f5bd38", "#ff6b81", "#4fd1ff", "#8be36b" }

local popups: { Popup } = {}

local effects = {}

-- Text that floats up from a point, at the same pace on screen however far away it is.
function effects.popup(position: vector, text: string, color: Color)
    local distance = vector.magnitude(position - scene.camera().world_position)
    local rise = vec(0, distance * 0.09, 0)
    table.insert(popups, {
        -- It starts clear of the flash of the hit.
        position = position + rise * 0.7,
        rise = rise,
        text = text,
        style = { size = 32, bold = true, color = color },
        born = time.now(),
    })
end

-- Call this from `ui`.
function effects.draw_popups()
    while popups[1] and time.now() - popups[1].born > POPUP_SECONDS do
        table.remove(popups, 1)
    end
    for _, popup in popups do
        ui.world_label(popup.position + popup.rise * (time.now() - popup.born), popup.text, popup.style)
    end
end

function effects.win(position: vector)
    audio.play("assets/lib/win.wav")
    for _, color in CONFETTI do
        particles.burst(position, {
            count = 45,
            lifetime = 2.4,
            speed = 14,
            spread = 50,
            drag = 1.2,
            gravity = vec(0, -7, 0),
            size = 0.6,
            end_size = 0.1,
            color = color,
            end_color = color,
        })
    end
end

function effects.loss(position: vector)
    audio.play("assets/lib/lose.wav", { volume = 0.7 })
    particles.burst(position, { count = 60, lifetime = 1.1, speed = 6, drag = 2, size = 0.4, color = "#ff3b2e" })
end

return effects
