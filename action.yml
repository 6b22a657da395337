name: cmem-tidy
description: Check that CUDA constant memory fits its bank, and that warps read it uniformly

inputs:
  build-directory:
    description: The directory that holds compile_commands.json
    default: build
  args:
    description: Further arguments for cmem-tidy, quoted as in a shell; nothing is expanded or run
    default: ''
  archive:
    description: Path or URL of an archive from utils/package; without it, one is built and cached
    default: ''

outputs:
  sarif:
    description: The path of the SARIF report
    value: ${{ steps.locate.outputs.home }}/report.sarif

runs:
  using: composite
  steps:
    - id: locate
      name: Name this version of cmem-tidy
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        sources=$(find CMakeLists.txt cmake include lib tools utils -type f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum | cut -c-16)
        glibc=$(getconf GNU_LIBC_VERSION)
        echo "key=cmem-tidy-$(uname -m)-${glibc// /-}-$sources" >>"$GITHUB_OUTPUT"
        echo "home=$RUNNER_TEMP/cmem-tidy" >>"$GITHUB_OUTPUT"
        mkdir -p "$RUNNER_TEMP/cmem-tidy"

    - id: restore
      if: inputs.archive == ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.home }}/archive.tar.gz
        key: ${{ steps.locate.outputs.key }}

    # Ubuntu 24.04's apt has no LLVM 22, so the build takes conda-forge's.
    - if: inputs.archive == '' && steps.restore.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

    - name: Build cmem-tidy, once
      if: inputs.archive == '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/utils/package"
        cp "$GITHUB_ACTION_PATH"/build/cmem-tidy-*.tar.gz "$RUNNER_TEMP/cmem-tidy/archive.tar.gz"

    # Saved now, since a job that finds an error saves nothing at its end.
    - if: inputs.archive == '' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.home }}/archive.tar.gz
        key: ${{ steps.locate.outputs.key }}

    - name: Unpack cmem-tidy
      shell: bash
      env:
        ARCHIVE: ${{ inputs.archive }}
      run: |
        home=$RUNNER_TEMP/cmem-tidy
        case $ARCHIVE in
          '') ;;
          *://*) curl --fail --silent --show-error --location -o "$home/archive.tar.gz" "$ARCHIVE" ;;
          *) cp "$ARCHIVE" "$home/archive.tar.gz" ;;
        esac
        tar -xzf "$home/archive.tar.gz" -C "$home" --strip-components=1
        echo "$home/bin" >>"$GITHUB_PATH"

    - name: Check constant memory
      shell: bash
      env:
        BUILD_DIRECTORY: ${{ inputs.build-directory }}
        ARGS: ${{ inputs.args }}
      run: |
        home=$RUNNER_TEMP/cmem-tidy

        # Splits words as a shell does. eval would run them, and xargs has rules of its own.
        # The second line break ends the last word, even after a backslash.
        text=$ARGS$'\n\n' args=() word='' begun='' quote=''
        for ((i = 0; i < ${#text}; i++)); do
          char=${text:i:1} next=${text:i+1:1}
          if [[ $char == \\ && $quote != \' && $next == $'\n' ]]; then
            i=$((i + 1))
          elif [[ $char == \\ && (! $quote || ($quote == \" && $next == [\"\\\$\`])) ]]; then
            word+=$next begun=yes i=$((i + 1))
          elif [[ $char == "$quote" ]]; then
            quote=''
          elif [[ ! $quote && $char == [\"\'] ]]; then
            quote=$char begun=yes
          elif [[ $quote || $char != [[:space:]] ]]; then
            word+=$char begun=yes
          elif [[ $begun ]]; then
            args+=("$word")
            word='' begun=''
          fi
        done
        if [[ $quote ]]; then
          echo "::error title=cmem-tidy::The input 'args' opens a quote ($quote) and does not close it"
          exit 2
        fi

        status=0
        : >"$home/summary.md"
        : >"$home/annotations"
        "$home/bin/cmem-tidy" -p "$BUILD_DIRECTORY" --report "github=$home/annotations" \
          --report "markdown=$home/summary.md" --report "sarif=$home/report.sarif" \
          "${args[@]}" || status=$?
        cat "$home/annotations"
        cat "$home/summary.md" >>"$GITHUB_STEP_SUMMARY"
        exit $status
