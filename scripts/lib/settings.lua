--!strict
-- What the player chose in the menu. It is saved, so every scene sees it.

export type Language = "en" | "zh"
export type Channel = "effects" | "music"

local DEFAULT_VOLUME = { effects = 0.8, music = 0.4 }

local settings = {}

-- The system's language, until the player picks one.
function settings.language(): Language
    local language = save.get("language") or string.sub(game.locale(), 1, 2)
    return if language == "zh" then "zh" else "en"
end

function settings.set_language(language: Language)
    save.set("language", language)
end

function settings.volume(channel: Channel): number
    local saved = save.get(`volume/{channel}`)
    return if type(saved) == "number" then math.clamp(saved, 0, 1) else DEFAULT_VOLUME[channel]
end

local function apply_volumes()
    audio.set_volume({ effects = settings.volume("effects"), music = settings.volume("music") })
end

function settings.set_volume(channel: Channel, volume: number)
    save.set(`volume/{channel}`, volume)
    apply_volumes()
end

-- Every scene starts its sound here, because any scene can be the first.
function settings.play_music(path: string)
    apply_volumes()
    audio.music(path)
end

return settings
