format: 1
extends: agents-md
title: Qwen Code
aliases: [qwen-code]
evidence: {status: ran, source: Qwen Code 0.24.4}
can: [files, shell, skills, commands, subagents, hooks, mcp, permissions]

client:
  program: qwen
  launch: launch/qwen.yaml
  imports: true
  hides_manual_skills: true
  names_instructions:
    - {file: .qwen/settings.json, at: [context, fileName]}
  trust:
    - step: Trust the folder, if folder trust is on; until then nothing under .qwen/ is loaded.
    - step: Approve the project's MCP servers when Qwen Code asks.
    - step: On Windows, start it from Git Bash, or put `bash` on the PATH; hooks need it.

reads:
  - {path: QWEN.md, as: instructions, own: true}
  - {path: ".qwen/skills/{slug}/SKILL.md", as: skill, once: true, own: true}

import:
  activation: '"paths" if paths else "always"'
  restrictions: [tools, disallowedTools, approvalMode]
  servers_off: [{file: .qwen/settings.json, at: [mcp, excluded]}]
  hooks_off: [{file: .qwen/settings.json, at: [disableAllHooks]}]

names:
  tools:
    Read: read_file
    Write: write_file
    Edit: edit
    NotebookEdit: notebook_edit
    Bash: [run_shell_command, monitor]
    Grep: grep_search
    Glob: glob
    WebFetch: web_fetch
    WebSearch: web_search
    Agent: agent
    Skill: skill
  mcp_tool: mcp__{server}__{tool}
  models: {inherit: inherit, haiku: fast}

outputs:
  path-rule:
    path: .qwen/rules/{name}.md
    index: null
    front_matter:
      set:
        # A glob with no slash would match only at the top, so it gains `**/`.
        paths: >-
          (paths | select("containing", "/") | list)
          + (("**/" ~ paths | reject("containing", "/") | join("\n**/")) | split("\n") | reject("eq", "**/") | list)
      keep: [description]
  command:
    like: null
    path: .qwen/commands/{name}.md
    front_matter:
      keep: [description, argument-hint, disable-model-invocation]
      ignore: [model]
    placeholders: {arguments: "{{args}}", command: "!{COMMAND}", file: "@{PATH}"}
    listed: true
  agent:
    path: .qwen/agents/{slug}.md
    index: null
    listed: true
    limits: {name: 50}
    front_matter:
      set:
        name: name | slug
        description: summary
        model: model
        # An empty list would mean every tool.
        tools: tools or ["none"] if lists_tools
        disallowedTools: denied_tools if not lists_tools
        maxTurns: maxTurns
      ignore: [color]

mcp:
  file: .qwen/settings.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  expands_variables: true
  server:
    set: {httpUrl: url if transport == "http", url: url if transport == "sse"}
    keep: [command, args, env, cwd, headers]
    ignore: [type]
  read:
    set: {type: type or ("sse" if url and not httpUrl), url: httpUrl or url}
    keep: [command, args, env, headers]
  stays_if: excludeTools or includeTools or cwd
  also_in: [{file: .mcp.json, at: [mcpServers]}]

hooks:
  file: .qwen/settings.json
  at: [hooks]
  types: [command]
  # UserPromptSubmit also fires after each tool, with an empty prompt.
  events:
    SessionStart: SessionStart
    UserPromptSubmit: UserPromptSubmit
    PreToolUse: PreToolUse
    PermissionRequest: PermissionRequest
    PostToolUse: PostToolUse
    PostToolUseFailure: PostToolUseFailure
    Notification: Notification
    SubagentStart: SubagentStart
    SubagentStop: SubagentStop
    PreCompact: PreCompact
    PostCompact: PostCompact
    Stop: Stop
    SessionEnd: SessionEnd
  hook:
    set:
      type: type
      command: command_line
      # On Windows it would otherwise be cmd.
      shell: '"bash"'
      # A number from 1,000 up is taken as milliseconds.
      timeout: (timeout if timeout < 1000 else timeout * 1000) if timeout
    keep: [async, statusMessage]
    ignore: [args]

portable:
  file: .qwen/kf/portable.json
  # Despite its documentation, the client does not use `updatedInput`, or context from before a tool.
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, ask]
    PostToolUse: [context]
    PostToolUseFailure: [context]
    Notification: []
    SubagentStart: [context]
    SubagentStop: [block]
    PreCompact: []
    PostCompact: []
    Stop: [block]
    SessionEnd: []
  input: {workdir: directory}

# A grant must not widen: a command is matched by its start, and a host covers those below it.
permissions:
  file: .qwen/settings.json
  at: [permissions]
  template: templates/qwen-permissions.json.j2
  supports: >-
    tools and (not pattern or tool in ["Read", "Edit", "Write"]
    or (tool == "Bash" and not (exact and decision == "allow"))
    or (tool == "WebFetch" and exact and decision != "allow"))
  gaps:
    - {when: tool == "Bash" and pattern, misses: a command behind a program such as `env` or `sh -c`}

user:
  moves: {AGENTS.md: .qwen/QWEN.md}
  relocation: {variable: QWEN_HOME, replaces: [.qwen, .agents]}
