# shellcheck shell=bash
# The libraries that the applications in fixtures/libraries run with. Django and Flask come with the clients.
need_python celery==5.7.0 kombu==5.7.0 rq==3.1.0 huey==3.5.6 dramatiq==2.2.1 \
    Flask-Limiter==4.1.1 limits==5.8.0 Flask-Session==0.8.0
