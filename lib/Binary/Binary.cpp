//===- Binary.cpp - Banks in code that is already built -------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "cmem/Binary/Binary.h"
#include "Units.h"
#include "cmem/Support/Files.h"
#include "cmem/Support/Wording.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace cmem {
using namespace binary;

namespace {

class FileReader {
public:
  FileReader(uint64_t FileBytes, bool OnlyRelocatable)
      : Left(FileBytes), OnlyRelocatable(OnlyRelocatable) {}
  Expected<BuiltFile> read(MemoryBufferRef Contents);

private:
  Error readArchive(MemoryBufferRef Contents);
  Error readMember(const object::Archive::Child &Member);
  Error readPart(MemoryBufferRef Contents);
  Error readObject(const object::ELFObjectFileBase &Object);
  Error readImports(const object::ELFObjectFileBase &Object);
  Error readFatbins(StringRef Bytes, bool IsRelocatable);
  Error searchFatbins(StringRef Bytes);
  Error addUnit(Expected<UnitSummary> U);
  Error addUnit(Expected<Image> Only);

  Allowance Left;
  bool OnlyRelocatable;
  BuiltFile Result;
};

} // namespace

constexpr StringRef FatbinSection = ".nv_fatbin";
constexpr StringRef RelocatableSection = "__nv_relfatbin";

Error FileReader::addUnit(Expected<UnitSummary> U) {
  if (!U)
    return U.takeError();
  Result.Units.push_back(std::move(*U));
  return Left.spendRecords(4);
}

Error FileReader::addUnit(Expected<Image> Only) {
  if (!Only)
    return Only.takeError();
  UnitSummary U;
  addImage(U, std::move(*Only));
  return addUnit(std::move(U));
}

Error FileReader::readFatbins(StringRef Bytes, bool IsRelocatable) {
  // The linker pads between them.
  while (!(Bytes = Bytes.ltrim('\0')).empty()) {
    Expected<std::vector<FatbinEntry>> Entries = takeFatbin(Bytes);
    if (!Entries)
      return Entries.takeError();
    if (Error Failure = addUnit(readEntries(*Entries, IsRelocatable, Left)))
      return Failure;
  }
  return Error::success();
}

/// A library may keep fatbins as plain data, and load them by itself.
Error FileReader::searchFatbins(StringRef Bytes) {
  // With the version and the header's size, no other data looks like this.
  static const std::string Start =
      FatbinMagic.str() + std::string("\1\0\20\0", 4);
  while (!(Bytes = Bytes.substr(Bytes.find(Start))).empty()) {
    auto Entries = expectedToOptional(takeFatbin(Bytes));
    if (!Entries)
      Bytes = Bytes.substr(Start.size());
    if (Error Failure = Entries ? addUnit(readEntries(*Entries, false, Left))
                                : Left.spendRecords(16))
      return Failure;
  }
  return Error::success();
}

/// Host code may fill another unit's variable, or launch its kernel.
Error FileReader::readImports(const object::ELFObjectFileBase &Object) {
  for (const object::ELFSymbolRef &Symbol : Object.symbols()) {
    Expected<uint32_t> Flags = Symbol.getFlags();
    if (!Flags)
      return Flags.takeError();
    if (!(*Flags & object::SymbolRef::SF_Undefined))
      continue;
    Expected<StringRef> Name = Symbol.getName();
    if (!Name)
      return Name.takeError();
    if (Error Failure = Left.spendBytes(Name->size()))
      return Failure;
    if (Error Failure = Left.spendRecords(1))
      return Failure;
    Result.Units.back().Imports.push_back(identifierOf(*Name));
  }
  return Error::success();
}

