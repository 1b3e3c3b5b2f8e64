# Loaded by the persistent shell before its first command. It must work in bash 3.2 and start no
# process. Descriptor 250 carries commands, 251 `key=value` replies, and 252 is the terminal;
# each command and reply ends with a NUL. `builtin` guards against the agent's own functions.

# If the working directory was deleted, change to its replacement or its nearest existing parent.
__remind_recover_cwd() {
    [[ $PWD -ef . ]] && return
    local place=$PWD
    until builtin cd -- "${place:=/}"; do place=${place%/*}; done
}

# Report the state from which a new shell can be restored.
__remind_save() {
    builtin unset __remind_command __remind_codes
    __remind_recover_cwd
    builtin printf '\0cwd=%s\0options=' "$PWD"; builtin shopt -p; builtin umask -p
    builtin printf '\0variables='; builtin declare -p
    builtin printf '\0exports='; builtin export -p
    builtin printf '\0functions='; builtin declare -f
    builtin printf '\0aliases='; builtin alias -p
    builtin printf '\0saved=\0'
}

__remind_report() {
    builtin set +aefmuvxCET +o pipefail +o posix
    builtin shopt -s expand_aliases
    builtin printf '\0codes='; builtin printf '%s ' "${__remind_codes[@]-$1}"
    __remind_save
    builtin printf 'traps='; builtin trap -p
    builtin printf '\0done=%s\0' $$
}

__remind_read() {
    IFS= TMOUT=0 builtin read -r -d '' -u 250 __remind_command || builtin exit
    __remind_recover_cwd
}

# Start command $3 in a process group of its own; its output goes to $1 and its status to $2.
__remind_job() {
    builtin set -m
    { (
        builtin set +m
        (builtin eval "builtin set --; $3"$'\n'; builtin set -- $?; builtin wait; builtin exit $1) 253>&-
        builtin echo $? >&253
    ) </dev/null & } >>"$1" 2>&1 253>>"$2"
    builtin set +m
    builtin disown $!
    builtin printf '\0job=%s\0' $! >&251
}

readonly -f __remind_recover_cwd __remind_save __remind_report __remind_read __remind_job
trap '{ builtin set +euvx +o posix; __remind_save; } >&251 2>/dev/null' EXIT
