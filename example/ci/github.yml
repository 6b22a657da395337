# .github/workflows/constant-memory.yml, for a project with cmem-tidy as a submodule.
# Its .clang-tidy has `CheckOptions: {cmem-divergent-read.MinImpact: high}`.
name: Constant memory
on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  cmem-tidy:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y cmake curl git python3-venv
      - uses: actions/checkout@v4
        with:
          submodules: true
      # In a container, the checkout belongs to another user.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_ARCHITECTURES=90
      - uses: actions/cache@v4
        with:
          path: .cmem-cache
          key: cmem-results-${{ github.sha }}
          restore-keys: cmem-results-
      # A pull request fails for what it adds. On main, all that is known is reported.
      - id: cmem-tidy
        uses: ./third_party/cmem-tidy
        with:
          args: >-
            --cache-dir .cmem-cache
            ${{ github.event_name == 'pull_request' && '--strict --warnings-as-errors=cmem-*' || '' }}
      - if: ${{ !cancelled() && steps.cmem-tidy.outputs.sarif }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.cmem-tidy.outputs.sarif }}
          category: cmem-tidy
