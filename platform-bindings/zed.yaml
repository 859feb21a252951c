# Zed's own agent. It has no hooks or subagents, and takes permissions only from the user's settings.
format: 1
extends: agents-md
title: Zed
evidence: {status: read, source: "Zed's documentation and source"}
can: [files, shell, skills, mcp]
listing_budget: "51200"

client:
  hides_manual_skills: true
  trust:
    - step: Trust the worktree when Zed asks; until then its skills and servers are not loaded.

# The client loads only the first instruction file that it finds, and .rules comes before all others.
reads:
  - {path: AGENTS.md, as: instructions, unless: .rules}

import:
  editor_settings: true

outputs:
  instructions:
    path: .rules
  skill:
    limits: {name_characters: a-z0-9-}

mcp:
  file: .zed/settings.json
  at: [context_servers]
  transports: [stdio, http]
  server:
    set:
      command: command
      args: (args or []) if command
    keep: [env, url, headers]
    ignore: [type]
  read:
    keep: [command, args, env, url, headers]
  # One with `settings` comes from an extension, and a command that is a map is in an older form.
  stays_if: enabled is false or settings is defined or not (command is string or url)

# On Windows the client looks under AppData/Roaming/Zed instead.
user:
  moves: {.rules: .config/zed/AGENTS.md, .zed: .config/zed}
