# The rules for Python. common.yaml explains their form.
parts:
  comment: {kind: comment}
  string: {kind: string}
  first-argument: {has: {field: arguments, has: {pattern: $VALUE}}}
  built-string:
    any:
      - {kind: string, regex: '^[rR]?[fF]'}
      - {kind: concatenated_string}
      - {kind: binary_operator}
      - kind: call
        has: {field: function, kind: attribute, has: {field: attribute, regex: '^format$'}}
  docstring: {kind: expression_statement, has: {kind: string}}
  does-nothing:
    any:
      - {kind: pass_statement}
      - {kind: comment}
      - {matches: docstring}
      - {kind: expression_statement, regex: '^\.\.\.$'}
  raises-not-implemented: {kind: raise_statement, regex: '^raise NotImplementedError'}
  catches-everything:
    kind: except_clause
    regex: '^except\s*(?:\(?(?:Base)?Exception\)?(?: as [a-z_]+)?)?:'
  test: {kind: function_definition, has: {field: name, regex: '^test(?:_|[A-Z])'}}
  assertion:
    any:
      - {kind: assert_statement}
      - {kind: raise_statement}
      - {kind: call, has: {field: function, matches: checking-name}}
  in-async-function:
    inside:
      stopBy: {any: [{kind: function_definition}, {kind: lambda}]}
      kind: function_definition
      regex: '^async'
  drops-every-error:
    matches: catches-everything
    not: {matches: has-a-comment}
    has: {kind: block, regex: '^(?:pass|\.\.\.)$'}
  literal: {kind: 'string, integer, float'}

