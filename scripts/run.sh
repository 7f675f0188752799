#!/usr/bin/env bash
# Installs what is missing, builds, and runs `optmc ARGS...`, or with no arguments the headline job.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

program=$root/build/release/bin/optmc
mkdir -p "$root/build"
(
    flock 9 || true # several copies may start at once
    if [[ ! -f $root/build/release/build.ninja ]]; then
        install_packages "${build_packages[@]}"
        configure release -DOPTMC_TESTS=OFF -DOPTMC_GPUS=present
    fi
    [[ -x $program ]] || echo "Building optmc: a few minutes, the first time." >&2
    build release optmc
) 9>"$root/build/.lock"

if (($# == 0)); then
    set -- price --type call --spot 100 --strike 100 --maturity 1 --rate 0.05 --vol 0.2 \
        --quantity -1 --paths 2e8
fi
exec "$program" "$@"
