// Decides when the collector works, from nothing but what the game has allocated. `lgc.cpp` includes this file.
//
// A script can see the collector only through weak tables, whose entries go when a cycle's marking ends. So that moment
// must be the same in every run. It is, because all sizes here are *nominal*: they count what a script has made, and
// are the same whatever the size of a pointer. The wall clock plays no part, and neither does the progress of sweeping.
//
// `global_State::totalbytes` counts the nominal bytes allocated since the last *payment*, in which the collector does
// work in proportion to them. The runtime makes a payment after each tick. A tick that allocates much pays as it goes.
//
// Each cycle has an *allowance* of bytes. Sweeping is spread over the first half of it, and marking over the second.
#pragma once

#include <algorithm>

// A tick makes a payment whenever it has allocated this much.
static const size_t kMostUnpaid = 1 << 20;
static const size_t kSmallestAllowance = 2 << 20;
// A cycle starts with this much marking, so a small heap is marked at once, and no entry outlives the cycle by chance.
static const uint64_t kFirstMarking = 1 << 20;
// Each payment during a cycle does this much more work. In a game that allocates little the cycle then ends soon, and so
// keeps little that has died meanwhile.
static const uint64_t kLeastWork = 192 << 10;
// The work of finding a new object in a large table, which mostly means waiting for memory. It must stay near twice the
// smallest object's size, or marking could take so long that garbage fills the heap.
static const size_t kFindingWork = 96;
// A table with more slots than this is marked in pieces of this size. Marking a huge one at once would drop a frame.
static const int kSlotsPerPiece = 4096;

static int slotcount(const LuaTable* t)
{
    return t->sizearray + sizenode(t);
}

static size_t nominalsize(GCObject* o)
{
    switch (o->gch.tt)
    {
    case LUA_TTABLE:
        return NOMINAL_OBJECT + sizeof(TValue) * o->h.sizearray + (sizeof(LuaNode) << o->h.lsizenode);
    case LUA_TSTRING:
        return NOMINAL_OBJECT + o->ts.len;
    case LUA_TFUNCTION:
        return NOMINAL_OBJECT + sizeof(TValue) * o->cl.nupvalues;
    case LUA_TTHREAD:
        return NOMINAL_THREAD + sizeof(TValue) * o->th.stacksize;
    case LUA_TPROTO:
        return NOMINAL_THREAD + sizeof(Instruction) * o->p.sizecode + sizeof(TValue) * o->p.sizek;
    case LUA_TBUFFER:
        return NOMINAL_OBJECT + o->buf.len;
    case LUA_TUSERDATA:
        return NOMINAL_OBJECT + o->u.len;
    default:
        return NOMINAL_OBJECT;
    }
}

// Sets the next cycle's allowance, once marking has measured the live heap.
static void plancycle(Pacer& pacer)
{
    // Only the top three bits count, so a few bytes more or less, as after an edit, seldom move a later cycle.
    size_t live = pacer.marked;
    size_t step = 1;
    while (live / step >= 8)
        step *= 2;
    live = (live / step + 1) * step;

    // The heap may double, but garbage must not take it past the limit. It can hold the garbage of two cycles, because
    // of quarantine, and of the marking in between.
    size_t room = live < pacer.limit ? (pacer.limit - live) / 3 : 0;
    size_t allowance = std::min(live, std::max(room, pacer.limit / 64));

    pacer.allowance = std::max(allowance, kSmallestAllowance);
    pacer.speed = std::max<size_t>(2, (2 * live + pacer.allowance - 1) / pacer.allowance);
    pacer.allocated = 0;
    pacer.credit = 0;
}

// Marks one key or value of a large table. Returns the work done.
static size_t markslot(global_State* g, GCObject* o)
{
    if (!o || !iswhite(o))
        return sizeof(TValue);
    reallymarkobject(g, o);
    return sizeof(TValue) + kFindingWork;
}

#define objectin(slot) (iscollectable(slot) ? gcvalue(slot) : NULL)

