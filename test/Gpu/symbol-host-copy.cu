// The host compiler makes a plain array of its own, which is no symbol.
// RUN: %exits 1 %cmem-tidy --checks=-cmem-unused %s %S/Inputs/symbol-host-copy.cu.cpp -- -rdc=false | %only

#include "Inputs/Ceiling.h"
#include "Inputs/Expect.cuh"

// CHECK: symbol-host-copy.cu.cpp:{{.*}} error: cudaMemcpyToSymbol fails with 'invalid device symbol': it is given the host compiler's own copy of 'Ceiling'
int main() { EXPECT_STATUS(setCeiling(7), "invalid device symbol"); }
