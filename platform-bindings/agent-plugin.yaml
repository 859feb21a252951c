# A folder in the form of Agent Plugins 1.0, which holds only skills and servers.
format: 1
extends: agents-md
title: Agent Plugin
evidence: {status: ran, source: "Cline CLI 3.0.76, and the Agent Plugins 1.0.0 specification"}
output: targets/{target}
can: [files, shell, skills, mcp]
banner: null

files:
  plugin.json: templates/agent-plugin.json.j2

outputs:
  # A plugin has no always-on text, so a skill asks the model to read it.
  instructions:
    path: instructions.md
    companions:
      - beside: skills/instructions/SKILL.md
        when: "true"
        text: |
          ---
          name: instructions
          description: This plugin's standing instructions. Use at the start of every task, before any other skill.
          ---

          Read [the instructions](../../instructions.md) and follow them. Paths in them start from their own folder.
  path-rule: {path: "docs/rules/{name}.md"}
  model-rule: {path: "docs/rules/{name}.md"}
  skill:
    path: skills/{slug}/SKILL.md
    limits: {name_characters: a-z0-9-}
  agent: {path: "docs/roles/{name}.md"}
  doc: {path: "docs/{name}.md"}
  wiki:
    path: wiki/entries/{name}.md
    index: {file: wiki/INDEX.md}

mcp:
  file: mcp.json
  at: [mcpServers]
  transports: [stdio, http, sse]
  # Any other key makes the server invalid.
  server:
    set: {type: '"streamable-http" if transport == "http" else transport'}
    keep: [command, args, env, url, headers]
  own_variables: [PLUGIN_ROOT, PLUGIN_DATA]
  needs:
    - {file: mcp.json, at: [$schema], value: "https://agent-plugins.org/schemas/1.0.0/mcp.schema.json"}
