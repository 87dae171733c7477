--!strict

local best = require("lib/best")
local effects = require("lib/effects")
local shared = require("lib/screens")
local style = require("lib/style")
local text = require("lib/text")

-- What the screens read from the scene script, and what they ask of it.
export type Game = {
    state: "choosing" | "playing" | "over",
    endless: boolean,
    score: number,
    round: number,
    rounds: number,
    trial: number,
    trials: number,
    is_record: boolean,
    start: (Game, endless: boolean) -> (),
    leave: (Game) -> (),
}

local words = text.choose({
    about = {
        title = "Disks",
        summary = "Shoot the disks out of the air. Thin, fast and blue ones score most.",
        rules = {
            "Click a disk to shoot it. One shot hits every disk in its line.",
            "A hit scores the disk's speed, plus more for a thin disk than a thick one, "
                .. "plus 1 for red, 2 for green or 3 for blue.",
            "Each round throws faster than the last. A miss costs nothing.",
            "A normal game ends after its last round. An endless one runs until you leave it.",
        },
    },
    normal = "Normal",
    endless = "Endless",
    endless_best = "Best without end %s",
    leave = "Return",
    round = "Round %s",
    trial = "Trial %d / %d",
}, {
    about = {
        title = "飞盘",
        summary = "击落飞盘。又薄又快的蓝色飞盘得分最高。",
        rules = {
            "点击飞盘即可射击。一枪会击中同一直线上的所有飞盘。",
            "得分为飞盘的速度，加上厚度分（越薄越高），再加上颜色分：红 1、绿 2、蓝 3。",
            "每一轮都比上一轮更快。打空不扣分。",
            "普通模式打完最后一轮结束；无尽模式直到你离开为止。",
        },
    },
    normal = "普通",
    endless = "无尽",
    endless_best = "无尽模式最佳 %s",
    leave = "返回",
    round = "第 %s 轮",
    trial = "第 %d / %d 组",
})

local screens = {}

shared.clear_the_sky(false)

-- The two modes keep separate bests.
function screens.best_key(endless: boolean): string
    return if endless then `{scene.name()}:endless` else scene.name()
end

local function choice(disks: Game)
    local function normal()
        disks:start(false)
    end
    local function endless()
        disks:start(true)
    end
    local endless_best = best.get(screens.best_key(true))
    shared.introduction(words.about, {
        { text = words.normal, id = "normal", begin = normal },
        { text = words.endless, id = "endless", begin = endless },
    }, endless_best and string.format(words.endless_best, text.number(endless_best)))
end

function screens.draw(disks: Game)
    local function return_button()
        if disks.state ~= "choosing" and style.button(words.leave, "return") then
            shared.resume()
            disks:leave()
        end
    end
    if not shared.covered(words.about, return_button) then
        if disks.state == "choosing" then
            choice(disks)
        elseif disks.state == "over" then
            shared.final_score(disks.score, disks.is_record, return_button)
        else
            shared.toolbar(return_button)
        end
    end
    if disks.state ~= "choosing" then
        local round = if disks.endless then tostring(disks.round) else `{disks.round} / {disks.rounds}`
        local trial = string.format(words.trial, disks.trial, disks.trials)
        shared.scoreboard(disks.score, string.format(words.round, round), trial)
        effects.draw_popups()
    end
end

return screens
