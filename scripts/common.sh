# shellcheck shell=bash
# What run.sh, test.sh and .ci/run share: installing packages and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(g++ cmake ninja-build libfmt-dev libboost-dev libboost-program-options-dev
    libeigen3-dev nlohmann-json3-dev libminizip-dev zlib1g-dev libexpat1-dev libopenmpi-dev
    openmpi-bin)

# Installs those of the named Debian packages that are missing. Where it cannot, it names them and
# lets the build try: they may be there by other means, as on a cluster.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
        wanted_packages+=("$@")
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing ${missing[*]}" >&2
    ((EUID == 0)) || as_root=(sudo)
    if ! { "${as_root[@]}" apt-get update -qq &&
        "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
            apt-get install -y -qq --no-remove --no-install-recommends "${missing[@]}"; } >&2 </dev/null; then
        echo "Could not install them; trying without." >&2
        wanted_packages+=("${missing[@]}")
    fi
}
wanted_packages=()

# Sets $python to an interpreter that can build the Python module and run every test: the system's,
# with its packages, and nanobind and mypy from PyPI. Without PyPI the module goes untested.
set_up_python() {
    install_packages python3-dev python3-matplotlib python3-mpi4py python3-numpy python3-openpyxl \
        python3-pandas python3-pytest python3-venv
    local system=/usr/bin/python3 # even where another comes first on the PATH
    "$system" -c 'import pytest' 2>/dev/null || system=$(command -v python3)
    python=$root/build/venv/bin/python
    "$python" -c 'import mypy, nanobind' 2>/dev/null && return
    if ! { "$system" -m venv --system-site-packages "$root/build/venv" &&
        "$python" -m pip install --quiet --disable-pip-version-check mypy==2.5.0 nanobind; } >&2; then
        echo "Could not install nanobind; the Python module will not be tested." >&2
        python=$system
    fi
}

# configure PRESET [CMAKE_FLAGS...]
configure() {
    if ! (cd "$root" && cmake --log-level=WARNING --preset "$@") >&2 </dev/null; then
        rm -f "$root/build/$1/build.ninja"
        echo "optmc needs g++ 12 or later, CMake 3.25, Ninja 1.11, and the libraries in README.md." >&2
        if ((${#wanted_packages[@]} > 0)); then
            echo "Install your system's equivalents of these Debian packages: ${wanted_packages[*]}" >&2
        fi
        return 1
    fi
}

# build PRESET [TARGET]
build() {
    cmake --build "$root/build/$1" --target "${2:-all}" --parallel "$(nproc)" -- --quiet >&2 </dev/null
}
