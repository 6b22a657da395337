configure_file(../include/cmem/Config.h.in "${PROJECT_BINARY_DIR}/include/cmem/Config.h")

# The headers that the tool supplies to CUDA code are part of the program.
set(builtin_headers "")
foreach(name nvcc_prelude.h nvcc_functions.h omp.h cccl/cuda/std/string_view
             fallback/curand_mtgp32_kernel.h)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "Frontend/Parse/Headers/${name}")
  file(READ "Frontend/Parse/Headers/${name}" text)
  string(APPEND builtin_headers "{\"${name}\", R\"header(${text})header\"},\n")
endforeach()
# Clang's wrapper, less the two headers that nvcc does not include, and with no name that a
# project's own header could take.
file(READ "${CMEM_CLANG_RESOURCE_DIR}/include/__clang_cuda_runtime_wrapper.h" text)
string(REGEX REPLACE "#include \"(cuda|curand_mtgp32_kernel).h\"" "" text "${text}")
string(REGEX REPLACE "#include \"(host_[a-z]+.h)\"" "#include <crt/\\1>" text "${text}")
string(APPEND builtin_headers "{\"nvcc_runtime.h\", R\"header(${text})header\"},\n")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/cmem/BuiltinHeaders.inc"
     CONTENT "@builtin_headers@" @ONLY)

cmem_add_library(Support
  SOURCES Files.cpp Serialize.cpp Wording.cpp Workers.cpp Writing.cpp)
# Before glibc 2.34, pthread_sigmask is in a library of its own.
target_link_libraries(CMemSupport PRIVATE Threads::Threads)

cmem_add_library(Model
  SOURCES Codebase.cpp Finding.cpp Gap.cpp Location.cpp Print.cpp
  USES Support)

cmem_add_library(Built
  SOURCES Built.cpp Cubin.cpp Fatbin.cpp Image.cpp Ptx.cpp Units.cpp
  USES Model)
target_link_libraries(CMemBuilt PRIVATE CMemLz4)

cmem_add_library(Build
  SOURCES Database.cpp DeviceLinks.cpp Flags.cpp FromDatabase.cpp FromFiles.cpp HostCompiler.cpp HostFlags.cpp
          LinkSteps.cpp Macros.cpp NamedLinks.cpp OptionsFiles.cpp OtherInputs.cpp Project.cpp
          SourceTree.cpp Toolkit.cpp
  USES Built)

cmem_add_library(Lanes
  SOURCES Domain/Arithmetic.cpp Domain/LaneValue.cpp Domain/LocalMemory.cpp Domain/Merge.cpp
          Domain/Objects.cpp Domain/Print.cpp
          Interpreter/Accesses.cpp Interpreter/Calls.cpp Interpreter/ControlFlow.cpp
          Interpreter/Equivalence.cpp Interpreter/Explain.cpp Interpreter/Expressions.cpp
          Interpreter/Interpreter.cpp Interpreter/Primitives.cpp Interpreter/Print.cpp
          Interpreter/Program.cpp Interpreter/Reads.cpp Interpreter/Spaces.cpp
          Interpreter/Warps.cpp
          NVPTX/InlinePtx.cpp NVPTX/Intrinsics.cpp NVPTX/Weights.cpp
          Slicer/ObjectUses.cpp Slicer/Parameters.cpp Slicer/PointsTo.cpp Slicer/ReadMarks.cpp
          Slicer/Simplify.cpp Slicer/Slice.cpp Slicer/Slicer.cpp Slicer/StackCopies.cpp
          Slicer/TriviallyUniform.cpp Slicer/Unrolling.cpp
          Workload/Branches.cpp Workload/Estimator.cpp Workload/Rounds.cpp Workload/Values.cpp
  USES Model)

cmem_add_library(Frontend
  SOURCES Observer.cpp Origins.cpp OutsideHeaders.cpp Places.cpp Summarize.cpp
          Device/AccessPath.cpp Device/BankSize.cpp Device/Completeness.cpp Device/Declarations.cpp
          Device/EntryPoints.cpp Device/Functors.cpp Device/KernelTemplates.cpp
          Device/Lowering.cpp Device/Mutability.cpp Device/ParameterLayout.cpp
          Device/Signatures.cpp Device/SourceOrder.cpp
          Device/TypeErrors.cpp Device/UseGraph.cpp Device/Variables.cpp Device/Writes.cpp
          Flow/Calls.cpp Flow/Graphs.cpp Flow/Runtime.cpp Flow/Terms.cpp
          Host/CudaApi.cpp Host/HostUses.cpp Host/HostValues.cpp Host/HostVariables.cpp
          Host/KnownValue.cpp Host/Launches.cpp Host/SymbolCopies.cpp
          Parse/Arguments.cpp Parse/Dialect.cpp Parse/FileSystems.cpp Parse/Gcc.cpp
          Parse/NvccLayout.cpp Parse/NvccMacros.cpp
          Parse/Parse.cpp Parse/Repairs.cpp Parse/Session.cpp Parse/Shortcuts.cpp
          Parse/SourceWatch.cpp
          Scan/Coverage.cpp Scan/DirectiveScan.cpp Scan/ExternalNames.cpp Scan/IncludeGraph.cpp
          Scan/Qualifiers.cpp Scan/RawTokens.cpp Scan/Scan.cpp Scan/Selection.cpp
          Scan/SharedHeaders.cpp Scan/SkippedCode.cpp Scan/StrayWords.cpp Scan/Survey.cpp
  USES Bank Build Lanes)

cmem_add_library(Modules
  SOURCES Describe.cpp IrFiles.cpp OpenCL.cpp OpenCLBank.cpp OpenCLBuiltins.cpp
  USES Frontend)

cmem_add_library(Bank
  SOURCES Bank.cpp Footprint.cpp LinkLayouts.cpp Liveness.cpp VariableOrder.cpp
  USES Model)

cmem_add_library(Cost
  SOURCES Estimate.cpp KernelNames.cpp Measure.cpp Profile.cpp
  USES Model)

cmem_add_library(Order
  SOURCES Gpu.cpp Judge.cpp Memory.cpp Program.cpp Walk.cpp
  USES Model)

cmem_add_library(Checks
  SOURCES Budget.cpp Checks.cpp Copies.cpp DeviceWrite.cpp Divergent.cpp Duplicate.cpp
          HostAccess.cpp Impact.cpp Options.cpp ParameterCopy.cpp ParameterSize.cpp
          SymbolCall.cpp Total.cpp Unfilled.cpp Unused.cpp UploadOrder.cpp
  USES Bank Order)

cmem_add_library(Fix
  SOURCES Advice.cpp Apply.cpp Move.cpp Safety.cpp
  USES Checks)

cmem_add_library(Store
  SOURCES BaselineFile.cpp Cache.cpp Merge.cpp Migration.cpp SummaryFile.cpp
  USES Build)

cmem_add_library(Report
  SOURCES Formats.cpp GitHub.cpp GitLab.cpp Html.cpp Json.cpp Markdown.cpp Phrases.cpp Sarif.cpp
          SourceText.cpp Text.cpp Views.cpp
  USES Build Checks)

cmem_add_library(Driver
  SOURCES Analyzer.cpp Baseline.cpp BaselineFindings.cpp BaselineSizes.cpp ClangDatabase.cpp
          Evaluate.cpp GapList.cpp HostFiles.cpp Outputs.cpp Preludes.cpp ReadJobs.cpp Run.cpp
          Settings.cpp Shard.cpp Verify.cpp
  USES Cost Fix Modules Report Store)
