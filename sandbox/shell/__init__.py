"""The persistent bash process, its output and its background jobs."""
