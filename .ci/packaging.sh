#!/usr/bin/env bash
# Installs the built wheel in a clean environment outside the checkout, and uses it as a newcomer would.
# Needs uv. No key is used, and no model is called but a stand-in on loopback.
set -euo pipefail

checkout=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset PYTHONPATH "${!OPENAI_@}" "${!ANTHROPIC_@}" "${!GEMINI_@}" "${!SAYWELL_@}"

step() { printf '\n== %s\n' "$1"; }
install() { uv pip install --quiet --python "$work/venv" "$@"; }
probe() { python "$checkout/.ci/probe_install.py" "$@"; }

step "Build a wheel from the source distribution, and install it"
uv build --quiet --out-dir dist "$checkout"
uv venv --quiet venv
wheel=$(echo "$work"/dist/*.whl)
install "$wheel"
export PATH="$work/venv/bin:$PATH"
saywell plugins >/dev/null

step "saywell demo answers a piped question"
echo "How do I freeze my card?" | saywell demo | tee demo.txt
grep -v "^You:" demo.txt | grep -qi "freeze"

step "The README's first example runs"
awk '/^```python/ { inside = 1; next } inside && /^```/ { exit } inside' "$checkout/README.md" >readme.py
test -s readme.py || { echo "README.md has no Python example." >&2; exit 1; }
python readme.py </dev/null

step "A new agent answers"
saywell new agent agent >/dev/null
echo "How can I return these shoes?" | saywell chat agent | tee agent.txt
grep -v "^You:" agent.txt | grep -qi "return"

step "Installing a prompt builder, a provider and a store changes nothing"
probe unconfigured >before.txt
install "$wheel" "$checkout"/contrib/saywell-{formal,gemini,qdrant}
probe unconfigured | diff before.txt -

step "Configuring them does"
probe configured

step "Every kind of new plugin installs and passes its contract"
for kind in $(python -c "from saywell_plugins.commands.kinds import KINDS; print(*KINDS)"); do
    saywell new plugin "$kind" "my-$kind" --dir "new/$kind" >/dev/null
done
install "$wheel[testing]" ./new/*
pytest --quiet --import-mode=importlib new
