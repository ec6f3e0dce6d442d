#!/usr/bin/env bash
# Writes fixtures/dumps again: a few keys of every type, as each server saves them.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=tests/provision.sh
. tests/provision.sh

for pair in redis-6.2:redis-6.2.6 redis-7.0:redis-server redis-7.4:redis-7.4.7 redis-8.8:redis-8.8.0 valkey-9.1:valkey-server; do
    folder=$(mktemp -d)
    "${pair#*:}" --port 0 --unixsocket "$folder/socket" --dir "$folder" >/dev/null &
    until redis-cli -s "$folder/socket" ping >/dev/null 2>&1; do sleep 0.1; done
    # A server that lacks a family's commands answers with an error, and goes without it.
    for family in integer short long record table intset tags crowd ranks board inbox queue events groups fading array; do
        redis-cli -s "$folder/socket" --eval tests/live/every_type.lua , "$family" 1 1 >/dev/null
    done
    redis-cli -s "$folder/socket" >/dev/null <<'COMMANDS'
HSET fading:2 a 1 b xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
HEXPIRE fading:2 100000 FIELDS 1 a
VADD near:1 VALUES 3 1 2 3 item
FUNCTION LOAD "#!lua name=shop\nredis.register_function('one', function() return 1 end)"
SELECT 2
SET elsewhere 1
SHUTDOWN SAVE
COMMANDS
    wait
    mv "$folder/dump.rdb" "fixtures/dumps/${pair%:*}.rdb"
done
