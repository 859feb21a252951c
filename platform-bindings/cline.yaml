# The client has no permissions, and takes servers only from the home folder.
format: 1
extends: agents-md
title: Cline
evidence: {status: ran, source: Cline CLI 3.0.76}
can: [files, shell, skills, commands, subagents]

client:
  program: cline
  launch: launch/cline.yaml
  omits_descriptions: true
  # Only the editor's extension reads it, and it does not stop a tool.
  ignore_file: .clineignore
  trust:
    - step: Use Cline's CLI where guards matter; its documentation says that the editor's extension loads no plugins.
    - step: Keep the project at the top of its repository; in a subfolder, Cline loads only its instructions.

reads:
  - {path: .clinerules, as: instructions, own: true}
  - {path: ".clinerules/{slug}.md", as: always-rule, own: true}
  - {path: ".cline/rules/{name}.md", as: always-rule, own: true}
  - {path: ".cline/workflows/{slug}.md", as: command, once: true, own: true}
  - {path: ".cline/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".clinerules/skills/{slug}/SKILL.md", as: skill, once: true, own: true}
  - {path: ".claude/skills/{slug}/SKILL.md", as: skill, once: true}

import:
  activation: '"paths" if paths else "always"'
  restrictions: [tools]
  leaves: [.clinerules/hooks, .cline/hooks, .cline/plugins]

names:
  # GPT models get `apply_patch` in place of `editor`.
  tools:
    Read: read_files
    Write: [editor, apply_patch]
    Edit: [editor, apply_patch]
    Bash: run_commands
    Grep: search_codebase
    Glob: search_codebase
    WebFetch: fetch_web_content
    Skill: skills
  hook_tools: {Agent: [spawn_agent, team_spawn_teammate, ux_verifier]}
  hook_mcp_tool: "{server}__{tool}"

# The client loads every rule at the start, whatever its `paths`, so a path rule stays a listed document.
outputs:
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
      set: {name: name, description: summary, tools: tools, maxIterations: maxTurns}
      ignore: [color, model, disallowedTools]

# A plugin, and not the executables in hooks/: one of those can refuse a tool only by ending the task.
portable:
  file: .cline/kf/portable.json
  files: {.cline/plugins/kfc.js: templates/cline-plugin.js.j2}
  only_at_git_root: true
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, rewrite, context]
    PostToolUse: [context]
    Stop: []
  input:
    command: commands
    file_path: [path, files]
    content: new_text
    old_string: old_text
    new_string: new_text
    pattern: queries
    url: requests.url
    prompt: task
    patch: input
  patch_tools: [apply_patch]
  replies:
    deny: {refusal: "{text}"}
    block: {refusal: "{text}"}
    rewrite: {input: "{input}"}
    context: {context: "{text}"}

user:
  moves: {AGENTS.md: .cline/rules/AGENTS.md, .clinerules/workflows: .cline/workflows}
  relocation: {variable: CLINE_DIR, replaces: [.cline, .agents]}
  overlay:
    client: {ignore_file: null}
    mcp:
      file: .cline/data/settings/cline_mcp_settings.json
      at: [mcpServers]
      transports: [stdio, http, sse]
      server:
        set: {type: '"streamableHttp" if transport == "http" else transport'}
        keep: [command, args, env, cwd, url, headers]
