# The rules for every language, and what the languages' own files share.
#
# A rule has these keys:
#   id, severity,   What a finding says.
#   message, fix
#   only_in         `source` or `tests`. Without it, the rule applies to both.
#   skips_tooling   The rule does not apply to scripts, examples and hidden folders.
#   match           An ast-grep rule. In it, `matches` names one of the `parts`, here or in the
#                   language's file.
#   value           Names one of the `values` below. The text of $VALUE, or else of the whole
#                   match, must match that regex.
#   unless_value    Names one that this text must not match.
#   repeated        The rule is broken only where an earlier sibling matched with the same $VALUE.
#   bad, good       Examples that break the rule, and that do not. The tests run each through
#                   `kfc verify`.
#
# A rule whose id starts with SEC takes the place of the default contract's rule of that id.

# In the text of a value, each part that is not known stands between « and ».
values:
  not-constant: '«'
  built: '(?s).«|».'
  from-a-request:
    "«[^»]*\\b(?:req|request|ctx)\\.(?:body|query|params|args|form|values|json|get_json|data\
    |cookies|GET|POST|query_params)\\b"
  password: '«[^»]*(?i:passw)'
  quoted-sql: >-
    (?sx) ^ (?: «[^»]*» )? \s*
    (?: (?i: select \s .+ \s from | insert \s .* into | update \s .+ \s set | delete \s+ from )
    | WHERE | AND | OR | .* \s SELECT ) \s
    .* (?: [=<>] | (?i: \s i?like | \s match | \s values \s* \( [^;]* ) )
    \s* (?: [A-Za-z]+ \( )? '%?«
    | ^ [(A-Za-z0-9_.]+ \s I?LIKE \s '%?«
  sql-condition: '^[(A-Za-z0-9_.]+ *= *''«'
  # This needs a whole statement that tests for equality, since the values in ranges and in
  # fragments of SQL are mostly numbers.
  unquoted-sql: >-
    (?sx) ^ \s* (?i: select \s .+ \s from | update \s .+ \s set | delete \s+ from ) \s
    (?: .* \s )? [A-Za-z0-9_."`]+ \s* (?: = | \s I?LIKE \s ) \s* «
  unescaped-html:
    "(?i)^«[^»]*[^»)]»$|«[^»]*(?:name|title|message|text|content|comment|description|query|input\
    |value|email|search)»"
  # A renderer's output is escaped, and a name such as `html` suggests that the author escaped it.
  made-as-markup:
    "(?i)^«[^»]*(?:html|svg|markup|highlight|render|template|icon|css|style)[^»]*»$\
    |«[^»]*(?:translat|i18n)"
  debug-text: '^[^A-Za-z0-9«]{0,12}(?:DEBUG\b|DBG\b|XXX+ [^«]*[=:]|HERE\b|(?i:debug[:\]]|(?:got|reached|in) here|here[0-9 !]*(?:$|:)))|^\s*>>>+ |^[0-9]{3,} (?i:debug)'

parts:
  filler: {any: [{matches: comment}, {regex: '^[{};]$'}]}
  unfinished-words:
    regex:
      "TODO|FIXME|(?i:todo:|stub:|placeholder|not (?:yet )?implemented|unimplemented\
      |implement (?:this|me|later)|(?:code|logic|implementation) (?:goes )?here|for now)"
  says-unfinished:
    has:
      stopBy: end
      all: [{any: [{matches: comment}, {matches: string}]}, {matches: unfinished-words}]
  has-a-comment: {has: {stopBy: end, matches: comment}}
  # A skip's reason says that the test still needs fixing, and links to no issue that tracks that.
  puts-off:
    regex:
      "(?i)flak|broken|fail|todo|fix|later|temporar|for now|wip|investigat|refactor|not working\
      |needs? (?:to be )?updat|outdated"
    not: {regex: 'https?://|#[0-9]'}
  # Most empty handlers guard clean-up or a best effort, which may safely fail. This matches work
  # whose failure matters.
  does-real-work:
    regex:
      "(?i)(?:\\b|_)(?:save|write|commit|insert|update|upsert|create|send|upload|post|put|persist\
      |execute|query|fetch|submit|publish|dump)[a-z_]*\\("
    not:
      regex:
        "(?i)localStorage|sessionStorage|cookie|unlink|clean|cache|std(?:out|err)|log|querySelector\
        |createElement|analytics|track"
  # The name of a function that checks something, or may.
  checking-name:
    regex:
      "(?i)assert|expect|should|must|require|check|verif|valid|ensure|confirm|compare|equal|match\
      |snapshot|raises|throws|warns|fail|fatal|test|wait|until|did_|bench"

rules:
  - id: elided-code
    severity: warning
    message: A comment stands where code has been left out.
    fix: Put the code back.
    match:
      matches: comment
      regex: >-
        (?ix) ^ [/*\#\s]+ [(\[]? (?:
        (?: \.\.\. | … ) \s* [(\[]?
        (?: (?:the\s)? rest \s of | existing | previous | remaining | same \s as
        | keep \s existing | unchanged ) \b
        | (?:the\s)? rest \s of \s (?:the|your) \s (?:[a-z]+\s)?
        (?:code|file|function|method|class|component|implementation|logic)s? \s*
        (?: \.\.\. | … | remains? | stays? | unchanged | (?:goes\s)? here )
        )
    bad:
      - "# ... rest of the function ..."
      - "# ... existing code ..."
      - "# The rest of the code remains the same"
    good: ["# The rest of the line is a comment.", "# ... and then it is closed."]

  - id: simulated-code
    severity: warning
    only_in: source
    message: A comment says that this code only pretends to do its job.
    fix: Write the real code, or make it fail with a clear error.
    match:
      matches: comment
      regex: '(?i)\bin an? (?:real|production|full|complete)(?:[- ]world)? (?:implementation|app|application|system|scenario)\b[^\n]*(?:\bwould\b|''d\b)'
    bad: ["# In a real implementation, this would charge the card."]
    good: ["# This is the real implementation."]
