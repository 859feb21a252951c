# Runs the newest release of each client against a mock model, and fails if one loses text or a guard.
# It needs no account and no secret. Set the repository variable KFC_SOURCE to the git URL of kfc.
name: kfc prove

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions: {}

jobs:
  prove:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/kfc
        with:
          source: ${{ vars.KFC_SOURCE }}
          rev: ${{ vars.KFC_REV }}
          args: build
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - name: Install the newest clients
        env:
          # Take out those that the project does not target.
          CLIENTS: >-
            @anthropic-ai/claude-code @openai/codex @google/gemini-cli @github/copilot opencode-ai
            @kilocode/cli cline @earendil-works/pi-coding-agent @qwen-code/qwen-code
        run: xargs npm install --global <<< "$CLIENTS"
      - name: Prove
        run: kfc prove --format markdown >> "$GITHUB_STEP_SUMMARY"
