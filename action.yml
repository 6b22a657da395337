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
    description: >-
      Path or URL of an archive from utils/package; without it, the release's wheel is installed, or
      an archive is built and cached
    default: ''
  only-new:
    description: For a pull request, fail only for what is new since its base
    default: 'true'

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
        sources=$(find CMakeLists.txt pyproject.toml cmake include lib tools utils -type f -print0 |
          sort -z | xargs -0 sha256sum | sha256sum | cut -c-16)
        glibc=$(getconf GNU_LIBC_VERSION)
        echo "key=cmem-tidy-$(uname -m)-${glibc// /-}-$sources" >>"$GITHUB_OUTPUT"
        echo "home=$RUNNER_TEMP/cmem-tidy" >>"$GITHUB_OUTPUT"
        mkdir -p "$RUNNER_TEMP/cmem-tidy"
        echo "$RUNNER_TEMP/cmem-tidy/bin" >>"$GITHUB_PATH"

    - name: Install the release's wheel
      id: wheel
      if: inputs.archive == ''
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: |
        # An action that GitHub fetched is no git checkout, so it is told where it came from.
        origin=()
        [[ ! $ACTION_REPOSITORY ]] || origin=("$GITHUB_SERVER_URL/$ACTION_REPOSITORY" "$ACTION_REF")
        "$GITHUB_ACTION_PATH/utils/install-release" "$RUNNER_TEMP/cmem-tidy" "${origin[@]}" ||
          echo "missing=true" >>"$GITHUB_OUTPUT"

    - id: restore
      if: steps.wheel.outputs.missing
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.locate.outputs.home }}/archive.tar.gz
        key: ${{ steps.locate.outputs.key }}

    # utils/package builds with conda-forge's LLVM.
    - if: steps.wheel.outputs.missing && steps.restore.outputs.cache-hit != 'true'
      uses: mamba-org/setup-micromamba@v2
      with:
        init-shell: none

    - name: Build cmem-tidy, once
      if: steps.wheel.outputs.missing && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/utils/package"
        cp "$GITHUB_ACTION_PATH"/build/cmem-tidy-*.tar.gz "$RUNNER_TEMP/cmem-tidy/archive.tar.gz"

    # Saved now, since a job that finds an error saves nothing at its end.
    - if: steps.wheel.outputs.missing && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.locate.outputs.home }}/archive.tar.gz
        key: ${{ steps.locate.outputs.key }}

    - name: Unpack cmem-tidy
      if: inputs.archive != '' || steps.wheel.outputs.missing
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

    - name: Check constant memory
      shell: bash
      env:
        BUILD_DIRECTORY: ${{ inputs.build-directory }}
        ARGS: ${{ inputs.args }}
        ONLY_NEW: ${{ inputs.only-new }}
        PULL_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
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

        case $ONLY_NEW in
          true) base=$PULL_BASE ;;
          false) base='' ;;
          *)
            echo "::error title=cmem-tidy::The input 'only-new' is '$ONLY_NEW', not true or false"
            exit 2
            ;;
        esac
        # These flags choose what to compare with, or make the run one part of several.
        for word in "${args[@]}"; do
          [[ ! $word =~ ^--?(since|(write-)?baseline|write-summary|merge)(=|$) ]] || base=''
        done
        if [[ $base ]]; then
          # The checkout may lie below the working directory, or the build outside the checkout.
          git -C "$BUILD_DIRECTORY" rev-parse 2>/dev/null && checkout=$BUILD_DIRECTORY || checkout=.
          # GitHub's trial merge may be with a newer base than the event names. In a shallow clone,
          # only the commit's own text has its parents.
          mapfile -t parents < <(git -C "$checkout" cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
          [[ ${parents[1]:-none} != "$PULL_HEAD" ]] || base=${parents[0]}
          depth=()
          [[ $(git -C "$checkout" rev-parse --is-shallow-repository) != true ]] || depth=(--depth=1)
          if ! git -C "$checkout" cat-file -e "$base" 2>/dev/null &&
            ! git -C "$checkout" fetch --quiet --no-tags "${depth[@]}" origin "$base"; then
            echo "::error title=cmem-tidy::Could not fetch $base, the base of the pull request." \
              "Check out with git and 'fetch-depth: 0', or set 'only-new: false'"
            exit 2
          fi
          args=(--since "$base" "${args[@]}")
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
