"""The table of what common programs do, shared by approval, the gate and the hooks.

Each program or subcommand appears in exactly one row. To add one, add a row or add its name to a
row that fits. `traits` explains the columns.

Stored failure keys depend on how a command is split and classified. Giving an existing program
WRAPPER, RUNNER, INSPECTS or SCRIPT_OPERAND, or taking one away, changes the keys of its failures.
"""

from remind.bash import read_only_forms as forms
from remind.bash.read_only_forms import ReadOnlyForm
from remind.bash.traits import Program
from remind.bash.traits import Trait as T

ANY_ARGUMENTS = ReadOnlyForm()
NO_ARGUMENTS = ReadOnlyForm(check=forms.is_empty)
VERSION_ONLY = ReadOnlyForm(check=forms.asks_for_version, has_write_forms=True)
GIT_UNSAFE_FLAGS = "--output --ext-diff --help"
GIT_QUERY = ReadOnlyForm(GIT_UNSAFE_FLAGS, recursive=True)
SETS_SEARCH_PATH = r"(PATH|_HOME|_ENV|LANG|LC_ALL|PYTHON[A-Z8]{1,20})="
SELECTS_VERSION = " (activate|shell|use) "
HAS_ARGUMENTS = " "
JAVASCRIPT_TOOL = (T.SUBCOMMANDS, T.INSTALLER, T.TASK_RUNNER, T.PACKAGE_SCRIPTS)
TOOLCHAIN_TRAITS = (T.SUBCOMMANDS, T.COMPILES_AND_RUNS, T.TEST_SUBCOMMAND)

