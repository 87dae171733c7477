--!strict
-- A tower starts at the first grade, and each upgrade takes it to the next.
export type Grade = { cost: number, damage: number, range: number, reload: number, color: string }

local grades: { Grade } = {
    { cost = 40, damage = 1, range = 3.6, reload = 0.45, color = "#3d7fd9" },
    { cost = 50, damage = 2, range = 4.2, reload = 0.4, color = "#2fc4a5" },
    { cost = 80, damage = 4, range = 4.8, reload = 0.35, color = "#f2b134" },
}

return grades
