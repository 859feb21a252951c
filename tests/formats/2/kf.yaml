format: 1
requires: "0.1.1"
name: shop
targets: [claude-code, codex]
sources: [AGENTS.md, .agents/skills]
runtime: {guards: true}
permissions: {deny: [Bash(git push *)]}
packs:
  - git: https://github.com/acme/kit
    rev: HEAD
    skills:
      - skills/pdf
