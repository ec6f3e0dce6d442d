# shellcheck shell=bash
need_debian shellcheck shellcheck
need_python mypy==2.5.0 ruff==0.17.8
