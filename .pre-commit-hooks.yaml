# pre-commit fails a hook that changes tracked files, but does not notice new ones, so the build hooks
# ask `kfc diff` first. All of them always run: sources can be anywhere, and deleting one matters too.
- id: kfc-build
  name: kfc build
  description: Rebuild the agents' files, and fail if any was changed or created
  entry: sh -c 'kfc diff "$@" > /dev/null 2>&1; stale=$?; kfc build "$@" && exit $stale' --
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kfc-check
  name: kfc check
  description: Lint the sources, and fail if the output is stale
  entry: kfc check
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kfc-build-prebuilt
  name: kfc build
  description: Rebuild the agents' files, and fail if any was changed or created, with a release's binary
  entry: packaging/pre-commit.sh build
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kfc-check-prebuilt
  name: kfc check
  description: Lint the sources, and fail if the output is stale, with a release's binary
  entry: packaging/pre-commit.sh check
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kfc-build-system
  name: kfc build
  description: Rebuild the agents' files, and fail if any was changed or created, with the kfc on PATH
  entry: sh -c 'kfc diff "$@" > /dev/null 2>&1; stale=$?; kfc build "$@" && exit $stale' --
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: kfc-check-system
  name: kfc check
  description: Lint the sources, and fail if the output is stale, with the kfc on PATH
  entry: kfc check
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
