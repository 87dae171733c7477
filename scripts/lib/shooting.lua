--!strict

local shooting = {}

-- Every entity with the tag that lies along a click's ray, once each.
function shooting.targets(click: Click, tag: string): { Entity }
    local targets: { Entity } = {}
    -- The click's own entity is the one that was drawn under the pointer, even if it has moved on since.
    if click.entity and click.entity.alive and click.entity:has_tag(tag) then
        targets[1] = click.entity
    end
    for _, hit in physics.raycast_all(click.origin, click.direction, { tag = tag }) do
        if hit.entity ~= click.entity then
            table.insert(targets, hit.entity)
        end
    end
    return targets
end

return shooting
