# The rules for JavaScript and TypeScript. common.yaml explains their form.
parts:
  comment: {kind: comment}
  string: {kind: 'string, template_string'}
  function: {kind: 'function_declaration, function_expression, arrow_function, method_definition'}
  first-argument: {has: {field: arguments, has: {pattern: $VALUE}}}
  built-string:
    any:
      # A tag function, as in sql`…`, receives the values separately from the text.
      - kind: template_string
        regex: '\$\{'
        not: {any: [{inside: {kind: call_expression}}, {follows: {regex: '>$'}}]}
      - {kind: binary_expression, has: {field: operator, regex: '^\+$'}}
  empty-block: {kind: statement_block, regex: '^\{\s*\}$'}
  empty-callback:
    kind: arguments
    regex: '^\((?:function\s*)?\(?[a-z_]*\)?\s*(?:=>\s*)?\{\s*\}\)$'
  test: {kind: call_expression, regex: '^(?:it|test)\(\s*["''`]'}
  assertion:
    any:
      - {kind: throw_statement}
      - kind: call_expression
        has:
          field: function
          any: [{matches: checking-name}, {regex: '^(?:t|cy)\.|(?:get|find)(?:All)?By'}]
      - {kind: property_identifier, regex: '^should$'}

rules:
  - id: SEC-JS-001
    severity: warning
    only_in: source
    message: A value is pasted between SQL quotes.
    fix: Use a placeholder, and pass the value as a parameter.
    match: {matches: built-string}
    value: quoted-sql
    bad:
      - db.query(`SELECT * FROM users WHERE name = '${name}'`)
      - |
        const query = `
          SELECT * FROM users
          WHERE name = '${user.name.trim()}'`;
        db.query(query);
    good:
      - db.query('SELECT * FROM users WHERE name = $1', [name])
      - sql`SELECT * FROM users WHERE name = '${name}'`
      - const state = 'open'; db.query(`SELECT * FROM orders WHERE state = '${state}'`)

  - id: SEC-JS-002
    severity: error
    only_in: source
    message: Request data is run as code or as a command.
    fix: Parse it as data, or call execFile with a list of arguments.
    match:
      kind: 'call_expression, new_expression'
      regex: '^(?:eval|new Function|(?:(?:child_process|childProcess|cp)\.)?exec(?:Sync|Async)?)\('
      matches: first-argument
    value: from-a-request
    bad: [eval(req.body.formula), 'const { host } = req.query; exec(`ping ${host}`)']
    good: [Number(req.body.total), pattern.exec(req.body.text)]

  - id: SEC-JS-003
    severity: warning
    only_in: source
    skips_tooling: true
    message: A string is run as code.
    fix: Use JSON.parse for data, or a table of functions for dispatch.
    match:
      kind: 'call_expression, new_expression'
      regex: '^(?:eval|new Function)\('
      has: {field: arguments, has: {nthChild: {position: 1, reverse: true}, pattern: $VALUE}}
    value: not-constant
    bad: [const config = eval(text), "new Function('a', `return ${formula}`)"]
    good: [const config = JSON.parse(text), "new Function('return this')"]

  - id: SEC-JS-004
    severity: info
    only_in: source
    skips_tooling: true
    message: A value is pasted into a shell command.
    fix: Call execFile or spawn with a list of arguments.
    match:
      kind: call_expression
      all:
        - any:
            - regex: '^(?:(?:child_process|childProcess|cp|require\(.[a-z:_]+.\))\.)?exec(?:Sync|Async|Promise)?\('
            - regex: '^(?:[A-Za-z_]+\.)?spawn(?:Sync)?\('
              has: {field: arguments, has: {kind: object, has: {regex: '^shell:\s*true$'}}}
        - matches: first-argument
    value: built
    bad: ['execSync(`git checkout ${branch}`)', "const line = 'rm ' + path; cp.exec(line)"]
    good: ["execFileSync('git', ['checkout', branch])", 'execSync(`git checkout ${MAIN_BRANCH}`)']

  - id: SEC-JS-005
    severity: info
    only_in: source
    skips_tooling: true
    message: A value is parsed as HTML.
    fix: Set textContent, or escape or sanitise the value.
    match:
      any:
        - kind: 'assignment_expression, augmented_assignment_expression'
          all:
            - {has: {field: left, regex: '\.(?:inner|outer)HTML$'}}
            - {has: {field: right, pattern: $VALUE}}
        - {kind: pair, regex: '^__html\s*:', has: {field: value, pattern: $VALUE}}
        - {kind: call_expression, regex: '^document\.write(?:ln)?\(', matches: first-argument}
        - kind: call_expression
          all:
            - has: {field: function, regex: '\.insertAdjacentHTML$'}
            - has: {field: arguments, has: {nthChild: 2, pattern: $VALUE}}
      # An author who escapes one value has thought about the others.
      not:
        any:
          - regex: '(?i)esc(?:ape[a-z]*)?\(|sanitiz'
          - kind: pair
            inside: {stopBy: {regex: '^<'}, regex: '^<(?:style|(?s:.*)contentEditable)'}
    value: unescaped-html
    unless_value: made-as-markup
    bad:
      - item.innerHTML = u
      - 'item.innerHTML += `<b>${comment.author.name}</b>`'
      - '<p dangerouslySetInnerHTML={{ __html: post.body }} />'
    good:
      - item.textContent = u
      - "const icon = '<svg/>'; item.innerHTML = icon"
      - 'item.innerHTML = `<b>${escapeHtml(name)}</b>`'

  - id: SEC-JS-006
    severity: warning
    only_in: source
    skips_tooling: true
    message: Certificate checks are off.
    fix: Trust the private authority with the `ca` option or NODE_EXTRA_CA_CERTS.
    match:
      any:
        - {kind: pair, regex: '^["'']?(?:rejectUnauthorized|strictSSL)["'']?\s*:\s*false$'}
        - kind: assignment_expression
          regex: '^process\.env\W+NODE_TLS_REJECT_UNAUTHORIZED\W*=\s*["'']?0'
    bad:
      - 'new https.Agent({ rejectUnauthorized: false })'
      - "process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0'"
    good: ['new https.Agent({ ca })']

  - id: SEC-JS-007
    severity: warning
    only_in: source
    message: A password gets a fast hash.
    fix: Use scrypt, Argon2 or bcrypt.
    match:
      kind: call_expression
      regex: '^(?:crypto\s*\.)?createHash\(.(?:md5|sha1|sha256).\)\s*\.update\('
      matches: first-argument
    value: password
    bad: [createHash('md5').update(password)]
    good: [createHash('sha256').update(contents)]

  - id: SEC-JS-008
    severity: info
    only_in: source
    message: The request chooses the path.
    fix: Resolve it, and refuse one outside the intended folder.
    match:
      kind: call_expression
      regex:
        "^(?:fs\\.(?:promises\\.)?)?(?:readFile|writeFile|createReadStream|createWriteStream\
        |unlink)(?:Sync)?\\("
      has:
        field: arguments
        has: {nthChild: 1, pattern: $VALUE, not: {kind: call_expression, not: {regex: '^path\.'}}}
    value: from-a-request
    bad: ['fs.readFileSync(path.join(root, req.query.name))']
    good: ['fs.readFileSync(resolveInside(root, req.query.name))']

  - id: js-unquoted-sql
    severity: info
    only_in: source
    skips_tooling: true
    message: A value is formatted into SQL.
    fix: Use a placeholder, and pass the value as a parameter.
    match: {matches: built-string}
    value: unquoted-sql
    bad:
      - 'db.query(`DELETE FROM users WHERE id = ${id}`)'
      - "const start = 'SELECT * FROM users WHERE id = '; db.query(start + id)"
    good: ['db.query(`DELETE FROM users WHERE id = $${index}`, values)']

  - id: js-sql-condition
    severity: warning
    only_in: source
    message: A value is pasted into an SQL condition.
    fix: Use a placeholder, and pass the value as a parameter.
    match:
      kind: call_expression
      has: {field: function, regex: '(?i)(?:where|raw|(?:condition|clause)s?\.push)$'}
      matches: first-argument
    value: sql-condition
    bad: ["query.whereRaw(`name = '${name}'`)"]
    good: ["query.whereRaw('name = ?', [name])"]

  - id: js-placeholder-body
    severity: warning
    only_in: source
    message: This function is a placeholder.
    fix: Write its body, or remove it.
    match:
      matches: function
      all:
        - has:
            field: body
            kind: statement_block
            not:
              has:
                not:
                  any:
                    - matches: filler
                    - kind: throw_statement
                    - {kind: expression_statement, regex: '^console\.'}
                    - kind: return_statement
                      regex: '^return(?: (?:[A-Za-z0-9]+|\[\]|\{\}|""|''''|Promise\.resolve\([^()]{0,5}\))(?: as [^;]+)?)?;?$'
            has:
              any:
                - {kind: comment}
                - {kind: throw_statement, not: {regex: '(?i)subclass|abstract|overrid'}}
              matches: unfinished-words
        # An adapter or a default value uses such stubs for what it does not support.
        - not: {kind: method_definition, inside: {kind: object}}
    bad:
      - |-
        function total(cart) {
          // TODO: add it up
          return 0;
        }
      - "const total = () => { throw new Error('Not implemented'); }"
    good:
      - |-
        function total(cart) {
          // TODO: tax
          return sum(cart);
        }
      - 'const ignore = () => {}'

  - id: js-swallowed-error
    severity: info
    only_in: source
    skips_tooling: true
    message: If this work fails, nobody is told.
    fix: Handle or log the error, or say in a comment why it does not matter.
    match:
      any:
        - kind: catch_clause
          has: {field: body, matches: empty-block}
          inside: {has: {field: body, matches: does-real-work, regex: 'await |File(?:Sync)?\('}}
        - {kind: if_statement, regex: '^if \((?:err|error)\)\s*\{\s*\}$'}
        - matches: empty-callback
          follows:
            regex: '\.catch$'
            any: [{matches: does-real-work}, {regex: '\.then\([^\n]*\bset[A-Z]'}]
          not:
            inside:
              stopBy: {kind: expression_statement}
              kind: expression_statement
              follows: {kind: comment}
    bad:
      - 'try { await save(); } catch (error) {}'
      - 'save((error) => { if (error) {} })'
      - 'save().catch(() => {})'
    good:
      - 'try { await save(); } catch { /* It is saved again later. */ }'
      - 'save().catch(report)'
      - 'save().then(() => {})'

  - id: js-empty-handler
    severity: note
    only_in: source
    message: Every error is dropped here, without a word.
    fix: Say in a comment why it does not matter.
    match:
      any:
        - {kind: catch_clause, has: {field: body, matches: empty-block}}
        - {matches: empty-callback, follows: {regex: '\.catch$'}}
    bad: ['try { close(); } catch {}', 'video.play().catch(() => {})']
    good: ['try { close(); } catch { /* It may be closed already. */ }']

  - id: js-focused-test
    severity: error
    only_in: tests
    message: While this test has the focus, the others do not run.
    fix: Remove `.only`.
    match:
      kind: call_expression
      has:
        field: function
        regex: '^(?:(?:test\.)?(?:it|test|describe|context|suite)\.only(?:\.each)?|fit|fdescribe)$'
    bad: ["it.only('adds', () => expect(total()).toBe(3))"]
    good: ["it('adds', () => expect(list.only()).toBe(3))"]

  - id: js-skipped-test
    severity: warning
    only_in: tests
    message: This test is always skipped.
    fix: Mend it or remove it, or skip it only where it cannot run.
    match:
      kind: call_expression
      all:
        - any:
            - regex: '^(?:(?:test\.)?(?:it|test|describe|context|suite)\.skip|xit|xtest|xdescribe)\(\s*["''`]'
            - regex: '^(?:it|test|describe)\([^\n]*, \{ skip: true \}'
      not:
        any:
          - inside: {stopBy: end, kind: if_statement}
          - inside: {follows: {kind: comment, not: {matches: puts-off}}}
    bad: ["it.skip('adds', () => expect(total()).toBe(3))"]
    good: ["test.skip(isWindows, 'no links')"]

  - id: js-test-without-assertion
    severity: info
    only_in: tests
    message: This test asserts nothing.
    fix: Assert what the code should have done.
    match:
      matches: test
      has:
        field: arguments
        has:
          matches: function
          not:
            any: [{has: {stopBy: end, matches: assertion}}, {regex: '\b(?:done|exec[A-Za-z]*)\b'}]
      # The test says that it only checks that nothing fails.
      not: {regex: '(?i)(?:\bnot?|n''t|without|never) (?:[a-z]+ )?(?:throw|error|crash|fail)|smoke'}
    bad: ["it('adds', () => { const result = total([1, 2]); })"]
    good:
      - "it('adds', () => { expect(total([1, 2])).toBe(3); })"
      - "it('does not throw', () => { total([]); })"

  - id: js-constant-assertion
    severity: warning
    only_in: tests
    message: This assertion cannot fail.
    fix: Assert something about the code under test.
    match:
      kind: call_expression
      regex: '^(?:expect\(true\)\.(?:toBe\(true\)|toEqual\(true\)|toBeTruthy\(\))|expect\(1\)\.toBe\(1\)|assert(?:\.ok)?\(true\))$'
    bad: [expect(true).toBe(true)]
    good: [expect(done).toBe(true), expect(true).toBe(false)]

  - id: js-expect-without-matcher
    severity: warning
    only_in: tests
    message: No matcher is called, so this checks nothing.
    fix: Call one, such as `.toBe(…)`.
    match:
      kind: expression_statement
      regex: '^expect\('
      not: {regex: '\b(?:get|find)(?:All)?By'}
      has:
        any:
          - {kind: call_expression, has: {field: function, kind: identifier}}
          - {kind: member_expression, has: {field: property, regex: '^to[A-Z]'}}
    bad: [expect(total() === 3), expect(total()).toBeDefined]
    good: [expect(total()).toBe(3), expect(done).to.be.true]

  - id: js-unawaited-assertion
    severity: warning
    only_in: tests
    message: The test ends before this assertion is checked.
    fix: Put `await` before it.
    match:
      kind: expression_statement
      regex: '^expect\('
      has:
        kind: call_expression
        has: {field: function, regex: '\)\s*\.(?:rejects|resolves)\.[.A-Za-z]+$'}
    bad: [expect(load()).rejects.toThrow()]
    good: [await expect(load()).rejects.toThrow()]

  - id: js-debugger
    severity: warning
    skips_tooling: true
    message: A breakpoint has been left in.
    fix: Remove it.
    match: {kind: debugger_statement}
    bad: [debugger;]
    good: [session.debugger.attach()]

  - id: js-debug-log
    severity: info
    skips_tooling: true
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: call_expression
      regex: '^(?:console\.(?:log|dir)|alert)\('
      matches: first-argument
      not:
        inside:
          stopBy: end
          kind: 'if_statement, function_declaration, method_definition'
          regex: '^[^\n{]*(?i:debug|verbose|dev)'
    value: debug-text
    bad: ["console.log('DEBUG:', cart)", "console.log('>>> cart', cart)"]
    good: ["console.log('Listening on', port)", "if (verbose) console.log('DEBUG:', cart)"]

  - id: js-unchecked-file
    severity: note
    only_in: source
    message: Type checking is off for this whole file.
    fix: Mend the errors, or silence single lines with @ts-expect-error.
    match: {kind: comment, regex: '^//\s*@ts-nocheck\s*$'}
    bad: [// @ts-nocheck]
    good: [// @ts-check]

  - id: js-unreachable-code
    severity: warning
    message: The code after this statement never runs.
    fix: Remove that code, or move it up.
    match:
      kind: 'return_statement, throw_statement, break_statement, continue_statement'
      precedes:
        stopBy: {not: {kind: comment}}
        kind: >-
          expression_statement, lexical_declaration, if_statement, for_statement, return_statement,
          try_statement
    bad: ['function total() { return 0; log(); }']
    good:
      - 'function total() { return sum(); function sum() { return 0; } }'
      - 'function total() { if (empty) return 0; return 1; }'

  - id: js-duplicate-key
    severity: warning
    message: This key is given twice, and the first value is lost.
    fix: Remove or rename one.
    match:
      kind: pair
      has: {field: key, kind: 'property_identifier, string, number', pattern: $VALUE}
    repeated: true
    bad: ['use({ a: 1, b: 2, a: 3 })']
    good: ['use({ a: 1 }, { a: 2 })']

  - id: js-duplicate-case
    severity: warning
    message: An earlier case has the same value, so this one never runs.
    fix: Remove or correct one.
    match: {kind: switch_case, has: {field: value, pattern: $VALUE}}
    repeated: true
    bad: ['switch (key) { case 1: a(); break; case 1: b(); }']
    good: ['switch (key) { case 1: case 2: b(); }']

  - id: js-duplicate-definition
    severity: warning
    message: This replaces an earlier definition of the same name.
    fix: Remove or rename one.
    match:
      kind: 'method_definition, function_declaration'
      not: {regex: '^[^(]*\b(?:get|set|static)\s'}
      has: {field: name, pattern: $VALUE}
    repeated: true
    bad: ['class Cart { total() { return 1; } total() { return 2; } }']
    good: ['class Cart { get total() { return 1; } set total(n) {} }']

  - id: js-nan-comparison
    severity: error
    message: Nothing equals NaN, so this comparison always gives the same answer.
    fix: Use Number.isNaN.
    match: {kind: binary_expression, regex: '[=!]=\s*NaN$', has: {field: right, regex: '^NaN$'}}
    bad: [total === NaN]
    good: [Number.isNaN(total)]

  - id: js-assignment-in-condition
    severity: error
    message: This assigns a constant, and does not compare.
    fix: Use `===`.
    match:
      kind: if_statement
      has:
        field: condition
        has:
          kind: assignment_expression
          has: {field: right, kind: 'string, number, true, false, null'}
    bad: ["if (state = 'open') go();"]
    good: ['if ((found = pattern.exec(text))) go();']

  - id: js-constant-alternative
    severity: error
    message: The string after `||` is always true, so the condition is too.
    fix: Compare each alternative.
    match:
      kind: if_statement
      has:
        field: condition
        has: {pattern: $_ === $_ || $OTHER, has: {field: right, kind: string}}
    bad: ["if (state === 'open' || 'new') go();"]
    good: ["if (state === 'open' || state === 'new') go();"]

  - id: js-invalid-typeof
    severity: error
    message: '`typeof` never gives this string.'
    fix: Compare with one that it does give, or use Array.isArray.
    match:
      kind: binary_expression
      regex: '^typeof '
      all:
        - has: {field: left, kind: unary_expression}
        - has: {field: operator, regex: '^[=!]=='}
        - has:
            field: right
            kind: string
            not:
              regex: '^.(?:undefined|object|boolean|number|string|function|symbol|bigint|unknown).$'
    bad: [typeof items === 'array']
    good: [typeof items === 'object']

  - id: js-async-for-each
    severity: warning
    message: '`forEach` does not wait for an async function, and its errors go unhandled.'
    fix: Use `for … of`, or Promise.all with `map`.
    match:
      kind: arguments
      regex: '^\(\s*async\b'
      not: {regex: '\bcatch\b'}
      follows: {kind: member_expression, regex: '\.forEach$'}
    bad: ['items.forEach(async (item) => { await save(item); })']
    good: ['Promise.all(items.map(async (item) => save(item)))']

  - id: js-async-effect
    severity: error
    message: React takes what an effect returns for its clean-up, and this returns a promise.
    fix: Call an async function from inside the effect.
    match: {kind: call_expression, regex: '^(?:React\.)?use(?:Layout)?Effect\(\s*async\b'}
    bad: ['useEffect(async () => { await load(); }, [])']
    good: ['useEffect(() => { load(); }, [])']

  - id: js-unthrown-error
    severity: warning
    message: This error is made, but not thrown.
    fix: Put `throw` before it.
    match:
      kind: expression_statement
      regex: '^new (?:Type|Range)?Error\('
      has: {kind: new_expression}
    bad: [new Error('no such order')]
    good: [throw new Error('no such order')]

  - id: js-return-in-finally
    severity: warning
    message: Returning from `finally` drops any exception.
    fix: Return after the `try` statement.
    match: {kind: finally_clause, has: {field: body, has: {kind: return_statement}}}
    bad: ['function load() { try { read(); } finally { return 1; } }']
    good: ['function load() { try { return read(); } finally { close(); } }']

  - id: js-default-secret
    severity: warning
    only_in: source
    message: If the variable is not set, a secret that anyone can read here is used.
    fix: Stop with an error if it is missing.
    match:
      kind: binary_expression
      regex: '^process\.env\.[A-Z_]*SECRET(?:_KEY)?\s*(?:\|\||\?\?)\s*["''][^"'']+["'']$'
    bad: ["const key = process.env.JWT_SECRET || 'change-me'"]
    good: ["const key = process.env.JWT_SECRET ?? ''"]

  - id: js-guessable-secret
    severity: warning
    only_in: source
    message: Math.random can be predicted, so this secret can be guessed.
    fix: Use crypto.randomUUID or crypto.getRandomValues.
    match:
      kind: variable_declarator
      regex: '^[A-Za-z_]*(?i:token|secret|password|otp|nonce|api_?key)\s*=\s*(?:Math\.floor\([0-9 +]*)?Math\.random\(\)'
    bad: [const resetToken = Math.random().toString(36)]
    good: [const resetToken = crypto.randomUUID(), const delay = Math.random() * 100]
