# .github/workflows/constant-memory.yml, for a project with cmem-tidy as a submodule.
# Its .clang-tidy has `CheckOptions: {cmem-divergent-read.MinImpact: high}`.
name: Constant memory
on:
  pull_request:
  push:
    branches: [main]

jobs:
  cmem-tidy:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y cmake curl git
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_ARCHITECTURES=90
      - uses: actions/cache@v4
        with:
          path: .cmem-cache
          key: cmem-results-${{ github.sha }}
          restore-keys: cmem-results-
      - uses: ./third_party/cmem-tidy
        with:
          archive: ${{ vars.CMEM_TIDY_ARCHIVE }}
          args: >-
            --strict --baseline cmem-baseline.json --warnings-as-errors='cmem-*'
            --cache-dir .cmem-cache
