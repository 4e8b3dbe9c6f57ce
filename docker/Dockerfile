# The GitHub App and, given other arguments, the command line (see docs/install.md). From the repository's root:
#   docker build --file docker/Dockerfile --tag patchpilot .
# Any Debian or Ubuntu image with Node 20.20 or later serves as the base.
ARG BASE_IMAGE=node:22-bookworm-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /app
COPY package.json package-lock.json .npmrc ./
# No dependency needs its install script, so the image needs no compiler.
RUN npm ci --include=dev --ignore-scripts --no-audit --no-fund
COPY tsconfig.json ./
COPY scripts scripts
COPY src src
RUN npm run build

FROM ${BASE_IMAGE}
RUN if ! command -v git; then \
      apt-get update \
      && apt-get install -y --no-install-recommends ca-certificates git \
      && rm -rf /var/lib/apt/lists/*; \
    fi
RUN useradd --uid 10001 --user-group --home-dir /data patchpilot \
    && install -d -o patchpilot -g patchpilot -m 700 /data
COPY --from=build /app/dist /app/dist
COPY assets /app/assets
COPY schema /app/schema
COPY package.json app.yml LICENSE /app/
RUN ln -s /app/dist/cli/bin.js /usr/local/bin/patchpilot

ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000 PATCHPILOT_HOME=/data
USER 10001:10001
# The set-up page saves the App's credentials to .env in the working directory, which must outlast the container.
WORKDIR /data
VOLUME /data
EXPOSE 3000
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli/bin.js"]
CMD ["serve"]
