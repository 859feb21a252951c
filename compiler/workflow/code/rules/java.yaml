# The rules for Java. common.yaml explains their form.
parts:
  comment: {kind: 'line_comment, block_comment'}
  string: {kind: string_literal}
  first-argument: {has: {field: arguments, has: {pattern: $VALUE}}}
  built-string:
    any:
      - {kind: method_invocation, has: {field: name, regex: '^format(?:ted)?$'}}
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  in-benchmark:
    inside: {stopBy: end, kind: class_declaration, has: {field: name, regex: 'Performance|Bench'}}
  test:
    kind: method_declaration
    has: {kind: modifiers, has: {regex: '^@(?:Parameterized)?Test$'}}

rules:
  - id: SEC-JAVA-001
    severity: error
    only_in: source
    message: A value is pasted between SQL quotes.
    fix: Use a PreparedStatement with a placeholder.
    match: {matches: built-string}
    value: quoted-sql
    bad:
      - statement.executeQuery("SELECT * FROM users WHERE name = '" + name + "'");
      - String query = String.format("SELECT * FROM users WHERE name = '%s'", user.getName());
    good:
      - connection.prepareStatement("SELECT * FROM users WHERE name = ?");
      - statement.executeQuery("SELECT * FROM orders WHERE state = '" + State.OPEN + "'");

  - id: SEC-JAVA-002
    severity: warning
    only_in: source
    message: A value is pasted into a command.
    fix: Give ProcessBuilder the program and each argument separately.
    match:
      any:
        - kind: method_invocation
          all:
            - {has: {field: name, regex: '^exec$'}}
            - {has: {field: object, regex: '(?i)runtime'}}
            - {matches: first-argument}
        - kind: 'argument_list, array_initializer'
          regex: '^.\s*"(?:/bin/)?(?:ba)?sh",\s*"-c"'
          has: {nthChild: 3, pattern: $VALUE}
    value: built
    bad:
      - 'Runtime.getRuntime().exec("git checkout " + branch);'
      - 'new ProcessBuilder("sh", "-c", "rm " + path);'
    good: ['new ProcessBuilder("git", "checkout", branch).start();']

  - id: SEC-JAVA-003
    severity: warning
    only_in: source
    message: Any certificate or host name is accepted.
    fix: Keep the default verifier, and put the private authority in a trust store.
    match:
      any:
        - kind: 'field_access, object_creation_expression'
          regex: '^(?:new )?NoopHostnameVerifier|\.ALLOW_ALL_HOSTNAME_VERIFIER$'
        - kind: argument_list
          regex: '^\(\s*\([a-zA-Z_, ]+\)\s*->\s*true'
          follows: {regex: '[hH]ostnameVerifier$'}
        - kind: method_declaration
          all:
            - {has: {field: name, regex: '^checkServerTrusted$'}}
            - {has: {field: body, not: {has: {not: {matches: filler}}}}}
    bad: ['connection.setHostnameVerifier((host, session) -> true);']
    good: ['connection.setSSLSocketFactory(context.getSocketFactory());']

  - id: SEC-JAVA-004
    severity: warning
    only_in: source
    message: This cipher or mode is weak; plain "AES" means ECB.
    fix: Use AES/GCM/NoPadding with a fresh nonce.
    match:
      kind: method_invocation
      regex: '^Cipher\.getInstance\("(?:(?:DES|DESede|RC2|RC4)["/]|AES"|AES/ECB/PKCS)'
    bad: ['Cipher.getInstance("AES");']
    good: ['Cipher.getInstance("AES/GCM/NoPadding");']

  - id: SEC-JAVA-005
    severity: warning
    only_in: source
    message: Deserialising runs code that the data's author chooses.
    fix: Exchange JSON, or set an ObjectInputFilter.
    match:
      kind: object_creation_expression
      regex: '^new (?:java\.[a-z]+\.)?(?:ObjectInputStream|XMLDecoder)\('
      not:
        any:
          - {regex: 'FileInputStream'}
          - inside:
              stopBy: end
              kind: method_declaration
              regex: 'ObjectInputFilter|ObjectOutputStream'
    bad: ['new ObjectInputStream(request.getInputStream()).readObject();']
    good: ['mapper.readValue(request.getInputStream(), Order.class);']

  - id: java-unquoted-sql
    severity: warning
    only_in: source
    message: A value is formatted into SQL.
    fix: Use a PreparedStatement with a placeholder.
    match: {matches: built-string}
    value: unquoted-sql
    bad: ['statement.execute("DELETE FROM users WHERE id = " + id);']
    good: ['connection.prepareStatement("DELETE FROM " + table + " WHERE id = ?");']

  - id: java-mybatis-substitution
    severity: warning
    only_in: source
    message: MyBatis pastes `${…}` into the SQL as it is.
    fix: Write `#{…}`, which is a placeholder.
    match: {kind: annotation, regex: '^@(?:Select|Update|Delete|Insert)\((?s:.*)(?:= *|'')\$\{'}
    bad:
      - >-
        interface Users { @Select("SELECT * FROM users WHERE name = '${name}'") User find(String
        name); }
    good:
      - >-
        interface Users { @Select("SELECT * FROM users WHERE name = #{name}") User find(String
        name); }

  - id: java-placeholder-body
    severity: warning
    only_in: source
    message: This method is a placeholder.
    fix: Write its body, or remove it.
    match:
      kind: method_declaration
      has:
        field: body
        not:
          has:
            not:
              any:
                - matches: filler
                - kind: throw_statement
                - kind: return_statement
                  regex: '^return(?: (?:[A-Za-z0-9]+|""|[A-Za-z]+\.(?:of|empty[A-Za-z]*)\(\)|new [A-Za-z<>]+\(\)))?;$'
        matches: says-unfinished
    bad: ["class Cart { int total() {\n// TODO: add it up\nreturn 0; } }"]
    good: ['class Cart { void remove() { throw new UnsupportedOperationException(); } }']

  - id: java-swallowed-error
    severity: info
    only_in: source
    message: The exception is dropped here, without a word.
    fix: Handle or log it, or say in a comment why it does not matter.
    match:
      kind: catch_clause
      regex: '\{\s*\}$'
      has: {field: body, regex: '^\{\s*\}$'}
      not: {regex: '(?i)ignore|expected|unused'}
    bad: ['try { save(); } catch (Exception e) {}']
    good: ['try { save(); } catch (IOException e) { /* It is only a cache. */ }']

  - id: java-skipped-test
    severity: warning
    only_in: tests
    message: This test is always skipped.
    fix: Mend it or remove it, or skip it only where it cannot run.
    match:
      kind: 'annotation, marker_annotation'
      regex: '^@(?:org\.junit\.[a-z.]*)?(?:Disabled|Ignore)\b'
      any: [{kind: marker_annotation}, {matches: puts-off}]
      not: {any: [{matches: in-benchmark}, {inside: {regex: '@Override'}}]}
    bad: ['class CartTest { @Test @Disabled("flaky") void adds() { assertTrue(total()); } }']
    good: ['class CartTest { @Test @DisabledOnOs(WINDOWS) void links() { assertTrue(links()); } }']

  - id: java-test-without-assertion
    severity: info
    only_in: tests
    message: This test asserts nothing.
    fix: Assert what the code should have done.
    match:
      matches: test
      not:
        any:
          - has:
              stopBy: end
              any:
                - {kind: 'throw_statement, assert_statement'}
                - {kind: method_invocation, has: {field: name, matches: checking-name}}
          - matches: in-benchmark
          # A method of the test's own class may assert.
          - has: {stopBy: end, kind: expression_statement, regex: '^[A-Za-z0-9_]+\('}
          - regex:
              "(?i)contextLoads|(?:not?|n't|without) ?(?:throw|error|crash|fail|exception)|smoke\
              |fuzz|Ok\\("
    bad: ['class CartTest { @Test void adds() { int total = cart.total(); } }']
    good: ['class CartTest { @Test void adds() { assertEquals(3, cart.total()); } }']

  - id: java-constant-assertion
    severity: warning
    only_in: tests
    message: This assertion cannot fail.
    fix: Assert something about the code under test.
    match:
      kind: method_invocation
      regex: '^(?:Assert(?:ions)?\.)?(?:assertTrue\(true|assertFalse\(false)[,)]'
    bad: ['assertTrue(true);']
    good: ['assertTrue(cart.isEmpty());']

  - id: java-debug-print
    severity: warning
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: method_invocation
      regex: '^System\.(?:out|err)\.print'
      matches: first-argument
      not:
        inside:
          stopBy: end
          kind: 'if_statement, method_declaration'
          regex: '^[^\n{]*(?i:debug|verbose)'
    value: debug-text
    bad: ['System.out.println("DEBUG: " + cart);']
    good: ['System.out.println("Listening");']

  - id: java-string-identity
    severity: warning
    message: '`==` compares identity, which equal strings need not share.'
    fix: Use `equals`.
    match:
      kind: binary_expression
      all: [{has: {field: right, kind: string_literal}}, {has: {field: operator, regex: '^[=!]=$'}}]
    bad: ['if (state == "open") go();']
    good: ['if (state.equals("open")) go();']

  - id: java-unthrown-exception
    severity: warning
    only_in: source
    message: This exception is made, but not thrown.
    fix: Put `throw` before it.
    match:
      kind: expression_statement
      regex: '^new [A-Za-z]*Exception\('
      has: {kind: object_creation_expression}
    bad: ['new IllegalStateException("closed");']
    good: ['throw new IllegalStateException("closed");']

  - id: java-return-in-finally
    severity: warning
    message: Returning from `finally` drops any exception.
    fix: Return after the `try` statement.
    match: {kind: finally_clause, has: {kind: block, has: {kind: return_statement}}}
    bad: ['try { read(); } finally { return 1; }']
    good: ['try { return read(); } finally { close(); }']
