--!strict
-- Sorts scenes into games. Every folder under scenes/ is a game, so a mod's level is listed by being there.

export type Level = { name: string, title: string }
export type Game = { folder: string, levels: { Level } }

local catalogue = {}

-- Games named in `first` lead, in that order. No two levels get the same title, nor one that is in `taken`.
function catalogue.group(scenes: { Level }, first: { string }, taken: { string }): { Game }
    local folders = table.clone(first)
    local levels: { [string]: { Level } } = {}
    local used: { [string]: boolean } = {}
    for _, title in taken do
        used[title] = true
    end
    for _, level in scenes do
        local folder = string.match(level.name, "^([^/]*)/") or ""
        if not table.find(folders, folder) then
            table.insert(folders, folder)
        end
        local title = if used[level.title] then `{level.title} ({level.name})` else level.title
        used[title] = true
        levels[folder] = levels[folder] or {}
        table.insert(levels[folder], { name = level.name, title = title })
    end

    local games = {}
    for _, folder in folders do
        if levels[folder] then
            table.insert(games, { folder = folder, levels = levels[folder] })
        end
    end
    return games
end

-- Cuts a list of levels into rows of at most this many.
function catalogue.rows(levels: { Level }, columns: number): { { Level } }
    local rows = {}
    for first = 1, #levels, columns do
        table.insert(rows, table.move(levels, first, math.min(first + columns - 1, #levels), 1, {}))
    end
    return rows
end

return catalogue
