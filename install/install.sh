#!/bin/sh
# Installs PatchPilot's single executable on Linux or macOS.
#   PATCHPILOT_INSTALL_DIR   where it goes (default: ~/.local/bin)
#   PATCHPILOT_DOWNLOAD_URL  where a release's files are, in place of the release that this script came with
set -eu

# The release workflow fills this in.
RELEASE_URL='@RELEASE_URL@'

fail() {
  printf 'PatchPilot was not installed: %s\n' "$1" >&2
  exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

file_name() {
  case $(uname -s) in
    Linux) system=linux ;;
    Darwin) system=darwin ;;
    MINGW* | MSYS* | CYGWIN*) fail 'this is Windows. Run install.ps1 in PowerShell.' ;;
    *) fail "there is no executable for $(uname -s). Install the npm package." ;;
  esac
  case $(uname -m) in
    x86_64 | amd64) processor=x64 ;;
    arm64 | aarch64) processor=arm64 ;;
    *) fail "there is no executable for the processor $(uname -m). Install the npm package." ;;
  esac
  # A shell under Rosetta reports the processor that is emulated.
  if [ "$system" = darwin ] && [ "$(sysctl -n sysctl.proc_translated 2>/dev/null)" = 1 ]; then processor=arm64; fi
  echo "patchpilot-$system-$processor"
}

download() {
  if has curl; then
    curl --fail --silent --show-error --location --retry 2 --output "$2" "$1"
  elif has wget; then
    wget -q -O "$2" "$1"
  else
    fail 'it needs curl or wget.'
  fi || fail "$1 could not be downloaded."
}

checksum_of() {
  if has sha256sum; then
    sha256sum <"$1"
  elif has shasum; then
    shasum -a 256 <"$1"
  else
    fail 'it needs sha256sum or shasum to check the download.'
  fi
}

main() {
  url=${PATCHPILOT_DOWNLOAD_URL:-$RELEASE_URL}
  url=${url%/}
  case $url in
    http://* | https://*) ;;
    *) fail 'this copy of the script names no release. Take it from one, or set PATCHPILOT_DOWNLOAD_URL.' ;;
  esac
  name=$(file_name)
  folder=${PATCHPILOT_INSTALL_DIR:-$HOME/.local/bin}
  [ ! -d "$folder/patchpilot" ] || fail "$folder/patchpilot is a folder. Move it, or set PATCHPILOT_INSTALL_DIR."

  # Beside its final place, so that one rename replaces an older version, even one that is running.
  { mkdir -p "$folder" && draft=$(mktemp -d "$folder/.patchpilot.XXXXXX"); } ||
    fail "$folder cannot be written. Set PATCHPILOT_INSTALL_DIR to a folder that you own."
  trap 'rm -rf "$draft"' EXIT
  trap 'exit 130' INT TERM HUP

  download "$url/SHA256SUMS" "$draft/SHA256SUMS"
  expected=$(sed -n "s/^\([0-9a-f]\{64\}\) [ *]${name}[[:space:]]*\$/\1/p" "$draft/SHA256SUMS")
  [ -n "$expected" ] || fail "the release has no $name. Install the npm package."
  download "$url/$name" "$draft/patchpilot"
  actual=$(checksum_of "$draft/patchpilot")
  [ "${actual%% *}" = "$expected" ] || fail "the checksum of $name is not the one in SHA256SUMS. Try again."

  chmod 755 "$draft/patchpilot"
  version=$("$draft/patchpilot" --version </dev/null) ||
    fail "$name does not run here. On Alpine, or a system older than it supports, install the npm package."
  mv -f "$draft/patchpilot" "$folder/patchpilot"

  printf 'PatchPilot %s is in %s.\n' "$version" "$folder"
  case ":$PATH:" in
    *":$folder:"*) ;;
    *) printf "Add that folder to your PATH: export PATH=\"%s:\$PATH\"\n" "$folder" ;;
  esac
  echo 'Next: patchpilot check'
}

# Last, so that a download of this script that breaks off runs nothing.
main
