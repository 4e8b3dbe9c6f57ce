#!/usr/bin/env bash
# Builds the image under the given name, and has it fix a bug as the command line. Needs an image registry.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
image=${1:?Name the image.}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R assets/bench/py-bulk-discount/repo "$work/project"
mkdir "$work/home"

docker build --file docker/Dockerfile --tag "$image" .
docker run --rm --interactive --user "$(id -u):$(id -g)" --group-add "$(stat -c %g /var/run/docker.sock)" \
  --volume /var/run/docker.sock:/var/run/docker.sock --volume "$work/home:/data" \
  --volume "$work/project:/project" --workdir /project \
  "$image" run - --no-llm-repair --yes <assets/bench/py-bulk-discount/issue.md
grep 'quantity >= least' "$work/project/pricing.py"
