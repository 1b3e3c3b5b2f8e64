"""Run the parts of a confined command line that need the user's login outside the sandbox.

The line always runs in the sandbox. `forwarding` puts a launcher before each call that may need
the login. The launcher (`launcher`) sends its real arguments and streams to remind, which judges
them (`prefixes`, `git`), asks if needed, and runs that one program outside.
"""
