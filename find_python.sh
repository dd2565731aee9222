# Prints the path of a Python that can run bootstrap.py, or "error:" and how to get one.
# Usage: sh find_python.sh [PYTHON]. It is shell because there may be no Python to run it.

# Python 2 must be able to read this. Resolving links turns .venv's Python into the one it came from.
probe='
import os, sys
version = "%d.%d" % sys.version_info[:2]
if sys.version_info < (3, 11):
    print("old " + version)
else:
    try:
        import ensurepip, venv
        print("good " + os.path.realpath(sys.executable).replace(os.sep, "/"))
    except ImportError:
        print("bare " + version)
'

case $1 in
"") set -- .venv/bin/python python3 python3.11 python3.12 python3.13 python3.14 python3.15 python py ;;
"~/"*) set -- "$HOME/${1#??}" ;;
esac

fix="install Python 3.11 or newer (https://www.python.org/downloads/), or name one with PYTHON=/path/to/python"
old= bare=
for python; do
    answer=$("$python" -c "$probe" 2>/dev/null </dev/null)
    detail=${answer#* }
    detail=${detail%[[:cntrl:]]} # Windows ends the line with a carriage return.
    case $answer in
    "good "*)
        printf '%s\n' "$detail"
        exit
        ;;
    "old "*) old=${old:-"$python is Python $detail, which is too old: $fix"} ;;
    "bare "*) bare=${bare:-"$python lacks venv or ensurepip: install them (on Debian and Ubuntu, sudo apt install python$detail-venv)"} ;;
    esac
done

if [ $# = 1 ]; then missing="$1 is not a Python that runs"; else missing="Python was not found"; fi
printf 'error: %s\n' "${bare:-${old:-$missing: $fix}}"
exit 1
