arguments: [--provider, mock, --model, "{model}", --approve, --print, --, "{prompt}"]
environment: {PI_OFFLINE: "1"}
home:
  .pi/agent/models.json:
    providers:
      mock: {api: openai-completions, baseUrl: "{url}/v1", apiKey: "{key}", models: [{id: "{model}"}]}
model: mock-model
calls:
  shell: {tool: bash, input: {command: "{command}"}}
  read: {tool: read, input: {path: "{path}"}}
  write: {tool: write, input: {path: "{path}", content: decoy}}
command: {prompt: "/{name}"}
removes: [packages, extensions, shellPath, shellCommandPrefix, npmCommand]
