# shellcheck shell=bash
# The script that sources this starts again inside the environment, and goes on at the root of the checkout.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
[[ ${SLANGLENS_ENV:-} && $PATH == "$SLANGLENS_ENV/bin:"* ]] || exec "$root/scripts/env" "$root/scripts/${0##*/}" "$@"
cd "$root"

# choose_steps DEFAULTS [NAME...]. A step is a function step_NAME.
choose_steps() {
    local name
    read -ra steps <<<"$1"
    (($# == 1)) || steps=("${@:2}")
    for name in "${steps[@]}"; do
        declare -F "step_$name" >/dev/null || {
            echo "$0: '$name' is not one of: $(compgen -A function step_ | sed 's/^step_//' | xargs)" >&2
            exit 2
        }
    done
}

# Runs every step, even after one has failed. A step stops at its first failing command.
run_steps() {
    local name started status failed=()
    for name in "${steps[@]}"; do
        echo "== $name"
        started=$SECONDS
        # Under an `if` or `||`, bash would ignore the -e.
        set +e
        (
            set -e
            "step_$name"
        )
        status=$?
        set -e
        ((status == 0)) || failed+=("$name")
        echo "== $name took $((SECONDS - started)) s"
    done
    ((${#failed[@]} == 0)) || {
        echo "$0: FAILED: ${failed[*]}" >&2
        exit 1
    }
}

install_node_packages() { (cd vscode-extension && npm install --no-audit --no-fund --loglevel=error); }

# with_slangc COMMAND...: runs it with the official compiler on PATH, which its makers ship in this wheel.
with_slangc() {
    local wheel=$root/build/tools/slangtorch-1.3.22
    [[ -x $wheel/slangtorch/bin/slangc ]] || {
        python -m pip install --quiet --no-deps --upgrade --root-user-action ignore --target "$wheel" slangtorch==1.3.22
        chmod +x "$wheel/slangtorch/bin/slangc"
    }
    PATH=$wheel/slangtorch/bin:$PATH "$@"
}
