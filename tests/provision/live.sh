# shellcheck shell=bash
# Certificates for TLS, and the servers besides Debian's that `verify` and `migrate` are run against.
need_debian openssl openssl
need_conda valkey-server valkey-server=9.1.0
for version in 6.2.6 7.4.7 8.8.0; do
    need_conda "redis-$version" "redis-server=$version" redis-server
done
