# For .gitlab-ci.yml. Set the variable CMEM_TIDY_ARCHIVE to the URL of an archive from utils/package.
# The project's .clang-tidy has `CheckOptions: {cmem-divergent-read.MinImpact: high}`.
cmem-tidy:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  before_script:
    - apt-get update && apt-get install -y cmake curl
  script:
    - tool=$(mktemp -d)
    - curl --fail --silent --show-error --location -o "$tool/archive.tar.gz" "$CMEM_TIDY_ARCHIVE"
    - tar -xzf "$tool/archive.tar.gz" -C "$tool" --strip-components=1
    - cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_CUDA_ARCHITECTURES=90
    - >-
      "$tool/bin/cmem-tidy" -p build --strict --baseline cmem-baseline.json
      --warnings-as-errors='cmem-*' --cache-dir .cmem-cache
      --report gitlab=code-quality.json --report html=constant-memory.html
  cache:
    key: cmem-tidy
    paths: [.cmem-cache]
    when: always
  artifacts:
    when: always
    paths: [constant-memory.html]
    reports:
      codequality: code-quality.json
