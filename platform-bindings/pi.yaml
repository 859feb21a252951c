# The client has no permissions, rule files or subagents.
format: 1
extends: agents-md
title: Pi
evidence: {status: ran, source: Pi 1.11.0}
can: [files, shell, skills, commands, mcp]

client:
  program: pi
  launch: launch/pi.yaml
  hides_manual_skills: true
  trust:
    - step: Trust the project when Pi asks; until then it loads only the instructions, and runs no guard.
      recorded_in: .pi/agent/trust.json

reads:
  - {path: CLAUDE.md, as: instructions, unless: AGENTS.md}
  - {path: .pi/APPEND_SYSTEM.md, as: instructions, own: true}
  - {path: ".pi/skills/{name}/SKILL.md", as: skill, once: true, own: true}

import:
  leaves: [.pi/extensions, .pi/SYSTEM.md]

names:
  hook_tools: {Bash: [bash, powershell], Read: read, Write: write, Edit: edit, Grep: grep, Glob: find, LS: ls}
  underscores_in_mcp_names: true

outputs:
  # The client does not look in subfolders of prompts/.
  command:
    like: null
    path: .pi/prompts/{slug}.md
    front_matter:
      keep: [description, argument-hint]
      ignore: [model, disable-model-invocation]
    placeholders: {arguments: [$ARGUMENTS, $@], argument: $NUMBER}

mcp:
  file: .pi/mcp.json
  at: [mcpServers]
  transports: [stdio, http]
  expands_variables: true
  expands_only_in: [env, headers]
  server:
    keep: [command, args, env, cwd, url, headers, oauth]
    ignore: [type]
  read:
    keep: [command, args, env, url, headers]
  # A value that starts with `!` is a command for the client to run.
  stays_if: enabled is false or exposure == "hidden" or toolExposure or cwd or '"!' in json or not (command or url)

# Hooks are extensions here, so a user's command runs only if it is portable.
portable:
  file: .pi/kf/portable.json
  files: {.pi/extensions/kfc.js: templates/pi-extension.js.j2}
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, ask, rewrite]
    PostToolUse: [context]
    PostToolUseFailure: [context]
    PreCompact: []
    PostCompact: []
    Stop: [block]
    SessionEnd: []
  input: {file_path: [edits.path, path], old_string: edits.oldText, new_string: edits.newText}
  replies:
    deny: {refusal: "{text}"}
    block: {refusal: "{text}"}
    ask: {question: "{text}"}
    rewrite: {input: "{input}"}
    context: {context: "{text}"}

user:
  moves: {AGENTS.md: .pi/agent/AGENTS.md, .pi: .pi/agent}
  relocation: {variable: PI_CODING_AGENT_DIR, replaces: [.pi/agent, .agents]}
