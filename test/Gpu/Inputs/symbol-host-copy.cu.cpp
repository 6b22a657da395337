#include "Ceiling.h"

cudaError_t setCeiling(int Given) {
  return cudaMemcpyToSymbol(Ceiling, &Given, sizeof Given);
}
