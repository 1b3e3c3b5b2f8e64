"""Widgets that show memory: the notes pane, the reviews screen and the activity feed."""