/// Fails if an object keeps its device code where no fatbin is to be found.
static Error refuseOtherContainers(const object::ELFObjectFileBase &Object,
                                   ArrayRef<StringRef> Names) {
  if (!Object.isRelocatableObject() || is_contained(Names, FatbinSection) ||
      is_contained(Names, RelocatableSection))
    return Error::success();
  for (auto [Section, Name] : zip(Object.sections(), Names)) {
    if (Name == ".llvm.offloading" || Name.starts_with("__CLANG_OFFLOAD"))
      return makeError("its device code is in Clang's format for offloading, "
                       "which is not read");
    if (Name.starts_with(".gnu.lto_.symtab") &&
        expectedToOptional(Section.getContents())
            .value_or("__cudaRegister")
            .contains("__cudaRegister"))
      return makeError("its device code is inside GCC's IR for -flto, which is "
                       "not read; build it with -ffat-lto-objects");
  }
  return Error::success();
}

Error FileReader::readObject(const object::ELFObjectFileBase &Object) {
  SmallVector<StringRef> Names;
  for (const object::SectionRef &Section : Object.sections()) {
    if (Error Failure = Section.getName().moveInto(Names.emplace_back()))
      return Failure;
    if (Error Failure = Left.spendBytes(Names.back().size()))
      return Failure;
  }
  // A linked file keeps the inputs of its device link beside the result.
  bool IsLinked =
      !Object.isRelocatableObject() && is_contained(Names, FatbinSection);
  bool IsRelocatable = is_contained(Names, RelocatableSection) && !IsLinked;
  if (Error Failure = refuseOtherContainers(Object, Names))
    return Failure;
  Result.HasHostObject |= !IsRelocatable;
  for (auto [Section, Name] : zip(Object.sections(), Names)) {
    bool IsNamed = Name == FatbinSection || Name == RelocatableSection;
    if (Name == RelocatableSection
            ? IsLinked
            : OnlyRelocatable || !(IsNamed || Section.isData()))
      continue;
    Expected<StringRef> Bytes = Section.getContents();
    if (!Bytes)
      return Bytes.takeError();
    if (Error Failure = Left.spendBytes(Bytes->size()))
      return Failure;
    if (Error Failure = IsNamed ? readFatbins(*Bytes, Name != FatbinSection)
                                : searchFatbins(*Bytes))
      return Failure;
  }
  return IsRelocatable && !Result.Units.empty() ? readImports(Object)
                                                : Error::success();
}

Error FileReader::readPart(MemoryBufferRef Contents) {
  StringRef Bytes = Contents.getBuffer();
  if (Bytes.starts_with(FatbinMagic))
    return readFatbins(Bytes, /*IsRelocatable=*/false);
  if (!Bytes.starts_with(ELF::ElfMagic))
    return makeError("it is no ELF file, archive or fatbin");
  AlignedBytes Aligned(Bytes);
  auto Object = object::ObjectFile::createELFObjectFile({Aligned.Bytes, ""});
  if (!Object)
    return makeError("it is cut short or damaged: " +
                     toString(Object.takeError()));
  const auto &Elf = cast<object::ELFObjectFileBase>(**Object);
  if (Elf.getEMachine() == ELF::EM_CUDA)
    return addUnit(readCubin(Aligned.Bytes, Left));
  if (Elf.sections().empty())
    return makeError("it has no table of sections");
  return readObject(Elf);
}

Error FileReader::readMember(const object::Archive::Child &Member) {
  Expected<StringRef> Name = Member.getName();
  if (!Name)
    return Name.takeError();
  // The member of a thin archive is any file that it names.
  if (Member.getParent()->isThin() &&
      !sys::fs::is_regular_file(
          expectedToOptional(Member.getFullName()).value_or("")))
    return makeError("its member " + quote(*Name) + " is no file");
  Expected<MemoryBufferRef> Contents = Member.getMemoryBufferRef();
  if (!Contents)
    return Contents.takeError();
  // LLVM takes the member's own word for its size.
  StringRef Whole = Member.getParent()->getData();
  if (!Member.getParent()->isThin() &&
      Contents->getBufferSize() >
          Whole.substr(Contents->getBufferStart() - Whole.data()).size())
    return makeError("it is cut short, in its member " + quote(*Name));
  size_t First = Result.Units.size();
  std::string Shown = Name->take_front(256).str();
  if (Error Failure = readPart(*Contents)) {
    if (Left.isSpent())
      return Failure;
    UnitSummary Unread;
    Unread.Gaps = {gapAt(Gap::Partial, {}, toString(std::move(Failure)))};
    // It may be any kind of code, so a link that takes the archive is unsure.
    Unread.Mode.Relocatable = true;
    if (Error Spent = addUnit(std::move(Unread)))
      return Spent;
  }
  for (UnitSummary &U : drop_begin(Result.Units, First))
    U.Part = "(" + Shown + ")";
  return Error::success();
}

