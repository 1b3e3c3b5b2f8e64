# Shared by the scripts of every host.
home=${LARDER_HOME:-.}

app() {
    python3 -m larder "$@"
}

log() {
    printf '%s %s\n' "$(date '+%F %T')" "$*" >&2
}