rules:
  - id: SEC-PY-001
    severity: error
    only_in: source
    message: A value is pasted between SQL quotes.
    fix: Use a placeholder, and pass the value as a parameter.
    match: {matches: built-string}
    value: quoted-sql
    bad:
      - cursor.execute(f"SELECT * FROM users WHERE name = '{name}'")
      - |
        query = "SELECT * FROM users WHERE name = '" + name + "'"
        cursor.execute(query + " LIMIT 1")
      - cursor.execute("INSERT INTO users VALUES (1, '%s')" % name)
      - cursor.execute("DELETE FROM users WHERE name LIKE '%{}%'".format(name))
    good:
      - cursor.execute("SELECT * FROM users WHERE name = ?", (name,))
      - |
        state = "open"
        cursor.execute(f"SELECT * FROM orders WHERE state = '{state}' AND kind = '{KIND}'")

  - id: SEC-PY-002
    severity: error
    only_in: source
    message: Request data is run or unpickled.
    fix: Parse it with json.loads, or pass it to subprocess.run in a list.
    match:
      kind: call
      regex: '^(?:eval|exec|os\.system|os\.popen|pickle\.loads)\('
      matches: first-argument
    value: from-a-request
    bad:
      - 'eval(request.args["formula"])'
      - |-
        host = request.args.get('host')
        os.system('ping ' + host)
    good: ['int(request.args["total"])']

  - id: SEC-PY-003
    severity: warning
    only_in: source
    skips_tooling: true
    message: A string is run as code.
    fix: Use ast.literal_eval or json.loads for data, or a dict of functions for dispatch.
    match:
      kind: call
      regex: '^(?:eval|exec)\('
      matches: first-argument
      # Code that is compiled first, or given a namespace of its own, is run on purpose.
      not: {any: [{regex: '^exec\(compile'}, {has: {field: arguments, has: {nthChild: 2}}}]}
    value: not-constant
    bad: [config = eval(text)]
    good: [config = ast.literal_eval(text), 'eval("1 + 1")', model.eval()]

  - id: SEC-PY-004
    severity: warning
    only_in: source
    skips_tooling: true
    message: A value is pasted into a shell command.
    fix: Call subprocess.run with a list of arguments, and without shell=True.
    match:
      kind: call
      all:
        - any:
            - regex: '^(?:os\.(?:system|popen)|subprocess\.get(?:status)?output|asyncio\.create_subprocess_shell)\('
            - regex: '^(?:subprocess\.|check_|Popen)'
              has: {field: arguments, has: {regex: '^shell\s*=\s*True$'}}
        - matches: first-argument
    value: built
    bad:
      - 'subprocess.run(f"git checkout {branch}", shell=True)'
      - |-
        line = 'rm ' + path
        os.system(line)
    good: ['subprocess.run(["git", "checkout", branch])', 'os.system(f"rm {shlex.quote(path)}")']

  - id: SEC-PY-005
    severity: warning
    only_in: source
    message: This loader can build any object.
    fix: Use yaml.safe_load.
    match: {kind: call, regex: '^yaml\.(?:unsafe_)?load(?:_all)?\(', not: {regex: 'Safe|Base|Full'}}
    bad: [yaml.load(stream), 'yaml.load(stream, Loader=yaml.Loader)']
    good: [yaml.safe_load(stream), 'yaml.load(stream, Loader=yaml.SafeLoader)']

  - id: SEC-PY-006
    severity: warning
    only_in: source
    message: Certificate checks are off.
    fix: Name the private authority's certificate in `verify` or `cafile`.
    match:
      any:
        - {kind: keyword_argument, regex: '^(?:verify|verify_ssl|verify_certs)\s*=\s*False$'}
        - kind: assignment
          regex: '^[a-z_.]+\.(?:verify\s*=\s*False|verify_mode\s*=\s*ssl\.CERT_NONE)$'
        - {kind: attribute, regex: '^ssl\._create_unverified_context$'}
      # Under such a condition, the program's user has chosen to turn the checks off.
      not:
        inside:
          stopBy: end
          kind: 'if_statement, class_definition'
          regex: '^[^\n]*(?i:insecure|verify)'
    bad: ["requests.get(\n    url,\n    verify=False,\n)", session.verify = False]
    good: ['requests.get(url, verify="ca.pem")', 'print("never pass verify=False")']

  - id: SEC-PY-007
    severity: warning
    only_in: source
    message: A password gets a fast hash.
    fix: Use hashlib.scrypt, Argon2 or bcrypt.
    match: {kind: call, regex: '^hashlib\.(?:md5|sha1|sha256)\(', matches: first-argument}
    value: password
    bad: [hashlib.md5(password.encode())]
    good: [hashlib.sha256(contents)]

  - id: SEC-PY-008
    severity: warning
    only_in: source
    message: Unpickling runs code that the data's author chooses.
    fix: Exchange JSON instead.
    match:
      kind: call
      regex: '^(?:c?[pP]ickle|dill|marshal)\.loads\('
      matches: first-argument
      not: {regex: '\.dumps\('}
    value: not-constant
    bad: [order = pickle.loads(s)]
    good: [order = json.loads(s), pickle.loads(EMPTY_ORDER), pickle.loads(pickle.dumps(order))]

  - id: SEC-PY-009
    severity: info
    only_in: source
    skips_tooling: true
    message: A value is formatted into SQL.
    fix: Use a placeholder, and pass the value as a parameter.
    match: {matches: built-string}
    value: unquoted-sql
    bad: ['cursor.execute(f"DELETE FROM users WHERE id = {user_id}")']
    good:
      - 'cursor.execute(f"DELETE FROM {table} WHERE id = ?", (user_id,))'
      - 'f"DELETE FROM users WHERE id = {int(x)}"'

  - id: py-sql-condition
    severity: warning
    only_in: source
    message: A value is pasted into an SQL condition.
    fix: Use a placeholder, and pass the value as a parameter.
    match:
      kind: call
      has: {field: function, regex: '(?i)where|condition|clause|\.raw$|^text$'}
      matches: first-argument
    value: sql-condition
    bad: ['conditions.append(f"name = ''{name}''")']
    good: ['conditions.append("name = ?")']

  - id: py-placeholder-body
    severity: info
    only_in: source
    message: This function is a placeholder.
    fix: Write its body, or remove it.
    match:
      kind: function_definition
      all:
        - has:
            field: body
            not:
              has:
                not:
                  any:
                    - matches: does-nothing
                    - matches: raises-not-implemented
                    - kind: return_statement
                      regex: >-
                        ^return(?: (?:None|True|False|[a-z_]+|[0-9.]+|\[\]|\{\}|"[^"]*"|'[^']*'))?$
        - any:
            - has: {stopBy: end, kind: comment, matches: unfinished-words}
            - has:
                field: body
                has: {all: [{matches: raises-not-implemented}, {regex: '(?i)todo|yet'}]}
            # In a class, this is how a method is left to subclasses.
            - {inside: {kind: module}, has: {field: body, has: {matches: raises-not-implemented}}}
        - not:
            inside: {kind: decorated_definition, has: {kind: decorator, regex: 'abstract|overload'}}
        - not:
            inside:
              stopBy: end
              kind: 'class_definition, if_statement'
              regex: '^[^\n]*(?:Stub|Mock|Fake|Null|Dummy|TYPE_CHECKING)'
    bad:
      - |-
        def total(cart):
            # TODO: add it up
            return 0
      - |-
        def total(cart):
            raise NotImplementedError
    good:
      - |-
        class Shape:
            def area(self):
                raise NotImplementedError
      - |-
        def total(cart):
            # TODO: tax
            return sum(cart)

  - id: py-swallowed-error
    severity: warning
    only_in: source
    skips_tooling: true
    message: If the work above fails, nobody is told.
    fix: Catch only the error that you expect, log it, or say in a comment why it does not matter.
    match: {matches: drops-every-error, inside: {has: {field: body, matches: does-real-work}}}
    bad: ["try:\n    save()\nexcept Exception:\n    pass"]
    good:
      - |-
        try:
            save()
        except KeyError:
            pass
      - |-
        try:
            save()
        except Exception:
            pass  # It is saved again later.

  - id: py-bare-except
    severity: warning
    only_in: source
    message: A bare `except` also catches Ctrl-C and `sys.exit`.
    fix: Name the error, or at least write `except Exception`.
    match:
      kind: except_clause
      regex: '^except\s*:'
      not: {any: [{has: {kind: raise_statement, stopBy: end}}, {regex: '^except\s*:\s*# *noqa'}]}
    bad: ["try:\n    save()\nexcept:\n    retry()"]
    good: ["try:\n    save()\nexcept:\n    roll_back()\n    raise"]

  - id: py-empty-handler
    severity: note
    only_in: source
    message: Every error is dropped here, without a word.
    fix: Catch only the error that you expect, or say in a comment why it does not matter.
    match: {matches: drops-every-error}
    bad: ["try:\n    close()\nexcept Exception:\n    pass"]
    good: ["try:\n    close()\nexcept OSError:\n    pass"]

  - id: py-skipped-test
    severity: warning
    only_in: tests
    message: This test is always skipped.
    fix: Mend it or remove it, or skip it only where it cannot run.
    match:
      any:
        - kind: decorator
          regex: '^@(?:pytest\.mark\.|mark\.|unittest\.)?skip(?:$|\(|[iI]f\(\s*True\b)'
        - {kind: assignment, regex: '^pytestmark = pytest\.mark\.skip(?:$|\()'}
        - kind: expression_statement
          regex: '^(?:pytest\.skip|self\.skipTest)\('
          inside: {kind: block, inside: {matches: test}}
      all: [{any: [{not: {regex: '["'']'}}, {matches: puts-off}]}]
    bad:
      - |-
        @pytest.mark.skip(reason='flaky')
        def test_total():
            assert total()
      - |-
        def test_total():
            pytest.skip('later')
    good:
      - |-
        @pytest.mark.skipif(WINDOWS, reason='no links')
        def test_links():
            assert links()
      - |-
        @pytest.mark.skip('Fails until #12 is closed')
        def test_tax():
            assert tax()

  - id: py-test-without-assertion
    severity: info
    only_in: tests
    message: This test asserts nothing.
    fix: Assert what the code should have done.
    match:
      matches: test
      not:
        any:
          - has: {stopBy: end, matches: assertion}
          - has: {stopBy: end, kind: return_statement}
          - has: {stopBy: end, kind: call, regex: '^(?:self\.[a-z_]+|_[a-z_]+|pytest\.[a-z_]+)\('}
          # The test ends in a call, and so checks that this call does not raise.
          - has:
              field: body
              has:
                nthChild: {position: 1, reverse: true, ofRule: {not: {kind: comment}}}
                any:
                  - {kind: with_statement}
                  - {kind: expression_statement, has: {kind: 'call, await'}}
                not: {regex: 'print\(|^logg'}
          # The test says that it only checks that nothing fails.
          - regex:
              "(?i)(?:\\b|_)(?:not?|n't|without|never)[ _](?:[a-z]+[ _])?(?:raise|error|crash|fail\
              |throw|exception)|smoke|^[^\\n]*import"
          - inside:
              kind: decorated_definition
              has: {kind: decorator, regex: 'fixture|skip|xfail|route'}
          - inside: {kind: block, inside: {kind: function_definition}}
    bad: ["def test_total():\n    result = total([1, 2])"]
    good:
      - |-
        def test_total():
            assert total([1, 2]) == 3
      - |-
        def test_empty():
            total([])  # Does not raise.

  - id: py-constant-assertion
    severity: warning
    only_in: tests
    message: This assertion cannot fail.
    fix: Assert something about the code under test.
    match:
      any:
        - {kind: assert_statement, regex: '^assert (?:True|1|1 == 1|[^\n]* or True)(?:,|$)'}
        - {kind: call, regex: '^self\.assertTrue\(True[,)]'}
    bad: [assert True, assert total() or True]
    good: [assert total() is True]

  - id: py-assert-tuple
    severity: error
    message: A tuple is always true, so this assertion cannot fail.
    fix: Remove the parentheses around the condition and its message.
    match: {kind: assert_statement, has: {nthChild: 1, kind: tuple, not: {regex: '^\(\s*\)$'}}}
    bad: ['assert (total > 0, "empty")']
    good: ['assert total > 0, "empty"', 'assert (a, b) == (1, 2)']

  - id: py-test-returns-result
    severity: warning
    only_in: tests
    message: pytest ignores what a test returns, so this failure passes.
    fix: Use `assert`, or let the error through.
    match:
      matches: test
      has:
        field: body
        has: {stopBy: {kind: function_definition}, kind: return_statement, regex: '^return False$'}
      not:
        any:
          - inside: {kind: decorated_definition, has: {kind: decorator, regex: 'fixture'}}
          # The file has a runner of its own, which reads the result.
          - inside: {stopBy: end, kind: module, regex: '\nif __name__ == '}
    bad: ["def test_total():\n    if total() != 3:\n        return False\n    return True"]
    good: ["def test_total():\n    def never():\n        return False\n    assert not never()"]

  - id: py-swallowed-assertion
    severity: warning
    only_in: tests
    message: This handler also catches the failed assertions above it.
    fix: Take the assertions out of the `try`, or raise again.
    match:
      matches: catches-everything
      not:
        has:
          stopBy: end
          any:
            - {matches: assertion}
            - {kind: return_statement}
            - {kind: call, regex: '^sys\.exit|\.append\('}
      inside:
        all:
          - has: {field: body, has: {kind: assert_statement, not: {regex: '^assert False'}}}
          - inside: {stopBy: {kind: function_definition}, matches: test}
    bad:
      - |-
        def test_total():
            try:
                assert total() == 3
            except Exception as e:
                print(e)
    good:
      - |-
        def test_total():
            try:
                assert total() == 3
            except Exception as e:
                pytest.fail(e)

  - id: py-mock-assertion-typo
    severity: error
    only_in: tests
    message: A mock has no such method, so this assertion checks nothing.
    fix: Call the method whose name starts with `assert_`, without `assert` before it.
    match:
      kind: assert_statement
      regex:
        "^assert [A-Za-z0-9_.]+\\.(?:called_once|called_once_with|called_with|not_called\
        |has_calls)(?:\\(|$)"
    bad: [assert send.called_once_with(order)]
    good: [send.assert_called_once_with(order), assert send.called]

  - id: py-debugger
    severity: warning
    message: A breakpoint has been left in.
    fix: Remove it.
    match:
      kind: expression_statement
      regex: '^(?:breakpoint|(?:i?pdb|pudb|__import__\(.pdb.\))\.set_trace)\(\)$'
    bad: [breakpoint(), import pdb; pdb.set_trace()]
    good: [layout.breakpoint()]

  - id: py-debug-print
    severity: warning
    skips_tooling: true
    message: Output for debugging has been left in.
    fix: Remove it, or log it at the debug level.
    match:
      kind: call
      regex: '^p?print\('
      matches: first-argument
      not:
        inside:
          stopBy: end
          kind: 'if_statement, function_definition'
          regex: '^[^\n]*(?i:debug|verbose|dev)'
    value: debug-text
    bad: ['print(f"DEBUG: {cart}")', 'print("got here")']
    good: ['print("Here is your order")', "if verbose:\n    print('DEBUG', cart)"]

  - id: py-mutable-default
    severity: warning
    message: This default is made once and then changed, so calls share it.
    fix: Default to None, and make the value in the function.
    match:
      kind: 'default_parameter, typed_default_parameter'
      all:
        - has: {field: value, kind: 'list, dictionary, set'}
        - has: {field: name, pattern: $NAME}
      inside:
        stopBy: end
        kind: function_definition
        has:
          stopBy: end
          any:
            - {pattern: $NAME.append($_)}
            - {pattern: $NAME.extend($_)}
            - {pattern: $NAME.update($$$)}
            - {pattern: '$NAME[$_] = $_'}
    bad: ["def add(item, cart=[]):\n    cart.append(item)"]
    good: ["def count(cart=[]):\n    return len(cart)"]

  - id: py-is-literal
    severity: warning
    message: '`is` compares identity, which equal strings and numbers need not share.'
    fix: Use `==`.
    match: {kind: comparison_operator, has: {regex: '^is(?: not)?$', precedes: {matches: literal}}}
    bad: [state is "open"]
    good: [state is None, state == "open"]

  - id: py-constant-alternative
    severity: error
    message: The string after `or` is always true, so the condition is too.
    fix: Compare each alternative, as in `x in ("a", "b")`.
    match:
      kind: 'if_statement, elif_clause, while_statement'
      has: {field: condition, pattern: $_ == $_ or $OTHER, has: {field: right, kind: string}}
    bad: ["if state == 'open' or 'new':\n    go()"]
    good: ["if state == 'open' or state == 'new':\n    go()"]

  - id: py-unreachable-code
    severity: warning
    message: The code after this statement never runs.
    fix: Remove that code, or move it up.
    match:
      kind: 'return_statement, raise_statement, break_statement, continue_statement'
      precedes:
        stopBy: {not: {kind: comment}}
        not: {any: [{kind: comment}, {regex: '^(?:;|yield|pass$)'}]}
    bad: ["def total():\n    return 0\n    log()"]
    good: ["def nothing():\n    return\n    yield", "def total():\n    return 0\n    # Done."]

  - id: py-duplicate-key
    severity: warning
    message: This key is given twice, and the first value is lost.
    fix: Remove or rename one.
    match: {kind: pair, has: {field: key, matches: literal, pattern: $VALUE}}
    repeated: true
    bad: ['{"a": 1, "b": 2, "a": 3}']
    good: ['[{"a": 1}, {"a": 2}]']

  - id: py-duplicate-definition
    severity: warning
    message: This replaces an earlier definition of the same name.
    fix: Remove or rename one.
    match:
      kind: 'function_definition, class_definition'
      has: {field: name, pattern: $VALUE, not: {regex: '^_$'}}
      inside: {any: [{kind: module}, {kind: block, inside: {kind: class_definition}}]}
    repeated: true
    bad: ["def total():\n    return 1\ndef total():\n    return 2"]
    good:
      - |-
        if WINDOWS:
            def home():
                return 1
        else:
            def home():
                return 2

  - id: py-raise-non-exception
    severity: error
    message: This is not an exception, so raising it gives a TypeError.
    fix: Raise an exception, such as ValueError or NotImplementedError.
    match: {kind: raise_statement, regex: '^raise (?:NotImplemented\b|f?["''])'}
    bad: ['raise "no such order"', raise NotImplemented]
    good: [raise NotImplementedError]

  - id: py-unraised-exception
    severity: warning
    only_in: source
    message: This exception is made, but not raised.
    fix: Put `raise` before it.
    match:
      kind: expression_statement
      regex: '^(?:(?:Value|Type|Key|Runtime|NotImplemented)Error|(?:HTTP)?Exception)\('
    bad: ['ValueError("no such order")']
    good: ['raise ValueError("no such order")']

  - id: py-return-in-finally
    severity: warning
    message: Returning from `finally` drops any exception.
    fix: Return after the `try` statement.
    match: {kind: finally_clause, has: {kind: block, has: {kind: return_statement}}}
    bad: ["def load():\n    try:\n        read()\n    finally:\n        return 1"]
    good: ["def load():\n    try:\n        return read()\n    finally:\n        close()"]

  - id: py-blocking-in-async
    severity: warning
    only_in: source
    message: This call blocks the whole event loop.
    fix: Await asyncio.sleep or an asynchronous client, or use asyncio.to_thread.
    match:
      kind: call
      regex: '^(?:time\.sleep|requests\.(?:get|post|put|patch|delete))\('
      matches: in-async-function
    bad: ["async def poll():\n    time.sleep(1)"]
    good: ["async def poll():\n    await asyncio.to_thread(lambda: time.sleep(1))"]

  - id: py-unawaited-sleep
    severity: error
    message: Without `await`, this does not sleep.
    fix: Put `await` before it.
    match: {kind: expression_statement, regex: '^asyncio\.sleep\('}
    bad: ["async def poll():\n    asyncio.sleep(1)"]
    good: ["async def poll():\n    await asyncio.sleep(1)"]

  - id: py-public-debug-server
    severity: warning
    only_in: source
    message: The debugger is open to the network, and runs any code that it is sent.
    fix: Take `debug` from a setting, or listen only on localhost.
    match:
      kind: call
      all: [{regex: '^[a-z_]+\.run\('}, {regex: 'debug\s*=\s*True'}, {regex: '0\.0\.0\.0'}]
    bad: ['app.run(host="0.0.0.0", debug=True)']
    good: [app.run(debug=True)]

  - id: py-insecure-temporary-file
    severity: warning
    only_in: source
    message: Another process can take this name before it is opened.
    fix: Use NamedTemporaryFile or mkstemp.
    match: {kind: call, regex: '^tempfile\.mktemp\('}
    bad: [tempfile.mktemp()]
    good: [tempfile.mkstemp()]

  - id: py-default-secret
    severity: warning
    only_in: source
    message: If the variable is not set, a secret that anyone can read here is used.
    fix: Stop with an error if it is missing.
    match:
      kind: call
      regex: '^os\.(?:getenv|environ\.get)\(\s*["''][A-Z_]*SECRET(?:_KEY)?["''],\s*["''][^"'']'
    bad: ['os.getenv("SECRET_KEY", "change-me")']
    good: ['os.environ["SECRET_KEY"]', 'os.getenv("SECRET_KEY", "")']

  - id: py-open-cors
    severity: warning
    only_in: source
    message: Any web site can call this server with its visitor's cookies.
    fix: List the origins that may.
    match:
      kind: keyword_argument
      regex: '^allow_origins\s*=\s*\[["'']\*["'']\]'
      inside: {has: {regex: '^allow_credentials\s*=\s*True'}}
    bad: ['app.add_middleware(CORSMiddleware, allow_origins=["*"], allow_credentials=True)']
    good: ['app.add_middleware(CORSMiddleware, allow_origins=["*"])']
