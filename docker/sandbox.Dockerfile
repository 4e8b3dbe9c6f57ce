# A sandbox for repositories that use Node, Python or both. Add the system packages that your tests need.
#   docker build --tag patchpilot-sandbox - < docker/sandbox.Dockerfile
# PatchPilot chooses the user, the entry point and the working directory itself.
ARG BASE_IMAGE=node:22-bookworm-slim

FROM ${BASE_IMAGE}
RUN if ! { command -v git && python3 -m pytest --version; }; then \
      apt-get update \
      && apt-get install -y --no-install-recommends \
        ca-certificates git python-is-python3 python3 python3-pytest python3-venv \
      && rm -rf /var/lib/apt/lists/*; \
    fi
