"""The built-in tools. Every module here defines one `Tool` and exports an instance as `TOOL`."""
