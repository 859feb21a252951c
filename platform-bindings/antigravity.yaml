# Workflows are deprecated, and a skill is also a slash command, so commands stay skills.
format: 1
extends: agents-md
title: Google Antigravity
evidence: {status: read, source: "quotations of Antigravity's documentation, and others' notes on its CLI 1.1.25"}
can: [files, shell, skills, subagents, hooks, mcp]

client:
  trust:
    - step: Trust the folder when Antigravity asks; until then nothing under .agents/ is loaded.
    - step: On Windows, hooks are written for a POSIX shell, which the client does not use; use WSL.

reads:
  - {path: GEMINI.md, as: instructions}
  - {path: ".agent/rules/{slug}.md", as: always-rule, own: true}
  - {path: ".agent/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".agents/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".agent/skills/{slug}/SKILL.md", as: skill, once: true, own: true}

import:
  restrictions: [tools]

names:
  tools:
    Read: view_file
    Write: write_to_file
    Edit: [replace_file_content, multi_replace_file_content]
    Bash: run_command
    Grep: grep_search
    Glob: find_by_name
    WebFetch: read_url_content
    WebSearch: search_web
  hook_tools: {Agent: invoke_subagent}
  models: {inherit: inherit, haiku: flash, opus: pro}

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
    # Without a list, an agent has no tools. A name that the client does not know can make it hang.
    front_matter:
      set:
        name: name | slug
        description: summary
        model: model
        tools: >-
          tools if tools is defined else ["view_file", "write_to_file", "replace_file_content",
          "multi_replace_file_content", "run_command", "grep_search", "find_by_name", "read_url_content", "search_web"]
      ignore: [color, disallowedTools]

mcp:
  file: .agents/mcp_config.json
  at: [mcpServers]
  transports: [stdio, http, sse]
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
  matchers: {values: {}}
  hook:
    # A hook starts in .agents/.
    set:
      type: type
      # Before a tool, `{}` is a refusal, so where kfc has no objection it must say nothing.
      command: >-
        "cd .. && " ~ ("(" ~ command_line ~ ") | grep -vxF '{}'; exit 0"
        if event == "PreToolUse" and "kfc hook " in command_line else command_line) | project_dir("${PWD}")
      timeout: timeout
    ignore: [args, statusMessage]

portable:
  file: .agents/kf/portable.json
  events:
    SessionStart: []
    PreToolUse: [block, ask]
    PostToolUse: []
    Stop: [block]
  fields:
    session_id: conversationId
    transcript_path: transcriptPath
    tool_name: toolCall.name
    tool_input: toolCall.args
  input:
    command: CommandLine
    workdir: Cwd
    file_path: [TargetFile, AbsolutePath]
    content: CodeContent
    old_string: [TargetContent, ReplacementChunks.TargetContent]
    new_string: [ReplacementContent, ReplacementChunks.ReplacementContent]
    path: [SearchPath, SearchDirectory]
    pattern: [Query, Pattern]
    url: Url
  replies:
    deny: {decision: deny, reason: "{text}"}
    ask: {decision: force_ask, reason: "{text}"}
    block: {decision: continue, reason: "{text}"}
