# shellcheck shell=bash
# What the tests need besides Docker. Downloads are kept in $cache.
: "${cache:?}"

GRADLE_VERSION=9.3.1
OPENAPI_VERSION=24.0.0
export GITHUB_OPENAPI=$cache/api.github.com-$OPENAPI_VERSION.json

fail() {
  echo "$1" >&2
  return 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

has() { PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null; }

has_pytest() { python3 -m pytest --version >/dev/null 2>&1; }

missing_packages() {
  has bwrap || echo bubblewrap
  # Images are made from this one file, so a BusyBox that needs libraries will not do.
  has busybox && ! ldd "$(command -v busybox)" &>/dev/null || echo busybox-static
  python3 -c 'import ensurepip' 2>/dev/null || echo python3-venv
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || has initdb || echo postgresql
  has chromium || echo chromium
  has curl || echo curl
  has go || echo golang-go
  has cargo || echo cargo
  has javac || echo default-jdk-headless
  has mvn || echo maven
  has cmake || echo cmake
  has make || echo make
  has g++ || echo g++
  has bundle || echo bundler
  has rake || echo rake
  has rspec || echo ruby-rspec
  ruby -e 'require "minitest"' 2>/dev/null || echo ruby-minitest
  has composer || echo composer
  has phpunit || echo phpunit php-cli php-mbstring php-xml
}

# install_packages PACKAGE... Starts none of their servers.
install_packages() (
  (($# > 0)) || return 0
  local policy=/usr/sbin/policy-rc.d
  if [[ ! -e $policy ]]; then
    trap 'as_root rm -f "$policy"' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install /dev/stdin "$policy"
  fi
  echo "Installing $*."
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
)

# Debian's Gradle is too old. Without its dependencies, conda-forge's uses the JDK that Maven does.
provide_gradle() {
  has gradle && return
  local folder=$cache/gradle-$GRADLE_VERSION
  export PATH=$PATH:$folder/bin
  has gradle && return
  has micromamba || fail 'Install Gradle 8 or later, or micromamba to fetch it with.'
  rm -rf "$folder"
  micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$folder" "gradle=$GRADLE_VERSION"
}

# The package unpacks to 400 MB, of which one file is used. That is why it is not in package.json.
provide_openapi() {
  [[ -s $GITHUB_OPENAPI ]] && return
  local download
  download=$(mktemp -d "$cache/openapi.XXXXXX")
  (cd "$download" && npm pack --loglevel=error "@octokit/openapi@$OPENAPI_VERSION")
  tar -xzf "$download"/*.tgz -C "$download" package/generated/api.github.com.json
  mv "$download/package/generated/api.github.com.json" "$GITHUB_OPENAPI"
  rm -r "$download"
}

# With no addresses in the lock file, npm asks the registry about every package. The result is kept for the next run.
provide_node_modules() {
  local archive
  archive=$cache/node_modules-$({ cat package.json package-lock.json; node -v; uname -m; } | sha256sum | cut -c1-16).tar
  rm -rf node_modules
  [[ -f $archive ]] && tar -xf "$archive" && return
  # The packages' own scripts would only compile the parts of dockerode that speed up SSH.
  npm ci --ignore-scripts --prefer-offline --no-audit --no-fund
  rm -f "$cache"/node_modules-*.tar*
  tar -cf "$archive.$$" node_modules
  mv "$archive.$$" "$archive"
}

# The corpus always uses this Python, which starts faster than one with many packages. The tests do if theirs lacks pytest.
provide_pytest() {
  local folder=$cache/python
  if ! PATH=$folder/bin has_pytest; then
    python3 -m venv --clear "$folder"
    "$folder/bin/python3" -m pip install --quiet pytest
  fi
  has_pytest || export PATH=$folder/bin:$PATH
}

# A version manager's shim takes longer than Python needs to start, and the tests start it a thousand times.
skip_python_shims() {
  [[ $(command -v python3) == */shims/* ]] || return 0
  PATH=$(python3 -c 'import os, sys; print(os.path.dirname(sys.executable))'):$PATH
}
