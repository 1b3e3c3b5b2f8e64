"""Recognise caches and build output. A tool can make them again, so no work is lost."""

import fnmatch
import os
import re
from collections.abc import Iterable
from pathlib import Path

CACHES = (
    *("__pycache__", "*.py[co]", ".*[_-]cache", ".cache", ".eslintcache", ".hypothesis"),
    *(".coverage", ".coverage.*", "*.tsbuildinfo", ".turbo", ".gradle", ".DS_Store", "*.sw[op]"),
)
BUILD_OUTPUT = (
    *("build", "_build", ".build", "build-*", "cmake-build-*", "CMakeFiles", "CMakeCache.txt"),
    *("dist", "dist-newstyle", "out", "target", "bin", "obj", "DerivedData", "zig-out", "_site"),
    *("node_modules", ".venv", "venv", ".tox", ".nox", ".eggs", "*.egg-info", "Pods", ".terraform"),
    *(".next", ".nuxt", ".svelte-kit", ".output", ".angular", ".vite", ".dart_tool", ".stack-work"),
    *("coverage", "coverage.xml", "htmlcov", ".nyc_output", "test-results", "playwright-report"),
    *("cache", "tmp", "*.tmp", "*.log", "*.pid", "*.lock", "package-lock.json"),
    *("*.o", "*.a", "*.so", "*.dylib", "*.dll", "*.exe", "*.class", "*.whl", "a.out"),
)
# People also keep their own files in folders of these names.
AMBIGUOUS_FOLDERS = ("bin", "out", "tmp", "cache", "coverage", "obj")
# Tools write one of these at the top of a cache, a virtual environment or a build folder.
MARKER_FILES = ("CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt", "meson-private")


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


_CACHE, _GENERATED = _any_of(CACHES), _any_of(CACHES + BUILD_OUTPUT)


def is_cache(name: str) -> bool:
    return bool(_CACHE.match(name))


def is_generated(name: str) -> bool:
    """Return whether a file or folder of this name is a cache or build output."""
    return bool(_GENERATED.match(name))


def is_generated_folder(folder: Path) -> bool:
    """Return whether `folder` is clearly a tool's own, even if no ignore rule says so."""
    if not folder.is_dir() or os.path.lexists(folder / ".git"):
        return False
    has_name = is_generated(folder.name) and folder.name not in AMBIGUOUS_FOLDERS
    return has_name or any(os.path.lexists(folder / name) for name in MARKER_FILES)