Error FileReader::readArchive(MemoryBufferRef Contents) {
  auto Archive = object::Archive::create(Contents);
  if (!Archive)
    return Archive.takeError();
  Error Damage = Error::success();
  for (const object::Archive::Child &Member : (*Archive)->children(Damage))
    if (Error Failure = readMember(Member))
      return joinErrors(std::move(Failure), std::move(Damage));
  return Damage;
}

/// A library can hold thousands of parts that are unread for one reason.
static void foldUnread(std::vector<UnitSummary> &Units) {
  StringMap<std::pair<size_t, size_t>> FirstAndMore;
  for (UnitSummary &U : std::exchange(Units, {})) {
    if (U.Passes.empty() && U.fault()) {
      auto [Known, IsNew] =
          FirstAndMore.try_emplace(U.fault()->Message, Units.size(), 0);
      Known->second.second += !IsNew;
      if (!IsNew)
        continue;
    }
    Units.push_back(std::move(U));
  }
  for (const auto &Entry : FirstAndMore)
    if (auto [First, More] = Entry.second; More)
      Units[First].Gaps.front().Message +=
          "; so it is with " + counted(More, "more part");
}

Expected<BuiltFile> FileReader::read(MemoryBufferRef Contents) {
  StringRef Path = Contents.getBufferIdentifier(), Bytes = Contents.getBuffer();
  if (Error Failure =
          identify_magic(Bytes) == file_magic::archive ? readArchive(Contents)
          : Path.ends_with_insensitive(".ptx")
              ? addUnit(readPtx(withoutByteOrderMark(Bytes), false, Left))
              : readPart(Contents))
    return Failure;

  StringMap<unsigned> Counts, Numbers;
  for (const UnitSummary &U : Result.Units)
    ++Counts[U.Part];
  for (UnitSummary &U : Result.Units) {
    U.File = Path;
    if (Counts[U.Part] > 1)
      U.Part += "[" + utostr(++Numbers[U.Part]) + "]";
    U.Mode.Input = InputKind::Built;
    sort(U.Imports);
    U.Imports.erase(unique(U.Imports), U.Imports.end());
    for (DevicePass &Pass : U.Passes) {
      for (Variable &V : Pass.Variables)
        V.Where.File = Path;
      for (Signature &Kernel : Pass.Signatures)
        Kernel.Where.File = Path;
    }
  }
  foldUnread(Result.Units);
  return std::move(Result);
}

bool isBuiltCode(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return false;
  auto Start = MemoryBuffer::getFileSlice(Path, /*MapSize=*/8, /*Offset=*/0);
  StringRef Bytes = Start ? (*Start)->getBuffer() : "";
  return Bytes.starts_with(ELF::ElfMagic) || Bytes.starts_with(FatbinMagic) ||
         identify_magic(Bytes) == file_magic::archive;
}

Expected<BuiltFile> readBuiltCode(MemoryBufferRef Contents) {
  return FileReader(Contents.getBufferSize(), /*OnlyRelocatable=*/false)
      .read(Contents);
}

Expected<BuiltFile> readBuiltCode(StringRef Path, bool OnlyRelocatable) {
  if (!sys::fs::is_regular_file(Path))
    return makeError("it is no file");
  // With no null at its end, a file of any size is mapped and not copied.
  auto Contents = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                        /*RequiresNullTerminator=*/false);
  if (!Contents)
    return errorCodeToError(Contents.getError());
  return FileReader((*Contents)->getBufferSize(), OnlyRelocatable)
      .read(**Contents);
}

} // namespace cmem
