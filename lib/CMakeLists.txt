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
  SOURCES Files.cpp Serialize.cpp Wording.cpp Workers.cpp)

cmem_add_library(Lanes
  SOURCES Accesses.cpp Arithmetic.cpp Calls.cpp ControlFlow.cpp Explain.cpp Expressions.cpp
          InlinePtx.cpp Interpreter.cpp LaneValue.cpp LocalMemory.cpp Merge.cpp Objects.cpp
          PointsTo.cpp Primitives.cpp Program.cpp Reads.cpp Simplify.cpp Slice.cpp Warps.cpp
  USES Support
  PRECOMPILE <llvm/Analysis/LoopInfo.h> <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
             <llvm/IR/IntrinsicInst.h> <llvm/IR/Module.h>)

cmem_add_library(Build
  SOURCES Database.cpp Flags.cpp LinkSteps.cpp NamedLinks.cpp OptionsFiles.cpp Project.cpp
          SourceTree.cpp Toolkit.cpp
  USES Support)

cmem_add_library(Frontend
  SOURCES Arguments.cpp Completeness.cpp Dialect.cpp Entries.cpp Fate.cpp FileSystems.cpp
          HostUses.cpp HostValues.cpp Launches.cpp Lowering.cpp Parse.cpp Places.cpp RawTokens.cpp
          Repairs.cpp Scan.cpp Session.cpp SourceWatch.cpp Summarize.cpp UseGraph.cpp
          VariableOrder.cpp Variables.cpp
  USES Build Lanes
  PRECOMPILE <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/DeclTemplate.h>
             <clang/AST/ExprCXX.h> <clang/Lex/Preprocessor.h>)
