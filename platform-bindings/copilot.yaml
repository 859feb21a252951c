# The CLI was run. For VS Code, which reads the same files, only its documentation was read.
format: 1
extends: agents-md
title: GitHub Copilot
aliases: [vscode]
evidence: {status: ran, source: Copilot CLI 1.0.102}
can: [files, shell, skills, subagents, hooks, runtime, mcp]

client:
  program: copilot
  launch: launch/copilot.yaml
  imports: true
  hides_manual_skills: true
  trust:
    - step: Trust the folder when Copilot asks; until then hooks and servers are skipped without a word.
      recorded_in: .copilot/config.json
    - step: >-
        In VS Code, if you also build for Claude Code, turn on `chat.useClaudeHooks`; your hooks are then in its file
        alone. VS Code ignores matchers, so it runs a hook that is not portable for every tool.

reads:
  - {path: CLAUDE.md, as: instructions, once: true}
  - {path: GEMINI.md, as: instructions, once: true}
  - {path: .github/copilot-instructions.md, as: instructions, once: true, own: true}
  - {path: ".claude/rules/{name}.md", as: always-rule}
  - {path: ".claude/agents/{slug}.md", as: agent}
  - {path: ".github/skills/{name}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".agents/skills/{name}/SKILL.md", as: skill, once: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}
  # It passes over those in subfolders.
  - {path: ".claude/commands/{slug}.md", as: command}
  - {path: ".github/agents/{slug}.md", as: agent, own: true}
  # VS Code alone reads these, and the CLI alone reads Claude Code's commands.
  - {path: ".github/prompts/{name}.prompt.md", as: command, once: true, own: true}
  - {path: .claude/settings.json}

import:
  # With no `applyTo` the CLI always sends a rule, and VS Code leaves it to the model or the user.
  activation: >-
    "always" if applyTo in ["**", "**/*"] else ("paths" if applyTo else ("model" if description else "manual"))
  restrictions: [tools]
  leaves: [.github/mcp.json, .github/hooks, .github/chatmodes]

names:
  tools:
    Read: read
    Write: edit
    Edit: edit
    Bash: execute
    Grep: search
    Glob: search
    WebFetch: web
    WebSearch: web
    Agent: agent
    TodoWrite: todo
  # The CLI's tools depend on the model and the system. The last names in each list are VS Code's.
  hook_tools:
    Read: [view, read_file]
    Write: [create, apply_patch, create_file]
    Edit: [edit, apply_patch, str_replace_editor, replace_string_in_file, multi_replace_string_in_file, insert_edit_into_file]
    Bash: [bash, powershell, run_in_terminal]
    Grep: [grep, rg, grep_search]
    Glob: [glob, file_search]
    WebFetch: [web_fetch, fetch_webpage]
    WebSearch: web_search
    Agent: [task, runSubagent]
    Skill: skill
  mcp_tool: "{server}/{tool}"
  hook_mcp_tool: "{server}-{tool}"
  models: {}

outputs:
  skill:
    limits: {name_characters: "A-Za-z0-9_.: -"}
  path-rule:
    path: .github/instructions/{name}.instructions.md
    index: null
    front_matter:
      set:
        applyTo: paths | expand_braces | join(",")
        description: description
  agent:
    path: .github/agents/{slug}.agent.md
    index: null
    listed: true
    front_matter:
      set: {name: name, description: summary, tools: tools}
      ignore: [color, model, disallowedTools]

# The same entries as Claude Code's, since the two share the file.
mcp:
  file: .mcp.json
  at: [mcpServers]
  expands_variables: true
  server:
    set: {type: type or (transport if url)}
    keep: ["*"]
  also_in:
    - {file: .vscode/mcp.json, at: [servers]}
  read:
    set:
      command: command | plain_variables("${env:NAME}")
      args: args | plain_variables("${env:NAME}")
      env: env | plain_variables("${env:NAME}")
      url: url | plain_variables("${env:NAME}")
      headers: headers | plain_variables("${env:NAME}")
    keep: [type]
  stays_if: disabled or envFile or cwd or "${input:" in json or "${workspaceFolder" in json or "${userHome" in json

hooks:
  file: .github/hooks/kfc.json
  at: [hooks]
  shape: flat
  types: [command]
  events:
    SessionStart: sessionStart
    UserPromptSubmit: userPromptSubmitted
    PreToolUse: preToolUse
    PermissionRequest: permissionRequest
    PostToolUse: postToolUse
    PostToolUseFailure: postToolUseFailure
    Notification: notification
    SubagentStart: subagentStart
    SubagentStop: subagentStop
    PreCompact: preCompact
    Stop: agentStop
    SessionEnd: sessionEnd
  matchers:
    anchored: true
    values: {Notification: {}, PreCompact: {}, SubagentStart: {}}
  only_at_git_root: true
  marker: COPILOT_PROJECT_DIR
  # In Claude Code's file it counts every patch as `Edit`, and never matches `mcp__`.
  own_copy_if: '"mcp" in matcher or ("Write" in matcher and "Edit" not in matcher)'
  hook:
    set:
      type: type
      matcher: matcher if matcher != "*"
      bash: command_line
      powershell: powershell_line
      timeoutSec: timeout
    ignore: [command, args, statusMessage]
  needs:
    - {file: .github/hooks/kfc.json, at: [version], value: 1}

portable:
  file: .github/kf/portable.json
  events:
    SessionStart: [context]
    UserPromptSubmit: [context]
    PreToolUse: [block, ask, rewrite, context]
    PostToolUse: [context]
    PostToolUseFailure: []
    Notification: []
    SubagentStart: [context]
    SubagentStop: [block]
    PreCompact: []
    Stop: [block]
    SessionEnd: []
  fields:
    hook_event_name: hookEventName
    session_id: sessionId
    transcript_path: transcriptPath
    agent_type: agentName
    tool_name: toolName
    tool_input: toolArgs
    tool_response: toolResult
  input:
    file_path: [path, filePath, replacements.filePath]
    content: file_text
    old_string: [old_str, oldString, replacements.oldString]
    new_string: [new_str, newString, replacements.newString, code]
    path: paths
    url: urls
    subagent_type: agent_type
    patch: input
  values: {new: startup}
  patch_tools: [apply_patch]
  # The CLI reads the keys at the top, and VS Code those under `hookSpecificOutput`.
  replies:
    deny:
      permissionDecision: deny
      permissionDecisionReason: "{text}"
      hookSpecificOutput: {hookEventName: "{event}", permissionDecision: deny, permissionDecisionReason: "{text}"}
    ask:
      permissionDecision: ask
      permissionDecisionReason: "{text}"
      hookSpecificOutput: {hookEventName: "{event}", permissionDecision: ask, permissionDecisionReason: "{text}"}
    rewrite:
      modifiedArgs: "{input}"
      hookSpecificOutput: {hookEventName: "{event}", updatedInput: "{input}"}
    block:
      decision: block
      reason: "{text}"
      hookSpecificOutput: {hookEventName: "{event}", decision: block, reason: "{text}"}
    context:
      additionalContext: "{text}"
      hookSpecificOutput: {hookEventName: "{event}", additionalContext: "{text}"}

runtime:
  index: .github/kf/index.json
  command: kfc hook {hook} --client copilot; exit 0
  hooks:
    route: UserPromptSubmit
    enter-mode: {event: PostToolUse, matcher: skill}
    stop: Stop
    edit-nudge: {event: PostToolUse, matcher: create|edit|apply_patch|bash|powershell}
    compliance: {event: PostToolUse, matcher: create|edit|apply_patch}
    precompact: PreCompact
    session-start: SessionStart

user:
  moves: {AGENTS.md: .copilot/copilot-instructions.md, .github: .copilot, .mcp.json: .copilot/mcp-config.json}
  relocation: {variable: COPILOT_HOME, replaces: [.copilot, .agents]}
  overlay:
    runtime:
      command: kfc hook {hook} --client copilot --index "$HOME/.copilot/kf/index.json"; exit 0
