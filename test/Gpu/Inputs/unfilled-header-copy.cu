#include "Expect.cuh"
#include "Table.cuh"

static __global__ void peek(int *Result, int Index) { *Result = Table[Index]; }

int uploadElsewhere() {
  const int Sevens[4] = {7, 7, 7, 7};
  EXPECT_SUCCESS(cudaMemcpyToSymbol(Table, Sevens, sizeof Sevens));
  int *Result = newResult();
  peek<<<1, 1>>>(Result, 1);
  return fetch(Result);
}
