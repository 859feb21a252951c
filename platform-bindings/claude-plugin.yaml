# A folder that is both a plugin and a marketplace of that one plugin.
format: 1
extends: claude-code
title: Claude Code plugin
aliases: [plugin-bundle]
output: targets/{target}
can: [files, shell, skills, commands, subagents, hooks, runtime, mcp]
path_prefix: ${CLAUDE_PLUGIN_ROOT}/
banner: null
reads: []
user: null
permissions: null

files:
  .claude-plugin/plugin.json: templates/plugin.json.j2
  .claude-plugin/marketplace.json: templates/marketplace.json.j2

# A plugin has no always-on file, so a hook prints one, with the plugin's real folder filled in.
with_instructions:
  - file: hooks/hooks.json
    at: [hooks, SessionStart]
    value:
      - hooks:
          - type: command
            command: >-
              printf 'Below, the variable CLAUDE_PLUGIN_ROOT is %s, and links start from there.\n\n' "${CLAUDE_PLUGIN_ROOT}";
              cat "${CLAUDE_PLUGIN_ROOT}/instructions.md"

outputs:
  instructions:
    path: instructions.md
    limits: {characters: 9700}
  always-rule: {like: instructions, path: instructions.md, front_matter: null}
  path-rule:
    path: docs/rules/{name}.md
    limits: null
    index:
      heading: |
        ## Rules for some files

        Before you work on a file that matches, read its rule.
      entry: "- `{{ paths | join('`, `') }}`: `{{ path }}`"
  model-rule: {path: "docs/rules/{name}.md"}
  skill: {path: "skills/{slug}/SKILL.md"}
  agent:
    path: agents/{slug}.md
    front_matter: {reject: [hooks, permissionMode]}
  # Only commands at the top of the folder are known to load.
  command: {path: "commands/{slug}.md"}
  doc: {path: "docs/{name}.md"}
  wiki:
    path: wiki/entries/{name}.md
    index:
      file: wiki/INDEX.md
      entry: "- `{{ path | replace('${CLAUDE_PLUGIN_ROOT}/wiki/', '') }}`: {{ title }}{% if created %} ({{ created }}){% endif %}"

hooks:
  file: hooks/hooks.json

runtime:
  index: kf/index.json
  command: kfc hook {hook} --index "${CLAUDE_PLUGIN_ROOT}/kf/index.json"; exit 0
