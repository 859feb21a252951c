format: 1
extends: agents-md
title: Gemini CLI
aliases: [gemini-cli]
evidence: {status: ran, source: Gemini CLI 0.72.0}
can: [files, shell, skills, commands, subagents, hooks, runtime, mcp, permissions]

client:
  program: gemini
  launch: launch/gemini.yaml
  imports: true
  garbles_failed_imports: true
  names_instructions:
    - {file: .gemini/settings.json, at: [context, fileName]}
    - {file: .gemini/settings.json, at: [contextFileName]}
  trust:
    - step: Trust the folder when Gemini asks; until then it does not run headless.
      recorded_in: .gemini/trustedFolders.json
    - step: Accept each subagent when Gemini asks, and again after it changes.

reads:
  - {path: ".gemini/skills/{slug}/SKILL.md", as: skill, once: true, own: true}

import:
  restrictions: [tools]
  servers_off: [{file: .gemini/settings.json, at: [mcp, excluded]}]

names:
  tools:
    Read: read_file
    Write: write_file
    Edit: replace
    Bash: run_shell_command
    Grep: grep_search
    Glob: glob
    WebFetch: web_fetch
    WebSearch: google_web_search
    TodoWrite: write_todos
    Skill: activate_skill
  hook_tools: {Read: [read_file, read_many_files], Agent: invoke_agent, Task: invoke_agent}
  mcp_tool: mcp_{server}_{tool}
  models: {}

outputs:
  instructions:
    path: GEMINI.md
  command:
    like: null
    path: .gemini/commands/{name}.toml
    format: toml
    front_matter:
      set: {description: summary, prompt: body}
      ignore: [argument-hint, model, disable-model-invocation]
    placeholders: {arguments: "{{args}}", command: "!{COMMAND}", file: "@{PATH}"}
  agent:
    path: .gemini/agents/{slug}.md
    index: null
    listed: true
    limits: {name_characters: a-z0-9_-}
    # Any other key, or a tool that it does not know, makes the client reject the agent.
    front_matter:
      set:
        name: name | lower | replace(" ", "-")
        description: summary
        tools: tools + ["mcp_*"] if keeps_servers else tools
        max_turns: maxTurns
      ignore: [color, model, disallowedTools]

mcp:
  file: .gemini/settings.json
  at: [mcpServers]
  expands_variables: true
  server:
    set: {type: transport if url}
    keep: [command, args, env, cwd, url, headers]
  read:
    set: {type: type or ("sse" if url and not httpUrl), url: httpUrl or url}
    keep: [command, args, env, headers]
  stays_if: excludeTools or includeTools or cwd

hooks:
  file: .gemini/settings.json
  at: [hooks]
  types: [command]
  # Not PreCompact: the client's PreCompress fires before every request.
  events:
    SessionStart: SessionStart
    UserPromptSubmit: BeforeAgent
    PreToolUse: BeforeTool
    PostToolUse: AfterTool
    Stop: AfterAgent
    Notification: Notification
    SessionEnd: SessionEnd
  matchers:
    values: {SessionStart: {startup: startup, resume: resume, clear: clear}}
    one_value_each: true
  hook:
    set:
      type: type
      # Without the braces, the client puts the folder in with quotes of its own, inside the user's.
      command: either_line | project_dir("${GEMINI_PROJECT_DIR}")
      timeout: timeout * 1000 if timeout
    ignore: [args, statusMessage]

portable:
  file: .gemini/kf/portable.json
  events:
    SessionStart: [context]
    UserPromptSubmit: [block, context]
    PreToolUse: [block, ask, rewrite]
    PostToolUse: [block, context]
    Stop: [block]
    Notification: []
    SessionEnd: []
  fields: {last_assistant_message: prompt_response}
  input:
    file_path: include
    path: dir_path
    workdir: dir_path
    url: prompt
    subagent_type: agent_name
    skill: name
  replies:
    deny: {decision: deny, reason: "{text}"}
    ask: {decision: ask, reason: "{text}", systemMessage: "{text}"}
    rewrite: {hookSpecificOutput: {hookEventName: "{event}", tool_input: "{input}"}}

permissions:
  file: .gemini/policies/kfc.toml
  template: templates/gemini-policies.toml.j2
  # A path is matched wherever it occurs, which is safe for a restriction but not for a grant.
  supports: >-
    tools and (not pattern
    or (tool == "Bash" and words and not (exact and decision == "allow"))
    or (tool in ["Read", "Edit", "Write"] and decision != "allow" and not outside))
  gaps:
    - {when: tool == "Bash" and pattern, misses: a command behind a variable or a program such as `env`}
    - {when: 'tool in ["Read", "Edit", "Write"] and pattern', misses: a shell command or a search that uses the file}
  needs:
    # A project's policies load only from here, and the user's own would be dropped without the second.
    - {file: .gemini/settings.json, at: [policyPaths], value: [.gemini/policies, ~/.gemini/policies]}

runtime:
  index: .gemini/kf/index.json
  command: kfc hook {hook} --client gemini; exit 0
  hooks:
    route: UserPromptSubmit
    enter-mode: {event: PostToolUse, matcher: activate_skill}
    stop: Stop
    edit-nudge: {event: PostToolUse, matcher: write_file|replace|run_shell_command}
    compliance: {event: PostToolUse, matcher: write_file|replace}
    session-start: SessionStart

user:
  moves: {GEMINI.md: .gemini/GEMINI.md}
  relocation: {variable: GEMINI_CLI_HOME, replaces: [.]}
  overlay:
    permissions: {needs: []}
    runtime:
      command: kfc hook {hook} --client gemini --index "$HOME/.gemini/kf/index.json"; exit 0
