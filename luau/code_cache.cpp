// Keeps a VM's machine code outside its heap, for as long as the VM lives. `script/raw/bindings.rs` declares these
// functions.
//
// Luau would free a function's machine code with the function, but restoring a snapshot can bring the function back.
// It can also undo a `require`, which then loads the same file again, and must not make its machine code again.
#include "Luau/CodeGen.h"
#include "Luau/NativeProtoExecData.h"
#include "Luau/SharedCodeAllocator.h"

#include "lapi.h"
#include "lstate.h"

#include <set>
#include <string.h>

using namespace Luau::CodeGen;

struct CodeCache
{
    UniqueSharedCodeGenContext context;
    // A module is the machine code of one chunk.
    std::set<const NativeModule*> modules;
};

// Returns the module that holds the machine code of a function, or of any that is defined inside it.
static const NativeModule* moduleof(const Proto* p)
{
    if (p->execdata)
        return getNativeProtoExecDataHeader(static_cast<const uint32_t*>(p->execdata)).nativeModule;

    for (int i = 0; i < p->sizep; i++)
    {
        if (const NativeModule* module = moduleof(p->p[i]))
            return module;
    }
    return nullptr;
}

extern "C" CodeCache* coracle_add_code_cache(lua_State* L)
{
    UniqueSharedCodeGenContext context = isSupported() ? createSharedCodeGenContext() : nullptr;
    if (!context)
        return nullptr;

    create(L, context.get());
    L->global->ecb.destroy = [](lua_State*, Proto*) {};

    CodeCache* cache = new CodeCache{std::move(context), {}};
    L->global->cb.userdata = cache;
    return cache;
}

extern "C" void coracle_free_code_cache(CodeCache* cache)
{
    if (!cache)
        return;

    // Each function that was ever given a module has added a reference to it, and none has given that back.
    for (const NativeModule* module : cache->modules)
    {
        while (module->release() != 0)
            continue;
    }
    delete cache;
}

extern "C" void coracle_make_machine_code(lua_State* L, int function, const uint8_t* hash)
{
    CodeCache* cache = static_cast<CodeCache*>(L->global->cb.userdata);
    if (!cache)
        return;

    ModuleId id;
    memcpy(id.data(), hash, id.size());
    compile(id, L, function, CompilationOptions{});

    if (const NativeModule* module = moduleof(clvalue(luaA_toobject(L, function))->l.p))
        cache->modules.insert(module);
}
