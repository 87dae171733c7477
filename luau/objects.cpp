// Reads and writes the parts of closures, upvalues and threads, for live edits. `script/raw/objects.rs` declares and
// describes these functions.
//
// The writers tell the collector nothing. They may be used only between `coracle_hold_collector` and the next
// collection, when no object is marked.
#include "ldebug.h"
#include "ldo.h"
#include "lfunc.h"
#include "lgc.h"
#include "lmem.h"
#include "lstate.h"
#include "ltable.h"
#include "ludata.h"

// `script/raw/layout.rs` mirrors these.
static_assert(LUA_TPROTO == 14 && LUA_TUPVAL == 15 && UTAG_PROXY == 129);
static_assert(offsetof(LuaTable, marked) == 1 && offsetof(LuaTable, safeenv) == 5 && offsetof(Udata, len) == 4);
static_assert(offsetof(Udata, data) == 8 + sizeof(void*));

struct ClosureParts
{
    const TValue* upvalues;
    LuaTable* globals;
    // Null for a C function.
    Proto* proto;
    lua_CFunction function;
    lua_Continuation continuation;
    int upvaluecount;
};

struct ProtoParts
{
    Proto** children;
    size_t unit;
    int childcount;
    int number;
};

// `function`, `base` and `top` count slots from the bottom of the stack.
struct CallParts
{
    int function;
    int base;
    int top;
    // The next instruction of a Lua function, or the error handler of a C function.
    int position;
    int results;
    unsigned flags;
};

extern "C" void coracle_hold_collector(lua_State* L)
{
    luaC_collectall(L);
    L->global->GCthreshold = SIZE_MAX;
}

extern "C" bool coracle_is_collector_held(lua_State* L)
{
    return L->global->gcstate == GCSpause && L->global->GCthreshold == SIZE_MAX;
}

extern "C" void coracle_read_closure(const Closure* closure, ClosureParts* parts)
{
    if (closure->isC)
        *parts = {closure->c.upvals, closure->env, NULL, closure->c.f, closure->c.cont, closure->nupvalues};
    else
        *parts = {closure->l.uprefs, closure->env, closure->l.p, NULL, NULL, closure->nupvalues};
}

extern "C" void coracle_read_proto(const Proto* proto, ProtoParts* parts)
{
    *parts = {proto->p, size_t(proto->userdata), proto->sizep, proto->bytecodeid};
}

extern "C" const TValue* coracle_cell_content(const UpVal* cell)
{
    return cell->v;
}

extern "C" LuaTable* coracle_proxy_metatable(const Udata* proxy)
{
    return proxy->metatable;
}

extern "C" int coracle_call_count(const lua_State* thread)
{
    return int(thread->ci - thread->base_ci) + 1;
}

// The innermost call's `top` is given as the first slot that is not in use.
extern "C" void coracle_read_call(const lua_State* thread, int index, CallParts* parts)
{
    const CallInfo* call = thread->base_ci + index;
    int position = 0;
    if (isLua(call))
        position = int(call->savedpc - call->p->code);
    else if (index > 0)
        position = call->errfunc;

    const TValue* bottom = thread->stack;
    const TValue* top = call == thread->ci ? thread->top : call[1].func;
    *parts = {int(call->func - bottom), int(call->base - bottom), int(top - bottom), position, call->nresults, call->flags};
}

extern "C" UpVal* coracle_next_open_cell(const lua_State* thread, const UpVal* previous, int* slot)
{
    UpVal* cell = previous ? previous->u.open.threadnext : thread->openupval;
    if (cell)
        *slot = int(cell->v - thread->stack);
    return cell;
}

extern "C" void coracle_label_unit(Proto* proto, size_t unit)
{
    proto->userdata = reinterpret_cast<void*>(unit);
    for (int i = 0; i < proto->sizep; i++)
        coracle_label_unit(proto->p[i], unit);
}

extern "C" void coracle_rename_proto(Proto* proto, TString* source)
{
    proto->source = source;
    for (int i = 0; i < proto->sizep; i++)
        coracle_rename_proto(proto->p[i], source);
}

