configure_file(../include/cmem/Config.h.in "${PROJECT_BINARY_DIR}/include/cmem/Config.h")

# The headers that the tool supplies to CUDA code are part of the program.
set(builtin_headers "")
foreach(name nvcc_prelude.h omp.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "Frontend/Headers/${name}")
  file(READ "Frontend/Headers/${name}" text)
  string(APPEND builtin_headers "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/cmem/BuiltinHeaders.inc"
     CONTENT "@builtin_headers@" @ONLY)

cmem_add_library(Support
  SOURCES Files.cpp Mentions.cpp RawTokens.cpp Serialize.cpp Wording.cpp Workers.cpp)

cmem_add_library(Lanes
  SOURCES Accesses.cpp Arithmetic.cpp Calls.cpp ControlFlow.cpp Explain.cpp Expressions.cpp
          Fingerprints.cpp InlinePtx.cpp Interpreter.cpp LaneValue.cpp LocalMemory.cpp Merge.cpp
          Objects.cpp PointsTo.cpp Primitives.cpp Program.cpp ReadMarks.cpp Reads.cpp Simplify.cpp
          Slice.cpp Steady.cpp Sweep.cpp Warps.cpp
  USES Support
  PRECOMPILE <llvm/Analysis/LoopInfo.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
             <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)

cmem_add_library(Build
  SOURCES Database.cpp Flags.cpp FromDatabase.cpp FromFiles.cpp LinkSteps.cpp NamedLinks.cpp
          OptionsFiles.cpp Project.cpp SourceTree.cpp Toolkit.cpp
  USES Support)

cmem_add_library(Frontend
  SOURCES Arguments.cpp Completeness.cpp Dialect.cpp Entries.cpp Fate.cpp FileSystems.cpp
          HostUses.cpp HostValues.cpp HostVariables.cpp KnownValue.cpp Launches.cpp
          Lowering.cpp Parse.cpp Places.cpp Repairs.cpp Scan.cpp Session.cpp SourceWatch.cpp
          Summarize.cpp Trace.cpp UseGraph.cpp VariableOrder.cpp Variables.cpp
  USES Build Lanes
  PRECOMPILE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
             <clang/AST/ExprCXX.h> <clang/Lex/Preprocessor.h>)

cmem_add_library(Summary
  SOURCES Cache.cpp Codebase.cpp HostFiles.cpp ReadJobs.cpp Record.cpp SummaryFile.cpp
  USES Build Lanes)

cmem_add_library(Bank
  SOURCES Bank.cpp Footprint.cpp SecondLayout.cpp
  USES Summary)

cmem_add_library(Checks
  SOURCES Advice.cpp Budget.cpp Checks.cpp Copies.cpp Divergent.cpp Duplicate.cpp HostAccess.cpp
          Move.cpp Options.cpp SymbolCall.cpp Total.cpp Unfilled.cpp Unused.cpp
  USES Bank
  PRECOMPILE <map> <set> <llvm/ADT/SetVector.h> <llvm/ADT/StringSet.h> <llvm/Support/JSON.h>)

cmem_add_library(Report
  SOURCES Baseline.cpp BaselineFile.cpp Facts.cpp Fixes.cpp GitHub.cpp GitLab.cpp Html.cpp Json.cpp
          Markdown.cpp Sarif.cpp SourceText.cpp Text.cpp
  USES Checks
  PRECOMPILE <map> <set> <llvm/ADT/StringSet.h> <llvm/Support/JSON.h>)

cmem_add_library(Driver
  SOURCES Analyzer.cpp ClangDatabase.cpp Gate.cpp Run.cpp Settings.cpp
  USES Frontend Report)
