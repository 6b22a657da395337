name: Release
on:
  push:
    tags: [v*]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag names this version
        run: |
          source utils/build.sh
          if [[ $GITHUB_REF_NAME != "v$(version)" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but CMakeLists.txt has version $(version)"
            exit 1
          fi
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: utils/test

  package:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: utils/package
      - run: utils/test-packages
      - name: Build and test the conda package
        run: |
          micromamba create -y -p "$RUNNER_TEMP/rattler" --override-channels -c conda-forge rattler-build
          "$RUNNER_TEMP/rattler/bin/rattler-build" build --recipe conda --output-dir "$RUNNER_TEMP/conda"
          mv "$RUNNER_TEMP"/conda/linux-64/*.conda build
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          if-no-files-found: error
          path: |
            build/*.whl
            build/*.tar.gz
            build/*.conda

  attach:
    needs: [test, package]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: Attach the packages to the tag's release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          if gh release view "$GITHUB_REF_NAME" >/dev/null; then
            gh release upload --clobber "$GITHUB_REF_NAME" ./*
          else
            gh release create --verify-tag --generate-notes "$GITHUB_REF_NAME" ./*
          fi
