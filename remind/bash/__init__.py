"""Analyse shell commands without running them.

There are two parsers. `strict_parser` serves approval and rejects whatever it cannot prove.
`commands` serves memory and the hooks, and makes a best guess at any input. Both take their facts
about programs from the one table in `programs`.
"""
