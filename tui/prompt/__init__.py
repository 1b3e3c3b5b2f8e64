"""The message input, with its history and completions."""
