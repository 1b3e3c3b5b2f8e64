"""Run a demo of remind, with a scripted model in a scratch repository.

It needs no key, and touches none of your files, notes or settings.
"""

from argparse import ArgumentParser, Namespace

from remind.cli.commands.terminal import prepare_terminal


def configure(parser: ArgumentParser) -> None:
    pass


def run(args: Namespace) -> int:
    prepare_terminal("remind run TASK")
    from remind.tui import demo

    return demo.run()
