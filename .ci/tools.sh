# shellcheck shell=bash
# What the tests need besides npm's packages and Docker. Downloads are kept in $cache.
: "${cache:?}"

OPENAPI_VERSION=24.0.0

fail() {
  echo "$1" >&2
  return 1
}

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

apt_install() {
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# need COMMAND PACKAGE
need() {
  PATH=$PATH:/usr/sbin:/sbin command -v "$1" >/dev/null || apt_install "$2"
}

# The package unpacks to 400 MB, of which one file is used. That is why it is not in package.json.
provide_openapi() {
  export GITHUB_OPENAPI=$cache/api.github.com-$OPENAPI_VERSION.json
  [[ -s $GITHUB_OPENAPI ]] && return
  local download
  download=$(mktemp -d "$cache/openapi.XXXXXX")
  (cd "$download" && npm pack --loglevel=error "@octokit/openapi@$OPENAPI_VERSION")
  tar -xzf "$download"/*.tgz -C "$download" package/generated/api.github.com.json
  mv "$download/package/generated/api.github.com.json" "$GITHUB_OPENAPI"
  rm -r "$download"
}

has_pytest() { python3 -m pytest --version >/dev/null 2>&1; }

provide_pytest() {
  has_pytest && return
  export PATH=$cache/python/bin:$PATH
  has_pytest && return
  rm -rf "$cache/python"
  hash -r
  python3 -c 'import ensurepip' 2>/dev/null || apt_install python3-venv
  python3 -m venv "$cache/python"
  hash -r
  python3 -m pip install --quiet pytest
}
