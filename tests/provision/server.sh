# shellcheck shell=bash
need_debian redis-server redis-server
