#!/usr/bin/env bash
# Checks the format, lint and types of the SDK, a new starter and the web site's scripts, and that the
# messages are current.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cd "$here/../.."
"${EUCHRE:-.venv/bin/euchre}" new "$scratch/bot" --lang typescript >/dev/null

cd "$here"
npm ci
npx biome ci --error-on-warnings .
npx tsc
# The web site's scripts have no tools of their own.
npx biome ci --error-on-warnings --config-path=biome.json ../../server/euchre_server/web/static
npx tsc --project web.tsconfig.json
./generate.sh "$scratch/generated"
diff -r sdk/src/generated "$scratch/generated" || {
  echo "The generated messages are out of date. Run clients/typescript/generate.sh." >&2
  exit 1
}

cd "$scratch/bot"
npm ci
npx tsc
