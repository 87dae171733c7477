--!strict

local text = require("lib/text")

type Names = { [string]: string }

return text.choose({
    -- By folder. Scenes outside any folder come under "".
    games = { river = "River", disks = "Disks", ufo = "UFO", patrol = "Patrol", [""] = "More" } :: Names,
    -- By the title in the scene file, which is used as it is if it is not here.
    titles = {} :: Names,
    best = "Best %s",
    buttons = { language = "中文", mods = "Mods", quit = "Quit" },
    effects = "Sound",
    music = "Music",
    fullscreen = "Full screen",
}, {
    games = { river = "过河", disks = "飞盘", ufo = "飞碟", patrol = "巡逻", [""] = "更多" } :: Names,
    titles = {
        ["Priests and Devils"] = "牧师与魔鬼",
        ["Side On"] = "平面过河",
        ["Pilgrims"] = "朝圣者",
        ["The Ferry"] = "渡船",
        ["Procession"] = "长队",
        ["Before Nightfall"] = "天黑之前",
        ["Clay Range"] = "飞盘靶场",
        ["Marathon"] = "马拉松",
        ["Thin Air"] = "轻飘飘",
        ["Saucer Hunt"] = "猎碟行动",
        ["Swarm"] = "蜂拥而至",
        ["Pinpoints"] = "百步穿杨",
        ["The Yard"] = "庭院",
        ["Cloister"] = "回廊",
        ["Hedge Maze"] = "树篱迷宫",
        ["Night Keep"] = "夜探城堡",
    } :: Names,
    best = "最佳 %s",
    buttons = { language = "English", mods = "模组", quit = "退出" },
    effects = "音效",
    music = "音乐",
    fullscreen = "全屏",
})
