#!/usr/bin/env bash
# Generates the SDK's messages from the .proto files, into the given folder or else in place.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
out=${1:-$here/sdk/src/generated}
cd "$here/../.."
[ -x "$here/node_modules/.bin/protoc-gen-es" ] || (cd "$here" && npm ci)
PATH="$here/node_modules/.bin:$PWD/.venv/bin:$PATH" buf generate --output "$out" \
  --template '{"version": "v2", "plugins": [{"local": "protoc-gen-es", "out": ".", "opt": "target=ts"}]}' \
  --path proto/euchre_arena/v1/arbiter.proto --include-imports
