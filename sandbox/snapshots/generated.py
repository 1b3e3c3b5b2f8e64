"""Recognise caches and build output by name. A tool can make them again, so no work is lost."""

import fnmatch
import re
from collections.abc import Iterable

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


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(fnmatch.translate, patterns)))


_CACHE, _GENERATED = _any_of(CACHES), _any_of(CACHES + BUILD_OUTPUT)


def is_cache(name: str) -> bool:
    return bool(_CACHE.match(name))


def is_generated(name: str) -> bool:
    """Return whether a file or folder of this name is a cache or build output."""
    return bool(_GENERATED.match(name))
