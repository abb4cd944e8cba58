# shellcheck shell=bash
# Sourced by the test scripts: where the checkout, the build and the outside tools are.

LMP_ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Tests run in other folders, so every path is made absolute.
absolute() { mkdir -p "$1" && (cd "$1" && pwd); }

CARGO_TARGET_DIR=$(absolute "${CARGO_TARGET_DIR:-$LMP_ROOT/target}")
LMP_TEST_TOOLS=$(absolute "${LMP_TEST_TOOLS:-$CARGO_TARGET_DIR/test-tools}")
LMP_BIN_DIR=$CARGO_TARGET_DIR/release
export LMP_ROOT CARGO_TARGET_DIR LMP_TEST_TOOLS LMP_BIN_DIR
