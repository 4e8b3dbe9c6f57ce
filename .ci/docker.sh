# shellcheck shell=bash
# A Docker engine and the images for the tests. Needs tools.sh.

engine=${cache:?}/docker
is_engine_ours=false

is_on_github() { [[ ${GITHUB_ACTIONS:-} == true ]]; }

missing_docker_packages() {
  is_on_github && return
  has dockerd || echo docker.io
  # Before Debian 13 the client is part of docker.io.
  has docker || ! grep -q '^VERSION_ID="1[3-9]"' /etc/os-release || echo docker-cli
  has ip || echo iproute2
  has mmdebstrap || echo mmdebstrap
}

# Exports DOCKER_HOST, PATCHPILOT_TEST_IMAGE and PATCHPILOT_TEST_SERVICES_IMAGE.
provide_docker() {
  unset DOCKER_CONTEXT DOCKER_TLS_VERIFY DOCKER_CERT_PATH
  if is_on_github; then
    export DOCKER_HOST=unix:///var/run/docker.sock PATCHPILOT_TEST_IMAGE=patchpilot-ci:sandbox
    docker build --tag "$PATCHPILOT_TEST_IMAGE" \
      --build-arg "BASE_IMAGE=node:$(node -p 'parseInt(process.versions.node)')-bookworm-slim" - <docker/sandbox.Dockerfile
  else
    export DOCKER_HOST=unix://$engine/docker.sock
    # The tag follows the recipe, so that an image from an earlier run is used only while it is still right.
    PATCHPILOT_TEST_IMAGE=patchpilot-ci:$({ declare -f assemble_image; node -v; npm -v; } | sha256sum | cut -c1-12)
    export PATCHPILOT_TEST_IMAGE
    start_engine
    docker image inspect "$PATCHPILOT_TEST_IMAGE" >/dev/null 2>&1 || assemble_image
  fi
  build_services_image
  echo "The tests use $PATCHPILOT_TEST_IMAGE at $DOCKER_HOST."
}

build_services_image() {
  export PATCHPILOT_TEST_SERVICES_IMAGE=patchpilot-ci:services
  docker build --quiet --tag "$PATCHPILOT_TEST_SERVICES_IMAGE" \
    --build-arg "BASE_IMAGE=$PATCHPILOT_TEST_IMAGE" --file .ci/services.Dockerfile .ci
}

engine_answers() { docker version >/dev/null 2>&1; }

# With its own folder, socket and network namespace, it disturbs neither the machine's engine nor its firewall.
start_engine() {
  mkdir -p "$engine"
  exec 9>"$engine/lock"
  flock --nonblock 9 || { echo 'Waiting for another run to finish with the engine.' && flock 9; }
  is_engine_ours=true
  # A run that was killed may have left its engine running, or process ids that are now another program's.
  engine_answers && return
  as_root rm -f "$engine/pid" "$engine/exec/containerd/containerd.pid"

  echo '{}' >"$engine/daemon.json"
  # A cgroup parent without a leading slash keeps containers within the limits of whoever runs this.
  as_root env PATH="$PATH:/usr/sbin:/sbin" setsid --fork unshare --net sh -ec 'ip link set lo up; exec dockerd "$@"' - \
    --config-file "$engine/daemon.json" --host "$DOCKER_HOST" --group "$(id -gn)" --pidfile "$engine/pid" \
    --data-root "$engine/data" --exec-root "$engine/exec" --cgroup-parent patchpilot-ci \
    --containerd-namespace patchpilot-ci --containerd-plugins-namespace patchpilot-ci-plugins \
    --bridge none --iptables=false --ip6tables=false --ip-forward=false --ip-masq=false \
    </dev/null &>"$engine/log" 9>&-

  local deadline=$((SECONDS + 90))
  until engine_answers; do
    ((SECONDS < deadline)) || fail "Docker did not start. Its log ends:"$'\n'"$(tail -n 20 "$engine/log")"
    sleep 0.5
  done
}

stop_engine() {
  $is_engine_ours && [[ -f $engine/pid ]] || return 0
  local pid deadline=$((SECONDS + 60))
  pid=$(as_root cat "$engine/pid")
  as_root kill "$pid" || return 0
  # Removing that file is the last thing that the engine does.
  while [[ -f $engine/pid ]] && ((SECONDS < deadline)); do sleep 0.2; done
}

# The like of docker/sandbox.Dockerfile with no registry: this system's release from its apt mirror, and its Node.
# It also has the packages of services.Dockerfile, as this engine's builds have no network.
assemble_image() {
  local root=$engine/rootfs release mirror npm_folder
  release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
  # shellcheck disable=SC2016 # The placeholder is apt's.
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $release" | sed -n '/security/!p' | sed -n 1p)
  npm_folder=$(realpath "$(dirname "$(realpath "$(command -v npm)")")/..")

  as_root rm -rf --one-file-system "$root"
  # In a mount namespace of its own, an interrupted bootstrap leaves nothing mounted.
  as_root env PATH="$PATH:/usr/sbin:/sbin" unshare --mount mmdebstrap --variant=apt \
    --components="main$([[ $mirror != *ubuntu* ]] || echo ,universe)" \
    --dpkgopt=force-unsafe-io --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*/*' \
    --include=ca-certificates,git,python3,python3-pytest,python3-venv,docker-registry,postgresql \
    "$release" "$root" "$mirror" &>"$engine/bootstrap.log" ||
    fail "mmdebstrap failed. Its log ends:"$'\n'"$(tail -n 20 "$engine/bootstrap.log")"
  as_root install "$(node -p process.execPath)" "$root/usr/local/bin/node"
  as_root mkdir -p "$root/usr/local/lib/node_modules"
  as_root cp -R "$npm_folder" "$root/usr/local/lib/node_modules/npm"
  as_root ln -s ../lib/node_modules/npm/bin/npm-cli.js "$root/usr/local/bin/npm"
  as_root ln -s ../lib/node_modules/npm/bin/npx-cli.js "$root/usr/local/bin/npx"

  as_root tar -c -C "$root" . |
    docker import --change 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin' - "$PATCHPILOT_TEST_IMAGE"
  as_root rm -rf --one-file-system "$root"
}
