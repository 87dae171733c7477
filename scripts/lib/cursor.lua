--!strict
-- Lets the arrows and a pad choose among rows of buttons at once. A modal panel does that too, but it dims the scene
-- and shuts out every other panel. Tab and select still reach all controls, and the UI then keeps these keys.

local style = require("./style")

export type Cursor = { row: number, column: number }

local cursor = {}

local function pressed(key: string, pad_button: string): number
    return if input.pressed(key) or input.pressed(pad_button) then 1 else 0
end

function cursor.new(): Cursor
    return { row = 1, column = 1 }
end

-- Call this once in a tick, with what the buttons stand for. It returns the item under the cursor.
function cursor.steer<T>(self: Cursor, rows: { { T } }): T?
    if #rows == 0 then
        return nil
    end
    local down = pressed("down", "pad_down") - pressed("up", "pad_up")
    local right = pressed("right", "pad_right") - pressed("left", "pad_left")
    self.row = math.clamp(self.row + down, 1, #rows)
    self.column = math.clamp(self.column + right, 1, #rows[self.row])
    return rows[self.row][self.column]
end

-- The button under the cursor stands out, and Enter or the pad's A presses it.
function cursor.button(text: string, id: string, is_under: boolean, width: number): boolean
    local is_confirmed = input.pressed("enter") or input.pressed("numpad_enter") or input.pressed("pad_a")
    return style.button(text, id, is_under, width) or (is_under and is_confirmed)
end

return cursor
