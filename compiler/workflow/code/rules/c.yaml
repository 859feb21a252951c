# The rules for C. common.yaml explains their form.
parts:
  comment: {kind: comment}
  string: {kind: string_literal}

rules:
  - id: SEC-C-001
    severity: error
    only_in: source
    message: gets cannot limit what it reads.
    fix: Use fgets with the size of the buffer.
    match: {kind: call_expression, regex: '^gets\s*\('}
    bad: ['void ask(void) { char *got = gets(line); }']
    good: ['void ask(void) { fgets(line, sizeof line, stdin); }']

  - id: SEC-C-002
    severity: warning
    only_in: source
    message: Input of any length is put in a buffer.
    fix: Give %s a width, or copy with snprintf and the size of the buffer.
    match:
      kind: call_expression
      regex: '^(?:f?scanf\s*\([^"]*"[^"]*%s|str(?:cpy|cat)\s*\([^,]+,\s*(?:argv\[|getenv\s*\())'
    bad: ['void ask(void) { scanf("%s", name); }', 'void ask(void) { strcpy(name, argv[1]); }']
    good: ['void ask(void) { scanf("%63s", name); }']

  - id: SEC-C-003
    severity: warning
    only_in: source
    message: Input is used as a format, or is pasted into a command.
    fix: Print it through "%s", or run it with execv.
    match:
      kind: call_expression
      any:
        - regex: '^(?:printf|system|popen)\s*\(\s*(?:argv\[|getenv\s*\()'
        - regex: '^(?:system|popen)\s*\('
          has: {field: arguments, has: {nthChild: 1, pattern: $LINE}}
          inside:
            stopBy: end
            kind: compound_statement
            has:
              kind: expression_statement
              regex: '^(?:x?a|sn?)s?printf\s*\([^"]*"[^"]*%s'
              has: {has: {field: arguments, has: {nthChild: 1, pattern: $LINE}}}
    bad:
      - 'void show(void) { printf(argv[1]); }'
      - 'void run(void) { sprintf(line, "rm %s", path); system(line); }'
    good: ['void show(void) { printf("%s", argv[1]); system("sync"); }']

  - id: SEC-C-004
    severity: warning
    only_in: source
    message: Certificate checks are off.
    fix: Set CURLOPT_CAINFO for a private authority.
    match:
      kind: call_expression
      regex:
        '^curl_easy_setopt\s*\([^,]+,\s*CURLOPT_SSL_VERIFY(?:PEER|HOST),\s*(?:0L?|false|FALSE)\s*\)'
    bad: ['void get(void) { curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L); }']
    good: ['void get(void) { curl_easy_setopt(curl, CURLOPT_CAINFO, ca); }']

  - id: c-placeholder-body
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
            not:
              any:
                - {matches: filler}
                - {regex: '^(?:return(?: \(?(?:-?[01]|NULL|true|false)\)?)?|\(void\) ?[a-z_]+);$'}
        matches: says-unfinished
    bad: ['int total(void) { /* TODO: add it up */ return 0; }']
    good: ['int flush(void) { return 0; }']

  - id: c-assignment-in-condition
    severity: error
    message: This assigns a constant, and does not compare.
    fix: Use `==`.
    match:
      kind: if_statement
      has:
        field: condition
        has: {kind: assignment_expression, regex: '^[^=]*[a-z0-9_\] ]=\s*(?:[0-9]+|NULL)$'}
    bad: ['void run(void) { if (count = 0) stop(); }']
    good: ['void run(void) { if (count == 0) stop(); if (count -= 1) go(); }']

  - id: c-empty-if
    severity: warning
    message: The `;` ends this `if`, so what follows always runs.
    fix: Remove the `;`.
    match: {kind: if_statement, regex: '^[^\n]*\);$', has: {field: consequence, regex: '^;$'}}
    bad: ['void run(void) { if (done); stop(); }']
    good: ['void run(void) { if (done) stop(); }']

  - id: c-string-identity
    severity: info
    message: '`==` compares addresses, which equal strings need not share.'
    fix: Use strcmp.
    match:
      kind: binary_expression
      all: [{has: {field: right, kind: string_literal}}, {has: {field: operator, regex: '^[=!]=$'}}]
    bad: ['void run(void) { if (state == "open") go(); }']
    good: ['void run(void) { if (strcmp(state, "open") == 0) go(); }']

  - id: c-debug-print
    severity: warning
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: call_expression
      regex: '^f?printf\s*\('
      has: {field: arguments, has: {kind: string_literal, pattern: $VALUE}}
      not:
        inside:
          stopBy: end
          kind: 'if_statement, function_definition, preproc_if, preproc_ifdef'
          regex: '^[^\n{]*(?i:debug|verbose)'
    value: debug-text
    bad: ['void run(void) { fprintf(stderr, "DEBUG: %d\n", count); }']
    good: ['void run(void) { printf("Listening\n"); }']
