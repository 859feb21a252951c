arguments: ["--prompt={prompt}"]
unattended: [--allow-all-tools]
environment:
  COPILOT_OFFLINE: "true"
  COPILOT_AUTO_UPDATE: "false"
  COPILOT_PROVIDER_BASE_URL: "{url}/v1"
  COPILOT_PROVIDER_API_KEY: "{key}"
  COPILOT_MODEL: "{model}"
home:
  .copilot/config.json: {trustedFolders: ["{project}"]}
model: mock-model
calls:
  shell: {tool: bash, input: {command: "{command}", description: Runs it.}}
  read: {tool: view, input: {path: "{path}"}}
  write: {tool: create, input: {path: "{path}", file_text: decoy}}
removes: [lspServers]
