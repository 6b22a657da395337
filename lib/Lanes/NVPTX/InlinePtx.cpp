//===- InlinePtx.cpp - What inline assembly computes ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InlinePtx.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace cmem::lanes {
namespace {

struct Statement {
  /// "@!p", if it has one.
  StringRef Predicate;
  /// "shr.u32" is {"shr", "u32"}.
  SmallVector<StringRef, 4> Opcode;
  SmallVector<StringRef, 4> Operands;

  bool has(StringRef Modifier) const { return is_contained(Opcode, Modifier); }
};

class Translator {
public:
  explicit Translator(CallInst &Call) : Call(Call), Builder(&Call) {}
  Value *translate(ArrayRef<Statement> Statements);

private:
  Value *read(StringRef Operand, unsigned Bits);
  Value *callIntrinsic(const Twine &Name, ArrayRef<Value *> Arguments);
  Value *compute(const Statement &S, ArrayRef<Value *> In, bool Signed);

  CallInst &Call;
  IRBuilder<> Builder;
  StringMap<Value *> Registers;
};

} // namespace

/// Drops comments, and the marks that make a label unique.
static std::string withoutNoise(StringRef Assembly) {
  static const Regex Noise(R"(//[^)"
                           "\n"
                           R"(]*|/\*([^*]|\*+[^*/])*\*+/|\$\{:uid\})");
  std::string Text = Assembly.str();
  while (Noise.match(Text))
    Text = Noise.sub("", Text);
  return Text;
}

/// The registers, labels and symbols in \p Text.
static SmallVector<StringRef> namesIn(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, " \t\r\n,[]{}()<>+-|!@");
  // Clang spells a closing brace as "$)".
  for (StringRef &Word : Words)
    Word = Word.rtrim('$');
  erase_if(Words, [](StringRef Word) {
    return Word.empty() || isDigit(Word.front()) ||
           StringRef("$.").contains(Word.front());
  });
  return Words;
}

/// Adds the registers and labels that \p Assembly declares to \p Declared.
static SmallVector<Statement> parse(StringRef Assembly, StringSet<> &Declared) {
  SmallVector<Statement> Statements;
  for (StringRef Text : split(Assembly, ';')) {
    for (;;) {
      // Clang spells a brace that opens a scope as "$(".
      Text = Text.ltrim("{}$() \t\r\n");
      StringRef Label =
          Text.take_while([](char C) { return isAlnum(C) || C == '_'; });
      StringRef Rest = Text.drop_front(Label.size()).ltrim();
      if (!Rest.consume_front(":"))
        break;
      Declared.insert(Label);
      Text = Rest;
    }
    if (Text.starts_with("."))
      Declared.insert_range(namesIn(Text));
    if (Text.empty() || Text.starts_with("."))
      continue;
    Statement &S = Statements.emplace_back();
    if (Text.starts_with("@"))
      std::tie(S.Predicate, Text) = getToken(Text);
    auto [Opcode, Rest] = getToken(Text);
    Opcode.split(S.Opcode, '.');
    for (StringRef Operand : split(Rest, ','))
      S.Operands.push_back(Operand.trim());
  }
  return Statements;
}

static Behaviour behaviourOfOpcode(StringRef Name) {
  static const StringSet<> PerLane = {
      "atom", "elect",    "ldmatrix", "mbarrier", "mma", "movmatrix",
      "shfl", "stmatrix", "tcgen05",  "wgmma",    "wmma"};
  // Those that involve other lanes give equal results for equal operands too.
  static const StringSet<> Pure = {
      "abs",       "activemask", "add",        "addc",
      "and",       "bar",        "barrier",    "bfe",
      "bfi",       "bfind",      "bmsk",       "bra",
      "brev",      "brkpt",      "clz",        "cnot",
      "copysign",  "cos",        "cp",         "createpolicy",
      "cvt",       "cvta",       "div",        "dp2a",
      "dp4a",      "ex2",        "exit",       "fence",
      "fma",       "fns",        "getctarank", "griddepcontrol",
      "isspacep",  "ld",         "ldu",        "lg2",
      "lop3",      "mad",        "mad24",      "madc",
      "mapa",      "match",      "max",        "membar",
      "min",       "mov",        "mul",        "mul24",
      "nanosleep", "neg",        "not",        "or",
      "popc",      "prefetch",   "prefetchu",  "prmt",
      "rcp",       "red",        "redux",      "rem",
      "rsqrt",     "sad",        "selp",       "set",
      "setp",      "shf",        "shl",        "shr",
      "sin",       "slct",       "sqrt",       "st",
      "sub",       "subc",       "suld",       "suq",
      "sured",     "sust",       "szext",      "tanh",
      "testp",     "tex",        "tld4",       "trap",
      "txq",       "vabsdiff",   "vadd",       "vavrg",
      "vmad",      "vmax",       "vmin",       "vote",
      "vset",      "vshl",       "vshr",       "vsub",
      "xor"};
  // The video instructions come for one, two and four elements.
  if (Name.starts_with("v"))
    Name = Name.rtrim("24");
  return PerLane.contains(Name) ? Behaviour::PerLane
         : Pure.contains(Name)  ? Behaviour::Pure
                                : Behaviour::Unseen;
}

