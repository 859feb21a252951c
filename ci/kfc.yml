# Checks each pull request, and comments with what it changes for the agents.
# Set the repository variable KFC_SOURCE to the git URL of kfc, and KFC_REV to pin a tag or commit.
name: kfc

on: [pull_request, push]

permissions: {}

concurrency:
  group: kfc-${{ github.event.pull_request.number || github.sha }}
  cancel-in-progress: true

jobs:
  # A pull request can restore a cache from the default branch, but not from another pull request.
  cache:
    if: github.event_name == 'push' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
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
          args: ""

  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      differs: ${{ steps.review.outputs.differs }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the review compiles the base commit
          persist-credentials: false
      - uses: ./.github/kfc
        with:
          source: ${{ vars.KFC_SOURCE }}
          rev: ${{ vars.KFC_REV }}
      - name: Write the review
        id: review
        if: ${{ !cancelled() }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          command -v kfc > /dev/null || exit 0 # the step above has failed, and said why
          kfc fetch --base "$BASE"
          status=0
          kfc diff --base "$BASE" --format markdown > "$RUNNER_TEMP/review.md" || status=$?
          # 1 with a review means differences. Any other failure is an error.
          if [[ $status -gt 1 || ($status -eq 1 && ! -s $RUNNER_TEMP/review.md) ]]; then exit "$status"; fi
          cat "$RUNNER_TEMP/review.md" >> "$GITHUB_STEP_SUMMARY"
          echo "differs=$status" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.review.outputs.differs != '' }}
        with:
          name: kfc-review
          path: ${{ runner.temp }}/review.md
          overwrite: true
          retention-days: 1

  # A job of its own, so that nothing from the pull request runs with a token that can write.
  # A fork's token cannot comment; its review is in the summary of `check`.
  comment:
    needs: check
    if: >-
      !cancelled() && needs.check.outputs.differs != ''
      && github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: kfc-review
      - name: Post or update the comment
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
          DIFFERS: ${{ needs.check.outputs.differs }}
          MARKER: <!-- kfc-review -->
        run: |
          { echo "$MARKER"; cat review.md; } > comment.md
          issues=repos/$GITHUB_REPOSITORY/issues
          ids=$(gh api --paginate "$issues/$NUMBER/comments" \
            --jq '.[] | select(.user.login == "github-actions[bot]" and (.body | startswith(env.MARKER))) | .id')
          if [[ -n $ids ]]; then
            gh api --silent --method PATCH "$issues/comments/${ids%%$'\n'*}" --field body=@comment.md
          elif [[ $DIFFERS == 1 ]]; then
            gh api --silent "$issues/$NUMBER/comments" --field body=@comment.md
          fi
