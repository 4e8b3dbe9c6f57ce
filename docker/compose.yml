# PatchPilot on PostgreSQL. From the repository's root, with the settings in .env:
#   DOCKER_GID=$(stat -c %g /var/run/docker.sock) docker compose --file docker/compose.yml up --build --detach
# Add `--scale worker=3` for more workers.
#
# If you ran version 0.1 of this file, your jobs and runs are in an embedded database in the volume `data`. Move them
# BEFORE the first `up`: see "From the embedded database to PostgreSQL" in docs/operating.md.
name: patchpilot

x-patchpilot: &patchpilot
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  # Time to put running jobs back in the queue and remove their containers.
  stop_grace_period: 90s
  env_file:
    - path: ../.env
      required: false
  depends_on:
    postgres:
      condition: service_healthy
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# These are the containers', whatever .env says for a start without Docker.
x-environment: &environment
  PATCHPILOT_HOME: /data
  DATABASE_URL: postgres://patchpilot@/patchpilot?host=/var/run/postgresql

services:
  # It faces the internet, so it starts no run and does not hold Docker's socket. Its health check is the image's.
  app:
    <<: *patchpilot
    environment:
      <<: *environment
      HOST: 0.0.0.0
      PORT: "3000"
      PATCHPILOT_CONCURRENCY: "0"
    # For a reverse proxy or tunnel on this machine, which gives GitHub an HTTPS address.
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
      - postgres-socket:/var/run/postgresql

  worker:
    <<: *patchpilot
    command: [worker]
    environment:
      <<: *environment
      DOCKER_HOST: unix:///var/run/docker.sock
    volumes:
      - data:/data
      - postgres-socket:/var/run/postgresql
      # Sandboxes are started through this socket and never see it. Whoever holds it is as good as root on the host.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # The group that owns the socket. Under Docker Desktop it is 0.
    group_add:
      - "${DOCKER_GID:-0}"
    # A worker has no port. This shows that it can reach the queue; the metric patchpilot_workers counts the live ones.
    healthcheck:
      test: [CMD, node, /app/dist/cli/bin.js, queue, status]
      interval: 60s
      timeout: 30s
      start_period: 60s

  # There is no password to keep or leak: it has no network, and only the containers above have its socket.
  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    stop_grace_period: 60s
    network_mode: none
    shm_size: 256m
    environment:
      POSTGRES_USER: patchpilot
      POSTGRES_HOST_AUTH_METHOD: trust
    volumes:
      - postgres:/var/lib/postgresql/data
      - postgres-socket:/var/run/postgresql
    # By loopback, because at its first start the image runs a server on the socket that it then stops again.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=patchpilot]
      interval: 5s
      timeout: 5s
      start_period: 60s
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
  postgres:
  postgres-socket:
