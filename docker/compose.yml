# From the repository's root, with the settings in .env:
#   DOCKER_GID=$(stat -c %g /var/run/docker.sock) docker compose --file docker/compose.yml up --build --detach
name: patchpilot

services:
  app:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # At its start the App removes the snapshots that a killed App of the same host name left behind. Only a name of
    # twelve hex digits is trusted to mean the same host in a new container. Give each App on one engine its own.
    hostname: "0a7c40110701"
    init: true
    restart: unless-stopped
    # Time to put running jobs back in the queue, remove their containers and close the database.
    stop_grace_period: 90s
    env_file:
      - path: ../.env
        required: false
    # These are the container's, whatever .env says for a start without Docker.
    environment:
      HOST: 0.0.0.0
      PORT: "3000"
      PATCHPILOT_HOME: /data
      DOCKER_HOST: unix:///var/run/docker.sock
    # For a reverse proxy or tunnel on this machine, which gives GitHub an HTTPS address.
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - data:/data
      # Sandboxes are started through this socket and never see it. Whoever holds it is as good as root on the host.
      - ${DOCKER_SOCKET:-/var/run/docker.sock}:/var/run/docker.sock
    # The group that owns the socket. Under Docker Desktop it is 0.
    group_add:
      - "${DOCKER_GID:-0}"
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
