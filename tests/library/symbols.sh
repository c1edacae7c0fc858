#!/bin/sh
# Both libraries export exactly the header's functions, and the shared one needs only the C library.
# usage: symbols.sh HEADER SHARED STATIC
set -eu

declared=$(sed -n '/^typedef/d; s/^[a-z][a-z_ ]* \**\(anyn_[a-z0-9_]*\)(.*/\1/p' "$1" | sort)

check_exports() {
    exported=$(nm --defined-only --extern-only "$@" | awk 'NF == 3 { print $3 }' | sort)
    [ -n "$exported" ] && [ "$exported" = "$declared" ] && return
    echo "nm $*: exported but not declared, or declared but not exported:"
    printf '%s\n%s\n' "$exported" "$declared" | sort | uniq -u
    exit 1
}
check_exports --dynamic "$2"
check_exports "$3"

needed=$(readelf --dynamic "$2" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
if echo "$needed" | grep -Ev '^(lib(c|m|dl|pthread)\.so|ld-linux)'; then
    echo "$2 needs the libraries above, which are not part of the C library"
    exit 1
fi
