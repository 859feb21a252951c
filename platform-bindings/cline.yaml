# Hooks are executables named after their events, and servers are set only for a whole user, so neither is written.
format: 1
extends: agents-md
title: Cline
evidence: {status: read, source: "Cline's repository, August 2026, and rulesync's source for subagents"}
can: [files, shell, skills, commands, subagents]

reads:
  - {path: .clinerules, as: instructions, own: true}
  - {path: .cursorrules, as: instructions}
  - {path: .windsurfrules, as: instructions}
  - {path: ".cline/rules/{name}.md", as: always-rule, own: true}
  - {path: ".cline/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".clinerules/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}

import:
  activation: '"paths" if paths else "always"'
  restrictions: [tools]
  leaves: [.clinerules/hooks]

outputs:
  path-rule:
    path: .clinerules/{slug}.md
    index: null
    front_matter: {keep: [paths]}
  command:
    like: null
    path: .clinerules/workflows/{slug}.md
    front_matter:
      ignore: [argument-hint, model, disable-model-invocation]
  # Front matter and then the prompt, despite the extension.
  agent:
    path: .cline/agents/{slug}.yaml
    index: null
    listed: true
    front_matter:
      set: {name: name, description: summary}
