#!/bin/sh
# Runs `kfc build` or `kfc check` for pre-commit, which keeps one clone of this repository for each `rev`.
# The first run puts kfc in that clone: a release's binary if there is one, and otherwise a compiled one.
set -eu
clone=$(cd "$(dirname "$0")/.." && pwd)
kfc=$clone/target/bin/kfc

download() {
  tag=v$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
  source=$(git remote get-url origin)
  # The clone has no tags, so the origin must say whether this commit is the release.
  git ls-remote origin "refs/tags/$tag" "refs/tags/$tag^{}" | grep -q "^$(git rev-parse HEAD)" &&
    installer=$(curl --fail --silent --location "${source%.git}/releases/download/$tag/install.sh") &&
    sh -c "$installer" install.sh target/bin
}

if [ ! -x "$kfc" ]; then (
  # git has pointed these at the repository that is being committed to.
  unset GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE
  cd "$clone"
  download || cargo install --locked --path . --root target
) fi

if [ "$1" = build ]; then
  shift
  stale=0
  "$kfc" diff "$@" > /dev/null 2>&1 || stale=$?
  "$kfc" build "$@"
  exit $stale
fi
exec "$kfc" "$@"
