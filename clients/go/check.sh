#!/usr/bin/env bash
# Formatting, lint and generated code of the Go SDK and of a new starter, which must cross-compile.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cd "$here/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CGO_ENABLED=0

"$here/generate.sh" "$scratch/pb"
if ! diff -r "$here/sdk/internal/pb" "$scratch/pb"; then
  echo "The generated code is out of date: run clients/go/generate.sh." >&2
  exit 1
fi

GOBIN=$scratch go install honnef.co/go/tools/cmd/staticcheck@v0.8.2
"${EUCHRE:-.venv/bin/euchre}" new "$scratch/bot" --lang go >/dev/null
for module in "$here/sdk" "$scratch/bot"; do
  cd "$module"
  unformatted=$(gofmt -l .)
  if [ -n "$unformatted" ]; then
    echo "Run gofmt -w on: $unformatted" >&2
    exit 1
  fi
  go mod tidy -diff
  go vet ./...
  "$scratch/staticcheck" ./...
done

GOOS=windows GOARCH=amd64 go build -o build/ .
test -f build/bot.exe
