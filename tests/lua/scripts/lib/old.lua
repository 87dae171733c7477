--!nocheck
--# selene: allow(unscoped_variables, incorrect_standard_library_use, undefined_variable, global_usage, unused_variable)
-- The habits of a library for Lua 5.1.
local name = ...
table.unpack = table.unpack or unpack
function string.shout(text)
    return text:upper()
end
assert(("a"):shout() == "A")
leaked = name
return { shout = string.shout, name = _G.leaked, sum = (loadstring or load)("return 1 + 2")(), jit = jit }
