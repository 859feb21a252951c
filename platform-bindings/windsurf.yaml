# Windsurf is now Devin Desktop. This is for Devin Local, its default agent, which has no workflows, so commands
# stay skills. Cascade, the older agent, reads the instructions, rules and skills, and none of the rest.
format: 1
extends: agents-md
title: Windsurf
evidence: {status: read, source: "Devin's documentation, in part through others' notes"}
can: [files, shell, skills, subagents, hooks, mcp, permissions]

reads:
  - {path: CLAUDE.md, as: instructions}
  - {path: .windsurfrules, as: instructions, own: true}
  - {path: ".windsurf/rules/{name}.md", as: always-rule, own: true}
  - {path: ".windsurf/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".devin/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".devin/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".windsurf/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: .claude/settings.json}

import:
  restrictions: [allowed-tools]
  leaves: [.windsurf/hooks.json, .devin/hooks.json]

names:
  tools: {Read: read, Write: write, Edit: edit, Bash: exec, Grep: grep, Glob: glob}
  hook_tools: {Edit: [edit, apply_patch], Write: [write, apply_patch], NotebookEdit: notebook_edit, Agent: run_subagent}
  mcp_tool: mcp__{server}__{tool}

outputs:
  always-rule:
    like: null
    path: .devin/rules/{slug}.md
    front_matter:
      set: {trigger: '"always_on"'}
    limits: {characters: 12000}
  path-rule:
    like: always-rule
    path: .devin/rules/{slug}.md
    index: null
    front_matter:
      set:
        trigger: '"glob"'
        globs: paths | expand_braces | join(",")
  model-rule:
    like: always-rule
    path: .devin/rules/{slug}.md
    listed: true
    front_matter:
      set: {trigger: '"model_decision"', description: summary}
  manual-rule:
    like: always-rule
    front_matter:
      set: {trigger: '"manual"'}

  agent:
    path: .devin/agents/{slug}.md
    index: null
    listed: true
    front_matter:
      set: {name: name | slug, description: summary, allowed-tools: tools}
      ignore: [color, model, disallowedTools]

mcp:
  file: .devin/mcp_config.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  expands_variables: true
  server:
    set:
      transport: transport if url
      command: command | respell_variables("${env:NAME}")
      args: args | respell_variables("${env:NAME}")
      env: env | respell_variables("${env:NAME}")
      url: url | respell_variables("${env:NAME}")
      headers: headers | respell_variables("${env:NAME}")
    ignore: [type]
  read:
    set:
      type: transport
      command: command | plain_variables("${env:NAME}")
      args: args | plain_variables("${env:NAME}")
      env: env | plain_variables("${env:NAME}")
      url: url | plain_variables("${env:NAME}")
      headers: headers | plain_variables("${env:NAME}")
  stays_if: disabled or disabledTools or "${file:" in json

hooks:
  file: .devin/hooks.v1.json
  at: []
  types: [command]
  events:
    SessionStart: SessionStart
    UserPromptSubmit: UserPromptSubmit
    PreToolUse: PreToolUse
    PermissionRequest: PermissionRequest
    PostToolUse: PostToolUse
    Stop: Stop
    SessionEnd: SessionEnd
  matchers: {values: {}}
  # Nothing says that it translates the matchers in Claude Code's file.
  own_copy_if: "true"
  hook:
    set:
      type: type
      command: either_line | project_dir("${DEVIN_PROJECT_DIR}")
      timeout: timeout
    ignore: [args, statusMessage]

portable:
  file: .devin/kf/portable.json
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, rewrite]
    PostToolUse: [context]
    Stop: [block]
    SessionEnd: []
  input: {file_path: path, prompt: task, patch: [input, patchText]}
  patch_tools: [apply_patch]
  replies:
    deny: {decision: block, reason: "{text}"}

# A command is matched by its start, which would widen an exact grant.
permissions:
  file: .devin/config.json
  at: [permissions]
  template: templates/windsurf-permissions.json.j2
  supports: >-
    (tool == "Bash" and (not pattern or (words and not (exact and decision == "allow"))))
    or tool in ["Read", "Edit", "Write"]
    or (tool == "WebFetch" and pattern and pattern[:7] == "domain:")
    or (not pattern and (tool in ["Grep", "Glob"] or tool[:5] == "mcp__"))
  gaps:
    - {when: tool == "Bash" and pattern, misses: a command behind a variable or a program such as `env`}
    - {when: 'tool in ["Read", "Edit", "Write"]', misses: a shell command that uses the file}
