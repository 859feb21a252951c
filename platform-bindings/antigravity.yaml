# Workflows are deprecated, and a skill is also a slash command, so commands stay skills.
format: 1
extends: agents-md
title: Google Antigravity
evidence: {status: read, source: "quotations of Antigravity's documentation, and others' notes on its CLI 1.1.25"}
can: [files, shell, skills, subagents, hooks, mcp]

client:
  trust:
    - step: Trust the folder when Antigravity asks; until then nothing under .agents/ is loaded.

reads:
  - {path: GEMINI.md, as: instructions}
  - {path: ".agent/rules/{slug}.md", as: always-rule, own: true}
  - {path: ".agent/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".agents/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".agent/skills/{slug}/SKILL.md", as: skill, once: true, own: true}

import:
  restrictions: [tools]

names:
  hook_tools:
    Read: view_file
    Write: write_to_file
    Edit: [replace_file_content, multi_replace_file_content]
    Bash: run_command
    Grep: grep_search
    Glob: find_by_name
    WebFetch: read_url_content
    WebSearch: search_web

outputs:
  instructions:
    limits: {total_bytes: 24000}
  always-rule:
    like: null
    path: .agents/rules/{slug}.md
    front_matter:
      set: {trigger: '"always_on"'}
    limits: {characters: 12000}
  path-rule:
    like: always-rule
    path: .agents/rules/{slug}.md
    index: null
    front_matter:
      set:
        trigger: '"glob"'
        globs: paths | expand_braces | join(",")
  model-rule:
    like: always-rule
    path: .agents/rules/{slug}.md
    listed: true
    front_matter:
      set: {trigger: '"model_decision"', description: summary}
  manual-rule:
    like: always-rule
    front_matter:
      set: {trigger: '"manual"'}

  agent:
    path: .agents/agents/{slug}.md
    index: null
    listed: true
    front_matter:
      set: {name: name | slug, description: summary}

mcp:
  file: .agents/mcp_config.json
  at: [mcpServers]
  server:
    set: {serverUrl: url}
    keep: [command, args, env, cwd, headers]
    ignore: [type]
  read:
    set: {url: serverUrl}
    keep: [command, args, env, headers]
  stays_if: disabled or disabledTools or cwd

hooks:
  file: .agents/hooks.json
  # The first key is a name for a set of hooks.
  at: [kfc]
  types: [command]
  # Not UserPromptSubmit: the client's PreInvocation fires before every request, and is not given the prompt.
  events:
    SessionStart: SessionStart
    PreToolUse: PreToolUse
    PostToolUse: PostToolUse
    Stop: Stop
  flat_events: [SessionStart, Stop]
  hook:
    # A hook starts in .agents/.
    set:
      type: type
      command: '"cd .. && " ~ command_line | project_dir("${PWD}")'
      timeout: timeout
    ignore: [args, statusMessage]
