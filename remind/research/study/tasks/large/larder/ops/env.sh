# Shared by the scripts in this folder.
home=${LARDER_HOME:-.}
house_limit=2500
upload_command=receive

larder() {
    python3 -m larder "$@"
}