extern "C" Closure* coracle_new_closure(lua_State* L, const ClosureParts* parts)
{
    if (parts->proto)
        return luaF_newLclosure(L, parts->proto->nups, L->gt, parts->proto);

    Closure* closure = luaF_newCclosure(L, parts->upvaluecount, L->gt);
    closure->c.f = parts->function;
    closure->c.cont = parts->continuation;
    for (int i = 0; i < parts->upvaluecount; i++)
        setnilvalue(&closure->c.upvals[i]);
    return closure;
}

extern "C" void coracle_set_globals(Closure* closure, LuaTable* globals)
{
    closure->env = globals;
}

extern "C" UpVal* coracle_new_cell(lua_State* L)
{
    UpVal* cell = luaM_newgco(L, UpVal, sizeof(UpVal), L->activememcat, LUA_TUPVAL);
    luaC_init(L, cell, LUA_TUPVAL);
    cell->markedopen = 0;
    cell->v = &cell->u.value;
    setnilvalue(cell->v);
    return cell;
}

extern "C" Udata* coracle_new_proxy(lua_State* L)
{
    return luaU_newudata(L, 0, UTAG_PROXY);
}

extern "C" void coracle_set_proxy_metatable(Udata* proxy, LuaTable* metatable)
{
    proxy->metatable = metatable;
}

// Closes the thread's open upvalues, and leaves it with no calls and an empty stack.
extern "C" void coracle_empty_thread(lua_State* thread)
{
    luaF_close(thread, thread->stack);
    for (int i = 0; i < thread->stacksize; i++)
        setnilvalue(thread->stack + i);

    thread->status = LUA_OK;
    thread->ci = thread->base_ci;
    thread->base = thread->ci->base;
    thread->top = thread->base;
}

// Gives an emptied thread its slots and its calls. Each call's `top` is the first slot that it does not use.
extern "C" void coracle_fill_thread(lua_State* thread, const TValue* slots, const CallParts* calls, int callcount)
{
    // No frame is larger than this.
    const int kLargestFrame = 256 + LUA_MINSTACK;
    int slotcount = calls[callcount - 1].top;
    if (thread->stacksize - EXTRA_STACK < slotcount + kLargestFrame)
        luaD_reallocstack(thread, slotcount + kLargestFrame, 0);
    if (thread->size_ci <= callcount)
        luaD_reallocCI(thread, callcount + 1);

    TValue* bottom = thread->stack;
    for (int i = 0; i < slotcount; i++)
        bottom[i] = slots[i];

    for (int i = 0; i < callcount; i++)
    {
        const CallParts& parts = calls[i];
        CallInfo* call = thread->base_ci + i;
        call->func = bottom + parts.function;
        call->base = bottom + parts.base;
        call->top = bottom + parts.top + LUA_MINSTACK;
        call->nresults = parts.results;
        // The machine code of one version cannot go on from where that of another has stopped.
        call->flags = parts.flags & ~LUA_CALLINFO_NATIVE;
        call->p = isLua(call) ? ci_func(call)->l.p : NULL;
        call->savedpc = NULL;
        if (call->p)
        {
            call->top = call->base + call->p->maxstacksize;
            call->savedpc = call->p->code + parts.position;
        }
        else
        {
            call->errfunc = parts.position;
        }
    }

    bool hasstarted = callcount > 1;
    thread->status = hasstarted ? LUA_YIELD : LUA_OK;
    thread->ci = thread->base_ci + callcount - 1;
    thread->top = bottom + slotcount;
    thread->base = hasstarted ? thread->top : thread->ci->base;
}

// Moves an upvalue's content to a slot of a thread, and points it there if it is closed. Lower slots must come first.
extern "C" void coracle_open_cell(lua_State* thread, UpVal* cell, int slot)
{
    global_State* g = thread->global;
    thread->stack[slot] = *cell->v;
    if (upisopen(cell))
        return;

    cell->v = thread->stack + slot;
    cell->markedopen = 0;

    cell->u.open.threadnext = thread->openupval;
    thread->openupval = cell;
    cell->u.open.prev = &g->uvhead;
    cell->u.open.next = g->uvhead.u.open.next;
    cell->u.open.next->u.open.prev = cell;
    g->uvhead.u.open.next = cell;
}
