--!strict
-- The styles of text and buttons that all screens share.

local GOLD = "#f5bd38"

local style = {
    title = { size = 38, bold = true, color = GOLD },
    bad_title = { size = 38, bold = true, color = "#ff7b6b" },
    score = { size = 28, bold = true },
    accent = { bold = true, color = GOLD },
    warning = { bold = true, color = "#ff9d8f" },
    quiet = { size = 17, color = "#b9c8d9" },
}

-- A button that clicks. The id stays the same in every language.
function style.button(text: string, id: string, primary: boolean?, width: number?): boolean
    local pressed = ui.button(text, { id = id, primary = primary, width = width })
    if pressed then
        audio.play("assets/lib/click.wav", { volume = 0.5 })
    end
    return pressed
end

return style
