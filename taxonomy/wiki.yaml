format: 1

# An entry older than its domain's half-life is flagged for rechecking.
# The half-lives are chosen defaults, not measurements.
domains:
  agents:
    description: Coding agents, their clients and the models behind them.
    half_life_days: 90
    topics: [instructions, skills, hooks, context, routing, models, evaluation]
  architecture:
    description: How the system is divided, and why.
    half_life_days: 730
    topics: [decisions, boundaries, interfaces, patterns, constraints]
  data:
    description: What is stored, what it means and how it moves.
    half_life_days: 365
    topics: [schemas, migrations, queries, pipelines, retention]
  debugging:
    description: Faults that were understood, and ways to find them.
    half_life_days: 365
    topics: [root-causes, techniques, known-failures, dead-ends]
  operations:
    description: Releasing software and keeping it running.
    half_life_days: 365
    topics: [deployment, monitoring, incidents, infrastructure, recovery]
  performance:
    description: Measured speed and resource use, and what changed them.
    half_life_days: 180
    topics: [benchmarks, bottlenecks, capacity, optimizations]
  product:
    description: What users need, and the rules of their field.
    half_life_days: 365
    topics: [requirements, business-rules, terminology, user-research]
  security:
    description: Threats, and the controls against them.
    half_life_days: 180
    topics: [authentication, authorization, secrets, vulnerabilities, supply-chain, threat-models]
  testing:
    description: How the software is shown to work.
    half_life_days: 365
    topics: [strategy, fixtures, flaky-tests, environments]
  tooling:
    description: Build tools, libraries and outside services, and their quirks.
    half_life_days: 180
    topics: [build, libraries, services, version-control, local-setup, conventions]

tags:
  - accessibility
  - api
  - backend
  - caching
  - ci
  - claude-code
  - cli
  - cloud
  - codex
  - compaction
  - compatibility
  - concurrency
  - configuration
  - containers
  - copilot
  - cost
  - cursor
  - database
  - dependencies
  - documentation
  - encoding
  - error-handling
  - frontend
  - gemini-cli
  - git
  - latency
  - limits
  - logging
  - mcp
  - memory
  - mobile
  - networking
  - opencode
  - permissions
  - privacy
  - queues
  - regression
  - retries
  - silent-failure
  - time
  - tokens
  - workaround
