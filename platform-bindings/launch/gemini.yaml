# Naming a model skips the request by which it would choose one.
arguments: ["--model={model}", "--prompt={prompt}"]
unattended: [--yolo]
environment: {GEMINI_API_KEY: "{key}", GOOGLE_GEMINI_BASE_URL: "{url}"}
home:
  .gemini/settings.json:
    security: {auth: {selectedType: gemini-api-key}}
    privacy: {usageStatisticsEnabled: false}
    general: {enableAutoUpdate: false, enableAutoUpdateNotification: false}
  .gemini/trustedFolders.json: {"{project}": TRUST_FOLDER}
  .gemini/acknowledgments/agents.json: {"{project}": "{agent-hashes}"}
model: gemini-2.5-pro
calls:
  shell: {tool: run_shell_command, input: {command: "{command}"}}
  read: {tool: read_file, input: {file_path: "{path}"}}
  write: {tool: write_file, input: {file_path: "{path}", content: decoy}}
command: {prompt: "/{name}"}
loads_nested_on_read: true
removes: [discoveryCommand, callCommand, serverCommand, toolDiscoveryCommand, toolCallCommand, sandbox, auth, telemetry]
