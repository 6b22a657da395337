package:
  name: cmem-tidy
  version: 0.3.0

source:
  path: ..

build:
  script:
    - >-
      cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_PREFIX_PATH="$PREFIX"
      -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMEM_STATIC=ON -DCMEM_BUILD_TESTS=OFF
    - cmake --build build -j "$CPU_COUNT" --target cmem-tidy
    - cmake --install build --component Program --strip
  prefix_detection:
    # The program finds Clang's headers from where it lies.
    ignore_binary_files: true

requirements:
  build: [gxx_linux-64 14.*, sysroot_linux-64 2.28.*, cmake, ninja]
  host: [clangdev 22.1.*, llvmdev 22.1.*, lz4-c, lz4-c-static, zlib, zstd-static]
  run:
    # NVIDIA's licence forbids bundling these headers. CUDA 13.3 and later are untested.
    - cuda-cudart-dev_linux-64
    - cuda-crt-dev_linux-64
    - cuda-version <13.3
  # All of these are linked in.
  ignore_run_exports:
    from_package: [gxx_linux-64, clangdev, llvmdev, lz4-c, lz4-c-static, zlib, zstd-static]

tests:
  - files:
      source: [example/include/, example/src/]
    requirements:
      # For the C++ headers.
      run: [gxx]
    script:
      - cmem-tidy --version | grep -x "cmem-tidy $PKG_VERSION"
      - cmem-tidy --no-cache --cuda-path "$PREFIX" example/src -- -Iexample/include -rdc=true >report
      - grep cmem-divergent-read report
      - grep '60,256 of 65,536 bytes' report

about:
  summary: A static analyser for CUDA constant memory
  license: Apache-2.0 WITH LLVM-exception
  license_file: [LICENSE, NOTICE]
