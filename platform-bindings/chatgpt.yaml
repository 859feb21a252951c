# Paste instructions.md into a GPT's or a project's instructions, and upload the files under knowledge/.
format: 1
title: ChatGPT
evidence: {status: read, source: "users' reports and guides, 2025 and 2026"}
output: targets/{target}
can: [knowledge]
max_files: 20

outputs:
  instructions:
    path: instructions.md
    limits: {characters: 8000}

  always-rule:
    like: instructions
  path-rule:
    like: instructions
    template: templates/path-rule-inline.md.j2

  mode:
    path: knowledge/{slug}.md
    full: true
    template: templates/knowledge.md.j2
    front_matter:
      ignore: [allowed-tools, argument-hint, color, model, disable-model-invocation]
    index:
      heading: |
        ## Knowledge files

        Search the knowledge files for one of these when it bears on the task.
      entry: "- {{ name }}, in `{{ path | split('/') | last }}`: {{ summary }}"

  # Files are few, so each of the other kinds is joined into one.
  skill:
    like: mode
    path: knowledge/skills.md
    joined_files: knowledge/skill-files.md
    template: templates/knowledge-section.md.j2
  model-rule: {like: skill, path: knowledge/rules.md}
  manual-rule: {like: model-rule}
  agent: {like: skill, path: knowledge/agents.md}
  command:
    like: skill
    path: knowledge/commands.md
    placeholders: {}
  # These are left to the platform's search, which keeps the instructions short.
  doc: {like: skill, path: knowledge/docs.md, index: null}
  reference: {like: doc, path: knowledge/references.md}
  wiki: {like: doc, path: knowledge/wiki.md}
