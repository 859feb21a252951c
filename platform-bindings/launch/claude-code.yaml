arguments: [--print, --verbose, --output-format=stream-json, --, "{prompt}"]
unattended: ["--allowedTools=Bash,Read,Edit,Write"]
environment:
  ANTHROPIC_API_KEY: "{key}"
  ANTHROPIC_BASE_URL: "{url}"
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
  CLAUDE_CODE_TMPDIR: "{home}"
  DISABLE_AUTOUPDATER: "1"
calls:
  shell: {tool: Bash, input: {command: "{command}"}}
  read: {tool: Read, input: {file_path: "{path}"}}
  write: {tool: Write, input: {file_path: "{path}", content: decoy}}
command: {prompt: "/{name}"}
loads_nested_on_read: true
removes:
  [apiKeyHelper, awsAuthRefresh, awsCredentialExport, gcpAuthRefresh, otelHeadersHelper, headersHelper,
   enabledPlugins, extraKnownMarketplaces, env, sandbox]
