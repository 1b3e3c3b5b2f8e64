"""The Textual app. It displays a session's events and passes the user's input to the session."""
