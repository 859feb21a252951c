# Hooks and the list of allowed actions load only from the home folder, and that list cannot deny, so neither is written.
format: 1
extends: agents-md
title: Junie
evidence: {status: read, source: "a copy of Junie's documentation, and quotations of later pages"}
can: [files, shell, skills, commands, subagents, mcp]

client:
  program: junie
  trust:
    - step: Trust the project when Junie asks; until then the skills under .agents/ are not loaded.

# The first of these that exists hides the rest.
reads:
  - {path: AGENTS.md, as: instructions, unless: .junie/AGENTS.md}
  - {path: .junie/guidelines.md, as: instructions, unless: .junie/AGENTS.md, own: true}
  - {path: ".junie/skills/{slug}/SKILL.md", as: skill, once: true, own: true}

import:
  restrictions: [tools, disallowedTools]
  leaves: [.junie/guidelines, .junie/rules, .junie/playbook.md, .junie/config.json, .aiignore]

names:
  tools:
    Read: Read
    Write: Write
    Edit: Edit
    Bash: Bash
    Grep: Grep
    Glob: Glob
    WebSearch: WebSearch
    AskUserQuestion: AskUserQuestion

outputs:
  instructions:
    path: .junie/AGENTS.md
  command:
    like: null
    path: .junie/commands/{slug}.md
    front_matter:
      set: {description: summary, allowPromptArgument: "true"}
      ignore: [argument-hint, model, disable-model-invocation]
    placeholders: {arguments: $prompt}
  agent:
    path: .junie/agents/{slug}.md
    index: null
    listed: true
    limits: {name_characters: a-z0-9-}
    # An empty list would mean every tool.
    front_matter:
      set:
        name: name | slug
        description: summary
        tools: tools if lists_tools and tools
        disallowedTools: denied_tools if not (lists_tools and tools)
      keep: [maxTurns, skills]
      ignore: [color, model]

mcp:
  file: .junie/mcp/mcp.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  server:
    keep: [command, args, env, url, headers]
    ignore: [type]
  stays_if: enabled is false or disabled

user:
  moves: {}
  relocation: {variable: JUNIE_HOME, replaces: [.junie, .agents]}