// Marks the next piece of the large table that is in hand. Returns the work done.
static size_t markpiece(global_State* g)
{
    Pacer& pacer = g->pacer;
    LuaTable* t = pacer.largetable;
    int first = pacer.nextslot;
    int end = std::min(first + kSlotsPerPiece, slotcount(t));
    size_t work = 0;

    for (int i = first; i < std::min(end, t->sizearray); i++)
        work += markslot(g, objectin(&t->array[i]));

    for (int i = std::max(first, t->sizearray); i < end; i++)
    {
        LuaNode* n = gnode(t, i - t->sizearray);
        if (ttisnil(gval(n)))
        {
            visitremovedkey(g, n);
            work += sizeof(LuaNode);
            continue;
        }
        work += markslot(g, objectin(gkey(n)));
        work += markslot(g, objectin(gval(n)));
    }

    pacer.nextslot = end;
    if (end == slotcount(t))
        pacer.largetable = NULL;
    return work;
}

// Call this before a table gets new parts, with the size of its new array part. That can move values from pieces that
// are still to come into those that are done. Starting the table again might never end, so its marking ends now.
void luaC_beforeresize(lua_State* L, LuaTable* t, int nasize)
{
    Pacer& pacer = L->global->pacer;
    bool donepiecesstay = pacer.nextslot < std::min(t->sizearray, nasize);
    while (pacer.largetable == t && !donepiecesstay)
        pacer.credit -= markpiece(L->global);
}

// Marks what the first gray object refers to. Returns the work done.
static size_t markgray(global_State* g)
{
    GCObject* o = g->gray;
    bool islarge = o->gch.tt == LUA_TTABLE && slotcount(&o->h) > kSlotsPerPiece && !gettablemode(g, &o->h);
    if (!islarge)
    {
        size_t work = nominalsize(o);
        propagatemark(g);
        return work;
    }

    // The table is black from now on, so Luau's barriers see each write to it. `luaC_barriermoved` and
    // `luaC_beforeresize` see to values that move from a piece that is still to come into one that is done.
    LuaTable* t = &o->h;
    g->gray = t->gclist;
    gray2black(o);
    if (t->metatable)
        markobject(g, t->metatable);
    g->pacer.largetable = t;
    g->pacer.nextslot = 0;
    return NOMINAL_OBJECT;
}

// Marks until the credit is spent, or until the marking has ended and the sweep is next.
static void spendonmarking(lua_State* L)
{
    global_State* g = L->global;
    Pacer& pacer = g->pacer;
    while (pacer.credit > 0 && g->gcstate != GCSsweep)
    {
        if (pacer.largetable)
            pacer.credit -= markpiece(g);
        else if (g->gray)
            pacer.credit -= markgray(g);
        else
            gcstep(L, 0); // With nothing gray, this moves on to the collector's next stage.
    }

    if (g->gcstate == GCSsweep)
        plancycle(pacer);
}

void luaC_pay(lua_State* L)
{
    global_State* g = L->global;
    Pacer& pacer = g->pacer;
    uint64_t unpaid = g->totalbytes;
    g->totalbytes = 0;
    g->GCthreshold = kMostUnpaid;
    pacer.allocated += unpaid;

    if (!keepinvariant(g) && pacer.allocated >= pacer.allowance / 2)
    {
        while (g->gcstate == GCSsweep)
            gcstep(L, SIZE_MAX);

        pacer.marked = 0;
        pacer.credit = kFirstMarking;
        markroot(L);
    }

    if (keepinvariant(g))
    {
        pacer.credit += kLeastWork + unpaid * pacer.speed;
        spendonmarking(L);
    }

    // Sweeping counts 16 for an object, and an object takes at least 32 bytes. So this ends it in time.
    uint64_t sweeping = kLeastWork + unpaid * (1 + (pacer.speed + 1) / 2);
    if (g->gcstate == GCSsweep)
        gcstep(L, size_t(std::min<uint64_t>(sweeping, SIZE_MAX)));
}

void luaC_collectall(lua_State* L)
{
    global_State* g = L->global;
    g->pacer.largetable = NULL;
    g->pacer.marked = 0;
    luaC_fullgc(L);

    plancycle(g->pacer);
    g->totalbytes = 0;
    g->GCthreshold = kMostUnpaid;
}
