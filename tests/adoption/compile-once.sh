#!/usr/bin/env bash
# A RUSTC_WRAPPER that compiles keylint's library once for all the installation tests, and keeps it in $LIBRARY_CACHE.
# Each way to install unpacks the sources somewhere else, so Cargo would compile them again for each.
set -euo pipefail

[[ "${CARGO_PKG_NAME:-}" = keylint && " $* " = *" --crate-type lib "* ]] || exec "$@"

dependencies=()
previous=
for argument; do
    case "$previous $argument" in
    "--out-dir "*) folder=$argument ;;
    "--extern "*) dependencies+=("${argument##*/}") ;;
    "-C extra-filename="*) name=keylint${argument#*=} ;;
    esac
    previous=$argument
done

# An installation that lacks a file or has other dependencies gets another digest, and so a real build.
digest=$({ echo "${dependencies[@]}" && find src rules -type f -exec cksum {} + | sort; } | git hash-object --stdin)
kept="$LIBRARY_CACHE/$digest"
outputs=("lib$name.rlib" "lib$name.rmeta" "$name.d")

if [ -d "$kept" ]; then
    for output in "${outputs[@]}"; do cp "$kept/${output##*.}" "$folder/$output"; done
else
    "$@"
    mkdir -p "$kept"
    for output in "${outputs[@]}"; do cp "$folder/$output" "$kept/${output##*.}"; done
fi
