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
  hook_tools: {Edit: [edit, apply_patch], NotebookEdit: notebook_edit, Agent: run_subagent}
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
  server:
    set: {transport: transport if url}
    keep: [command, args, env, url, headers]
    ignore: [type]
  read:
    set: {type: transport}
    keep: [command, args, env, url, headers]
  stays_if: disabled or disabledTools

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
  hook:
    set:
      type: type
      command: command_line | project_dir("${DEVIN_PROJECT_DIR}")
      timeout: timeout
    ignore: [args, statusMessage]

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
