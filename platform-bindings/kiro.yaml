format: 1
extends: agents-md
title: Kiro
evidence: {status: read, source: "rulesync's source, skillsaw's documentation and Kiro's issue tracker"}
can: [files, shell, skills, commands, subagents, hooks, mcp]

import:
  activation: '{"fileMatch": "paths", "auto": "model", "manual": "manual"}[inclusion or ""] or "always"'
  paths: fileMatchPattern
  restrictions: [tools]
  leaves: [.kiro/hooks]

names:
  # An agent is given groups of tools.
  tools:
    Read: read
    Grep: read
    Glob: read
    Write: write
    Edit: write
    Bash: shell
    WebFetch: web
    WebSearch: web
    Agent: subagent
  hook_tools: {Read: [fs_read, read_file], Write: fs_write, Edit: [fs_write, str_replace], Bash: execute_bash}
  mcp_tool: "@{server}/{tool}"

outputs:
  # The client does not look in subfolders of steering/.
  always-rule:
    like: null
    path: .kiro/steering/{slug}.md
    front_matter:
      set: {inclusion: '"always"'}
  path-rule:
    path: .kiro/steering/{slug}.md
    index: null
    front_matter:
      set: {inclusion: '"fileMatch"', fileMatchPattern: paths | expand_braces}
  model-rule:
    like: always-rule
    path: .kiro/steering/{slug}.md
    listed: true
    front_matter:
      set: {inclusion: '"auto"', name: name | slug, description: summary}
  manual-rule:
    like: always-rule
    front_matter:
      set: {inclusion: '"manual"'}

  # It does not read .agents/skills.
  skill:
    path: .kiro/skills/{slug}/SKILL.md
  command:
    like: null
    path: .kiro/prompts/{slug}.md
    front_matter:
      ignore: [argument-hint, model, disable-model-invocation]
  agent:
    path: .kiro/agents/{slug}.md
    index: null
    listed: true
    front_matter:
      set: {name: name | slug, description: summary, tools: tools}
      ignore: [color, model, disallowedTools]

mcp:
  file: .kiro/settings/mcp.json
  at: [mcpServers]
  expands_variables: true
  server:
    keep: [command, args, env, url, headers, disabled, autoApprove, disabledTools]
    ignore: [type]
  stays_if: disabled or disabledTools

hooks:
  file: .kiro/hooks/kfc.json
  at: [hooks]
  shape: listed
  types: [command]
  events:
    SessionStart: SessionStart
    UserPromptSubmit: UserPromptSubmit
    PreToolUse: PreToolUse
    PostToolUse: PostToolUse
    Stop: Stop
  hook:
    set:
      name: (event ~ " " ~ (matcher or "") ~ " " ~ command_line) | slug
      trigger: event
      matcher: matcher if matcher and matcher != "*"
      action: >-
        {"type": type, "command": command_line | project_dir("$(git rev-parse --show-toplevel 2>/dev/null || pwd)")}
      timeout: timeout
    ignore: [command, args, statusMessage]
  needs:
    - {file: .kiro/hooks/kfc.json, at: [version], value: v1}
