--!strict

local effects = require("lib/effects")
local shared = require("lib/screens")
local text = require("lib/text")

-- What the screens read from the scene script, and what they ask of it.
export type Game = {
    state: "waiting" | "playing" | "over",
    score: number,
    round: number,
    rounds: number,
    round_began: number,
    round_seconds: number,
    is_record: boolean,
    start: (Game) -> (),
}

local words = text.choose({
    about = {
        title = "UFO",
        summary = "The saucers are getting away. Shoot them while they are still near.",
        rules = {
            "Click a saucer to shoot it. One shot hits every saucer in its line.",
            "Each round launches a new wave, and those that are left escape.",
            "Later saucers are smaller and faster, and score more. A miss costs nothing.",
        },
    },
    start = "Start",
    round = "Round %d / %d",
}, {
    about = {
        title = "飞碟",
        summary = "飞碟正在逃走，趁还没飞远，快击落它们。",
        rules = {
            "点击飞碟即可射击。一枪会击中同一直线上的所有飞碟。",
            "每一轮都会放出新的一批，剩下的则会逃走。",
            "越往后，飞碟越小、越快，得分也越高。打空不扣分。",
        },
    },
    start = "开始",
    round = "第 %d / %d 轮",
})

local TIMER: Panel = { anchor = "top", background = false }

local screens = {}

shared.clear_the_sky(true)

local function controls(ufo: Game)
    if ufo.state == "waiting" then
        local function start()
            ufo:start()
        end
        shared.introduction(words.about, { { text = words.start, id = "start", begin = start } })
    elseif ufo.state == "over" then
        shared.final_score(ufo.score, ufo.is_record)
    else
        shared.toolbar()
        ui.panel(TIMER, function()
            ui.progress(1 - (time.now() - ufo.round_began) / ufo.round_seconds)
        end)
    end
end

function screens.draw(ufo: Game)
    if not shared.covered(words.about) then
        controls(ufo)
    end
    if ufo.state ~= "waiting" then
        shared.scoreboard(ufo.score, string.format(words.round, ufo.round, ufo.rounds))
        effects.draw_popups()
    end
end

return screens
