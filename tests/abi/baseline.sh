#!/usr/bin/env bash
# Usage: baseline.sh check LIBTENON   compares the headers and the library with baseline.h
#        baseline.sh update           shows what has changed, and makes baseline.h anew
#
# The baseline is the headers less their comments, and both sides are compiled here and now. So the
# check holds for any compiler, machine, build type and version of abidiff.
set -euo pipefail
export LC_ALL=C
here=$(realpath "$(dirname "$0")")
include=$(realpath "$here/../../host-sdk/include")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# names PATTERN HEADER lists the names in a header's code that start a match.
names() {
    cc -E -P -dD -I "$include" "$2" | grep -oP "\b$1" | sort -u
}

functions() {
    names 'tenon_\w+(?=\()' "$1"
}

# surface HEADER OUT makes a library with a variable for each function, struct and constant.
surface() {
    {
        echo "#include \"$1\""
        functions "$1" | sed 's/.*/__typeof__(&) *function_&;/'
        names 'struct \Ktenon_\w+(?= \{)' "$1" | sed 's/.*/& struct_&;/'
        names 'TENON_\w+(?= =| \d)' "$1" | sed 's/.*/enum is_& { value_of_& = & } constant_&;/'
        names 'TENON_\w+ "[^"]+"' "$1" | sed 's/\W/_/g; s/.*/char name_&;/'
    } >"$work/surface.c"
    cc -g -shared -fPIC -I "$include" "$work/surface.c" -o "$2"
}

compare() {
    surface "$here/baseline.h" "$work/baseline.so"
    surface "$include/tenon/host.h" "$work/now.so"
    abidiff --no-default-suppression --no-show-locs "$work/baseline.so" "$work/now.so"
}

case ${1-} in
check)
    if ! compare; then
        echo "The ABI has changed. If hosts and modules that are already built will still work,"
        echo "run: tests/abi/baseline.sh update"
        exit 1
    fi
    diff --unified=0 --label declared --label exported <(functions "$here/baseline.h") \
        <(nm --dynamic --defined-only --format=just-symbols "$2" | sort)
    ;;
update)
    compare || true
    {
        echo '/* The ABI that is promised. Made by baseline.sh: do not edit. */'
        cat "$include"/tenon/{plugin,host}.h | grep -v '^#include <tenon/' |
            gcc -fpreprocessed -dD -E -P -w -
    } | clang-format --assume-filename="$here/baseline.h" >"$work/baseline.h"
    cp "$work/baseline.h" "$here"
    ;;
*)
    sed -n '2,3s/^# //p' "$0" >&2
    exit 2
    ;;
esac
