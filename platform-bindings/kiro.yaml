format: 1
extends: agents-md
title: Kiro
evidence: {status: read, source: "rulesync's source, skillsaw's documentation and Kiro's issue tracker"}
can: [files, shell, skills, commands, subagents, hooks, mcp]

client:
  trust:
    - step: On Windows, hooks are written for a POSIX shell, which the client does not use; use WSL.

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
  hook_tools:
    Read: [fs_read, read_file, read_files, read]
    Write: [fs_write, write]
    Edit: [fs_write, fs_append, str_replace, delete_file, write]
    Bash: [execute_bash, execute_pwsh, shell]
    Grep: [grep_search, grep]
    Glob: [file_search, glob]
    WebFetch: web_fetch
    WebSearch: [web_search, remote_web_search]
    Agent: [invoke_sub_agent, use_subagent, subagent]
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
    # Without a list, an agent has no tools.
    front_matter:
      set:
        name: name | slug
        description: summary
        tools: tools if tools is defined else ["*"]
        includeMcpJson: true if tools is not defined or keeps_servers
      ignore: [color, model, disallowedTools]

mcp:
  file: .kiro/settings/mcp.json
  at: [mcpServers]
  transports: [stdio, http, sse]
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
  matchers: {values: {}}
  hook:
    set:
      name: (event ~ " " ~ (matcher or "") ~ " " ~ command_line) | slug
      trigger: event
      matcher: matcher if matcher and matcher != "*"
      action: >-
        {"type": type, "command": command_line | project_dir("$(git rev-parse --show-toplevel 2>/dev/null || pwd)" ~ subfolder)}
      timeout: timeout
    ignore: [command, args, statusMessage]
  needs:
    - {file: .kiro/hooks/kfc.json, at: [version], value: v1}

portable:
  file: .kiro/kf/portable.json
  by_exit_status: true
  events:
    SessionStart: [context]
    UserPromptSubmit: [context]
    PreToolUse: [block]
    PostToolUse: []
    Stop: []
  input:
    workdir: [cwd, working_dir]
    file_path: [path, paths, operations.path, targetFile]
    content: [text, file_text]
    old_string: [oldStr, old_str]
    new_string: [newStr, new_str, text]
