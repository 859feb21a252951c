#!/bin/sh
# Installs kfc @VERSION@ in the folder that is given, or else in ~/.local/bin.
set -eu

fail() {
  echo "install.sh: $1" >&2
  exit 1
}

# All of the work is in a function, so that a download which is cut short runs nothing.
main() {
  destination=${1:-$HOME/.local/bin}
  case $(uname -sm) in
    "Linux x86_64") target=x86_64-unknown-linux-gnu ;;
    "Linux aarch64") target=aarch64-unknown-linux-gnu ;;
    "Darwin x86_64") target=x86_64-apple-darwin ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    *) fail "there is no archive for $(uname -sm); use npm, pip or Cargo" ;;
  esac
  name=kfc-v@VERSION@-$target
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT

  for file in "$name.tar.gz" SHA256SUMS; do
    curl --fail --silent --show-error --location --output "$scratch/$file" "@URL@/$file"
  done
  sum=$({ sha256sum 2> /dev/null || shasum -a 256; } < "$scratch/$name.tar.gz")
  grep -qxF "${sum%% *}  $name.tar.gz" "$scratch/SHA256SUMS" || fail "the archive does not match its checksum"

  tar -xzf "$scratch/$name.tar.gz" -C "$scratch"
  mkdir -p "$destination"
  install -m 755 "$scratch/$name/kfc" "$destination/kfc"
  echo "Installed kfc @VERSION@ in $destination"
}

main "$@"
