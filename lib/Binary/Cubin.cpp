//===- Cubin.cpp - The banks of a cubin -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Image.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace cmem::binary {
namespace {

using ElfFile = object::ELF64LEFile;
using Section = ElfFile::Elf_Shdr;

class CubinReader {
public:
  CubinReader(const ElfFile &File, Allowance &Left) : File(File), Left(Left) {}
  Expected<Image> read();

private:
  Error readSection(const Section &Each, StringRef Name);
  Error readSymbols(const Section &Table, ElfFile::Elf_Shdr_Range Sections);
  Error place();

  struct Placed {
    uint64_t Offset, Bytes;
    StringRef Symbol;
    Linkage Link;
  };

  const ElfFile &File;
  Allowance &Left;
  Image Result;
  const Section *Bank = nullptr;
  bool RepeatsBank = false;
  std::vector<Placed> Symbols;
  SmallVector<StringRef> Kernels;
  DenseMap<StringRef, uint64_t> ParameterBytes;
};

} // namespace

/// Bounded, since every entry of a table may name one long string.
static StringRef stringAt(StringRef Table, uint64_t Offset) {
  constexpr size_t MaxLength = 16384;
  return Table.substr(Offset, MaxLength).split('\0').first;
}

/// An attribute is a format, a kind, and a value or the length of one.
static uint64_t parameterBytesIn(StringRef Attributes) {
  constexpr char HasLength = 4, ParameterSize = 0x19;
  while (Attributes.size() >= 4) {
    uint16_t Value = support::endian::read16le(Attributes.data() + 2);
    if (Attributes[1] == ParameterSize)
      return Value;
    Attributes =
        Attributes.substr(4 + (Attributes[0] == HasLength ? Value : 0));
  }
  return 0;
}

Error CubinReader::readSection(const Section &Each, StringRef Name) {
  if (Error Failure = Left.spendBytes(Name.size()))
    return Failure;
  if (Name.consume_front(".nv.info.")) {
    Expected<ArrayRef<uint8_t>> Contents = File.getSectionContents(Each);
    if (!Contents)
      return Contents.takeError();
    ParameterBytes[Name] = parameterBytesIn(toStringRef(*Contents));
    return Left.spendBytes(Contents->size());
  }
  RepeatsBank |= Name == ".nv.merc.nv.constant.user";
  if (!Name.consume_front(".nv.constant"))
    return Error::success();
  auto [Number, Kernel] = Name.split('.');
  if (Name == "3" && !Bank)
    Bank = &Each;
  else if (Number == "0")
    Kernels.push_back(Kernel);
  else if (Number == "2" || Number == "4")
    Result.Pass.CompilerBytes += std::min<uint64_t>(Each.sh_size, UINT32_MAX);
  else
    return makeError("its section .nv.constant" + Name.take_front(40) +
                     " is not understood");
  return Left.spendRecords(Number == "0");
}

Error CubinReader::readSymbols(const Section &Table,
                               ElfFile::Elf_Shdr_Range Sections) {
  Expected<StringRef> Names = File.getStringTableForSymtab(Table, Sections);
  if (!Names)
    return Names.takeError();
  Expected<ElfFile::Elf_Sym_Range> All = File.symbols(&Table);
  if (!All)
    return All.takeError();
  for (const ElfFile::Elf_Sym &Each : *All) {
    bool IsImport = Result.IsRelocatable && Each.isUndefined() &&
                    Each.getBinding() == ELF::STB_GLOBAL;
    if (!IsImport &&
        (!Bank || !Each.st_size || Each.st_shndx != Bank - Sections.begin()))
      continue;
    if (Error Failure = Left.spendRecords(1))
      return Failure;
    StringRef Name = stringAt(*Names, Each.st_name);
    if (IsImport)
      Result.Imports.insert(identifierOf(Name));
    else
      Symbols.push_back({Each.st_value, Each.st_size, Name,
                         Each.getBinding() == ELF::STB_LOCAL ? Linkage::Local
                         : Each.getBinding() == ELF::STB_WEAK
                             ? Linkage::Weak
                             : Linkage::Strong});
  }
  return Error::success();
}

