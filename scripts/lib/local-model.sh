# shellcheck shell=bash
# Serves a small open model with an Ollama of our own, which keeps all its files in the cache.
# Ollama is used because it both converts the publisher's weights and serves them.
# Source it after setup.sh.

local_model=SmolLM2-1.7B-Instruct
local_address=127.0.0.1:11477
local_folder=${cache:?}/demo

# Puts ollama on PATH, from conda-forge if need be. Fails where there is no way to get it.
find_ollama() {
    local conda
    PATH=$PATH:$local_folder/ollama/bin
    have ollama && return
    for conda in micromamba mamba conda; do
        have "$conda" || continue
        say "Installing Ollama from conda-forge in $local_folder/ollama"
        "$conda" create --quiet --yes --prefix "$local_folder/ollama" \
            --override-channels --channel conda-forge 'ollama>=0.14=cpu*' >/dev/null
        return
    done
    return 1
}

stop_ollama() {
    kill "$ollama_pid" 2>/dev/null || true
    wait "$ollama_pid" || true
}

# Starts the server, to be stopped when the script ends, however it ends.
start_ollama() {
    local log=$local_folder/ollama.log
    mkdir -p "$local_folder"
    : >"$log"
    export OLLAMA_HOST=$local_address
    HOME=$local_folder OLLAMA_MODELS=$local_folder/models OLLAMA_NO_CLOUD=1 \
        nice ollama serve >>"$log" 2>&1 &
    ollama_pid=$!
    trap stop_ollama EXIT
    until grep -q 'Listening on' "$log"; do
        kill -0 "$ollama_pid" 2>/dev/null || die "Ollama did not start:" "$(tail -n 3 "$log")"
        sleep 0.2
    done
}

# Downloads and converts the model, unless an earlier run did.
import_model() {
    local file weights=$local_folder/weights
    ollama show "$local_model" &>/dev/null && return
    say "Downloading $local_model (Apache 2.0, 3.4 GB) from Hugging Face to $local_folder"
    mkdir -p "$weights"
    for file in config.json special_tokens_map.json tokenizer.json tokenizer_config.json \
        model.safetensors; do
        [[ -f $weights/$file ]] && continue
        curl --fail --location --retry 2 --progress-bar --output "$weights/$file.part" \
            "${HF_ENDPOINT:-https://huggingface.co}/HuggingFaceTB/$local_model/resolve/main/$file" ||
            return
        mv "$weights/$file.part" "$weights/$file"
    done
    say "Converting it. This happens once, and needs 9 GB more for a while."
    cp scripts/lib/Modelfile "$weights"
    ollama create "$local_model" --file "$weights/Modelfile" --quantize q8_0 \
        &>"$local_folder/convert.log" || die "The conversion failed: see $local_folder/convert.log"
    rm -r "$weights"
    # Ollama leaves behind 7 GB of intermediate files that no manifest names.
    for file in "$local_folder"/models/blobs/*; do
        grep -qr "${file##*-}" "$local_folder/models/manifests" || rm "$file"
    done
}
