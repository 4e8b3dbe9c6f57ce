#!/usr/bin/env bash
# Installs PatchPilot outside the checkout in each way that it is released, and has each install fix a bug.
# Needs the checkout's node_modules, git and Python. It works on a copy, and writes nothing to the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
checkout=$PWD

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
export npm_config_audit=false npm_config_fund=false npm_config_update_notifier=false npm_config_loglevel=error
node=$(node -p process.execPath)

step() { printf '\n-- %s\n' "$1"; }

smoke() { "$node" "$checkout/.ci/smoke.mjs" "$@"; }

# A repository of the files as they are, committed or not.
copy_checkout() {
  mkdir "$work/source"
  git ls-files -z --cached --others --exclude-standard -- . ':!node_modules' ':!fixtures' ':!test' |
    tar --create --null --files-from - --ignore-failed-read | tar --extract --directory "$work/source"
  cd "$work/source"
  git init --quiet
  git add --all --force
  git -c user.name=CI -c user.email=ci@example.com -c commit.gpgSign=false commit --quiet --message 'Copy the checkout'
  ln -s "$checkout/node_modules" node_modules
}

# npm silently leaves some names out of a package, such as .gitignore.
check_contents() {
  diff -r "$work/source/assets" "$1/assets"
  diff <(ls "$1") <(printf '%s\n' LICENSE README.md app.yml assets dist package.json schema | sort)
}

use_library() (
  mkdir -p "$work/consumer/node_modules" "$work/consumer/shop/.github"
  cp -R examples/. assets/bench/py-bulk-discount/issue.md "$work/consumer"
  cp -R assets/bench/py-bulk-discount/repo/. "$work/consumer/shop"
  cd "$work/consumer"
  echo 'test: python3 -m unittest' >shop/.github/patchpilot.yml
  ln -s "$1" node_modules/patchpilot
  PATCHPILOT_HOME=$work/home PATCHPILOT_SANDBOX=local node fix-and-verify.mjs shop issue.md 2>errors.txt || { cat errors.txt && false; }
  diff /dev/null errors.txt

  # This project has no types but the package's, not even Node's.
  cat >use.mts <<'TYPESCRIPT'
import { type RunEvent, run, verify } from 'patchpilot';
const events: RunEvent[] = [];
const { patch } = await run({ issue: 'It is wrong', onEvent: (event) => events.push(event) });
// @ts-expect-error There may be no patch.
await verify({ patch });
TYPESCRIPT
  "$checkout/node_modules/.bin/tsc" --noEmit --strict --module nodenext --lib es2022,webworker use.mts
)

# Prints a PATH with the system's programs and this Python, and no Node.
path_without_node() {
  mkdir "$work/programs"
  find /usr/bin/ -mindepth 1 -maxdepth 1 ! -name 'node*' ! -name python3 -exec ln -s --target-directory "$work/programs" {} +
  ln -s "$(python3 -c 'import sys; print(sys.executable)')" "$work/programs/python3"
  echo "$work/programs"
}

copy_checkout

step 'From npm pack'
npm pack --pack-destination "$work" >/dev/null
npm install --global --prefix "$work/packed" --offline "$work"/patchpilot-*.tgz
check_contents "$work/packed/lib/node_modules/patchpilot"
smoke "$work/packed/bin/patchpilot"

step 'The library'
use_library "$work/packed/lib/node_modules/patchpilot"

step 'The single executable, with no Node on PATH'
executable=$(node scripts/executable/build.mjs "$work/executable")
rm -r dist
PATH=$(path_without_node) smoke --all "$executable"

step 'From a git URL'
npm install --global --prefix "$work/cloned" "git+file://$work/source"
check_contents "$work/cloned/lib/node_modules/patchpilot"
smoke "$work/cloned/bin/patchpilot"
