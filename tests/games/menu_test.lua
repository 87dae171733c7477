--!strict
-- The menu, and the screens that all games share.

-- Each game's classic level, and the button that begins play.
local GAMES = {
    { scene = "river/classic", begin = "devil_on" },
    { scene = "disks/classic", begin = "normal" },
    { scene = "ufo/classic", begin = "start" },
    { scene = "patrol/classic", begin = "start" },
}

local function tap(t: Test, key: string)
    t:key(key, true)
    t:step()
    t:key(key, false)
    t:step()
end

-- The ids of the buttons on the next tick's screen, and their texts, which must all differ.
local function buttons(t: Test): (string, { [string]: boolean })
    t:step()
    local ids, texts = {}, {}
    for _, widget in t:widgets() do
        if widget.kind == "button" then
            assert(not texts[widget.text], `two buttons say {widget.text}`)
            texts[widget.text] = true
            table.insert(ids, widget.id :: string)
        end
    end
    return table.concat(ids, " "), texts
end

test("the menu lists and opens every level, and Menu comes back", function(t: Test)
    t:load("main")
    buttons(t)
    for _, entry in GAMES do
        for _, level in scene.list((string.gsub(entry.scene, "classic", ""))) do
            t:press_button(level.name)
            assert(scene.name() == level.name)
            t:press_button("Menu")
            t:step()
            assert(scene.name() == "main" and t:shows(level.title))
        end
    end
end)

test("new folders become games, and equal titles are told apart", function(t: Test)
    t:load("main")
    local scenes = {
        { name = "golf/one", title = "Quit" },
        { name = "river/a", title = "Same" },
        { name = "river/b", title = "Same" },
        { name = "loose", title = "Loose" },
    }
    local games = require("menu/catalogue").group(scenes, { "river", "disks" }, { "Quit" })
    assert(#games == 3 and games[1].folder == "river" and games[2].folder == "golf" and games[3].folder == "")
    assert(games[1].levels[2].title == "Same (river/b)" and games[2].levels[1].title == "Quit (golf/one)")
end)

test("the menu shows a best result, which a worse game leaves alone", function(t: Test)
    for hits = 2, 1, -1 do
        t:load("ufo/classic", { props = { rounds = 1, saucers = { hits, hits } } })
        t:press_button("Start")
        for _, saucer in scene.tagged("saucer") do
            t:click(saucer)
        end
        events.wait("ufo.over")
        t:press_button("Menu")
        t:step()
        assert(t:shows("Best 2.42"))
    end
end)

test("the language follows the locale until it is switched, and then stays", function(t: Test)
    t:load("main", { locale = "zh-CN" })
    t:press_button("English")
    t:step()
    assert(t:shows("Quit"))
    t:press_button("中文")
    t:step()
    assert(t:shows("退出") and t:shows("牧师与魔鬼"))
    t:load("river/classic", { locale = "en" })
    t:step()
    assert(t:shows("开船"))
end)

test("every screen has the same button ids in both languages, and no text in common", function(t: Test)
    local function tour(locale: string): (string, { [string]: boolean })
        local all_ids, all_texts = "", {}
        local function look()
            local ids, texts = buttons(t)
            all_ids ..= `{ids}\n`
            for text in texts do
                all_texts[text] = true
            end
        end
        t:load("main", { locale = locale })
        look()
        for _, entry in GAMES do
            t:load(entry.scene, { locale = locale })
            for _, id in { entry.begin, "pause", "rules", "resume" } do
                look()
                t:press_button(id)
            end
            t:seconds(45)
            look()
        end
        return all_ids, all_texts
    end
    local english_ids, english = tour("en")
    local chinese_ids, chinese = tour("zh-CN")
    assert(english_ids == chinese_ids)
    -- A mod's level keeps the title that its author gave it. tests/commands/menu.rs holds the bundled ones to more.
    for _, level in scene.list("") do
        if not require("menu/words").titles[level.title] then
            english[level.title], english[`{level.title} ({level.name})`] = nil, nil
        end
    end
    for text in english do
        assert(not chinese[text], `{text} is not translated`)
    end
end)

test("the arrows and a pad choose a level at once, and stop at the edges", function(t: Test)
    t:load("main")
    for _, key in { "up", "left", "pad_right", "down", "pad_up", "enter" } do
        tap(t, key)
    end
    assert(scene.name() == scene.list("river/")[2].name)
end)

test("Enter or the pad's A starts a game from its card", function(t: Test)
    for _, level in { "disks/classic", "ufo/classic", "patrol/classic" } do
        for _, key in { "enter", "pad_a" } do
            t:load(level)
            tap(t, key)
            assert(scene.script().state == "playing" and not scene.script().endless, level)
        end
    end
    t:load("disks/classic")
    tap(t, "right")
    tap(t, "enter")
    assert(scene.script().endless)
end)

test("the press that opens a level does not also start it", function(t: Test)
    t:load("main", { props = { first = { "ufo" } } })
    t:key("enter", true)
    t:step(5)
    assert(scene.name() == scene.list("ufo/")[1].name and scene.script().state == "waiting")
end)

test("the volumes are kept", function(t: Test)
    t:load("main")
    t:change("music", 0.25)
    t:load("main")
    assert(require("lib/settings").volume("music") == 0.25)
end)

for _, entry in GAMES do
    test(`{entry.scene} pauses on Escape and for its rules, and restarts afresh`, function(t: Test)
        t:load(entry.scene)
        local first_screen = buttons(t)
        t:press_button(entry.begin)
        tap(t, "escape")
        local paused_at = time.now()
        t:seconds(1)
        assert(time.now() == paused_at and t:shows("Paused"))
        tap(t, "escape")
        assert(time.now() > paused_at and not t:shows("Paused"))

        t:press_button("Rules")
        assert(time.scale() == 0)
        local before = scene.script()
        t:press_button("Restart")
        assert(scene.script() ~= before and time.scale() == 1 and buttons(t) == first_screen)
    end)
end
