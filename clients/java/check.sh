#!/usr/bin/env bash
# Holds a new Java starter to google-java-format, and to all of javac's lint warnings.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${EUCHRE:-.venv/bin/euchre}" new "$scratch/bot" --lang java >/dev/null
cd "$scratch/bot"

mvn --batch-mode --quiet -Dmaven.compiler.failOnWarning spotless:check test-compile
