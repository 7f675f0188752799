#!/usr/bin/env bash
# Runs our GPU kernels (cuRAND's would take many minutes) under compute-sanitizer's memcheck and racecheck.
# Usage: scripts/sanitize_gpu.sh [ENGINE_TESTS]; by default, the one that scripts/test.sh built.
# Some cases launch from two threads at once. racecheck may then report an "Internal Sanitizer Error"
# and count it as a hazard. It has lost track of a launch, so run it again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
tests=$(realpath "${1:-$root/build/release/bin/engine_tests}")

# Between them these reach every kernel: each generator and precision, books, selection, ties,
# programs, Sobol, risk, early exercise and the reverse pass.
cases='the GPU gives*,a small book*,a million paths*,curand-mt19937 on a few*'
cases+=',each scenario*,a book has the same bits*,a history is*,a random contract in single*'
cases+=',each trade in a book*,the cash flows are*,a path with no finite*,a contract resumes*'
cases+=',a book on a real market*,a policy and its dual*,so are those of payoffs*'
cases+=',chunks that two warps*,a large book on*'
cases+=',sensitivities have the same bits*,a book of every kind*'
cd "$root/tests"
for tool in memcheck racecheck; do
    OPTMC_TEST_BACKEND=cuda compute-sanitizer --tool "$tool" --error-exitcode 1 \
        --kernel-name kns=optmc \
        "$tests" --test-case="$cases"
done
