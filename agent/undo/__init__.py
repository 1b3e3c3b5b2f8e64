"""Record what each action changed in the working tree, and take those changes back.

`tracking` takes the snapshots, `steps` works out from the log what can be undone, `preview` writes
the questions, and `undo` carries out `/undo`, `/redo`, `/rewind` and `/recover`.
"""
