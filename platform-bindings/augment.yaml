# Auggie, the CLI. Its permissions are one ordered list, in which kfc cannot put a deny ahead of a user's allow.
format: 1
extends: agents-md
title: Augment
aliases: [auggie]
evidence: {status: read, source: "Augment's documentation, and the code of Auggie 0.36.0"}
can: [files, shell, skills, commands, subagents, hooks, mcp]

client:
  program: auggie
  trust:
    - step: On Windows the client gives hooks to cmd, in which kfc's guards do not run; use WSL.

reads:
  - {path: CLAUDE.md, as: instructions}
  - {path: .augment-guidelines, as: instructions, own: true}
  - {path: ".augment/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}

import:
  activation: >-
    {"always_apply": "always", "agent_requested": "model", "manual": "manual"}[type or ""]
    or ("model" if description and not alwaysApply else "always")
  restrictions: [tools, disabled_tools]

names:
  # A server's tool is `TOOL_SERVER`, and needs a matcher of its own, so there is no `mcp_tool`.
  tools:
    Read: view
    Write: [save-file, apply_patch]
    Edit: [str-replace-editor, remove-files, apply_patch]
    Bash: launch-process
    Grep: grep-search
    WebFetch: web-fetch
    WebSearch: web-search

# A rule has no globs here, so a path rule stays a listed document.
outputs:
  always-rule:
    like: null
    path: .augment/rules/{name}.md
    front_matter:
      set: {type: '"always_apply"'}
  model-rule:
    like: always-rule
    path: .augment/rules/{name}.md
    listed: true
    front_matter:
      set: {type: '"agent_requested"', description: summary}
  command:
    like: null
    path: .augment/commands/{name}.md
    front_matter:
      set: {description: summary}
      keep: [argument-hint]
      ignore: [model, disable-model-invocation]
    placeholders: {arguments: $ARGUMENTS, argument: $NUMBER}
  agent:
    path: .augment/agents/{slug}.md
    index: null
    listed: true
    # An empty list would mean every tool, and with both lists the client ignores `tools`.
    front_matter:
      set:
        name: name | slug
        description: summary
        tools: tools if lists_tools and tools
        disabled_tools: denied_tools if not (lists_tools and tools)
      ignore: [color, model, disallowedTools]

mcp:
  file: .augment/settings.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  expands_variables: true
  server:
    set: {type: transport if url}
    keep: [command, args, env, url, headers]
  stays_if: disabled or "${workspaceFolder" in json

hooks:
  file: .augment/settings.json
  at: [hooks]
  types: [command]
  events:
    SessionStart: SessionStart
    UserPromptSubmit: PromptSubmit
    PreToolUse: PreToolUse
    PostToolUse: PostToolUse
    Notification: Notification
    Stop: Stop
    SessionEnd: SessionEnd
  # On any event but a tool's, a hook with a matcher never runs.
  matchers: {values: {}}
  hook:
    set:
      type: type
      command: command_line | project_dir("${AUGMENT_PROJECT_DIR}")
      timeout: timeout * 1000 if timeout
    ignore: [args, statusMessage]

portable:
  file: .augment/kf/portable.json
  events:
    SessionStart: [context]
    PreToolUse: [block]
    PostToolUse: [context]
    Stop: [block]
    SessionEnd: []
  fields: {session_id: conversation_id, cwd: workspace_roots, tool_response: tool_output}
  input:
    workdir: cwd
    file_path: [path, file_paths]
    content: file_content
    old_string: [old_str_1, old_str]
    new_string: [new_str_1, new_str]
    path: directory_absolute_path
    pattern: query
    patch: input
  patch_tools: [apply_patch]
  replies:
    block: {hookSpecificOutput: {hookEventName: "{event}", decision: block, reason: "{text}"}}

user:
  moves: {AGENTS.md: .augment/rules/AGENTS.md}
