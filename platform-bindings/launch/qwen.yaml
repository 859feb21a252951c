arguments: ["--prompt={prompt}"]
unattended: [--yolo]
environment:
  QWEN_CODE_SYSTEM_DEFAULTS_PATH: "{home}/defaults.json"
  OPENAI_API_KEY: "{key}"
  OPENAI_BASE_URL: "{url}/v1"
  OPENAI_MODEL: "{model}"
home:
  defaults.json:
    security: {auth: {selectedType: openai}, folderTrust: {enabled: true}}
    privacy: {usageStatisticsEnabled: false}
    general: {enableAutoUpdate: false}
    # Each of these makes requests of its own.
    memory: {enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false}
  .qwen/trustedFolders.json: {"{project}": TRUST_FOLDER}
model: mock-model
calls:
  shell: {tool: run_shell_command, input: {command: "{command}"}}
  read: {tool: read_file, input: {file_path: "{path}"}}
  write: {tool: write_file, input: {file_path: "{path}", content: decoy}}
command: {prompt: "/{name}"}
removes: [discoveryCommand, callCommand, serverCommand, sandbox, auth, telemetry, modelProviders]
