#!/usr/bin/env bash
# Lints, type-checks and tests python/ and its example, in an environment of their own. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/../python"

python=$("${PYTHON:-python3}" -c 'import sys; print(sys.executable)')
home="${SPANWHEEL_CACHE:-$HOME/.cache/spanwheel}/python/$({ echo "$python"; cat requirements-dev.txt; } | cksum | cut -d' ' -f1)"
bin="$home/env/bin"
if [[ ! -e $home/ready ]]; then
  # uv installs these in a third of the time that pip takes.
  "$python" -m pip install -q --disable-pip-version-check --root-user-action ignore --upgrade --target "$home/uv" uv==0.14.0
  "$python" -m venv --clear --without-pip "$home/env"
  "$home/uv/bin/uv" pip install -q --no-cache --python "$bin/python" -r requirements-dev.txt
  touch "$home/ready"
fi

# Three programs load the example's framework, which takes far longer without its bytecode.
unset PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX="$home/bytecode" PYTHONPATH="$PWD/src" RUFF_NO_CACHE=true DO_NOT_TRACK=1

"$bin/ruff" check --config pyproject.toml . ../examples/pydantic-ai
"$bin/ruff" format --check --config pyproject.toml . ../examples/pydantic-ai
"$bin/mypy" --cache-dir "$home/mypy"
# The tests mostly wait, so two processes nearly halve their time.
"$bin/pytest" -q -p no:cacheprovider -n 2 --dist loadfile --no-loadscope-reorder "$@"
