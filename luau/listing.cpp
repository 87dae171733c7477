// Lists the instructions and variables of compiled functions. `script/raw/listing.rs` declares and describes this.
#include "Luau/Bytecode.h"
#include "Luau/BytecodeUtils.h"

#include "lobject.h"
#include "lstate.h"
#include "ltable.h"

enum class Kind
{
    Other,
    Call,
    // Makes a closure of the function that `operand` numbers.
    Closure,
    // The next upvalue of that closure is the local in the register `operand`, or the upvalue with that index.
    CaptureLocal,
    CaptureUpvalue,
    // Puts a constant in the register `operand`.
    Constant,
    // Jumps back to the instruction at `operand`.
    Repeat,
    // Reads or writes the upvalue with the index `operand`.
    Upvalue,
    // Sets the field that its constant names, of the table in the register `operand`.
    SetField,
    // Makes a table in the register `operand`. Its constants are the keys, each followed by its value if that is known.
    NewTable,
    Move,
    // Reads the global, and the fields in it, that its constants name.
    Global,
    GetField,
    // `operand` is the operator's sign, with `|` for `or`. It is negative if the constant comes first.
    Operation,
    // Appends the registers that it reads to a table.
    SetItems,
    Return,
    Method,
    GetItem,
    // Sets an entry of the table in the register `operand`.
    SetItem,
};

struct InstructionParts
{
    int pc;
    int line;
    int opcode;
    Kind kind;
    int operand;
    // The register in the field A, which is the function's in a call.
    int target;
    // The number of results that a call expects.
    int results;
    // The register that it writes or else reads first, a range that it reads, and two more. -1 is none.
    int first, rangestart, rangeend, second, third;
    // Where it may jump to, or -1.
    int jump;
    bool iswrite;
};

struct Listener
{
    void* context;
    void (*function)(void* context, const TString* name, int line, int parameters, bool isvararg);
    void (*captured)(void* context, const TString* name);
    void (*local)(void* context, const TString* name, int start, int end, int reg);
    void (*instruction)(void* context, const InstructionParts* parts, const Instruction* words, int wordcount);
    // Adds a constant to the last instruction.
    void (*constant)(void* context, const TValue* value);
};

static bool hasregistera(LuauOpcode op)
{
    return !Luau::isFastCall(op) && op != LOP_JUMP && op != LOP_JUMPBACK && op != LOP_JUMPX && op != LOP_CAPTURE &&
           op != LOP_PREPVARARGS && op != LOP_CLOSEUPVALS;
}

static bool writesregistera(LuauOpcode op)
{
    bool stores = op == LOP_SETGLOBAL || op == LOP_SETUPVAL || op == LOP_SETTABLE || op == LOP_SETTABLEKS || op == LOP_SETTABLEN;
    return hasregistera(op) && !stores && !Luau::isJumpD(op) && op != LOP_SETLIST && op != LOP_RETURN;
}

static bool isarithmetic(LuauOpcode op)
{
    return (op >= LOP_ADD && op <= LOP_POW) || op == LOP_IDIV || op == LOP_AND || op == LOP_OR;
}

static bool isarithmeticwithconstant(LuauOpcode op)
{
    return (op >= LOP_ADDK && op <= LOP_POWK) || op == LOP_IDIVK || op == LOP_ANDK || op == LOP_ORK;
}