/// A name that is neither PTX's nor declared here may be a register that
/// another statement has set.
static Behaviour behaviourOfName(StringRef Name, const StringSet<> &Declared) {
  StringRef Base = Name.split('.').first;
  if (Declared.contains(Base) || Declared.contains(Base.rtrim("0123456789")) ||
      Name == "WARP_SZ" || Name == "_")
    return Behaviour::Pure;
  std::optional<SpecialRegister> Known =
      Name.consume_front("%") ? specialRegisterNamed(Name) : std::nullopt;
  return !Known                   ? Behaviour::Unseen
         : Known->differsByLane() ? Behaviour::PerLane
                                  : Behaviour::Pure;
}

Behaviour behaviourOfPtx(StringRef Assembly) {
  StringSet<> Declared;
  std::string Text = withoutNoise(Assembly);
  SmallVector<Statement> Statements = parse(Text, Declared);
  Behaviour Result = Behaviour::Pure;
  bool HasCarry = false, OutputsAreShared = !Statements.empty();
  for (const Statement &S : Statements) {
    StringRef Name = S.Opcode.front();
    Result = std::max(Result, behaviourOfOpcode(Name));
    for (StringRef Operand :
         concat<const StringRef>(S.Operands, ArrayRef(S.Predicate)))
      for (StringRef Used : namesIn(Operand))
        Result = std::max(Result, behaviourOfName(Used, Declared));
    // The carry flag outlives an assembly statement.
    if (S.has("local") ||
        (is_contained({"addc", "subc", "madc"}, Name) && !HasCarry))
      Result = Behaviour::Unseen;
    HasCarry |= S.has("cc");
    if (S.Operands.front().contains('$'))
      OutputsAreShared &=
          S.Predicate.empty() &&
          (Name == "activemask" || (is_contained({"vote", "redux"}, Name) &&
                                    !S.Operands.back().contains('$')));
  }
  return OutputsAreShared && Assembly.contains('$') ? Behaviour::Collective
                                                    : Result;
}

Value *Translator::callIntrinsic(const Twine &Name,
                                 ArrayRef<Value *> Arguments) {
  Intrinsic::ID Id = Intrinsic::lookupIntrinsicID(("llvm.nvvm." + Name).str());
  if (!Id || Intrinsic::isOverloaded(Id) ||
      Intrinsic::getType(Call.getContext(), Id)->getNumParams() !=
          Arguments.size())
    return nullptr;
  return Builder.CreateIntrinsic(Id, {}, Arguments);
}

Value *Translator::read(StringRef Operand, unsigned Bits) {
  Value *Result = Registers.lookup(Operand);
  if (int64_t Number = 0; !Operand.rtrim('U').getAsInteger(0, Number))
    Result = Builder.getInt64(Number);
  else if (Operand == "WARP_SZ")
    Result = Builder.getInt32(32);
  else if (std::string Name = Operand.str(); !Result && Name[0] == '%') {
    replace(Name, '_', '.');
    Result = callIntrinsic("read.ptx.sreg." + Name.substr(1), {});
  }
  if (!Result || !Result->getType()->isIntegerTy())
    return nullptr;
  return Builder.CreateZExtOrTrunc(Result, Builder.getIntNTy(Bits));
}

