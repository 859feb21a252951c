format: 1
extends: agents-md
title: OpenCode
evidence: {status: ran, source: OpenCode 1.19.5}
can: [files, shell, skills, commands, subagents, runtime, mcp, permissions]

client:
  program: opencode
  launch: launch/opencode.yaml
  names_instructions:
    - {file: opencode.json, at: [instructions]}
  other_names:
    opencode.json: [opencode.jsonc, .opencode/opencode.json, .opencode/opencode.jsonc]

reads:
  - {path: CLAUDE.md, as: instructions, unless: AGENTS.md}
  - {path: ".opencode/skills/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".opencode/skill/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".opencode/command/{name}.md", as: command, own: true}
  - {path: ".opencode/agent/{name}.md", as: agent, own: true}
  - {path: ".agents/skills/{name}/SKILL.md", as: skill, once: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}

import:
  restrictions: [tools, permission, disable]
  defined_in:
    agent: {file: opencode.json, at: [agent]}
    command: {file: opencode.json, at: [command]}
  leaves: [.opencode/plugins, .opencode/plugin]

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
  # GPT models get `apply_patch` in place of the other two.
  hook_tools: {Write: [write, apply_patch], Edit: [edit, apply_patch]}
  mcp_tool: "{server}_{tool}"
  models: {}

outputs:
  command:
    like: null
    path: .opencode/commands/{name}.md
    front_matter:
      set: {description: description}
      ignore: [argument-hint, model, disable-model-invocation]
    placeholders: {arguments: $ARGUMENTS, argument: $NUMBER, command: "!`COMMAND`", file: "@PATH"}
  agent:
    path: .opencode/agents/{slug}.md
    index: null
    listed: true
    # Claude's `tools` would stop the client from starting. Tools are taken away and never granted,
    # because an agent's `allow` would override the project's `deny`.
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
  file: opencode.json
  at: [mcp]
  server:
    set:
      type: '"remote" if url else "local"'
      command: ([command] + (args or [])) | respell_variables("{env:NAME}") if command
      environment: env | respell_variables("{env:NAME}")
      url: url | respell_variables("{env:NAME}")
      headers: headers | respell_variables("{env:NAME}")
  read:
    set:
      command: command[0] | plain_variables("{env:NAME}")
      args: command[1:] | plain_variables("{env:NAME}") or none if command
      env: environment | plain_variables("{env:NAME}")
      url: url | plain_variables("{env:NAME}")
      headers: headers | plain_variables("{env:NAME}")
  stays_if: enabled is false or "{file:" in json

permissions:
  file: opencode.json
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
  file: .opencode/kf/portable.json
  files: {.opencode/plugins/kfc-portable.js: templates/opencode-portable.js.j2}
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

runtime:
  index: .opencode/kf/index.json
  files: {.opencode/plugins/kfc.js: templates/opencode-plugin.js.j2}

user:
  moves: {AGENTS.md: .config/opencode/AGENTS.md, .opencode: .config/opencode, opencode.json: .config/opencode/opencode.json}
  relocation: {variable: XDG_CONFIG_HOME, below: opencode, replaces: [.config/opencode, .agents]}
