"""The transcript pane, which shows the messages, actions and notices of a session."""