Value *Translator::compute(const Statement &S, ArrayRef<Value *> In,
                           bool Signed) {
  StringRef Name = S.Opcode.front();
  if (Name == "mov" && In.size() == 1)
    return In[0];
  if (Name == "not" && In.size() == 1)
    return Builder.CreateNot(In[0]);
  if (Name == "shfl" && S.Opcode.size() == 4 && In.size() == 4)
    return callIntrinsic("shfl.sync." + S.Opcode[2] + ".i32",
                         {In[3], In[0], In[1], In[2]});
  if (const auto *Length = dyn_cast<ConstantInt>(In.back());
      Name == "bfe" && In.size() == 3 && !Signed && Length &&
      Length->getZExtValue() < Length->getBitWidth())
    return Builder.CreateAnd(
        Builder.CreateLShr(In[0], In[1]),
        maskTrailingOnes<uint64_t>(Length->getZExtValue()));
  // Other modifiers saturate, widen or set the carry.
  if (In.size() != 2 || S.Opcode.size() != (S.has("lo") ? 3U : 2U))
    return nullptr;
  if (Name == "min" || Name == "max")
    return Builder.CreateBinaryIntrinsic(
        Name == "min" ? (Signed ? Intrinsic::smin : Intrinsic::umin)
                      : (Signed ? Intrinsic::smax : Intrinsic::umax),
        In[0], In[1]);
  using Op = Instruction;
  auto Opcode = StringSwitch<std::optional<Op::BinaryOps>>(Name)
                    .Case("add", Op::Add)
                    .Case("sub", Op::Sub)
                    .Case("mul", Op::Mul)
                    .Case("and", Op::And)
                    .Case("or", Op::Or)
                    .Case("xor", Op::Xor)
                    .Case("shl", Op::Shl)
                    .Case("shr", Signed ? Op::AShr : Op::LShr)
                    .Case("div", Signed ? Op::SDiv : Op::UDiv)
                    .Case("rem", Signed ? Op::SRem : Op::URem)
                    .Default(std::nullopt);
  return Opcode ? Builder.CreateBinOp(*Opcode, In[0], In[1]) : nullptr;
}

Value *Translator::translate(ArrayRef<Statement> Statements) {
  const auto *Assembly = cast<InlineAsm>(Call.getCalledOperand());
  InlineAsm::ConstraintInfoVector Constraints = Assembly->ParseConstraints();
  for (auto [Index, Argument] : enumerate(Call.args())) {
    // An operand with a "+" is an input too, tied to the output.
    bool IsTied = Constraints.front().MatchingInput == int(Index + 1);
    Registers["$" + utostr(IsTied ? 0 : Index + 1)] = Argument;
  }
  for (const Statement &S : Statements) {
    StringRef Kind = S.Opcode.back();
    unsigned Bits = 0;
    if (!S.Predicate.empty() || S.Operands.size() < 2 || Kind.empty() ||
        Kind.drop_front().getAsInteger(10, Bits) || !Bits || Bits > 64)
      return nullptr;
    Value *Result = nullptr;
    if (S.Opcode.front() == "ld" && S.has("const") && Statements.size() == 1 &&
        Call.arg_size() == 1) {
      Value *Address = Call.getArgOperand(0);
      if (Address->getType()->isIntegerTy())
        Address = Builder.CreateIntToPtr(Address, Builder.getPtrTy());
      return Builder.CreateLoad(
          Call.getType(), Builder.CreateAddrSpaceCast(
                              Address, Builder.getPtrTy(ConstantAddressSpace)));
    }
    SmallVector<Value *, 4> In;
    for (StringRef Operand : drop_begin(S.Operands))
      In.push_back(read(Operand, Bits));
    if (StringRef("bsu").contains(Kind.front()) && !is_contained(In, nullptr))
      Result = compute(S, In, Kind.front() == 's');
    if (!Result)
      return nullptr;
    Registers[S.Operands.front()] = Result;
  }
  if (!Call.getType()->isIntegerTy())
    return nullptr;
  return read("$0", Call.getType()->getIntegerBitWidth());
}

void translatePtx(CallInst &Call) {
  if (!Call.getType()->isSingleValueType())
    return;
  StringSet<> Declared;
  std::string Text =
      withoutNoise(cast<InlineAsm>(Call.getCalledOperand())->getAsmString());
  // A translation that is given up leaves only dead instructions.
  if (Value *Result = Translator(Call).translate(parse(Text, Declared))) {
    Call.replaceAllUsesWith(Result);
    Call.eraseFromParent();
  }
}

} // namespace cmem::lanes
