# Hooks need an approval of their own, besides the project's.
arguments: [exec, --skip-git-repo-check, --dangerously-bypass-hook-trust, "--model={model}", --, "{prompt}"]
unattended: [--dangerously-bypass-approvals-and-sandbox]
environment: {MOCK_API_KEY: "{key}"}
home:
  .codex/config.toml:
    model_provider: mock
    check_for_update_on_startup: false
    analytics: {enabled: false}
    # It would otherwise try to sync a marketplace.
    features: {plugins: false}
    model_providers:
      mock: {name: mock, base_url: "{url}/v1", env_key: MOCK_API_KEY, wire_api: responses}
    projects: {"{project}": {trust_level: trusted}}
model: mock-model
calls:
  shell: {tool: exec_command, input: {cmd: "{command}"}}
  read: {tool: exec_command, input: {cmd: "cat '{path}'"}}
  write:
    tool: exec_command
    input: {cmd: "apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n+decoy\n*** End Patch\nEND"}
command: {prompt: "${name}"}
removes: [notify, model_provider, model_providers, profile, shell_environment_policy]
