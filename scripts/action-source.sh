#!/usr/bin/env bash
# Tells the GitHub Action what to build, and a cache key that changes only when the binary would.
set -euo pipefail

main=${INPUT_SOURCE:-$GITHUB_ACTION_PATH/cmd/blueprint}
if ! compgen -G "$main/*.go" >/dev/null; then
  echo "::error::The input source must be the folder of a Go main package, such as catalog/cmd/blueprint."
  exit 2
fi
main=$(cd -- "$main" && pwd)
module=$main
until [[ -f $module/go.mod || $module == / ]]; do module=$(dirname "$module"); done

# sources lists a module's Go files, and all that is beside or below a file that embeds others.
sources() {
  find "$1" -name .git -prune -o -type f \( -name '*.go' ! -name '*_test.go' -o -name go.mod -o -name go.sum \) -print
  grep -rl --include='*.go' --exclude='*_test.go' '^//go:embed' "$1" | while IFS= read -r file; do
    find "$(dirname "$file")" -name .git -prune -o -type f -print
  done || true
}

cd "$module"
key=$(
  { echo .; sed -nE 's#.*=> +"?(\.{0,2}/[^"]*)"?.*#\1#p' go.mod; } | # and the modules that it replaces by folders
    while IFS= read -r folder; do sources "$folder"; done |
    LC_ALL=C sort -u | tr '\n' '\0' | { xargs -0 git hash-object --no-filters --; echo "${main#"$module"}"; } | git hash-object --stdin
)
printf '%s\n' "main=$main" "go-mod=$module/go.mod" "key=blueprint-$RUNNER_OS-$RUNNER_ARCH-$key" >>"$GITHUB_OUTPUT"