static void findregisters(const Instruction* code, InstructionParts& parts)
{
    LuauOpcode op = LuauOpcode(LUAU_INSN_OP(*code));
    int b = LUAU_INSN_B(*code);
    int c = LUAU_INSN_C(*code);
    parts.first = hasregistera(op) ? int(LUAU_INSN_A(*code)) : -1;
    parts.iswrite = writesregistera(op);
    parts.second = parts.third = -1;

    bool usestable = op >= LOP_GETTABLE && op <= LOP_SETTABLEN;
    bool isunary = op == LOP_MOVE || op == LOP_NAMECALL || (op >= LOP_NOT && op <= LOP_LENGTH);
    bool capturesregister = op == LOP_CAPTURE && LUAU_INSN_A(*code) != LCT_UPVAL;
    bool passesregister = Luau::isFastCall(op) && op != LOP_FASTCALL;
    if (usestable || isunary || capturesregister || passesregister || isarithmetic(op) || isarithmeticwithconstant(op))
        parts.second = b;

    if (op == LOP_GETTABLE || op == LOP_SETTABLE || op == LOP_SUBRK || op == LOP_DIVRK || isarithmetic(op))
        parts.third = c;
    if ((op >= LOP_JUMPIFEQ && op <= LOP_JUMPIFNOTLT) || op == LOP_FASTCALL2 || op == LOP_FASTCALL3)
        parts.third = code[1] & 0xff;
    if (op == LOP_FASTCALL3)
        parts.first = (code[1] >> 8) & 0xff;

    // These count their registers from 1, and 0 stands for as many as the instruction before has given.
    parts.rangestart = op == LOP_SETLIST ? b : parts.first + 1;
    if (op == LOP_RETURN)
        parts.rangeend = parts.first + b - 1;
    else if (op == LOP_CALL || op == LOP_CALLFB)
        parts.rangeend = parts.first + b;
    else if (op == LOP_SETLIST)
        parts.rangeend = b + c - 1;
}

static void findkind(const Proto* p, const Instruction* code, InstructionParts& parts)
{
    LuauOpcode op = LuauOpcode(LUAU_INSN_OP(*code));
    auto set = [&](Kind kind, int operand)
    {
        parts.kind = kind;
        parts.operand = operand;
    };

    set(Kind::Other, 0);
    if (op == LOP_CALL || op == LOP_CALLFB)
        set(Kind::Call, 0);
    else if (op == LOP_NEWCLOSURE)
        set(Kind::Closure, p->p[LUAU_INSN_D(*code)]->bytecodeid);
    else if (op == LOP_DUPCLOSURE)
        set(Kind::Closure, clvalue(&p->k[LUAU_INSN_D(*code)])->l.p->bytecodeid);
    else if (op == LOP_CAPTURE)
        set(LUAU_INSN_A(*code) == LCT_UPVAL ? Kind::CaptureUpvalue : Kind::CaptureLocal, LUAU_INSN_B(*code));
    else if ((op >= LOP_LOADNIL && op <= LOP_LOADK) || op == LOP_LOADKX)
        set(Kind::Constant, parts.target);
    else if (Luau::isLoopJump(op))
        set(Kind::Repeat, Luau::getJumpTarget(*code, parts.pc));
    else if (op == LOP_JUMPX && LUAU_INSN_E(*code) < 0)
        set(Kind::Repeat, Luau::getJumpTarget(*code, parts.pc));
    else if (op == LOP_GETUPVAL || op == LOP_SETUPVAL)
        set(Kind::Upvalue, LUAU_INSN_B(*code));
    else if (op == LOP_SETTABLEKS)
        set(Kind::SetField, LUAU_INSN_B(*code));
    else if (op == LOP_NEWTABLE || op == LOP_DUPTABLE)
        set(Kind::NewTable, parts.target);
    else if (op == LOP_MOVE)
        set(Kind::Move, 0);
    else if (op == LOP_GETGLOBAL || op == LOP_GETIMPORT)
        set(Kind::Global, 0);
    else if (op == LOP_GETTABLEKS || op == LOP_GETTABLEN)
        set(Kind::GetField, 0);
    else if (op == LOP_GETTABLE)
        set(Kind::GetItem, 0);
    else if (op == LOP_SETTABLE)
        set(Kind::SetItem, LUAU_INSN_B(*code));
    else if (op >= LOP_ADD && op <= LOP_DIV)
        set(Kind::Operation, "+-*/"[op - LOP_ADD]);
    else if (op >= LOP_ADDK && op <= LOP_DIVK)
        set(Kind::Operation, "+-*/"[op - LOP_ADDK]);
    else if (op == LOP_SUBRK || op == LOP_DIVRK)
        set(Kind::Operation, op == LOP_SUBRK ? -'-' : -'/');
    else if (op == LOP_NAMECALL)
        set(Kind::Method, 0);
    else if (op == LOP_ORK)
        set(Kind::Operation, '|');
    else if (op == LOP_SETLIST)
        set(Kind::SetItems, 0);
    else if (op == LOP_RETURN && LUAU_INSN_B(*code) != 1)
        set(Kind::Return, 0);
}

