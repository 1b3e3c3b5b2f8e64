"""The kinds of fact that the table in `programs` records about a program."""

from enum import Enum, auto

from remind.bash.read_only_forms import ReadOnlyForm


class Trait(Enum):
    """A property of a program. No trait lets a command run without approval."""

    # What it reads and writes.
    INSPECTS = auto()  # It is assumed to change nothing, unless its arguments visibly write.
    PREDICATE = auto()  # Exit status 1 means "no" and is not an error.
    READS_OPERANDS = auto()  # Each operand is a path that must exist.
    WRITES_OPERANDS = auto()
    WRITES_LAST_OPERAND = auto()
    WRITES_UNNAMED_FILES = auto()  # It changes files that its arguments do not name.
    IN_PLACE_FLAG = auto()  # With `-i` it rewrites its input files.
    OUTPUT_FLAG = auto()  # With `-o FILE` it writes that file.
    EXTERNAL_EFFECTS = auto()  # It changes state outside the files: a variable, a server, a remote.

    # How it starts other code.
    WRAPPER = auto()  # It runs the command in its arguments. The lenient parser skips past it.
    RUNNER = auto()  # Like a wrapper, but the command runs in a different environment.
    RUNS_ARGUMENT = auto()  # It runs what its next word names, but is parsed as the program itself.
    INTERPRETER = auto()  # It runs a file or a `-m` module. Its name may end in a version.
    SCRIPT_OPERAND = auto()  # The gate treats its first operand as a script and reads that file.
    TASK_RUNNER = auto()  # It runs a task that the project defines, and passes arguments to it.
    PACKAGE_SCRIPTS = auto()  # It runs the scripts in package.json.
    COMPILES_AND_RUNS = auto()  # Its `run` subcommand passes arguments to the project's code.

    # What it is used for.
    INSTALLER = auto()  # It has a subcommand such as `install` or `add`.
    CHECKER = auto()  # It is a test runner, a linter or a type checker.
    TEST_SUBCOMMAND = auto()
    BUILDER = auto()
    BUILD_SUBCOMMAND = auto()

    # How much of a command "always allow" covers.
    SUBCOMMANDS = auto()  # The next word says what it does.
    NESTED_SUBCOMMANDS = auto()  # The next two words say what it does.
    NO_PREFIX = auto()  # Allowing it would allow any command, or a loss that undo cannot restore.


class Program:
    """What is known about one program or subcommand.

    `read_only` gives the arguments with which it provably only reads. It is the only field that
    lets a command run without approval. `project_files` mark the folders in which it works.
    `activates` is a pattern: a command that matches it changes which programs the shell finds.
    """

    def __init__(
        self,
        *traits: Trait,
        read_only: ReadOnlyForm | None = None,
        project_files: tuple[str, ...] = (),
        activates: str = "",
    ) -> None:
        self.traits = traits
        self.read_only = read_only
        self.project_files = project_files
        self.activates = activates

    def has(self, *traits: Trait) -> bool:
        """Return whether the program has at least one of `traits`."""
        return any(trait in self.traits for trait in traits)
