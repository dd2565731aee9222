#!/usr/bin/env bash
# Holds a new Rust starter to rustfmt and clippy, with TLS and without.
set -euo pipefail
cd "$(dirname "$0")/../.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"${EUCHRE:-.venv/bin/euchre}" new "$scratch/bot" --lang rust >/dev/null
cd "$scratch/bot"

# Outlives the scratch folder. With --release, the build scripts are shared with the tests' builds.
export CARGO_BUILD_BUILD_DIR="${CARGO_BUILD_BUILD_DIR:-$HOME/.cache/euchre-arena/cargo}"
cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

cargo fmt --check
cargo clippy --quiet --release --locked --all-targets -- --deny warnings
cargo clippy --quiet --release --locked --no-default-features -- --deny warnings
