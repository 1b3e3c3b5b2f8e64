"""Match a path against a glob from another agent's rules."""

MAX_ALTERNATIVES = 1_000  # That braces may expand to.


def matches_glob(path: str, glob: str) -> bool:
    """`*` stays within a folder, `**` spans folders, and `{a,b}` lists alternatives.

    A glob that matches a folder matches everything in it. A malformed glob matches nothing.
    """
    from wcmatch import glob as wcglob

    glob = glob.replace("**.", "**/*.").rstrip("/")  # People write `**.cs` for `**/*.cs`.
    flags = wcglob.GLOBSTAR | wcglob.BRACE | wcglob.DOTGLOB
    try:
        return wcglob.globmatch(path, [glob, f"{glob}/**"], flags=flags, limit=2 * MAX_ALTERNATIVES)
    except Exception:  # The error for too many alternatives has no public name.
        return False
