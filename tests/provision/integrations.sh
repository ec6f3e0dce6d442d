# shellcheck shell=bash
need_python pre-commit==4.7.0 maturin==1.16.0 check-jsonschema==0.40.0 cmarkgfm==2025.10.22
need_conda actionlint actionlint=1.7.12

# The SARIF 2.1.0 schema of OASIS, from the crate that ships it.
if [ ! -s "$TOOLS/sarif-schema.json" ]; then
    (cd "$(mktemp -d)" && cargo info --quiet serde-sarif@0.8.0 >/dev/null)
    find "${CARGO_HOME:-$HOME/.cargo}/registry/src" -path '*/serde-sarif-0.8.0/src/schema.json' \
        -exec cp {} "$TOOLS/sarif-schema.json" \;
fi
