name: kfc
description: Install kfc, from a release or else from source, and run it

inputs:
  args:
    description: The arguments to kfc, split at white space; if empty, kfc is only installed
    default: check --strict --format github
  source:
    description: The git URL of kfc; by default this action's own folder, if that holds kfc's sources
    default: ""
  rev:
    description: The branch, tag or commit of `source`; by default its default branch
    default: ""
  working-directory:
    description: The folder that holds kf.yaml
    default: .

runs:
  using: composite
  steps:
    - name: Choose the version of kfc
      id: choose
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SOURCE: ${{ inputs.source }}
        REV: ${{ inputs.rev }}
      run: |
        fail() { echo "::error::$1"; exit 1; }
        if [[ -n $SOURCE ]]; then
          # A branch or tag can move, so the cache is keyed by its commit. A peeled tag is listed last.
          ref=${REV:-HEAD}
          commit=$(git ls-remote -- "$SOURCE" "refs/heads/$ref" "refs/tags/$ref" "refs/tags/$ref^{}" HEAD |
            awk -v rev="$REV" '(rev == "" || rev == "HEAD") == ($2 == "HEAD") { id = $1 } END { print id }') ||
            fail "Cannot read the git repository that 'source' names."
          id=${commit:-$REV}
          [[ $id =~ ^[0-9a-f]{7,64}$ ]] || fail "'rev' is not a branch, tag or commit of 'source'."
        elif grep -qs '^name = "kfc"' "$GITHUB_ACTION_PATH/Cargo.toml"; then
          id=$(cd "$GITHUB_ACTION_PATH" &&
            find "$PWD" \( -name .git -o -name .kf -o -path "$PWD/target" \) -prune -o -type f -print |
            LC_ALL=C sort | tr '\n' '\0' | xargs -0 git hash-object --no-filters | git hash-object --stdin)
        else
          fail "Set the input 'source' to the git URL of kfc. The workflows from 'kfc init --ci' read it from the repository variable KFC_SOURCE."
        fi
        echo "id=$id" >> "$GITHUB_OUTPUT"

    - uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/kfc
        key: kfc-${{ runner.os }}-${{ runner.arch }}-${{ steps.choose.outputs.id }}

    - name: Install kfc
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SOURCE: ${{ inputs.source }}
        REV: ${{ inputs.rev }}
        COMMIT: ${{ steps.choose.outputs.id }}
        CARGO_NET_GIT_FETCH_WITH_CLI: "true"
      run: |
        # A release has binaries. Anything else is compiled.
        if [[ -n $SOURCE && $REV == v[0-9]* ]] &&
          curl --fail --silent --location --output "$RUNNER_TEMP/kfc.sh" "${SOURCE%.git}/releases/download/$REV/install.sh" &&
          sh "$RUNNER_TEMP/kfc.sh" "$RUNNER_TEMP/kfc/bin"; then
          exit 0
        fi
        from=(--path "$GITHUB_ACTION_PATH")
        if [[ -n $SOURCE ]]; then
          from=(--git "$SOURCE" --rev "$COMMIT" kfc)
          # kfc itself enforces `requires`; this only fails before the compile instead of after it.
          requires=$(sed -nE "s/^requires: *[\"']?([-0-9A-Za-z.,*^~<>= ]*).*/\1/p" kf.yaml 2> /dev/null | tr -d ' ') || true
          # cargo takes a bare version as exact, and kf.yaml as a caret requirement.
          if [[ $requires == [0-9]* && $requires != *[*xX]* ]]; then requires=^$requires; fi
          if [[ $requires == [\^~\<\>=]* ]]; then from+=(--version "$requires"); fi
        fi
        # Away from the project, whose own Rust toolchain and cargo settings are not kfc's.
        cd "$RUNNER_TEMP"
        cargo install --locked --force --root kfc --target-dir kfc-build "${from[@]}"

    # Saved now, because a job whose check fails would not save it at the end.
    - uses: actions/cache/save@v4
      if: steps.cache.outputs.cache-hit != 'true'
      with:
        path: ${{ runner.temp }}/kfc
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - name: Run kfc
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: |
        echo "$RUNNER_TEMP/kfc/bin" >> "$GITHUB_PATH"
        kfc=$RUNNER_TEMP/kfc/bin/kfc
        if [[ -f kf.lock ]]; then "$kfc" fetch; fi
        read -ra args <<< "${ARGS//$'\n'/ }"
        if ((${#args[@]})); then "$kfc" "${args[@]}"; fi
