# Its default mode has fewer tools, and goes on until the model calls one to say that it is done.
# A prompt with no space in it would be taken for a command.
arguments: [--act, --, "{prompt} "]
# It would otherwise give up after three refused calls in a row.
unattended: [--retries=99]
environment:
  # It would otherwise start a daemon to hold the session.
  CLINE_SESSION_BACKEND_MODE: local
  CLINE_NO_AUTO_UPDATE: "1"
  # A busy machine can miss the usual four seconds.
  CLINE_PLUGIN_IMPORT_TIMEOUT_MS: "60000"
home:
  .cline/data/settings/providers.json:
    version: 1
    lastUsedProvider: openai-compatible
    providers:
      openai-compatible:
        settings: {provider: openai-compatible, baseUrl: "{url}/v1", apiKey: "{key}", model: "{model}"}
        updatedAt: "2026-01-01T00:00:00Z"
  .cline/data/settings/global-settings.json: {telemetryOptOut: true}
model: mock-model
calls:
  shell: {tool: run_commands, input: {commands: ["{command}"]}}
  read: {tool: read_files, input: {files: [{path: "{path}"}]}}
  write: {tool: editor, input: {path: "{path}", new_text: decoy}}
command: {prompt: "/{name}"}
