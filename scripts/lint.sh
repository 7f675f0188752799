#!/usr/bin/env bash
# Runs every linter on all the code. Needs the compile commands that `scripts/test.sh ci` leaves.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "$0")/common.sh"
cd "$root"

# Other versions of the clang tools format and find differently.
install_packages git clang-format-14 clang-tidy-14 shellcheck python3-venv
tools=build/linters
if [[ ! -x $tools/bin/mypy ]]; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet --disable-pip-version-check ruff==0.17.8 mypy==2.5.0 numpy matplotlib
fi

echo "clang-format"
git ls-files -z '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' ':!tests/release/*/*' | xargs -0 clang-format-14 --dry-run --Werror
echo "ruff"
"$tools/bin/ruff" check --quiet
"$tools/bin/ruff" format --check --quiet
echo "mypy"
git ls-files -z '*.py' '*.pyi' ':!tests' | xargs -0 "$tools/bin/mypy"
echo "shellcheck"
git ls-files -z '*.sh' '*.sbatch' .ci/run | xargs -0 shellcheck --external-sources
echo "clang-tidy"
python3 scripts/tidy.py build/ci
