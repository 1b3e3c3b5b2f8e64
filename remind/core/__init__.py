"""What every other package builds on: actions, errors, paths, text, files and redaction."""
