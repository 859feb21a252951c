# The rules for Rust. common.yaml explains their form.
# Tests sit inside source files, so no rule for source is an error.
parts:
  comment: {kind: 'line_comment, block_comment'}
  string: {kind: string_literal}
  attribute-or-comment: {kind: 'attribute_item, line_comment'}
  test:
    kind: function_item
    follows:
      stopBy: {not: {matches: attribute-or-comment}}
      kind: attribute_item
      regex: '^#\[(?:tokio::)?test\b'
  in-tests: {inside: {stopBy: end, kind: mod_item, regex: '^mod tests?\b'}}
  first-argument: {has: {field: arguments, has: {pattern: $VALUE}}}
  built-string: {kind: macro_invocation, regex: '^format!', not: {matches: in-tests}}

rules:
  - id: SEC-RS-001
    severity: info
    only_in: source
    message: A value is pasted between SQL quotes.
    fix: Use a placeholder, and bind the value.
    match: {matches: built-string}
    value: quoted-sql
    bad:
      - fn remove() { db.execute(&format!("DELETE FROM users WHERE name = '{name}'"), []); }
      - fn remove() { let query = format!("DELETE FROM users WHERE name = '{}'", user.name()); }
    good:
      - fn remove() { db.execute("DELETE FROM users WHERE name = ?1", [name]); }
      - fn remove() { let query = format!("DELETE FROM users WHERE state = '{}'", CLOSED); }

  - id: SEC-RS-002
    severity: warning
    only_in: source
    message: A value is pasted into a shell command.
    fix: Give Command the program and each argument separately.
    match:
      kind: call_expression
      any:
        - has:
            field: function
            regex: 'Command::new\("(?:/bin/)?(?:ba)?sh"\)\s*\.arg\("-c"\)\s*\.arg$'
          matches: first-argument
        - all:
            - has: {field: function, regex: 'Command::new\("(?:/bin/)?(?:ba)?sh"\)\s*\.args$'}
            - has:
                field: arguments
                has: {stopBy: end, kind: array_expression, has: {nthChild: 2, pattern: $VALUE}}
    value: built
    bad:
      - fn run() { Command::new("sh").arg("-c").arg(format!("git checkout {branch}")); }
      - fn run() { let line = format!("rm {path}"); Command::new("sh").args(["-c", &line]); }
    good: ['fn run() { Command::new("git").args(["checkout", branch]); }']

  - id: SEC-RS-003
    severity: warning
    only_in: source
    message: Certificate checks are off.
    fix: Add the private authority as a root certificate.
    match:
      kind: field_identifier
      regex: '^(?:(?:tls_)?danger_accept_invalid_(?:certs|hostnames)|set_verify)$'
      inside: {precedes: {regex: '^\((?:true|SslVerifyMode::NONE)\)$'}}
    bad: ['fn client() { Client::builder().danger_accept_invalid_certs(true); }']
    good: ['fn client() { Client::builder().danger_accept_invalid_certs(insecure); }']

  - id: rs-unquoted-sql
    severity: warning
    only_in: source
    message: A value is formatted into SQL.
    fix: Use a placeholder, and bind the value.
    match: {matches: built-string}
    value: unquoted-sql
    bad: ['fn remove() { format!("DELETE FROM users WHERE id = {id}"); }']
    good: ['fn remove() { format!("DELETE FROM {table} WHERE id = ?1"); }']

  - id: rs-placeholder-body
    severity: warning
    only_in: source
    message: This is a placeholder.
    fix: Write the code, or remove it.
    match:
      any:
        - {kind: macro_invocation, regex: '^todo!'}
        - kind: function_item
          has: {field: body, regex: '^\{(?:\s|//[^\n]*)*unimplemented!\([^\n]*\);?\s*\}$'}
        - kind: function_item
          has:
            field: body
            regex: '^\{(?:\s|//[^\n]*|let _ = [^\n]*;)*(?:Ok\()?(?:\(\)|None|[a-z_0]+|vec!\[\]|[A-Za-z]+::(?:new|default)\(\))?\)?(?:\s|//[^\n]*)*\}$'
            matches: says-unfinished
          not: {any: [{regex: '\?\n'}, {follows: {regex: '^#\[cfg'}}]}
      not: {matches: in-tests}
    bad:
      - 'fn total() -> u32 { todo!() }'
      - |-
        fn save() -> Result<()> {
            // TODO: write it
            Ok(())
        }
    good: ['fn flush() -> Result<()> { Ok(()) }']

  - id: rs-swallowed-error
    severity: info
    only_in: source
    message: Every error is dropped here, without a word.
    fix: Return or log it, or say in a comment why it does not matter.
    match:
      any:
        - kind: match_arm
          regex: '^Err\(_[a-z]*\) => (?:\{\s*\}|\(\)),?$'
          not: {precedes: {kind: line_comment}}
        - kind: if_expression
          regex: '^if let Err\('
          has: {field: consequence, regex: '^\{\s*\}$'}
      not: {matches: in-tests}
    bad: ['fn run() { match save() { Ok(n) => show(n), Err(_) => {} } }']
    good: ['fn run() { match save() { Ok(n) => show(n), Err(error) => warn(error) } }']

  - id: rs-unchecked-write
    severity: warning
    only_in: source
    message: If this fails, data is lost and nobody is told.
    fix: Return or log the error, or say in a comment why it does not matter.
    match:
      kind: let_declaration
      regex: '^let _ = (?:(?:std::|tokio::)?fs::write|tx\.commit)\('
      not: {any: [{matches: in-tests}, {follows: {matches: comment}}]}
    bad: ['fn save() { let _ = fs::write(path, text); }']
    good: ['fn save() -> Result<()> { fs::write(path, text) }']

  - id: rs-skipped-test
    severity: warning
    message: This test is skipped, and does not say what it needs.
    fix: Mend it or remove it, or give the reason, as in `#[ignore = "needs a GPU"]`.
    match:
      kind: attribute_item
      any:
        # A comment, or a check of the environment, shows what the ignored test needs.
        - regex: '^#\[ignore\]$'
          not:
            any:
              - precedes: {stopBy: {kind: function_item}, regex: '^//|env::|(?i:live|api_?key)'}
              - follows: {stopBy: {not: {matches: attribute-or-comment}}, kind: line_comment}
        - regex: '^#\[ignore = "[^"]{0,40}"'
          matches: puts-off
          not: {regex: '(?i)needs|requires'}
    bad: ["#[test]\n#[ignore]\nfn adds() { assert!(total()); }"]
    good: ["#[test]\n#[ignore = \"needs a GPU\"]\nfn draws() { assert!(draw()); }"]

  - id: rs-test-without-assertion
    severity: info
    message: This test asserts nothing.
    fix: Assert what the code should have done.
    match:
      matches: test
      not:
        any:
          - has:
              field: body
              regex:
                'assert|snapshot|expect|check|verif|valid|ensure|compare|test|unwrap|panic|\?[;.)]'
          - has:
              stopBy: end
              kind: macro_invocation
              not: {regex: '^(?:e?println|vec|format|dbg)!'}
          - regex: '(?i)panic|crash|compil|smoke|send|sync|regression|availab|export'
          - follows: {stopBy: {not: {matches: attribute-or-comment}}, regex: '^#\[should_panic'}
    bad: ["#[test]\nfn adds() { let _ = total(); }"]
    good:
      - |-
        #[test]
        fn adds() { assert_eq!(total(), 3); }
      - |-
        #[test]
        #[should_panic]
        fn overflows() { total(); }

  - id: rs-constant-assertion
    severity: warning
    message: This assertion cannot fail.
    fix: Assert something about the code under test.
    match: {kind: macro_invocation, regex: '^assert!\(\s*true\s*[,)]'}
    bad: ['fn adds() { assert!(true); }']
    good: ['fn adds() { assert!(total() == 3); }']

  - id: rs-dbg
    severity: warning
    only_in: source
    message: '`dbg!` has been left in.'
    fix: Remove it.
    match: {kind: macro_invocation, regex: '^(?:std::)?dbg!'}
    bad: ['fn run() { dbg!(cart); }']
    good: ['fn run() { debug!("{cart}"); }']

  - id: rs-debug-print
    severity: warning
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: macro_invocation
      regex: '^e?println!'
      has: {kind: token_tree, has: {pattern: $VALUE}}
      not:
        inside:
          stopBy: end
          kind: 'if_expression, function_item'
          regex: '^[^\n{]*(?i:debug|verbose)'
    value: debug-text
    bad: ['fn run() { println!("DEBUG: {cart:?}"); }']
    good: ['fn run() { println!("Listening"); }']

  - id: rs-blocking-in-async
    severity: warning
    only_in: source
    message: This blocks a thread of the runtime.
    fix: Await the runtime's own sleep.
    match:
      kind: call_expression
      regex: '^(?:std::)?thread::sleep\('
      not: {matches: in-tests}
      inside:
        stopBy: {kind: 'function_item, closure_expression'}
        kind: function_item
        regex: '^[^\n]*\basync fn'
    bad: ['async fn poll() { std::thread::sleep(PAUSE); }']
    good: ['async fn poll() { spawn_blocking(|| std::thread::sleep(PAUSE)); }']
