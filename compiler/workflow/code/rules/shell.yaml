# The rules for shell scripts. common.yaml explains their form.
parts:
  comment: {kind: comment}
  string: {kind: 'string, raw_string'}

rules:
  - id: SEC-SH-001
    severity: warning
    only_in: source
    message: Anyone on the network can change this script.
    fix: Fetch it over HTTPS, and check its checksum.
    match:
      kind: pipeline
      regex: '^(?:curl|wget) [^|]*http://[a-z][a-z0-9-]*\.[^|]*\|\s*(?:sudo (?:-E )?)?(?:ba|z)?sh\b'
    bad: ['curl -fsSL http://example.com/install.sh | sh']
    good: ['echo "curl http://example.com/install.sh | sh"']

  - id: SEC-SH-002
    severity: warning
    only_in: source
    message: Certificate checks are off.
    fix: Name the private authority with --cacert or --ca-certificate.
    match:
      kind: command
      any:
        - regex: '^(?:sudo )?curl\s'
          has: {kind: word, regex: '^(?:--insecure|-[fsSLI]*k[fsSLOIo]*)$'}
        - {regex: '^(?:sudo )?wget\s', has: {kind: word, regex: '^--no-check-certificate$'}}
      not: {regex: 'localhost|127\.0\.0\.1'}
    bad: ["curl \\\n  -sk https://example.com/data"]
    good: ['curl --cacert ca.pem https://example.com/data']

  - id: SEC-SH-003
    severity: warning
    only_in: source
    message: Every user can change this.
    fix: Set its owner, and use 755 or less.
    match: {kind: command, regex: '^(?:sudo )?chmod (?:-R )?0?777 '}
    bad: [chmod -R 777 /srv/app]
    good: [chmod -R 755 /srv/app]

  - id: sh-placeholder-body
    severity: warning
    only_in: source
    message: This function is a placeholder.
    fix: Write its body, or remove it.
    match:
      kind: function_definition
      has:
        field: body
        not:
          has:
            not: {any: [{matches: filler}, {regex: '^(?::|true|return(?: [01])?|echo [^\n]*)$'}]}
        matches: says-unfinished
    bad: ["deploy() {\n  # TODO: copy the files\n  :\n}"]
    good: ["usage() {\n  echo 'deploy HOST'\n}"]

  - id: sh-spaced-assignment
    severity: error
    message: With spaces around `=`, this runs a command and assigns nothing.
    fix: Remove the spaces.
    match: {kind: command, regex: '^[A-Z][A-Z0-9_]* = '}
    bad: [PORT = 8080]
    good: [PORT=8080]

  - id: sh-constant-test
    severity: error
    message: Without spaces around `=`, this is one word, and is always true.
    fix: Put a space on each side.
    match: {kind: test_command, regex: '^\[\[? +"?\$\{?[A-Za-z0-9_]+\}?"?==?"?[A-Za-z0-9_$]+"? +\]'}
    bad: ['if [ "$state"="open" ]; then go; fi']
    good: ['if [ "$state" = "open" ]; then go; fi']

  - id: sh-sudo-redirect
    severity: warning
    message: The shell opens this file, without the rights that sudo gives.
    fix: Pipe the text to `sudo tee`.
    match:
      kind: redirected_statement
      regex: '^sudo (?:echo|cat|printf) '
      has: {kind: file_redirect, regex: '^>>?\s*/(?:etc|usr|sys|proc)/'}
    bad: ['sudo echo on > /etc/feature']
    good: ['echo on | sudo tee /etc/feature > /dev/null']

  - id: sh-debug-echo
    severity: warning
    message: Output for debugging has been left in.
    fix: Remove it, or print it only on request.
    match:
      kind: command
      regex: '^echo "?\[?DEBUG\b'
      not:
        inside:
          stopBy: end
          kind: 'if_statement, function_definition, list'
          regex: '^[^\n]*(?:DEBUG[^:\] ]|debug|(?i:verbose))'
    bad: ['echo "DEBUG: $state"']
    good: ['if [ -n "$VERBOSE" ]; then echo "DEBUG: $state"; fi']