/// A symbol has no alignment, so each gets the largest that its offset allows.
Error CubinReader::place() {
  uint64_t Widest = std::max<uint64_t>(Bank->sh_addralign, 1), End = 0;
  if (!isPowerOf2_64(Widest) || Widest > UINT32_MAX ||
      Bank->sh_size > UINT32_MAX)
    return makeError("its bank has an impossible size or alignment");
  auto AlignmentAt = [&](uint64_t Offset) { return MinAlign(Widest, Offset); };
  // A merged weak copy leaves a hole, and stripping leaves no name.
  auto FillTo = [&](uint64_t Offset) {
    Result.addVariable("(unnamed)", Offset - End, AlignmentAt(End),
                       Linkage::Local);
  };
  stable_sort(Symbols, [](auto &A, auto &B) { return A.Offset < B.Offset; });
  for (const Placed &Each : Symbols) {
    if (Each.Offset > Bank->sh_size || Each.Bytes > Bank->sh_size - Each.Offset)
      return makeError("a symbol lies outside its bank");
    if (Each.Offset < End)
      continue;
    if (alignTo(End, AlignmentAt(Each.Offset)) != Each.Offset)
      FillTo(Each.Offset);
    Result.addVariable(Each.Symbol, Each.Bytes, AlignmentAt(Each.Offset),
                       Each.Link);
    End = Each.Offset + Each.Bytes;
  }
  if (End < Bank->sh_size)
    FillTo(Bank->sh_size);
  return Error::success();
}

Expected<Image> CubinReader::read() {
  const ElfFile::Elf_Ehdr &Header = File.getHeader();
  if (!Header.checkMagic() || Header.e_machine != ELF::EM_CUDA ||
      Header.getFileClass() != ELF::ELFCLASS64)
    return makeError("it is no 64-bit cubin");
  unsigned Shift =
      Header.e_ident[ELF::EI_ABIVERSION] < ELF::ELFABIVERSION_CUDA_V2
          ? 0
          : unsigned(ELF::EF_CUDA_SM_OFFSET);
  Result.Pass.Targets = {{Header.e_flags >> Shift & ELF::EF_CUDA_SM}};
  Result.IsRelocatable = Header.e_type == ELF::ET_REL;

  Expected<ElfFile::Elf_Shdr_Range> Sections = File.sections();
  if (!Sections)
    return Sections.takeError();
  Expected<StringRef> Names = File.getSectionStringTable(*Sections);
  if (!Names)
    return Names.takeError();
  if (Names->empty())
    return makeError("its sections have no names");
  for (const Section &Each : *Sections)
    if (Error Failure = readSection(Each, stringAt(*Names, Each.sh_name)))
      return Failure;
  if (RepeatsBank && !Bank)
    return makeError("its bank is in a section that is not understood");
  const Section *Table = find_if(
      *Sections, [](const Section &S) { return S.sh_type == ELF::SHT_SYMTAB; });
  if (Table != Sections->end())
    if (Error Failure = readSymbols(*Table, *Sections))
      return Failure;
  if (Bank)
    if (Error Failure = place())
      return Failure;
  for (StringRef Kernel : Kernels)
    Result.addKernel(Kernel, ParameterBytes.lookup(Kernel));
  return std::move(Result);
}

Expected<Image> readCubin(StringRef Bytes, Allowance &Left) {
  if (Error Failure = Left.spendBytes(Bytes.size()))
    return Failure;
  AlignedBytes Aligned(Bytes);
  Expected<ElfFile> File = ElfFile::create(Aligned.Bytes);
  if (!File)
    return File.takeError();
  return CubinReader(*File, Left).read();
}

} // namespace cmem::binary
