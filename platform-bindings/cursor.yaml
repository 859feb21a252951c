format: 1
extends: agents-md
title: Cursor
evidence: {status: read, source: "Cursor's documentation, and rulesync's source for commands and subagents"}
can: [files, shell, skills, commands, subagents, hooks, mcp, permissions]

client:
  hides_manual_skills: true
  # The editor's only way to deny a file.
  ignore_file: .cursorignore
  trust:
    - step: Trust the workspace when Cursor asks; until then its hooks do not run.
    - step: If you also build for Claude Code, keep third-party configuration on; your hooks are then in its file alone.
    - step: Repeat any permissions in the editor's settings; only Cursor's CLI reads .cursor/cli.json.

reads:
  - {path: .cursorrules, as: instructions, own: true}
  - {path: ".cursor/skills/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".claude/skills/{name}/SKILL.md", as: skill, once: true}
  - {path: ".codex/skills/{name}/SKILL.md", as: skill, once: true}
  - {path: .claude/settings.json}

import:
  activation: >-
    "always" if alwaysApply is true else ("paths" if globs else ("model" if description else "manual"))
  restrictions: [readonly]

names:
  # As hooks know them. An agent has no list of tools.
  tools: {Read: Read, Write: Write, Edit: [Write, Delete], Bash: Shell, Grep: Grep, Agent: Task}
  # It does not name the server, so a matcher for one server is reported.
  mcp_tool: "MCP:{tool}"
  # Any other model needs its full id.
  models: {inherit: inherit}

outputs:
  always-rule:
    like: null
    path: .cursor/rules/{name}.mdc
    front_matter:
      set: {description: description, alwaysApply: "true"}
      keep: ["*"]
  path-rule:
    path: .cursor/rules/{name}.mdc
    index: null
    # The client's parser is not YAML: it would take quotes as part of a glob.
    front_matter:
      keep: ["*"]
      ignore: [paths]
      set:
        description: description
        globs: paths | expand_braces | join(",")
        alwaysApply: "false"
      bare: [globs]
  model-rule:
    like: null
    path: .cursor/rules/{name}.mdc
    listed: true
    front_matter:
      set: {description: summary, alwaysApply: "false"}
      keep: ["*"]
  # With a description, the model could choose it.
  manual-rule:
    like: null
    path: .cursor/rules/{name}.mdc
    front_matter:
      set: {alwaysApply: "false"}

  command:
    like: null
    path: .cursor/commands/{slug}.md
    front_matter:
      ignore: [argument-hint, model, disable-model-invocation]
  agent:
    path: .cursor/agents/{slug}.md
    index: null
    listed: true
    # `readonly` stops writes but enforces no list, so `tools` is reported as lost.
    front_matter:
      set: {name: name | slug, description: summary, model: model, is_background: background}
      keep: [readonly]
      ignore: [color]

mcp:
  file: .cursor/mcp.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  expands_variables: true
  server:
    set:
      type: transport if command
      command: command | respell_variables("${env:NAME}")
      args: args | respell_variables("${env:NAME}")
      env: env | respell_variables("${env:NAME}")
      url: url | respell_variables("${env:NAME}")
      headers: headers | respell_variables("${env:NAME}")
    keep: [envFile, auth]
  read:
    set:
      command: command | plain_variables("${env:NAME}")
      args: args | plain_variables("${env:NAME}")
      env: env | plain_variables("${env:NAME}")
      url: url | plain_variables("${env:NAME}")
      headers: headers | plain_variables("${env:NAME}")
    keep: [type]
  stays_if: disabled or envFile or auth or "${workspaceFolder" in json or "${userHome" in json

hooks:
  file: .cursor/hooks.json
  at: [hooks]
  shape: flat
  types: [command]
  events:
    SessionStart: sessionStart
    UserPromptSubmit: beforeSubmitPrompt
    PreToolUse: preToolUse
    PostToolUse: postToolUse
    PostToolUseFailure: postToolUseFailure
    SubagentStart: subagentStart
    SubagentStop: subagentStop
    PreCompact: preCompact
    Stop: stop
    SessionEnd: sessionEnd
  matchers: {values: {}}
  # In Claude Code's file, a name that starts with `mcp__` is not one of this client's.
  own_copy_if: '"mcp" in matcher'
  hook:
    set: {command: either_line, matcher: matcher if matcher and matcher != "*", timeout: timeout}
    keep: [failClosed, loop_limit]
    ignore: [type, args, statusMessage]
  needs:
    - {file: .cursor/hooks.json, at: [version], value: 1}

portable:
  file: .cursor/kf/portable.json
  events:
    SessionStart: [context]
    UserPromptSubmit: [block]
    PreToolUse: [block, rewrite]
    PostToolUse: [context]
    PostToolUseFailure: []
    SubagentStart: []
    SubagentStop: [block]
    PreCompact: []
    Stop: [block]
    SessionEnd: []
  fields:
    session_id: conversation_id
    tool_response: tool_output
    error: error_message
    agent_type: subagent_type
  input: {file_path: path, workdir: [working_directory, cwd], path: file_path}
  replies:
    deny: {permission: deny, user_message: "{text}", agent_message: "{text}"}
    rewrite: {updated_input: "{input}"}
    # The first two keys stop a prompt, and the last keeps the model going.
    block: {continue: false, user_message: "{text}", followup_message: "{text}"}
    context: {additional_context: "{text}"}

# There is no `ask`. A command is matched by its start, which would widen an exact grant.
permissions:
  file: .cursor/cli.json
  at: [permissions]
  template: templates/cursor-permissions.json.j2
  supports: >-
    decision != "ask" and (
    (tool == "Bash" and (not pattern or (words and not (exact and decision == "allow"))))
    or (tool in ["Read", "Edit", "Write"] and not outside)
    or (tool == "WebFetch" and (not pattern or pattern[:7] == "domain:"))
    or (tool[:5] == "mcp__" and not pattern))
  gaps:
    - {when: tool != "Read", misses: "anything in the editor, since only Cursor's CLI reads these rules"}
    - {when: tool == "Read", misses: a shell command or a server that reads the file}
