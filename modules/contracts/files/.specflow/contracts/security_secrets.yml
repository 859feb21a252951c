# kfc's default security rules for any language.
# To change one, copy it with its id into a contract of your own. To put one off, use .specflow/deferrals.yml.
# A token must change case in its middle, and an AWS key must not end in LE or XX, so placeholders pass.
contract_meta:
  id: security_secrets
  version: 1

rules:
  non_negotiable:
    - id: SEC-001
      title: No provider tokens in the source (CWE-798)
      severity: error
      scope:
        - '**/*'
        - '!**/{.specflow,docs}/contracts/**'
        - '!**/{test,tests,__tests__,testdata,fixtures,spec,e2e,vendor,third_party}/**'
        - '!**/{test_*,*_test.*,*.test.*,*.spec.*}'
      behavior:
        forbidden_patterns:
          - pattern: /\b(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{12,}(?:[a-z][A-Z]|[A-Z][a-z])[A-Za-z0-9]{12}/
            message: A GitHub, npm or Hugging Face token. Have it revoked, and read it from the environment or a secret store.
          - pattern: /\bgithub_pat_[A-Za-z0-9]{22}_[A-Za-z0-9]{12,}(?:[a-z][A-Z]|[A-Z][a-z])[A-Za-z0-9]{12}/
            message: A GitHub token. Have it revoked, and read it from the environment or a secret store.
          - pattern: /\b[sr]k_live_[A-Za-z0-9]{4,}(?:[a-z][A-Z]|[A-Z][a-z])[A-Za-z0-9]{8}/
            message: A live Stripe key. Have it revoked, and read it from the environment or a secret store.
          - pattern: /\bxox[abp]-(?:[0-9]{9,13}-){2}[A-Za-z0-9]{4,}(?:[a-z][A-Z]|[A-Z][a-z])[A-Za-z0-9]{4}/
            message: A Slack token. Have it revoked, and read it from the environment or a secret store.
          - pattern: /\bsk-(?:ant-[a-z]+[0-9]{2}|proj|svcacct)-[\w-]{30,}(?:[a-z][A-Z]|[A-Z][a-z])[\w-]{30}/
            message: A model provider's API key. Have it revoked, and read it from the environment or a secret store.
          - pattern: /\bAKIA[A-Z2-7]{14}(?:[A-KM-WYZ2-7][A-Z2-7]|L[A-DF-Z2-7]|X[A-WYZ2-7])(?:["'\r]|$)/m
            message: An AWS access key. Have it revoked, and read it from the environment or a secret store.
        example_violation: token = "ghp_ExampleOnlyAndNotARealToken"
        example_compliant: token = os.environ["GITHUB_TOKEN"]

    - id: SEC-002
      title: No private keys in the source (CWE-321)
      severity: error
      scope:
        - '**/*'
        - '!**/{.specflow,docs}/contracts/**'
        - '!**/{test,tests,__tests__,testdata,fixtures,spec,e2e,vendor,third_party}/**'
        - '!**/{test_*,*_test.*,*.test.*,*.spec.*}'
        - '!**/{example,examples,*test}/**'
        - '!**/*localhost*'
      behavior:
        forbidden_patterns:
          - pattern: '/-----BEGIN (?:RSA |EC |DSA |OPENSSH |PGP )?PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])+[A-Za-z0-9+/]{60,}(?:\s|\\[rn])/'
            message: A private key. Have it replaced, and load the new one from outside the repository.
        example_violation: |
          -----BEGIN PRIVATE KEY-----
          ExampleExampleExampleExampleExampleExampleExampleExampleExample
          -----END PRIVATE KEY-----
        example_compliant: key = read_file(os.environ["TLS_KEY_FILE"])

    - id: SEC-003
      title: No literal passwords or keys (CWE-798)
      severity: warning
      scope:
        - '**/*'
        - '!**/{.specflow,docs}/contracts/**'
        - '!**/{test,tests,__tests__,testdata,fixtures,spec,e2e,vendor,third_party}/**'
        - '!**/{test_*,*_test.*,*.test.*,*.spec.*}'
        - '!**/{example,examples,doc,docs}/**'
        - '!**/*{example,sample}*'
        - '!**/*.{md,rst,txt,lock,min.js,map}'
      behavior:
        forbidden_patterns:
          - pattern: /(?:^|[^\w:\n])\w*(?:password|passwd|secret|(?:api|secret|access)_?key|(?:auth|access|api)_?token)["']?[ \t]*(?::=|=>|[:=])[ \t]*["'][\w!@#+/-]{3,}(?:[0-9][a-z][a-z0-9]*[0-9]|[a-z][0-9]+[a-z!@#])[\w!@#+/=-]{3,}["']/im
            message: This looks like a credential. Read it from the environment or a secret store.
        example_violation: db_password = "example4only2x9z"
        example_compliant: db_password = os.environ["DB_PASSWORD"]

    - id: SEC-004
      title: No passwords in connection URLs (CWE-798)
      severity: warning
      scope:
        - '**/*'
        - '!**/{.specflow,docs}/contracts/**'
        - '!**/{test,tests,__tests__,testdata,fixtures,spec,e2e,vendor,third_party}/**'
        - '!**/{test_*,*_test.*,*.test.*,*.spec.*}'
        - '!**/{example,examples,doc,docs}/**'
        - '!**/*{example,sample}*'
        - '!**/*.{md,rst,txt,lock,min.js,map}'
      behavior:
        forbidden_patterns:
          - pattern: /\b(?:postgres(?:ql)?|mysql|mongodb|rediss?|amqps?)(?:\+\w+)?:\/\/[\w.-]*:[\w!.-]{3,}[0-9][\w!.-]*@[a-z][\w-]*\.[a-z]/
            message: A URL for a remote host holds a password. Read the whole URL from the environment.
        example_violation: url = "postgres://app:example123@db.example.com/app"
        example_compliant: url = os.environ["DATABASE_URL"]
