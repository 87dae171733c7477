// Keeps the collector from changing where a table puts a key that is removed and added again. `lgc.cpp` includes this.
//
// Removing a key only sets its value to nil, and adding it again reuses its node. Stock Luau's collector erases such
// keys, so the node that a key gets depends on whether a collection came in between. Here it does not:
//
// - A removed string stays alive until its node is reused, or the table is resized.
// - A removed object becomes a *tombstone*, which holds the object's address but does not keep it alive.
//
// A new object must not inherit a dead one's tombstones. So a dead object that has ever had one is *quarantined*: it
// keeps its address for one more cycle, in which the collector visits every table and clears those tombstones.
#pragma once

// Deals with the key of a node whose value is nil. The collector calls this for each such node in each cycle.
static void visitremovedkey(global_State* g, LuaNode* n)
{
    TKey* key = gkey(n);
    if (ttisstring(key))
    {
        stringmark(tsvalue(key));
    }
    else if (ttype(key) == LUA_TDEADKEY)
    {
        if (key->value.gc && testbit(key->value.gc->gch.marked, QUARANTINEDBIT))
            key->value.gc = NULL;
    }
    else if (iscollectable(key))
    {
        l_setbit(gcvalue(key)->gch.marked, TOMBSTONEBIT);
        setttype(key, LUA_TDEADKEY);
    }
}

// Returns true if a dead object has to stay for another cycle. What it refers to is freed, so nothing may read it.
static bool quarantine(global_State* g, GCObject* o)
{
    if (!testbit(o->gch.marked, TOMBSTONEBIT) || testbit(o->gch.marked, QUARANTINEDBIT))
        return false;

    l_setbit(o->gch.marked, QUARANTINEDBIT);
    makewhite(g, o);
    return true;
}
