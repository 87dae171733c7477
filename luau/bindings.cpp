// The C functions for the heap that Luau's own API lacks. `script/raw/bindings.rs` declares and describes them.
#include "ldebug.h"
#include "lfunc.h"
#include "lgc.h"
#include "lnumutils.h"
#include "lstate.h"
#include "lstring.h"
#include "ltable.h"

#include <string.h>

// `script/raw/layout.rs` mirrors these structs.
static_assert(sizeof(TValue) == 16 && offsetof(TValue, extra) == 8 && offsetof(TValue, tt) == 12);
static_assert(sizeof(LuaNode) == 32 && offsetof(LuaNode, key) == 16 && offsetof(TKey, extra) == 8);
static_assert(offsetof(lua_State, top) == 8 && offsetof(lua_State, base) == 8 + sizeof(void*));
static_assert(offsetof(lua_State, stack) == 8 + 5 * sizeof(void*));
static_assert(offsetof(LuaTable, readonly) == 4 && offsetof(LuaTable, lsizenode) == 6);
static_assert(offsetof(LuaTable, sizearray) == 8 && offsetof(LuaTable, metatable) == 16);
static_assert(offsetof(LuaTable, array) == 16 + sizeof(void*) && offsetof(LuaTable, node) == 16 + 2 * sizeof(void*));
static_assert(offsetof(Buffer, len) == 4 && offsetof(Buffer, data) == 8 && offsetof(Udata, tag) == 3);
static_assert(offsetof(TString, len) == 12 + sizeof(void*) && offsetof(TString, data) == 16 + sizeof(void*));

extern "C" void coracle_start_collector(lua_State* L, size_t limit)
{
    L->global->pacer.limit = limit;
    luaC_collectall(L);
}

extern "C" void coracle_pay_collector(lua_State* L)
{
    luaC_pay(L);
}

extern "C" void coracle_collect_all(lua_State* L)
{
    luaC_collectall(L);
}

extern "C" size_t coracle_object_bytes(lua_State* L)
{
    return L->global->memcatbytes[0];
}

extern "C" void coracle_validate(lua_State* L)
{
    luaC_validate(L);
}

extern "C" const TValue* coracle_field(const LuaTable* t, const char* name, size_t length)
{
    // Luau's own lookup takes an interned string, and interning one could allocate.
    const LuaNode* n = gnode(t, lmod(luaS_hash(name, length), sizenode(t)));
    for (;; n += gnext(n))
    {
        const TString* key = ttisstring(gkey(n)) ? tsvalue(gkey(n)) : NULL;
        if (key && key->len == length && memcmp(key->data, name, length) == 0)
            return gval(n);
        if (gnext(n) == 0)
            return luaO_nilobject;
    }
}

extern "C" const TValue* coracle_value_at(LuaTable* t, const TValue* key)
{
    return luaH_get(t, key);
}

extern "C" const char* coracle_local(lua_State* L, int level, int number, const TValue** value)
{
    const CallInfo* ci = L->ci - level;
    const Proto* p = ci->p;
    // Luau lists the locals in the order in which their scopes end. Their registers are in the order of declaration.
    for (int reg = 0; reg < p->maxstacksize; reg++)
    {
        const LocVar* local = luaF_findlocal(p, reg, pcRel(ci->savedpc, p));
        if (local && --number == 0)
        {
            *value = ci->base + reg;
            return getstr(local->varname);
        }
    }
    return NULL;
}

extern "C" const char* coracle_upvalue(lua_State* L, int level, int number, const TValue** value)
{
    const Closure* function = ci_func(L->ci - level);
    const Proto* p = function->l.p;
    if (number > p->sizeupvalues)
        return NULL;
    const TValue* reference = &function->l.uprefs[number - 1];
    *value = ttisupval(reference) ? upvalue(reference)->v : reference;
    return getstr(p->upvalues[number - 1]);
}

// A function from `coroutine.wrap` has its thread as an upvalue. All others that resume one take it first.
extern "C" lua_State* coracle_thread_of_call(lua_State* L, int level)
{
    if (level >= L->ci - L->base_ci)
        return NULL;
    const CallInfo* call = L->ci - level;
    const Closure* function = ci_func(call);
    if (!function->isC)
        return NULL;
    if (function->nupvalues > 0 && ttisthread(&function->c.upvals[0]))
        return thvalue(&function->c.upvals[0]);
    bool hasargument = call->base < (level == 0 ? L->top : call[1].func);
    return hasargument && ttisthread(call->base) ? thvalue(call->base) : NULL;
}

extern "C" size_t coracle_number_text(double number, char* text)
{
    static_assert(LUAI_MAXNUM2STR == 48);
    return luai_num2str(text, number) - text;
}
