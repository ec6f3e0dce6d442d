# shellcheck shell=bash
need_conda nvim nvim
need_debian luacheck lua-check
