// Block shapes, and the ways in which host code builds them.
// RUN: %python %S/Inputs/judge.py %cmem-tidy %s

#include "Inputs/Case.cuh"

#define FLAT (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))

CASE(wideRows, 1, 64, 4) { AT(threadIdx.y); }
CASE(planes, 1, 8, 4, 4) { AT(threadIdx.z); }
CASE(flatWarp, 1, 16, 16) { AT(FLAT / 32); }
CASE(flatWarpOfOddBlock, 1, 10, 7, 2) { AT(FLAT / 32); }
CASE(pairsOfRows, 1, 16, 16) { AT(threadIdx.y / 2); }
CASE(globalRow, 1, 32, 8) { AT(blockIdx.y * blockDim.y + threadIdx.y); }
CASE(firstRowOnly, 1, 8, 8) { if (threadIdx.y == 0) AT(threadIdx.y + threadIdx.z); }

CASE(narrowColumns, 8, 8, 8) { AT(threadIdx.x); }
CASE(smallPlanes, 2, 4, 4, 4) { AT(threadIdx.z); }
CASE(raggedRows, 2, 48, 4) { AT(threadIdx.y); }
CASE(oddRows, 4, 10, 10) { AT(threadIdx.y); }
CASE(diagonals, 11, 8, 8) { AT(threadIdx.x + threadIdx.y); }
CASE(partialWarp, 20, 20) { AT(threadIdx.x); }
CASE(globalWarpOfOddBlock, 2, 48) { AT(GID / 32); }

#define LAUNCH(name) void name##Launch(const int *in, int *out, int n)
#define ROW AT(threadIdx.y)

constexpr int Tile = 32;
static const dim3 Square(16, 16);
static dim3 blockFor(int width) { return dim3(width, 256 / width); }
static void shape(dim3 &block, int width) { block.x = width; block.y = 4; }
struct Config { dim3 Grid{4}, Block{8, 8}; };
template <class K> void start(K kernel, dim3 block, const int *in, int *out, int n) { kernel<<<4, block>>>(in, out, n); }

KERNEL(fromConstant, 1) { ROW; }
LAUNCH(fromConstant) { dim3 block{Tile, Tile / 4}; fromConstant<<<4, block>>>(in, out, n); }
KERNEL(fromFunction, 1) { ROW; }
LAUNCH(fromFunction) { fromFunction<<<4, blockFor(64)>>>(in, out, n); }
KERNEL(reassigned, 1) { ROW; }
LAUNCH(reassigned) { dim3 block(8, 8); block = dim3(32, 2); reassigned<<<4, block>>>(in, out, n); }
KERNEL(oneDimension, 1) { ROW; }
LAUNCH(oneDimension) { oneDimension<<<4, n>>>(in, out, n); }
KERNEL(unknownHeight, 1) { ROW; }
LAUNCH(unknownHeight) { unknownHeight<<<4, dim3(32, n / 16)>>>(in, out, n); }
KERNEL(throughWrapper, 1) { ROW; }
LAUNCH(throughWrapper) { start(throughWrapper, dim3(32, 4), in, out, n); }
KERNEL(knownArgument, 1) { AT(threadIdx.x / n); }
LAUNCH(knownArgument) { knownArgument<<<4, 128>>>(in, out, 32); }

KERNEL(fromGlobal, 2) { ROW; }
LAUNCH(fromGlobal) { fromGlobal<<<4, Square>>>(in, out, n); }
KERNEL(fromReference, 4) { ROW; }
LAUNCH(fromReference) { dim3 block; shape(block, 8); fromReference<<<4, block>>>(in, out, n); }
KERNEL(fromMember, 4) { ROW; }
LAUNCH(fromMember) { Config c; fromMember<<<c.Grid, c.Block>>>(in, out, n); }
KERNEL(fromBranch, 8) { ROW; }
LAUNCH(fromBranch) { dim3 block(32, 8); if (n & 1) block.x = 4; fromBranch<<<4, block>>>(in, out, n); }
KERNEL(narrowThroughWrapper, 2) { ROW; }
LAUNCH(narrowThroughWrapper) { start(narrowThroughWrapper, dim3(16, 4), in, out, n); }
KERNEL(extended, 4) { ROW; }
LAUNCH(extended) { cudaLaunchConfig_t c = {}; c.gridDim = 4; c.blockDim = dim3(8, 8); cudaLaunchKernelEx(&c, extended, in, out, n); }
KERNEL(cooperative, 2) { ROW; }
LAUNCH(cooperative) { void *a[] = {&in, &out, &n}; cudaLaunchCooperativeKernel((void *)cooperative, 4, dim3(16, 2), a); }
KERNEL(graphNode, 2) { ROW; }
LAUNCH(graphNode) {
  void *arguments[] = {&in, &out, &n};
  cudaKernelNodeParams node = {};
  node.func = (void *)graphNode;
  node.gridDim = dim3(4);
  node.blockDim = dim3(16, 4);
  node.kernelParams = arguments;
  cudaGraph_t graph;
  cudaGraphNode_t added;
  cudaGraphExec_t ready;
  cudaGraphCreate(&graph, 0);
  cudaGraphAddKernelNode(&added, graph, nullptr, 0, &node);
  cudaGraphInstantiate(&ready, graph, 0);
  cudaGraphLaunch(ready, 0);
}
KERNEL(fromSetter, 4) { ROW; }
class Stage {
  dim3 Block;

public:
  Stage() : Block(8, 8) {}
  void reset() { Block = dim3(8, 8); }
  void run(const int *in, int *out, int n) { fromSetter<<<4, Block>>>(in, out, n); }
};
LAUNCH(fromSetter) { Stage s; s.reset(); s.run(in, out, n); }
