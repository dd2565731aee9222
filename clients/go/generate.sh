#!/usr/bin/env bash
# Writes the Go SDK's code for the .proto files, into the SDK or into the folder named.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here/sdk/internal/pb}
mkdir -p "$out"
out=$(cd "$out" && pwd)
cd "$here/../.."
"${BUF:-.venv/bin/buf}" generate --template "$here/buf.gen.yaml" --output "$out" \
  --path proto/euchre_arena/v1/arbiter.proto \
  --path proto/euchre_arena/v1/cards.proto \
  --path proto/euchre_arena/v1/game.proto
