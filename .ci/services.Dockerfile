# The servers that the tests run beside sandboxes: PostgreSQL by default, and an image registry.
ARG BASE_IMAGE

FROM ${BASE_IMAGE}
RUN if ! { command -v pg_isready && command -v docker-registry; }; then \
      apt-get update \
      && apt-get install -y --no-install-recommends docker-registry postgresql \
      && rm -rf /var/lib/apt/lists/*; \
    fi
COPY start-postgres /usr/local/bin/
ENV PGDATA=/data
VOLUME /data
EXPOSE 5432
ENTRYPOINT ["start-postgres"]