static void listconstants(const Proto* p, const Instruction* code, const Listener& to)
{
    LuauOpcode op = LuauOpcode(LUAU_INSN_OP(*code));
    auto give = [&](unsigned index) { to.constant(to.context, &p->k[index]); };
    TValue immediate;

    if (op == LOP_LOADNIL)
    {
        to.constant(to.context, luaO_nilobject);
    }
    else if (op == LOP_LOADB)
    {
        setbvalue(&immediate, LUAU_INSN_B(*code));
        to.constant(to.context, &immediate);
    }
    else if (op == LOP_LOADN)
    {
        setnvalue(&immediate, LUAU_INSN_D(*code));
        to.constant(to.context, &immediate);
    }
    else if (op == LOP_GETTABLEN || op == LOP_SETTABLEN)
    {
        setnvalue(&immediate, LUAU_INSN_C(*code) + 1);
        to.constant(to.context, &immediate);
    }
    else if (op == LOP_LOADK)
        give(LUAU_INSN_D(*code));
    else if (op == LOP_LOADKX || op == LOP_GETGLOBAL || op == LOP_SETGLOBAL || op == LOP_FASTCALL2K)
        give(code[1]);
    else if (op == LOP_GETTABLEKS || op == LOP_SETTABLEKS || op == LOP_NAMECALL)
        give(code[1]);
    else if (op == LOP_GETUDATAKS || op == LOP_SETUDATAKS || op == LOP_NAMECALLUDATA)
        give(LUAU_INSN_AUX_KV16(code[1]));
    else if (op == LOP_JUMPXEQKN || op == LOP_JUMPXEQKS)
        give(code[1] & 0xffffff);
    else if (isarithmeticwithconstant(op))
        give(LUAU_INSN_C(*code));
    else if (op == LOP_SUBRK || op == LOP_DIVRK)
        give(LUAU_INSN_B(*code));
    else if (op == LOP_GETIMPORT)
    {
        // The top two bits count the names in the path, and each name takes ten bits.
        for (unsigned part = 0; part < code[1] >> 30; part++)
            give((code[1] >> (20 - 10 * part)) & 1023);
    }
    else if (op == LOP_DUPTABLE)
    {
        const LuaTable* shape = hvalue(&p->k[LUAU_INSN_D(*code)]);
        for (int i = 0; i < sizenode(shape); i++)
        {
            const LuaNode* node = gnode(shape, i);
            if (!ttisstring(gkey(node)))
                continue;
            immediate.value = gkey(node)->value;
            immediate.tt = LUA_TSTRING;
            to.constant(to.context, &immediate);
            to.constant(to.context, gval(node));
        }
    }
}

// Lists one function, without those that are defined inside it.
extern "C" void coracle_list_function(const Proto* p, const Listener* listener)
{
    const Listener& to = *listener;
    to.function(to.context, p->debugname, p->linedefined, p->numparams, p->is_vararg);
    for (int i = 0; i < p->sizeupvalues; i++)
        to.captured(to.context, p->upvalues[i]);
    for (int i = 0; i < p->sizelocvars; i++)
        to.local(to.context, p->locvars[i].varname, p->locvars[i].startpc, p->locvars[i].endpc, p->locvars[i].reg);

    for (int pc = 0; pc < p->sizecode;)
    {
        const Instruction* code = p->code + pc;
        LuauOpcode op = LuauOpcode(LUAU_INSN_OP(*code));
        InstructionParts parts = {};
        parts.pc = pc;
        parts.line = p->lineinfo ? p->abslineinfo[pc >> p->linegaplog2] + p->lineinfo[pc] : 0;
        parts.opcode = op;
        parts.target = LUAU_INSN_A(*code);
        parts.results = int(LUAU_INSN_C(*code)) - 1;
        parts.jump = Luau::isFastCall(op) ? -1 : Luau::getJumpTarget(*code, pc);
        findkind(p, code, parts);
        findregisters(code, parts);

        int length = Luau::getOpLength(op);
        to.instruction(to.context, &parts, code, length);
        listconstants(p, code, to);
        pc += length;
    }
}
