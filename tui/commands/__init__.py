"""The app's side of slash commands: the command table, the help, and the display of results."""
