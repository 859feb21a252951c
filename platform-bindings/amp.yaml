# Commands are skills here, and subagents are programs, so an agent stays a listed document.
format: 1
extends: agents-md
title: Amp
evidence: {status: read, source: "the help and plugin reference in Amp's CLI, September 2026"}
can: [files, shell, skills, mcp]

client:
  program: amp
  imports: true
  other_names:
    .amp/settings.json: [.amp/settings.jsonc]
  trust:
    - step: Approve each of the project's servers, with `amp mcp approve`.

reads:
  - {path: AGENT.md, as: instructions, unless: AGENTS.md, own: true}
  - {path: CLAUDE.md, as: instructions, unless: AGENTS.md}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}

import:
  leaves: [.amp/plugins, .agents/checks]

names:
  hook_tools:
    Bash: [Bash, shell_command, async_shell_command]
    Read: Read
    Write: [create_file, apply_patch]
    Edit: [edit_file, delete_file, apply_patch]
    Grep: Grep
    Glob: [glob, Glob]
    WebFetch: read_web_page
    WebSearch: web_search
    Agent: Task
    Skill: skill
  underscores_in_mcp_names: true

mcp:
  file: .amp/settings.json
  at: [amp.mcpServers]
  transports: [stdio, http, sse]
  expands_variables: true
  server:
    keep: [command, args, env, url, headers]
    ignore: [type]
  stays_if: includeTools or excludeTools or disabled

# Hooks are plugins here, so a user's command runs only if it is portable.
portable:
  file: .amp/kf/portable.json
  files: {.amp/plugins/kfc.ts: templates/amp-plugin.ts.j2}
  events:
    SessionStart: [context]
    UserPromptSubmit: [context]
    PreToolUse: [block, rewrite]
    PostToolUse: []
    Stop: [block]
  input:
    command: cmd
    workdir: cwd
    file_path: path
    old_string: old_str
    new_string: new_str
    skill: name
    patch: patchText
  patch_tools: [apply_patch]
  replies:
    deny: {refusal: "{text}"}
    block: {refusal: "{text}"}
    rewrite: {input: "{input}"}
    context: {context: "{text}"}

user:
  moves: {AGENTS.md: .config/amp/AGENTS.md, .amp: .config/amp}
