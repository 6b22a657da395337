// What the programs of this folder check themselves with.

#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(Condition)                                                      \
  ((Condition)                                                                 \
       ? (void)0                                                               \
       : (printf("line %d: not true: %s\n", __LINE__, #Condition), exit(1)))

/// \p Call returns the error that CUDA describes as \p Text.
#define EXPECT_STATUS(Call, Text)                                              \
  do {                                                                         \
    const char *Got = cudaGetErrorString(Call);                                \
    if (strcmp(Got, Text))                                                     \
      printf("line %d: '%s', not '%s'\n", __LINE__, Got, Text), exit(1);       \
  } while (0)
#define EXPECT_SUCCESS(Call) EXPECT_STATUS(Call, "no error")

/// Where a kernel puts its answer. It starts as -1, so that 0 is an answer.
inline int *newResult() {
  int *Result;
  EXPECT_SUCCESS(cudaMalloc(&Result, sizeof *Result));
  EXPECT_SUCCESS(cudaMemset(Result, 0xff, sizeof *Result));
  return Result;
}

inline int fetch(const int *Result) {
  int Value;
  EXPECT_SUCCESS(cudaMemcpy(&Value, Result, sizeof Value, cudaMemcpyDefault));
  return Value;
}
