#!/usr/bin/env bash
# Runs real mpirun jobs between 2 to 8 hosts in network namespaces: with delays, a slow host and a
# lost one. It needs root, and takes about ten minutes; scripts/test.sh runs a short form.
# Usage: scripts/test_hosts.sh [PYTEST_FLAGS...]
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"

"$root/scripts/run.sh" --version >/dev/null
install_packages iproute2 python3-pytest vde-switch vde-wirefilter
cd "$root"
OPTMC=build/release/bin/optmc OPTMC_MPIRUN=$(command -v mpirun) \
    /usr/bin/python3 -B -m pytest -q -rs -s -p no:cacheprovider tests/hosts --long "$@"
