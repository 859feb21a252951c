# A fork of OpenCode, with folders of its own.
format: 1
extends: agents-md
title: Kilo
aliases: [kilocode]
evidence: {status: ran, source: Kilo CLI 7.7.7}
can: [files, shell, skills, commands, subagents, mcp, permissions]

client:
  program: kilo
  launch: launch/kilo.yaml
  names_instructions:
    - {file: kilo.jsonc, at: [instructions]}
  other_names:
    kilo.jsonc: [kilo.json, .kilo/kilo.jsonc, .kilo/kilo.json]

reads:
  - {path: CLAUDE.md, as: instructions, unless: AGENTS.md}
  - {path: ".kilo/rules/{slug}.md", as: always-rule, own: true}
  - {path: ".kilocode/rules/{slug}.md", as: always-rule, own: true}
  - {path: ".kilo/skills/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".kilocode/skills/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".agents/skills/{name}/SKILL.md", as: skill, once: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}
  - {path: ".kilo/command/{name}.md", as: command, own: true}
  - {path: ".kilocode/workflows/{slug}.md", as: command, own: true}
  - {path: ".kilo/agent/{name}.md", as: agent, own: true}

import:
  # The client loads every rule at the start, whatever its `paths`.
  activation: '"always"'
  restrictions: [tools, permission, disable]
  defined_in:
    agent: {file: kilo.jsonc, at: [agent]}
    command: {file: kilo.jsonc, at: [command]}
  leaves: [.kilo/plugins, .kilo/plugin, .kilocodemodes, .kilocodeignore, .kilocode/mcp.json]

names:
  # These are the names of permissions, in which `edit` also covers writing.
  tools:
    Read: read
    Write: edit
    Edit: edit
    Bash: bash
    Grep: grep
    Glob: glob
    WebFetch: webfetch
    WebSearch: websearch
    Agent: task
    TodoWrite: todowrite
    Skill: skill
  # GPT models get `apply_patch` in place of `edit`.
  hook_tools: {Bash: [bash, background_process], Write: [write, apply_patch], Edit: [edit, apply_patch]}
  mcp_tool: "{server}_{tool}"
  models: {}

outputs:
  command:
    like: null
    path: .kilo/commands/{name}.md
    front_matter:
      set: {description: description}
      ignore: [argument-hint, model, disable-model-invocation]
    placeholders: {arguments: $ARGUMENTS, argument: $NUMBER, command: "!`COMMAND`", file: "@PATH"}
  agent:
    path: .kilo/agents/{slug}.md
    index: null
    listed: true
    # Tools are taken away and never granted, because an agent's `allow` would override the project's `deny`.
    front_matter:
      set:
        description: summary
        mode: '"subagent"'
        # `*_*` stands for the servers' tools, of which those that are listed are let back in.
        permission: >-
          dict((denied_tools + ["*_*"] if lists_tools else denied_tools) | each("deny"),
          **(tools | select("containing", "_") | list | each("allow")))
          if tools is defined
      ignore: [color, model, tools, disallowedTools]

mcp:
  file: kilo.jsonc
  at: [mcp]
  transports: [stdio, http, sse]
  # One `{env:NAME}` makes the client ignore a project's whole file, permissions included. A local server
  # inherits the client's variables, so one that is only passed on needs no entry.
  server:
    set:
      type: '"remote" if url else "local"'
      command: ([command] + (args or [])) if command
      environment: env | unforwarded or none
      url: url
      headers: headers
  read:
    set:
      command: command[0]
      args: command[1:] or none if command
      env: environment
    keep: [url, headers]
  stays_if: enabled is false or "{file:" in json or "{env:" in json

permissions:
  file: kilo.jsonc
  at: [permission]
  template: templates/opencode-permissions.json.j2
  last_match_wins: [allow, ask, deny]
  # A grant must not widen: `edit` also covers writing, and a `*` also matches a slash.
  supports: >-
    tools and (not pattern or (tool in ["Bash", "Read", "Edit", "Write"] and not outside))
    and not (decision == "allow" and (shallow or tool == "Write"))
  gaps:
    - {when: tool == "Bash" and pattern, misses: a command behind a variable or a program such as `env` or `sh -c`}
    - {when: 'tool in ["Read", "Edit", "Write"] and pattern', misses: a shell command or a search that uses the file}

# Hooks are plugins here, so a user's command runs only if it is portable.
portable:
  file: .kilo/kf/portable.json
  files: {.kilo/plugins/kfc-portable.js: templates/opencode-portable.js.j2}
  events:
    SessionStart: [context]
    UserPromptSubmit: [context]
    PreToolUse: [block, rewrite]
    PostToolUse: [context]
  input:
    file_path: filePath
    old_string: oldString
    new_string: newString
    replace_all: replaceAll
    glob: include
    skill: name
    patch: patchText
  patch_tools: [apply_patch]
  replies:
    deny: {refusal: "{text}"}
    rewrite: {input: "{input}"}
    context: {context: "{text}"}

user:
  moves:
    AGENTS.md: .config/kilo/AGENTS.md
    .kilo: .config/kilo
    kilo.jsonc: .config/kilo/kilo.jsonc
  relocation: {variable: XDG_CONFIG_HOME, below: kilo, replaces: [.config/kilo, .agents]}
  overlay:
    # A user's own file may name variables.
    mcp:
      server:
        set:
          command: ([command] + (args or [])) | respell_variables("{env:NAME}") if command
          environment: env | respell_variables("{env:NAME}")
          url: url | respell_variables("{env:NAME}")
          headers: headers | respell_variables("{env:NAME}")
