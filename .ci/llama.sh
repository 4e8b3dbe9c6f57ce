# shellcheck shell=bash
# A real model server for the tests: llama.cpp with a tiny model. Needs tools.sh. Downloads are kept in $cache.
: "${cache:?}"

LLAMA_VERSION=9222
GGUF_VERSION=0.19.0
TINY_MODEL=HuggingFaceTB/SmolLM2-135M-Instruct

provide_llama() {
  local folder=$cache/llama.cpp-$LLAMA_VERSION
  export PATCHPILOT_TEST_LLAMA_SERVER=$folder/bin/llama-server
  export PATCHPILOT_TEST_LLAMA_MODEL=$cache/${TINY_MODEL##*/}.gguf
  if ! "$PATCHPILOT_TEST_LLAMA_SERVER" --version &>/dev/null; then
    has micromamba || fail 'Install micromamba, to fetch llama.cpp with.'
    rm -rf "$folder"
    micromamba create --yes --quiet --channel conda-forge --prefix "$folder" "llama.cpp=$LLAMA_VERSION=cpu*"
  fi
  [[ -s $PATCHPILOT_TEST_LLAMA_MODEL ]] || convert_tiny_model "$PATCHPILOT_TEST_LLAMA_MODEL"
}

# convert_tiny_model FILE. It starts from the weights that the model's makers publish.
convert_tiny_model() (
  local work
  work=$(mktemp -d "$cache/tiny-model.XXXXXX")
  trap 'rm -rf "$work"' EXIT
  python3 -m venv "$work/python"
  "$work/python/bin/pip" install --quiet --no-compile "gguf==$GGUF_VERSION" huggingface_hub
  "$work/python/bin/hf" download --quiet --local-dir "$work" "$TINY_MODEL" \
    config.json tokenizer.json model.safetensors >/dev/null
  "$work/python/bin/python" "$(dirname "${BASH_SOURCE[0]}")/to-gguf.py" "$work" "$work/model.gguf"
  mv "$work/model.gguf" "$1"
)
