--!strict
--!native
-- The queue of timers and waiting threads, in the order in which they are due. It is a binary heap.

-- What the queue needs of an item. `tasks` has the two types that have these fields.
export type Item = {
    -- In seconds of game time.
    due: number,
    -- Breaks ties between items that are due at the same time. An item that was added earlier has a lower order.
    order: number,
    -- Its position in the heap, or 0 if it is not there. With this, removing it needs no search.
    position: number,
}

local heap: { Item } = {}
local added = 0

local schedule = {}

-- `items[1]` is the item that is due next. Other modules may read this list, but must not change it.
schedule.items = heap

local function precedes(one: Item, other: Item): boolean
    return one.due < other.due or one.due == other.due and one.order < other.order
end

-- Puts an item in the heap at `position`, and moves it up or down to where it belongs.
local function sift(item: Item, position: number)
    while position > 1 and precedes(item, heap[position // 2]) do
        local parent = heap[position // 2]
        heap[position] = parent
        parent.position = position
        position //= 2
    end

    local count = #heap
    while position * 2 <= count do
        local below = position * 2
        if below < count and precedes(heap[below + 1], heap[below]) then
            below += 1
        end
        local child = heap[below]
        if not precedes(child, item) then
            break
        end
        heap[position] = child
        child.position = position
        position = below
    end

    heap[position] = item
    item.position = position
end

function schedule.add(item: Item, due: number)
    added += 1
    item.due = due
    item.order = added
    table.insert(heap, item)
    sift(item, #heap)
end

-- Takes an item out, if it is in the queue.
function schedule.remove(item: Item)
    local position = item.position
    if position == 0 then
        return
    end
    item.position = 0

    local last = table.remove(heap) :: Item
    if last ~= item then
        heap[position] = last
        sift(last, position)
    end
end

return schedule
