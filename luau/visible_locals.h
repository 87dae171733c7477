// Makes machine code store each local variable before anything that can call a function or fail, even if no later code
// reads it. The overlay can then show the locals of a failed call, and they keep the same objects alive as in the
// interpreter. `IrVisitUseDef.h` includes this file, and counts these registers as read.
//
// It counts each register below the last local. `for key in` sets one aside that it may never write, so the patch drops
// Luau's assertion that only parameters are read before they are written.
#pragma once

#include "Luau/IrData.h"

#include <algorithm>

namespace Luau::CodeGen
{

// Returns the number of registers that hold locals while an instruction runs, or 0 if nothing can look at them then.
inline int visibleLocals(IrFunction& function, IrInst& inst)
{
    switch (inst.cmd)
    {
    case IrCmd::SET_SAVEDPC:
        // This precedes a call, and holds the position of the bytecode after it.
        return function.localRegisters[function.uintOp(OP_A(inst)) - 1];
    case IrCmd::GET_CACHED_IMPORT:
        return function.localRegisters[function.uintOp(OP_D(inst)) - 1];
    case IrCmd::INTERRUPT:
    case IrCmd::FALLBACK_FORGPREP:
    case IrCmd::FALLBACK_GETGLOBAL:
    case IrCmd::FALLBACK_GETTABLEKS:
    case IrCmd::FALLBACK_NAMECALL:
    case IrCmd::FALLBACK_SETGLOBAL:
    case IrCmd::FALLBACK_SETTABLEKS:
    case IrCmd::FORGPREP_XNEXT_FALLBACK:
        return function.localRegisters[function.uintOp(OP_A(inst))];
    default:
        return 0;
    }
}

// Returns the most registers that anything in a block can look at.
inline int visibleLocals(IrFunction& function, const IrBlock& block)
{
    int count = 0;
    for (uint32_t index = block.start; index <= block.finish; index++)
        count = std::max(count, visibleLocals(function, function.instructions[index]));
    return count;
}

// Returns the number of registers that hold locals if an instruction can leave the fast path, for a fallback block or
// for the interpreter, and otherwise 0. Luau then stores the locals of the same block, but not those of earlier ones.
inline int localsAtExit(IrFunction& function, const IrBlock& block, IrInst& inst)
{
    for (IrOp operand : inst.ops)
    {
        if (operand.kind == IrOpKind::VmExit && operand.index != kVmExitEntryGuardPc)
            return function.localRegisters[operand.index];
        if (operand.kind == IrOpKind::Block && function.blockOp(operand).kind == IrBlockKind::Fallback)
            return visibleLocals(function, function.blockOp(operand));
    }

    bool exitsAtStart = (block.flags & kBlockFlagSafeEnvCheck) != 0 && &inst == &function.instructions[block.start];
    return exitsAtStart ? function.localRegisters[block.startpc] : 0;
}

} // namespace Luau::CodeGen
