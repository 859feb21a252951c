# The tools that `kfc verify` knows, in the form of `verify.tools` in kf.yaml.
tools:
  ruff:
    command: [ruff, check, --no-fix, --no-cache, --force-exclude, --output-format=json, "{files}"]
    files: ["**/*.{py,pyi}"]
    output: ruff
  pyright:
    command: [pyright, --outputjson]
    files: ["**/*.{py,pyi}"]
    output: pyright
  tsc:
    # A `composite` project writes its build info even with --noEmit, so that file is sent to the
    # scratch folder.
    command:
      - tsc
      - --noEmit
      - --incremental
      - --tsBuildInfoFile
      - "{scratch}/info"
      - --pretty
      - "false"
      - --project
      - "{project}"
    files: ["**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs}"]
    projects: ["**/tsconfig{,.app,.lib,.node}.json"]
    pattern: >-
      ^(?<file>.+?)\((?<line>\d+),(?<column>\d+)\): (?<severity>\w+) (?<rule>TS\d+): (?<message>.*)
  eslint:
    command: [eslint, --format, json, .]
    files: ["**/*.{ts,tsx,mts,cts,js,jsx,mjs,cjs,vue,svelte}"]
    projects: ["**/eslint.config.*", "**/.eslintrc{,.*}"]
    output: eslint
  clippy:
    command: [cargo, clippy, --workspace, --all-targets, --quiet, --message-format=json]
    files: ["**/*.rs"]
    projects: ["**/Cargo.toml"]
    recursive: true
    output: cargo
  go-vet:
    command: [go, vet, ./...]
    files: ["**/*.go"]
    projects: ["**/go.mod"]
  shellcheck:
    command: [shellcheck, --format=gcc, "{files}"]
    files: ["**/*.{sh,bash}"]
    pattern: >-
      ^(?<file>.+?):(?<line>\d+):(?<column>\d+): (?<severity>\w+): (?<message>.*) \[(?<rule>SC\d+)\]
