#!/usr/bin/env bash
# Serves the executable in the given folder as a release on loopback, and installs it with this system's script.
set -euo pipefail
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")/../install" && pwd)
cd "${1:?Name the folder of the executable.}"

work=$(mktemp -d)
# shellcheck disable=SC2016 # This is JavaScript.
node -e '
  const fs = require("node:fs");
  const [name, portFile] = process.argv.slice(1);
  const program = fs.readFileSync(name);
  const sum = require("node:crypto").createHash("sha256").update(program).digest("hex");
  const files = { [`/${name}`]: program, "/SHA256SUMS": `${sum}  ${name}\n` };
  const server = require("node:http").createServer(({ url }, reply) => reply.writeHead(files[url] ? 200 : 404).end(files[url]));
  server.listen(0, "127.0.0.1", () => fs.writeFileSync(portFile, String(server.address().port)));
' patchpilot-* "$work/port" &
server=$!
trap 'kill "$server"; rm -rf "$work"' EXIT
until [[ -s $work/port ]]; do kill -0 "$server" && sleep 0.2 || exit 1; done

PATCHPILOT_DOWNLOAD_URL=http://127.0.0.1:$(<"$work/port")
export PATCHPILOT_DOWNLOAD_URL PATCHPILOT_INSTALL_DIR=$work/bin PATCHPILOT_HOME=$work/home
if [[ $OSTYPE == msys || $OSTYPE == cygwin ]]; then
  powershell -NoProfile -ExecutionPolicy Bypass -File "$scripts/install.ps1"
else
  sh "$scripts/install.sh"
fi
"$work/bin/patchpilot" --version
