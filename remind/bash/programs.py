"""What the gate knows of common programs. This guides advice only; it never grants approval."""


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Programs that start another program, as it is or in an environment of their own.
WRAPPERS = _names("env time nohup nice timeout gtimeout stdbuf command exec")
RUNNERS = {
    *("uv run", "poetry run", "pipenv run", "pdm run", "conda run", "bundle exec"),
    *("pnpm exec", "pnpm dlx", "npm exec", "mise exec", "npx", "bunx", "uvx", "sudo"),
}
VALUED_OPTIONS = _names("--with --python --project --directory --extra --group --package -p -n -u")
# Commands after which the shell finds other programs or libraries, each if its pattern is found.
ACTIVATORS = {
    **dict.fromkeys(("source", "."), r"activate|env|rc\b|profile|nvm"),
    **dict.fromkeys(("export", ""), r"(PATH|_HOME|_ENV|LANG|LC_ALL|PYTHON[A-Z8]{1,20})="),
    **dict.fromkeys(("conda", "mamba", "pyenv", "nvm", "fnm"), " (activate|shell|use) "),
    **dict.fromkeys(("eval", "alias"), " "),
}

# Exit status 1 is their way to say no.
PROBES = _names("grep egrep fgrep rg ag diff cmp test [ which type command hash pgrep lsof")
# Each operand of these is a file that must exist.
READERS = _names("cat head tail nl wc ls cd less more stat file source .")
LOOKERS = (PROBES | READERS | _names(
    "echo printf pwd true : exit set sleep find fd tree sort uniq cut tr awk sed jq yq du df ps "
    "date env printenv whoami id uname basename dirname realpath readlink xxd od strings column "
    "seq pushd popd false"
)) - {"source", "."}  # fmt: skip
GIT_LOOKERS = _names(
    "status diff log show grep blame ls-files ls-tree rev-parse rev-list describe cat-file reflog "
    "merge-base shortlog show-ref check-ignore"
)
GIT_REWRITERS = _names(
    "checkout switch restore reset stash pull merge rebase cherry-pick revert apply am clean clone "
    "worktree submodule mv rm"
)

# Programs that write all their operands, or only the last.
WRITERS = _names("touch mkdir rm rmdir mv chmod chown tee truncate unlink ed")
COPIERS = _names("cp ln install rsync")
INTERPRETERS = _names("python node bash sh zsh ruby perl tsx ts-node deno bun")
PACKAGE_RUNNERS = _names("npm pnpm yarn bun")
# These pass their arguments on to the project's own code: always, or after `run`.
TASK_RUNNERS = PACKAGE_RUNNERS | _names("make just task mise")
COMPILERS = _names("go cargo deno dotnet")

# These are matched against a call's words, joined by spaces, with the program's folder left off.
INSTALLS = (
    r"(python\S* -m |uv )?(pip\S*|conda|mamba|micromamba|apt|apt-get|apk|dnf|yum|brew|npm|pnpm"
    r"|yarn|bun|uv|poetry|pipenv|pdm|gem|bundle|cargo|rustup|go|mise|asdf|nvm|pyenv|make|corepack)"
    r"( -\S+| tool| mod| component| global)* "
    r"(install|i|ci|add|sync|get|tidy|download|upgrade|update|link|enable|venv)( |$)"
    r"|(yarn|bundle|virtualenv .*)$|python\S* (-m (venv|ensurepip)|setup\.py)"
)
TESTS = (
    r"(python\S* (-\S+ )*)?(pytest|py\.test|unittest|tox|nox|jest|vitest|mocha|rspec|mypy|pyright"
    r"|flake8|pylint|eslint|golangci-lint|\S*((?<![a-z])|run)(tests?|check)[\w-]*\.\w+)( |$)"
    r"|(go|cargo|deno|bun|dotnet|mvn|gradlew?) (test|vet|check|clippy|nextest)"
    r"|(make|just|task|mise|npm|pnpm|yarn|bun)( -\S+| run)* \S*(test|check|lint)"
    r"|ruff check|node --test"
)
BUILDS = (
    r"(make|just|ninja|cmake|tsc|gcc|g\+\+|cc|clang|rustc|javac|mvn|gradlew?)( |$)"
    r"|(go|cargo|docker|task|mise|npm|pnpm|yarn|bun|dotnet)( -\S+| run)* \S*(build|compile|fmt)"
)
# Programs that change what no file in the workspace shows.
UNSEEN = _names(
    "export unset source . alias eval kill pkill killall docker podman docker-compose kubectl "
    "systemctl service brew git gh ssh curl psql mysql redis-cli createdb pg_ctl aws gcloud ulimit"
)

# The files that mark the folders in which a tool works.
PROJECT_FILES = {
    "git": (".git",),
    "go": ("go.mod", "go.work"),
    "cargo": ("Cargo.toml",),
    "make": ("Makefile", "makefile", "GNUmakefile"),
    "just": ("justfile", "Justfile", ".justfile"),
    **dict.fromkeys(PACKAGE_RUNNERS, ("package.json",)),
    **dict.fromkeys(("uv", "poetry", "pdm"), ("pyproject.toml",)),
}
WORKS_ANYWHERE = _names("init clone new create version help config env mod pip tool view ls-remote")

READ_ONLY_PROGRAMS = LOOKERS
FILE_READERS = READERS
SUBCOMMANDS_WITHOUT_PROJECT = WORKS_ANYWHERE
