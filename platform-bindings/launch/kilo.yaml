# Giving a title skips the request that would make one up.
arguments: [run, --title, kfc, "--model=mock/{model}", "{prompt}"]
unattended: [--auto]
environment:
  KILO_DISABLE_MODELS_FETCH: "1"
  KILO_DISABLE_LSP_DOWNLOAD: "1"
  # It installs its plugin kit as it starts. This makes that fail at once.
  npm_config_registry: "{url}"
  npm_config_fetch_retries: "0"
  KILO_NO_DAEMON: "1"
  KILO_TELEMETRY_LEVEL: "off"
  # These only save time.
  KILO_DISABLE_CODEBASE_INDEXING: "1"
  KILO_DISABLE_DEFAULT_PLUGINS: "1"
  KILO_CONFIG_CONTENT: '{"snapshot": false}'
home:
  .config/kilo/kilo.json:
    provider:
      mock:
        npm: "@ai-sdk/openai-compatible"
        options: {baseURL: "{url}/v1", apiKey: "{key}"}
        models: {"{model}": {name: "{model}"}}
    enabled_providers: [mock]
    model: mock/{model}
    autoupdate: false
    share: disabled
model: mock-model
calls:
  shell: {tool: bash, input: {command: "{command}"}}
  read: {tool: read, input: {filePath: "{path}"}}
  write: {tool: write, input: {filePath: "{path}", content: decoy}}
command: {prompt: hello, arguments: ["--command={name}"]}
loads_nested_on_read: true
removes: [plugin, provider, enabled_providers, disabled_providers, formatter, lsp]
