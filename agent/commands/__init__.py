"""Slash commands, which any front end can list and run.

`parsing.parse_line` turns a typed line into a message or a command call, `table.COMMANDS` lists
the commands, and `results` defines what a command returns for the front end to display.
"""
