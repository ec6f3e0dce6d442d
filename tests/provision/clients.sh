# shellcheck shell=bash
# The clients that the programs in fixtures/differential run with.
need_python redis==8.2.1 valkey==6.2.0 valkey-glide==2.6.2 coredis==6.9.0 \
    Django==5.2.20 django-redis==7.0.0 Flask==3.1.3 Flask-Caching==2.5.1
