// Places the keys that are objects (tables, functions, threads, userdata and buffers) without using their addresses.
// `ltable.cpp` includes this file.
//
// Luau iterates over a table's nodes in order, and stock Luau picks an object's node by hashing its address. Here an
// object takes the lowest node that has never been used. So the order depends only on what was done to the table.
//
// Such a node is in none of Luau's collision chains. It is found through the table's *object index*, a hash table from
// addresses to nodes that follows the nodes in memory. Nothing iterates over the index.
#pragma once

struct ObjectIndex
{
    // Every node below this one has been used.
    uint32_t firstunused;
    // Two slots for each node. A slot holds a node's position plus 1, or 0 if it is empty. Slots are never emptied, but
    // each one that is filled has used up a node, so at least half of them stay empty.
    uint32_t slots[1];
};

// Whether a key's tag is that of an object, or of a tombstone. `removed_keys.h` explains tombstones.
static bool isobjecttag(int tag)
{
    return tag > LUA_TSTRING;
}

static bool hasobjectindex(const LuaTable* t)
{
    return testbit(t->marked, OBJECTINDEXBIT) != 0;
}

static ObjectIndex* objectindex(const LuaTable* t)
{
    return reinterpret_cast<ObjectIndex*>(t->node + sizenode(t));
}

static size_t objectindexbytes(int nodecount)
{
    return sizeof(uint32_t) * (1 + 2 * size_t(nodecount));
}

// Returns the size, counted in nodes, of the allocation that holds a table's nodes and its index.
static size_t nodeallocation(int nodecount, bool indexed)
{
    size_t indexbytes = indexed ? objectindexbytes(nodecount) : 0;
    return nodecount + (indexbytes + sizeof(LuaNode) - 1) / sizeof(LuaNode);
}

static size_t nodeallocation(const LuaTable* t)
{
    return nodeallocation(sizenode(t), hasobjectindex(t));
}

// Gives a table an empty index. Its nodes must have been allocated with room for one.
static void resetobjectindex(LuaTable* t)
{
    l_setbit(t->marked, OBJECTINDEXBIT);
    memset(objectindex(t), 0, objectindexbytes(sizenode(t)));
}

static uint32_t firstslot(const LuaTable* t, const GCObject* key)
{
    // This is Fibonacci hashing, which keeps the top bits of the product.
    uint32_t mixed = uint32_t(uintptr_t(key) >> 3) * 0x9e3779b9u;
    return mixed >> (31 - t->lsizenode);
}

static uint32_t nextslot(const LuaTable* t, uint32_t slot)
{
    return (slot + 1) & (2 * uint32_t(sizenode(t)) - 1);
}

// Returns the node of an object, which may be a tombstone, or NULL if it has none.
static LuaNode* findobjectnode(const LuaTable* t, const GCObject* key)
{
    if (!hasobjectindex(t))
        return NULL;

    const ObjectIndex* index = objectindex(t);
    for (uint32_t slot = firstslot(t, key); index->slots[slot] != 0; slot = nextslot(t, slot))
    {
        // Another key may have taken the node since the slot was filled.
        LuaNode* n = gnode(t, index->slots[slot] - 1);
        if (gkey(n)->value.gc == key && isobjecttag(ttype(gkey(n))))
            return n;
    }
    return NULL;
}

static const TValue* getobjectvalue(const LuaTable* t, const GCObject* key)
{
    const LuaNode* n = findobjectnode(t, key);
    bool ispresent = n && ttype(gkey(n)) != LUA_TDEADKEY;
    return ispresent ? gval(n) : luaO_nilobject;
}

static void indexobjectnode(LuaTable* t, const GCObject* key, const LuaNode* n)
{
    ObjectIndex* index = objectindex(t);
    uint32_t slot = firstslot(t, key);
    while (index->slots[slot] != 0)
        slot = nextslot(t, slot);
    index->slots[slot] = uint32_t(n - t->node) + 1;
}

// Gives an object the lowest unused node, and returns that. Returns NULL if the table has to grow first.
static LuaNode* claimobjectnode(LuaTable* t, const GCObject* key)
{
    if (!hasobjectindex(t))
        return NULL;

    ObjectIndex* index = objectindex(t);
    while (index->firstunused < uint32_t(sizenode(t)))
    {
        LuaNode* n = gnode(t, index->firstunused);
        index->firstunused++;
        if (ttisnil(gkey(n)))
        {
            indexobjectnode(t, key, n);
            return n;
        }
    }
    return NULL;
}

// Moves an object to an unused node, because a key of another type hashes to the node that it has.
static void moveobjectnode(LuaTable* t, LuaNode* from, LuaNode* to)
{
    *to = *from;
    setnilvalue(gval(from));
    indexobjectnode(t, gcvalue(gkey(to)), to);
}

// Copies the objects from a table's old nodes to its new ones, in the same order.
static void reinsertobjects(lua_State* L, LuaTable* t, const LuaNode* oldnodes, int oldcount)
{
    for (const LuaNode* old = oldnodes; old != oldnodes + oldcount; old++)
    {
        if (!ttisnil(gval(old)) && isobjecttag(ttype(gkey(old))))
            *claimobjectnode(t, gcvalue(gkey(old))) = *old;
    }
}

static int hashslotsused(const LuaTable* t);
static void resize(lua_State* L, LuaTable* t, int nasize, int nhsize, bool addindex = false);

// Adds an object as a key, and returns the slot for its value.
static TValue* newobjectkey(lua_State* L, LuaTable* t, const TValue* key)
{
    // An object goes back to its tombstone, which is the node that it would have kept had the collector not run.
    LuaNode* n = findobjectnode(t, gcvalue(key));
    if (!n)
        n = claimobjectnode(t, gcvalue(key));

    if (!n)
    {
        // The spare quarter keeps a nearly full set from being rebuilt each time that one key replaces another.
        int used = hashslotsused(t);
        resize(L, t, t->sizearray, used + used / 4 + 1, /* addindex= */ true);
        n = claimobjectnode(t, gcvalue(key));
    }

    setnodekey(L, n, key);
    luaC_barriert(L, t, key);
    return gval(n);
}