# A key lists the names that share a row, separated by commas.
PROGRAM_GROUPS = {
    # Shell builtins and keywords. The empty name is a command that only assigns variables.
    "": Program(activates=SETS_SEARCH_PATH),
    "cd": Program(T.INSPECTS, T.READS_OPERANDS, read_only=ANY_ARGUMENTS),
    "echo, false, pwd, true, :": Program(T.INSPECTS, read_only=ANY_ARGUMENTS),
    # Naming a variable (-v, -R, %n) evaluates its subscript, which may contain a command.
    "test, [": Program(T.INSPECTS, T.PREDICATE, read_only=ReadOnlyForm("-v -R")),
    "printf": Program(
        T.INSPECTS,
        read_only=ReadOnlyForm("-v", forms.all_match(r"(?!.*%[^a-zA-Z%]*+[hjlLtz]*+n).*")),
    ),
    "command": Program(
        T.INSPECTS, T.PREDICATE, T.WRAPPER, read_only=ReadOnlyForm(check=forms.first_is("-v", "-V"))
    ),
    "exit": Program(T.INSPECTS),
    "hash": Program(T.INSPECTS, T.PREDICATE, T.NO_PREFIX),
    "set, pushd, popd": Program(T.INSPECTS, T.NO_PREFIX),
    "builtin, coproc, trap, enable, shopt, read, mapfile, readarray, let": Program(T.NO_PREFIX),
    "source, .": Program(
        T.READS_OPERANDS,
        T.EXTERNAL_EFFECTS,
        T.NO_PREFIX,
        activates=r"activate|env|rc\b|profile|nvm",
    ),
    "export": Program(T.EXTERNAL_EFFECTS, activates=SETS_SEARCH_PATH),
    "eval, alias": Program(T.EXTERNAL_EFFECTS, T.NO_PREFIX, activates=HAS_ARGUMENTS),
    "unset, ulimit": Program(T.EXTERNAL_EFFECTS),
    # Reading files.
    "cat, head, tail, nl, ls, stat": Program(T.INSPECTS, T.READS_OPERANDS, read_only=ANY_ARGUMENTS),
    "less, more": Program(T.INSPECTS, T.READS_OPERANDS),
    "wc": Program(
        T.INSPECTS, T.READS_OPERANDS, read_only=ReadOnlyForm(indirect_flags="--files0-from")
    ),
    "file": Program(
        T.INSPECTS,
        T.READS_OPERANDS,
        read_only=ReadOnlyForm(
            "-C --compile -z -Z --uncompress --uncompress-noreport", indirect_flags="-f"
        ),
    ),
    "column, cut, jq, od, seq, tr": Program(T.INSPECTS, read_only=ANY_ARGUMENTS),
    "comm, fold, hexdump, paste, rev, tac, nproc": Program(read_only=ANY_ARGUMENTS),
    "cksum, md5sum, sha1sum, sha256sum, shasum": Program(
        read_only=ReadOnlyForm(indirect_flags="-c")
    ),
    "uniq, xxd": Program(T.INSPECTS, read_only=ReadOnlyForm(check=forms.has_no_output_operand)),
    "sed": Program(
        T.INSPECTS, T.IN_PLACE_FLAG, read_only=ReadOnlyForm(check=forms.sed_only_prints)
    ),
    "sort": Program(
        T.INSPECTS,
        T.OUTPUT_FLAG,
        read_only=ReadOnlyForm(
            "-o --output -T --temporary-directory --compress-program",
            indirect_flags="--files0-from",
        ),
    ),
    "awk": Program(T.INSPECTS, T.NO_PREFIX),
    "gawk, mawk, nawk": Program(T.NO_PREFIX),
    "fd, ps, strings, yq": Program(T.INSPECTS),
    # Searching and comparing.
    "grep, egrep, fgrep": Program(
        T.INSPECTS,
        T.PREDICATE,
        read_only=ReadOnlyForm(recursive=True, indirect_flags="-R -S --dereference-recursive"),
    ),
    "rg": Program(
        T.INSPECTS,
        T.PREDICATE,
        read_only=ReadOnlyForm(
            "--pre --hostname-bin -z --search-zip", recursive=True, indirect_flags="-L --follow"
        ),
    ),
    "diff": Program(
        T.INSPECTS,
        T.PREDICATE,
        read_only=ReadOnlyForm(recursive=True, indirect_flags="-r --recursive"),
    ),
    "cmp, type, which": Program(T.INSPECTS, T.PREDICATE, read_only=ANY_ARGUMENTS),
    "ag, lsof, pgrep": Program(T.INSPECTS, T.PREDICATE),
    "find": Program(
        T.INSPECTS,
        read_only=ReadOnlyForm(
            "-exec -ok -delete -fprint -fls",
            recursive=True,
            indirect_flags="-L -follow -files0-from",
        ),
    ),
    "tree": Program(
        T.INSPECTS, read_only=ReadOnlyForm("-o -R", recursive=True, indirect_flags="-l")
    ),
    "du": Program(
        T.INSPECTS,
        read_only=ReadOnlyForm(recursive=True, indirect_flags="-L --dereference --files0-from"),
    ),
    # Information about paths and the system.
    "basename, dirname, readlink, realpath": Program(T.INSPECTS, read_only=ANY_ARGUMENTS),
    "df, id, printenv, sleep, uname, whoami": Program(T.INSPECTS, read_only=ANY_ARGUMENTS),
    "date": Program(T.INSPECTS, read_only=ReadOnlyForm(check=forms.all_match(r"\+.*|-[uR]|-I\w*"))),
    "hostname": Program(read_only=NO_ARGUMENTS),
    # Writing files.
    "touch, mkdir, rmdir, mv, chmod, chown, truncate, unlink, ed": Program(T.WRITES_OPERANDS),
    "rm, tee": Program(T.WRITES_OPERANDS, T.NO_PREFIX),
    "cp, ln, install, rsync": Program(T.WRITES_LAST_OPERAND),
    "patch, tar, unzip": Program(T.WRITES_UNNAMED_FILES),
    "dd, shred": Program(T.NO_PREFIX),
    # Starting other programs.
    "env": Program(T.INSPECTS, T.WRAPPER, read_only=NO_ARGUMENTS),
    "exec, nice, nohup, stdbuf, time, timeout, gtimeout": Program(T.WRAPPER),
    "sudo": Program(T.RUNNER, T.NO_PREFIX),
    "doas, su, xargs, setsid, watch, parallel, strace, flock, script": Program(T.NO_PREFIX),
    "chroot, unshare, nsenter, busybox, tmux, screen": Program(T.NO_PREFIX),
    "uv run, uvx, poetry run, pipenv run, pdm run, conda run": Program(T.RUNNER),
    "npx, bunx, npm exec, pnpm exec, pnpm dlx, bundle exec, mise exec": Program(T.RUNNER),
    "uv tool run, hatch run, pipx run, bundle dlx, bundle x": Program(T.RUNS_ARGUMENT),
    "npm dlx, npm x, pnpm x, yarn exec, yarn dlx, yarn x": Program(T.RUNS_ARGUMENT),
    # Interpreters.
    "python, python3, node": Program(T.INTERPRETER, T.SCRIPT_OPERAND, read_only=VERSION_ONLY),
    "bash, sh, zsh, ruby, tsx, ts-node": Program(T.INTERPRETER, T.SCRIPT_OPERAND),
    "perl": Program(T.INTERPRETER, T.SCRIPT_OPERAND, T.IN_PLACE_FLAG),
    "pypy, php, lua, java, Rscript, dash, ksh, fish": Program(T.INTERPRETER),
    # Package managers.
    "uv": Program(
        T.SUBCOMMANDS, T.INSTALLER, read_only=VERSION_ONLY, project_files=("pyproject.toml",)
    ),
    "poetry, pdm": Program(T.SUBCOMMANDS, T.INSTALLER, project_files=("pyproject.toml",)),
    "pip, pip3, pipx, pipenv, gem, bundle, rustup, apt, apt-get": Program(
        T.SUBCOMMANDS, T.INSTALLER
    ),
    "conda": Program(T.SUBCOMMANDS, T.INSTALLER, activates=SELECTS_VERSION),
    "mamba, pyenv, nvm": Program(T.INSTALLER, activates=SELECTS_VERSION),
    "fnm": Program(activates=SELECTS_VERSION),
    "micromamba, apk, dnf, yum, asdf, corepack": Program(T.INSTALLER),
    "brew": Program(T.SUBCOMMANDS, T.INSTALLER, T.EXTERNAL_EFFECTS),
    "npm, pnpm, yarn": Program(*JAVASCRIPT_TOOL, project_files=("package.json",)),
    "bun": Program(
        *JAVASCRIPT_TOOL, T.SCRIPT_OPERAND, T.TEST_SUBCOMMAND, project_files=("package.json",)
    ),
    "hatch, composer, mix, swift, uv pip, uv tool": Program(T.SUBCOMMANDS),
    "npm run, pnpm run, yarn run, bun run, deno run, go run": Program(T.SUBCOMMANDS),
    # Building and testing.
    "go": Program(
        *TOOLCHAIN_TRAITS,
        T.INSTALLER,
        T.BUILD_SUBCOMMAND,
        T.OUTPUT_FLAG,
        project_files=("go.mod", "go.work"),
    ),
    "cargo": Program(
        *TOOLCHAIN_TRAITS, T.INSTALLER, T.BUILD_SUBCOMMAND, project_files=("Cargo.toml",)
    ),
    "deno": Program(*TOOLCHAIN_TRAITS, T.SCRIPT_OPERAND),
    "dotnet": Program(*TOOLCHAIN_TRAITS, T.BUILD_SUBCOMMAND),
    "mvn, gradle, gradlew": Program(T.SUBCOMMANDS, T.BUILDER, T.TEST_SUBCOMMAND),
    "make": Program(
        T.TASK_RUNNER,
        T.BUILDER,
        T.INSTALLER,
        read_only=VERSION_ONLY,
        project_files=("Makefile", "makefile", "GNUmakefile"),
    ),
    "just": Program(T.TASK_RUNNER, T.BUILDER, project_files=("justfile", "Justfile", ".justfile")),
    "task": Program(T.TASK_RUNNER),
    "mise": Program(T.TASK_RUNNER, T.INSTALLER, T.SUBCOMMANDS),
    "gcc": Program(T.BUILDER, T.OUTPUT_FLAG, read_only=VERSION_ONLY),
    "cc": Program(T.BUILDER, T.OUTPUT_FLAG),
    "ninja, cmake, tsc, g++, clang, rustc, javac": Program(T.BUILDER),
    "pytest, py.test, unittest, tox, nox, jest, vitest, mocha, rspec": Program(T.CHECKER),
    "mypy, pyright, flake8, pylint, eslint, golangci-lint": Program(T.CHECKER),
    # Services, containers and remote machines.
    "kill, pkill, killall, service, docker-compose": Program(T.EXTERNAL_EFFECTS),
    "psql, mysql, redis-cli, createdb, pg_ctl": Program(T.EXTERNAL_EFFECTS),
    "curl": Program(T.EXTERNAL_EFFECTS, T.OUTPUT_FLAG),
    "ssh": Program(T.EXTERNAL_EFFECTS, T.NO_PREFIX),
    "docker": Program(T.SUBCOMMANDS, T.EXTERNAL_EFFECTS, T.BUILD_SUBCOMMAND),
    "podman, kubectl, systemctl": Program(T.SUBCOMMANDS, T.EXTERNAL_EFFECTS),
    "docker compose, helm, terraform, hg": Program(T.SUBCOMMANDS),
    "docker run, docker exec, podman run, podman exec": Program(T.NO_PREFIX),
    "kubectl run, kubectl exec": Program(T.NO_PREFIX),
    "gh, aws, gcloud": Program(T.NESTED_SUBCOMMANDS, T.EXTERNAL_EFFECTS),
    "az": Program(T.NESTED_SUBCOMMANDS),
    # Git.
    "git": Program(
        T.SUBCOMMANDS, T.EXTERNAL_EFFECTS, read_only=VERSION_ONLY, project_files=(".git",)
    ),
    "git status, git diff, git log, git show, git blame, git describe, git shortlog, git cat-file, "
    "git ls-files, git ls-tree, git merge-base, git rev-list, git rev-parse, git show-ref": Program(
        T.INSPECTS, read_only=GIT_QUERY
    ),
    "git diff-tree, git for-each-ref": Program(read_only=GIT_QUERY),
    "git check-ignore": Program(T.INSPECTS, T.PREDICATE, read_only=GIT_QUERY),
    "git grep": Program(
        T.INSPECTS,
        T.PREDICATE,
        read_only=ReadOnlyForm("-O --open-files-in-pager --help", recursive=True),
    ),
    "git branch, git tag": Program(
        read_only=ReadOnlyForm(check=forms.lists_git_refs, has_write_forms=True)
    ),
    "git remote": Program(
        read_only=ReadOnlyForm(check=forms.lists_git_remotes, has_write_forms=True)
    ),
    "git config": Program(T.NO_PREFIX, read_only=ReadOnlyForm(check=forms.reads_git_config)),
    "git reflog": Program(
        T.INSPECTS,
        read_only=ReadOnlyForm(
            GIT_UNSAFE_FLAGS,
            forms.all_match(r"show|HEAD|-\d+|-n|\d+|--oneline"),
            has_write_forms=True,
        ),
    ),
    "git stash": Program(
        T.WRITES_UNNAMED_FILES,
        read_only=ReadOnlyForm(
            GIT_UNSAFE_FLAGS, forms.first_is("list", "show"), has_write_forms=True
        ),
    ),
    "git worktree": Program(
        T.WRITES_UNNAMED_FILES,
        read_only=ReadOnlyForm("--help", forms.first_is("list"), has_write_forms=True),
    ),
    "git rm, git mv, git restore": Program(T.WRITES_OPERANDS, T.WRITES_UNNAMED_FILES),
    "git checkout, git switch, git reset, git pull, git merge, git rebase, git cherry-pick, "
    "git revert, git apply, git am, git clean, git clone": Program(T.WRITES_UNNAMED_FILES),
    "git submodule": Program(T.WRITES_UNNAMED_FILES, T.NO_PREFIX),
    "git bisect": Program(T.NO_PREFIX),
}
PROGRAMS = {
    name: program for names, program in PROGRAM_GROUPS.items() for name in names.split(", ")
}
UNKNOWN_PROGRAM = Program()


def lookup(name: str) -> Program:
    """Return the row for a program (`sed`) or subcommand (`git log`), or an empty row."""
    return PROGRAMS.get(name, UNKNOWN_PROGRAM)


def names_with(trait: T) -> frozenset[str]:
    """Return the names of the programs that have `trait`. Subcommands are not included."""
    return frozenset(
        name for name, program in PROGRAMS.items() if trait in program.traits and " " not in name
    )


READ_ONLY_PROGRAMS = names_with(T.INSPECTS)
FILE_READERS = names_with(T.READS_OPERANDS)
INTERPRETERS = names_with(T.SCRIPT_OPERAND)
PACKAGE_RUNNERS = names_with(T.PACKAGE_SCRIPTS)
TASK_RUNNERS = names_with(T.TASK_RUNNER)
COMPILERS = names_with(T.COMPILES_AND_RUNS)
PROJECT_FILES = {name: row.project_files for name, row in PROGRAMS.items() if row.project_files}
# Subcommands that work in a folder without the program's project file.
SUBCOMMANDS_WITHOUT_PROJECT = frozenset({
    "init", "clone", "new", "create", "version", "help", "config", "env", "mod", "pip", "tool",
    "view", "ls-remote",
})  # fmt: skip
