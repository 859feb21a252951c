format: 1
extends: agents-md
title: Codex
evidence: {status: ran, source: Codex CLI 0.177.3}
can: [files, shell, skills, subagents, hooks, runtime, mcp, permissions]

client:
  program: codex
  launch: launch/codex.yaml
  omits_descriptions: true
  hides_skills_with: {file: agents/openai.yaml, holds: "allow_implicit_invocation: false"}
  trust:
    - step: Trust the project when Codex asks; until then its servers, subagents and rules are ignored.
      recorded_in: .codex/config.toml
    - step: Approve the project's hooks in an interactive session; until then they are skipped without a word.

reads:
  - {path: ".agents/skills/{name}/SKILL.md", as: skill, own: true}
  - {path: ".codex/skills/{name}/SKILL.md", as: skill, own: true}

import:
  restrictions: [sandbox_mode, mcp_servers]
  leaves: [.codex/rules, .codex/prompts, AGENTS.override.md]

names:
  # It reads, searches and fetches through its shell, or with tools that hooks do not see.
  hook_tools: {Bash: Bash, Edit: Edit, Write: Write}
  underscores_in_mcp_names: true

outputs:
  instructions:
    limits: {total_bytes: 32768}
  skill:
    # `disable-model-invocation` has no effect here, and this does.
    companions:
      - beside: agents/openai.yaml
        when: disable_model_invocation or role == "manual-rule"
        text: "policy:\n  allow_implicit_invocation: false\n"
  agent:
    path: .codex/agents/{slug}.toml
    format: toml
    index: null
    front_matter:
      set: {name: name, description: summary, developer_instructions: body}

mcp:
  file: .codex/config.toml
  at: [mcp_servers]
  transports: [stdio, http]
  server:
    # `${NAME}` stays literal here, so a variable is passed on by its name.
    set:
      command: command
      args: args
      env: env | unforwarded or none
      env_vars: env | forwarded or none
      url: url
      bearer_token_env_var: headers.Authorization | bearer_variable
      http_headers: headers | literals or none
      env_http_headers: headers | variables or none
      oauth: '{"client_id": oauth.clientId} if oauth and oauth.clientId'
    ignore: [type]
  read:
    set:
      env: dict(env or {}, **(env_vars | as_variables)) or none
      oauth: '{"clientId": oauth.client_id} if oauth and oauth.client_id'
      headers: >-
        dict(http_headers or {}, **dict(env_http_headers | as_variables,
        **({"Authorization": "Bearer ${" ~ bearer_token_env_var ~ "}"} if bearer_token_env_var else {}))) or none
    keep: [command, args, url]
  stays_if: enabled is false or disabled_tools or enabled_tools or cwd

hooks:
  file: .codex/hooks.json
  at: [hooks]
  types: [command]
  events:
    SessionStart: SessionStart
    UserPromptSubmit: UserPromptSubmit
    PreToolUse: PreToolUse
    PostToolUse: PostToolUse
    PermissionRequest: PermissionRequest
    PreCompact: PreCompact
    PostCompact: PostCompact
    SubagentStart: SubagentStart
    SubagentStop: SubagentStop
    Stop: Stop
    SessionEnd: SessionEnd
  matchers:
    anchored: true
    values:
      SessionStart: {startup: startup, resume: resume, clear: clear, compact: compact}
      PreCompact: {}
      PostCompact: {}
      SubagentStart: {}
      SubagentStop: {}
  hook:
    # A hook runs in the session's folder, and no variable names the project's.
    set:
      type: type
      command: command_line | project_dir("$(git rev-parse --show-toplevel 2>/dev/null || pwd)" ~ subfolder)
      commandWindows: >-
        powershell_line | project_dir("$(git rev-parse --show-toplevel)" ~ subfolder | replace("'", "''"))
        if powershell_line != command_line
      timeout: timeout
    ignore: [args, statusMessage]

portable:
  file: .codex/kf/portable.json
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, rewrite, context]
    PostToolUse: [block, context]
    PreCompact: []
    PostCompact: []
    SubagentStart: [context]
    SubagentStop: [block]
    Stop: [block]
    SessionEnd: []
  patch_tools: [apply_patch]
  input: {patch: command}
  replies:
    # New arguments count only beside this decision, which does not skip the client's own approval.
    rewrite:
      hookSpecificOutput: {hookEventName: "{event}", permissionDecision: allow, updatedInput: "{input}"}

# Only commands can be ruled on. An `allow` here would also lift the sandbox, so none is written.
permissions:
  file: .codex/rules/kfc.rules
  template: templates/codex.rules.j2
  supports: tool == "Bash" and words and decision != "allow"
  gaps:
    - when: "true"
      misses: a command behind a variable or a program such as `env`, or in a line with a redirection

runtime:
  index: .codex/kf/index.json
  command: kfc hook {hook} --client codex; exit 0
  hooks:
    route: UserPromptSubmit
    # There is no tool for skills: the model reads one through the shell.
    enter-mode: {event: PostToolUse, matcher: Bash}
    stop: Stop
    edit-nudge: {event: PostToolUse, matcher: Edit|Write|Bash}
    compliance: {event: PostToolUse, matcher: Edit|Write}
    precompact: PreCompact
    session-start: SessionStart

user:
  moves: {AGENTS.md: .codex/AGENTS.md}
  relocation: {variable: CODEX_HOME, replaces: [.codex, .agents]}
  overlay:
    runtime:
      command: kfc hook {hook} --client codex --index "$HOME/.codex/kf/index.json"; exit 0
