# Upload plugin.zip. It was loaded in Claude Code, whose format it has; Cowork itself was not run.
format: 1
extends: claude-plugin
title: Cowork
evidence: {status: read, source: "Claude's Help Center, and Claude Code 2.1.358 for the format"}
can: [files, skills, commands, subagents, hooks, mcp]
archive: plugin.zip
refuses: [bin]
client: null
# Its sessions run where kfc is not installed.
runtime: null
# These two are about code and coding agents' set-ups.
modules: ["!kf-debugger", "!kf-calibrator"]
outputs:
  # Its documentation says that hooks run, but users report that they do not, so a skill leads here too.
  instructions:
    companions:
      - beside: skills/instructions/SKILL.md
        when: "true"
        text: |
          ---
          name: instructions
          description: This plugin's standing instructions. Use at the start of every task, unless you were given them.
          ---

          Read [the instructions](../../instructions.md) and follow them. In them, CLAUDE_PLUGIN_ROOT is their own folder.
  path-rule: {companions: []}
files:
  .claude-plugin/marketplace.json: null
