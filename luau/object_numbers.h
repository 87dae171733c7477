// Numbers the objects that a script passes to `tostring`, which shows the number where stock Luau shows the address.
// `laux.cpp` includes this file.
#pragma once

// Returns the number of the object at an index. The first object to be asked about gets 1.
static unsigned long long objectnumber(lua_State* L, int idx)
{
    idx = lua_absindex(L, idx);
    lua_rawcheckstack(L, 3);

    // The table maps objects to their numbers, and is its own metatable. Its keys are weak.
    if (luaL_newmetatable(L, "object numbers"))
    {
        lua_pushliteral(L, "k");
        lua_setfield(L, -2, "__mode");
        lua_pushvalue(L, -1);
        lua_setmetatable(L, -2);
    }

    lua_pushvalue(L, idx);
    lua_rawget(L, -2);
    double number = lua_tonumber(L, -1);
    lua_pop(L, 1);

    if (number == 0)
    {
        number = ++L->global->lastobjectnumber;
        lua_pushvalue(L, idx);
        lua_pushnumber(L, number);
        lua_rawset(L, -3);
    }

    lua_pop(L, 1);
    return (unsigned long long)number;
}

// Pushes the object's type and number, as in `table: 0x000000000000002a`. `lua_pushfstring` would be much slower.
static void pushobjectname(lua_State* L, int idx)
{
    char digits[] = ": 0x0000000000000000";
    char* digit = digits + sizeof(digits) - 2;
    for (unsigned long long rest = objectnumber(L, idx); rest != 0; rest /= 16)
        *digit-- = "0123456789abcdef"[rest % 16];

    luaL_Strbuf name;
    luaL_buffinit(L, &name);
    luaL_addstring(&name, luaL_typename(L, idx));
    luaL_addstring(&name, digits);
    luaL_pushresult(&name);
}
