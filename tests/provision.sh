# shellcheck shell=bash
# Installs what the tests and linters need, and puts it on PATH. Sourced from the repository's root.
# Whatever is not a system package goes under target/tools.

TOOLS="$PWD/target/tools"
mkdir -p "$TOOLS/bin"

# need_debian COMMAND PACKAGE
need_debian() {
    command -v "$1" >/dev/null && return
    local sudo=()
    [ "$(id -u)" = 0 ] || sudo=(sudo)
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$2" >/dev/null
}

# need_python REQUIREMENT...
need_python() {
    [ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
    "$TOOLS/python/bin/pip" install --quiet --disable-pip-version-check "$@"
}

# need_conda COMMAND PACKAGE [PROGRAM]
# Links PROGRAM, by default COMMAND, under the name COMMAND. The package's own folder stays off PATH, where its other
# programs would pass for the system's: Valkey's has a `redis-server`.
need_conda() {
    command -v "$1" >/dev/null && return
    local program="${3:-$1}"
    if [ ! -x "$TOOLS/$1/bin/$program" ]; then
        if ! command -v micromamba >/dev/null; then
            echo "The tests need $1. Install it, or install micromamba so that it can be fetched." >&2
            return 1
        fi
        micromamba create --quiet --yes --prefix "$TOOLS/$1" --channel conda-forge "$2"
    fi
    ln -sf "../$1/bin/$program" "$TOOLS/bin/$1"
}

export PATH="$TOOLS/python/bin:$PATH:$TOOLS/bin"
for step in tests/provision/*.sh; do
    # shellcheck source=/dev/null
    . "$step"
done
