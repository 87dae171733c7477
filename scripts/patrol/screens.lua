--!strict

local best = require("lib/best")
local cursor = require("lib/cursor")
local effects = require("lib/effects")
local shared = require("lib/screens")
local text = require("lib/text")

-- What the screens read from the scene script, and what they ask of it.
export type Game = {
    state: "waiting" | "playing" | "caught",
    score: number,
    seconds: number,
    is_record: boolean,
    start: (Game) -> (),
}

local words = text.choose({
    about = {
        title = "Patrol",
        summary = "Slip from room to room, and let no guard touch you. Steer with WASD or the arrow keys.",
        rules = {
            "W and S, or up and down, move you. A and D, or left and right, turn you. Space starts a game.",
            "Entering a different room scores 1.",
            "A guard chases you while you are in its room. One that has a cone of light chases what the cone sees, "
                .. "into any room, until you have been out of its sight for a moment.",
            "One touch ends the game.",
        },
    },
    start = "Start",
    seconds = "Time %d s",
    caught = "Caught!",
    tally = "You scored %s in %d s.",
}, {
    about = {
        title = "巡逻",
        summary = "在房间之间穿行，别让卫兵碰到你。用 WASD 或方向键操作。",
        rules = {
            "W、S 或上下键前进后退，A、D 或左右键转向，空格键开始游戏。",
            "每进入一个不同的房间得 1 分。",
            "你在卫兵的房间里时，他就会追你。带光锥的卫兵只追光锥里看到的人，会一路追进别的房间，直到跟丢片刻才放弃。",
            "被碰到一次，游戏就结束。",
        },
    },
    start = "开始",
    seconds = "时间 %d 秒",
    caught = "被抓住了！",
    tally = "你得了 %s 分，坚持了 %d 秒。",
})

local screens = {}

local function controls(patrol: Game)
    local function start()
        patrol:start()
    end
    local function start_button()
        if cursor.button(words.start, "start", true, 120) then
            start()
        end
    end
    if patrol.state ~= "playing" and input.pressed("space") then
        start()
    end
    if patrol.state == "waiting" then
        shared.introduction(words.about, { { text = words.start, id = "start", begin = start } })
    elseif patrol.state == "caught" then
        shared.result({
            won = false,
            heading = words.caught,
            detail = string.format(words.tally, text.number(patrol.score), patrol.seconds // 1),
            best = best.get(scene.name()),
            is_record = patrol.is_record,
        }, start_button)
    else
        shared.toolbar()
    end
end

function screens.draw(patrol: Game)
    if not shared.covered(words.about) then
        controls(patrol)
    end
    shared.scoreboard(patrol.score, string.format(words.seconds, patrol.seconds // 1))
    effects.draw_popups()
end

return screens
