#!/usr/bin/env bash
# Installs what is missing, builds, and runs every test.
# Usage: scripts/test.sh [PRESET [CMAKE_FLAGS...]]; `cmake --list-presets` names the presets.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

preset=${1:-release}
install_packages "${build_packages[@]}" doctest-dev iproute2 librandom123-dev locales
# Apart, as these can conflict with gcc-multilib; two tests are then skipped.
[[ $(uname -m) != x86_64 ]] || install_packages qemu-user g++-aarch64-linux-gnu
set_up_python

configure "$preset" -DOPTMC_TESTS=ON -DOPTMC_GPUS=present -DPython3_EXECUTABLE="$python" "${@:2}"
echo "Building $preset" >&2
build "$preset"
cd "$root"
ctest --preset "$preset" --parallel 2 --no-tests=error
