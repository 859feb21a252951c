# The rules for Go. common.yaml explains their form.
parts:
  comment: {kind: comment}
  string: {kind: 'interpreted_string_literal, raw_string_literal'}
  first-argument: {has: {field: arguments, has: {pattern: $VALUE}}}
  built-string:
    any:
      - {kind: call_expression, regex: '^fmt\.Sprintf\('}
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  test: {kind: function_declaration, regex: '^func Test[A-Za-z0-9_]*\(t \*testing\.T\)'}

rules:
  - id: SEC-GO-001
    severity: error
    only_in: source
    message: A value is pasted between SQL quotes.
    fix: Use a placeholder, and pass the value to Query or Exec.
    match: {matches: built-string}
    value: quoted-sql
    bad:
      - func find() { db.Query(fmt.Sprintf("SELECT * FROM users WHERE name = '%s'", name)) }
      - func find() { query := "SELECT * FROM users WHERE name = '" + name + "'"; db.Query(query) }
    good:
      - func find() { db.Query("SELECT * FROM users WHERE name = $1", name) }
      - >-
        func find() { const state = "open"; db.Query("SELECT * FROM orders WHERE state = '" + state
        + "'") }

  - id: SEC-GO-002
    severity: warning
    only_in: source
    message: A value is pasted into a shell command.
    fix: Give exec.Command the program and each argument separately.
    match:
      kind: call_expression
      regex: '^exec\.Command(?:Context)?\([^"]*"(?:/bin/)?(?:ba)?sh"'
      has: {field: arguments, has: {pattern: $VALUE, follows: {stopBy: end, regex: '^"-c"$'}}}
    value: built
    bad: ['func run() { exec.Command("sh", "-c", "git checkout "+branch) }']
    good: ['func run() { exec.Command("git", "checkout", branch) }']

  - id: SEC-GO-003
    severity: warning
    only_in: source
    message: Any certificate or host key is accepted.
    fix: Put the private authority in RootCAs, or use knownhosts.New.
    match:
      any:
        - kind: 'keyed_element, assignment_statement'
          regex: '^[A-Za-z.]*InsecureSkipVerify\s*[:=]\s*true$'
        - {kind: call_expression, regex: '^ssh\.InsecureIgnoreHostKey\('}
      # Under such a condition, the program's user has chosen to turn the checks off.
      not:
        inside:
          stopBy: end
          kind: 'if_statement, expression_case'
          regex: '^[^\n]*(?i:insecure|skip|verify)'
    bad: ['var config = &tls.Config{InsecureSkipVerify: true}']
    good: ['var config = &tls.Config{RootCAs: pool}']

  - id: SEC-GO-004
    severity: warning
    only_in: source
    message: A password gets a fast hash.
    fix: Use bcrypt or Argon2.
    match:
      kind: call_expression
      regex: '^(?:md5|sha1|sha256)\.Sum(?:256)?\('
      matches: first-argument
    value: password
    bad: ['var hash = md5.Sum([]byte(password))']
    good: ['var hash = sha256.Sum256(contents)']

  - id: go-unquoted-sql
    severity: warning
    only_in: source
    message: A value is formatted into SQL.
    fix: Use a placeholder, and pass the value to Query or Exec.
    match: {matches: built-string}
    value: unquoted-sql
    bad: ['func remove() { db.Exec("DELETE FROM users WHERE id = " + id) }']
    good: ['func remove() { db.Exec(fmt.Sprintf("DELETE FROM users WHERE id = %d", id)) }']

  - id: go-placeholder-body
    severity: info
    only_in: source
    message: This function is a placeholder.
    fix: Write its body, or remove it.
    match:
      kind: 'function_declaration, method_declaration'
      has:
        field: body
        regex: '^\{(?:\s|//[^\n]*)*(?:panic\("[^"]*"\)|return(?:,? (?:[A-Za-z0-9]+|""|[A-Za-z.\[\]]+\{\}|(?:errors\.New|fmt\.Errorf)\("[^"]*"\)))*)?(?:\s|//[^\n]*)*\}$'
        matches: says-unfinished
    bad:
      - |-
        func Total() (int, error) {
        	// TODO: add it up
        	return 0, nil
        }
      - 'func Total() int { panic("not implemented") }'
    good: ['func (Null) Close() error { return nil }']

  - id: go-swallowed-error
    severity: warning
    only_in: source
    message: The error is noticed, and then dropped.
    fix: Return or log it, or say in a comment why it does not matter.
    match:
      kind: if_statement
      all:
        - has: {field: condition, regex: '^err != nil$'}
        - has: {field: consequence, regex: '^\{\s*(?:_ = err\s*)?\}$'}
    bad: ['func run() { if err := save(); err != nil {} }']
    good: ['func run() error { if err := save(); err != nil { return err }; return nil }']

  - id: go-unchecked-write
    severity: warning
    only_in: source
    message: If this fails, data is lost and nobody is told.
    fix: Check the error.
    match:
      kind: 'assignment_statement, expression_statement'
      regex: '^(?:(?:_ = )?(?:os\.WriteFile|tx\.Commit)|_ = [A-Za-z.]*(?:Save|Persist|Insert|Write[AF])[A-Za-z]*)\([^\n]*\)$'
    bad: ['func save() { _ = tx.Commit() }']
    good: ['func save() error { defer tx.Rollback(); return tx.Commit() }']

  - id: go-nil-for-error
    severity: info
    only_in: source
    message: After an error, this reports success.
    fix: Return the error, or say in a comment why it does not matter.
    match:
      kind: if_statement
      all:
        - has: {field: condition, regex: '^err != nil$'}
        - has:
            field: consequence
            regex: '^\{\s*return (?:[^\n]*, )?nil\s*\}$'
            not: {regex: '\berr\b'}
      inside:
        stopBy: {kind: func_literal}
        kind: 'function_declaration, method_declaration'
        has: {field: result, regex: '\berror\)?$'}
    bad: ['func run() error { if err := save(); err != nil { return nil }; return nil }']
    good: ['func find() *User { if err := load(); err != nil { return nil }; return user }']

  - id: go-skipped-test
    severity: warning
    only_in: tests
    message: This test is always skipped.
    fix: Mend it or remove it, or skip it only where it cannot run.
    match:
      kind: expression_statement
      regex: '^t\.Skip(?:f|Now)?\('
      any: [{regex: '\(\)$'}, {matches: puts-off}]
      inside: {inside: {kind: block, inside: {matches: test}}}
    bad: ['func TestTotal(t *testing.T) { t.Skip("flaky") }']
    good: ['func TestTotal(t *testing.T) { if testing.Short() { t.Skip("slow") } }']

  - id: go-test-without-assertion
    severity: info
    only_in: tests
    message: This test asserts nothing.
    fix: Assert what the code should have done.
    match:
      matches: test
      not:
        any:
          - has:
              field: body
              regex:
                '\bt\.(?:Error|Fatal|Fail|Skip)|[(, ]t[,)]|\bpanic\(|Assert|\bt\.Run\([^\n]*[^{]\n'
          - regex: '(?i)panic|race|concurren|smoke|\bvar _ '
    bad: ['func TestTotal(t *testing.T) { t.Log(Total()) }']
    good: ['func TestTotal(t *testing.T) { assert.Equal(t, 3, Total()) }']

  - id: go-debug-print
    severity: warning
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: call_expression
      regex: '^(?:fmt\.Print(?:f|ln)?|println)\('
      matches: first-argument
      not:
        inside:
          stopBy: end
          kind: 'if_statement, function_declaration'
          regex: '^[^\n{]*(?i:debug|verbose)'
    value: debug-text
    bad: ['func run() { fmt.Printf("DEBUG: %v\n", cart) }']
    good: ['func run() { fmt.Println("Listening") }']

  - id: go-unreachable-code
    severity: warning
    message: The code after this statement never runs.
    fix: Remove that code, or move it up.
    match:
      kind: return_statement
      precedes:
        stopBy: {pattern: $_, not: {kind: comment}}
        kind: >-
          expression_statement, short_var_declaration, assignment_statement, if_statement,
          for_statement, return_statement
    bad: ["func total() int {\n\treturn 0\n\tlog()\n}"]
    good: ["func total() int {\n\tif empty {\n\t\treturn 0\n\t}\n\treturn 1\n}"]
