"""Foundations for every other package: actions, errors, paths, text, files, git, redaction."""
