#!/usr/bin/env bash
# Gets optmc in each way that a user can, outside the checkout, and runs the examples of today and of
# each release. Wheels and FetchContent are built from the last commit, and pip needs PyPI.
# Usage: scripts/test_package.sh [PYTEST_FLAGS...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" ccache clang-14 dpkg-dev file git make pkg-config \
    python3-pip
set_up_python

[[ -f $root/build/ci/build.ninja ]] ||
    configure ci -DOPTMC_TESTS=OFF -DPython3_EXECUTABLE="$python"
build ci

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
/usr/bin/python3 -B -m pytest -q -rsP -p no:cacheprovider --basetemp="$work/tests" \
    "$root/tests/package" "$@"
