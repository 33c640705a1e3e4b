# shellcheck shell=bash
# What the scripts share: system packages and the build. Source it from the top of the tree.

# One row a dependency: a command, file, header or pkg-config module, then the Debian package that has it.
build_needs=(
    cc:gcc
    make:make
    cmake:cmake
    pkg-config:pkg-config
    libcurl:libcurl4-openssl-dev
    json-c:libjson-c-dev
    libuv:libuv1-dev
    yaml-0.1:libyaml-dev
    libpcre2-8:libpcre2-dev
    sqlite3.h:libsqlite3-dev
    libmicrohttpd:libmicrohttpd-dev
    csv.h:libcsv-dev
    check:check
)

# shellcheck disable=SC2034 # read by the scripts that source this file
cache=${XDG_CACHE_HOME:-$HOME/.cache}/tenon
jobs=$(getconf _NPROCESSORS_ONLN)

say() {
    printf '%s\n' "$@" >&2
}

die() {
    say "$@"
    exit 1
}

have() {
    command -v "$1" >/dev/null
}

# apt_install PACKAGE... installs on Debian and Ubuntu, and elsewhere says what to install.
apt_install() {
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    have apt-get || die "Install these, named as Debian names them, and try again: $*"
    if ((EUID != 0)); then
        have sudo || die "Run this as root, and try again: apt-get install $*"
        apt=(sudo "${apt[@]}")
    fi
    say "Installing system packages: $*"
    "${apt[@]}" update >&2
    "${apt[@]}" install -y "$@" >/dev/null
}

is_installed() {
    case $1 in
    /*) [[ -e $1 ]] ;;
    *.h) cc -E -include "$1" -x c /dev/null &>/dev/null ;;
    *) have "$1" || pkg-config --exists "$1" 2>/dev/null ;;
    esac
}

# install_missing ROW... takes rows like those of build_needs.
install_missing() {
    local row missing=()
    for row; do
        is_installed "${row%%:*}" || missing+=("${row#*:}")
    done
    ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

# configure FOLDER [CMAKE_OPTION]...
configure() {
    install_missing "${build_needs[@]}"
    cmake -S . -B "$@" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF >&2
}

# build FOLDER [TARGET]... builds those targets, or everything.
build() {
    local folder=$1
    shift
    say "Building in $folder/"
    cmake --build "$folder" --parallel "$jobs" --target "${@:-all}" >&2
}
