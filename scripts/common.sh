# shellcheck shell=bash
# What run.sh, test.sh and .ci/run share: installing packages and building. Source it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# shellcheck disable=SC2034 # for the scripts that source this
build_packages=(g++ cmake ninja-build libfmt-dev libboost-dev libboost-program-options-dev
    libeigen3-dev nlohmann-json3-dev libopenmpi-dev openmpi-bin)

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
