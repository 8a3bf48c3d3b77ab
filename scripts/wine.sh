#!/usr/bin/env bash
# Run the README's first steps, the reader in C and the quick tests as Windows programs, under Wine: `make test-wine`.
# It needs Debian's wine, wine64, gcc-mingw-w64-x86-64 and libz-mingw-w64-dev, and micromamba. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
clone=$PWD
home=$clone/.venv-wine
# Python needs the C runtime that comes with it, and not Wine's own.
export WINEPREFIX=$home/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b"
install() {
    "${PYTHON:-python3}" -m pip install --quiet --platform win_amd64 --python-version 3.12 --only-binary=:all: \
        --upgrade --target "$home/python/Lib/site-packages" "$@"
}

mkdir -p "$home"
wheel=$("${PYTHON:-python3}" -m pip wheel --quiet --no-deps --wheel-dir "$home" . && ls -t "$home"/muehle-*.whl | head -1)
if [ ! -e "$home/is-ready" ]; then
    WINEDLLOVERRIDES='' winecfg -v win10
    micromamba create --yes --quiet --platform win-64 --channel conda-forge --prefix "$home/python" python=3.12
    rm -f "$home/python/DLLs/_wmi.pyd"  # it hangs under Wine
    # Wine 8 lacks this function, and Python copies files without it too.
    echo "import _winapi; del _winapi.CopyFile2" >"$home/python/Lib/sitecustomize.py"
    install "$wheel[test]" colorama     # pip judges markers by this system, and so would leave colorama out
    touch "$home/is-ready"
fi
install --no-deps "$wheel"
python() { wine "$home/python/python.exe" "$@" </dev/null 2>&1 | cat; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
python -m muehle solve five --compact
python -m muehle query five b2 d4 --why
python -m muehle verify five
python -m muehle export five -o five.muehle

x86_64-w64-mingw32-gcc -std=c99 -O2 -Wall -Wextra -Wconversion -Werror -include windows.h -static \
    "$clone"/reader/*.c -lz -o probe.exe
echo 0 0 5 5 | wine probe.exe five.muehle | grep '^0 -1 '

cd "$clone"
python -m pytest -p no:cacheprovider -m 'not slow' "$@"
