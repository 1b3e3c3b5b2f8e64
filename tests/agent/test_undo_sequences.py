"""Random steps, saves and kills, with random undo, redo, rewind and recovery between them.

For a longer run, set UNDO_SEQUENCES to the number of sequences, and pass `--timeout=0`.
"""

import gzip
import os
import random
import shutil
import threading
from contextlib import suppress
from pathlib import Path

from remind.agent import events as e
from remind.agent.codec import decode, encode
from remind.agent.event_bus import EventBus
from remind.agent.questions import Answer
from remind.agent.undo.tracking import ChangeTracker
from remind.agent.undo.undo import Undo
from remind.core.errors import RemindError
from remind.sandbox.snapshots.snapshots import Snapshots
from remind.sandbox.snapshots.uncopied import MAX_FILE_BYTES

SEQUENCES = int(os.environ.get("UNDO_SEQUENCES", "25"))
MOVES_PER_SEQUENCE = 12
PATHS = ("a", "b", "d", "d/a", "d/e/b", ".env", "data", "data/a", "lib", "lib/a")
HEAD_BYTES = 4096  # Large files are sparse, and differ only at the start.


def read_tree(folder, prefix=""):
    """Return the mode, size and contents of every file, by path."""
    tree = {}
    for entry in list(os.scandir(folder)):
        if entry.is_symlink():
            tree[prefix + entry.name] = os.readlink(entry)
        elif entry.is_dir():
            tree |= read_tree(entry, f"{prefix}{entry.name}/")
        else:
            with open(entry, "rb", buffering=0) as file:
                info = entry.stat()
                tree[prefix + entry.name] = info.st_mode, info.st_size, file.read(HEAD_BYTES)
    return tree


def differing(one, other):
    return {path for path in {*one, *other} if one.get(path) != other.get(path)}


class Sequence:
    def __init__(self, seed, folder):
        self.random, self.root, self.store = random.Random(seed), folder / "work", folder / "store"
        self.actions = {}  # For each step, the tree before and after each of its actions.
        self.messages = []  # The tree at each message.
        self.exact_from = 0  # Since this message, only whole steps have changed the tree.
        self.replaced = []  # (backup, path, file) for everything that was taken out of the tree.
        self.unmentioned_step = self.questions = self.serial = 0
        self.root.mkdir(parents=True)
        (self.root / ".gitignore").write_text(".env\n/data\n")
        for name in ("a", "d/a", ".env", "data/a", "lib/a", "lib/.git/HEAD"):
            self.edit(self.root / name)
        self.start([])

    def start(self, events):
        self.bus, snapshots = EventBus(None, lambda event: None), Snapshots(self.root, self.store)
        for event in events:
            self.bus.emit(decode(encode(event, 0))[1])
        self.tracker = ChangeTracker(snapshots, self.bus, threading.Event())
        self.undo = Undo(snapshots, self.bus, self.ask)
        self.tracker.resume()

    def ask(self, question):
        self.questions += 1
        if self.random.random() < 0.1:
            self.save()
            self.tree = read_tree(self.root)
        keys = [option.key for option in question.options]
        return Answer("option", key=self.random.choice([keys[0], keys[0], *keys]))

    # Changes to the working tree.

    def some_path(self):
        return self.root / self.random.choice(PATHS)

    def edit(self, path):
        self.serial += 1
        path.parent.mkdir(parents=True, exist_ok=True)
        is_small = path.is_file() and path.stat().st_size < HEAD_BYTES
        lines = path.read_bytes().split(b"\n") if is_small else [b"%d" % n for n in range(9)]
        lines[self.random.randrange(len(lines))] = b"edit %d" % self.serial
        path.write_bytes(b"\n".join(lines))
        os.utime(path, (self.serial, self.serial))  # Real edits are more than a clock tick apart.

    def enlarge(self, path):
        self.edit(path)
        os.truncate(path, MAX_FILE_BYTES + self.serial)

    def move(self, path):
        path.rename(self.some_path())

    def delete(self, path):
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    def compress(self, path):
        with path.open("rb") as file:
            Path(f"{path}.gz").write_bytes(gzip.compress(file.read(HEAD_BYTES), mtime=0))
        path.unlink()

    def link(self, path):
        path.symlink_to("missing/target")

    def make_executable(self, path):
        if path.is_file():
            path.chmod(0o755)

    def ignore(self, path):
        self.serial += 1
        (self.root / ".gitignore").write_text(f".env\n/{path.name}\n#{self.serial}\n")

    def change(self):
        common = [self.edit, self.edit, self.move, self.delete] * 2
        rare = [self.enlarge, self.compress, self.link, self.make_executable, self.ignore]
        with suppress(OSError):
            self.random.choice(common + rare)(self.some_path())

    def save(self):
        self.exact_from = len(self.messages)
        self.change()

    # The agent's moves.

    def message(self):
        self.bus.emit(e.MessageSent("Do it."))
        self.messages.append(read_tree(self.root))

    def step(self):
        self.actions[step := len(self.actions) + 1] = []
        for _ in range(self.random.randint(1, 2)):
            before = read_tree(self.root)
            killed = self.act(step)
            self.actions[step].append((before, after := read_tree(self.root)))
            if differing(before, after):
                self.unmentioned_step = step
            if killed:
                return

    def act(self, step):
        """Run an edit or a command. Return whether the process was killed during it."""
        path = self.some_path() if self.random.random() < 0.3 else None
        if path and not path.is_symlink():
            with self.tracker.tracking(step, path), suppress(OSError):
                self.edit(path)
            return False
        with self.tracker.tracking(step, None):
            for _ in range(self.random.randint(1, 3)):  # Any of these may be the user's save.
                self.change()
            logged = list(self.bus.events)
        if killed := self.random.random() < 0.1:
            self.start(logged)
        return killed

    # The user's moves.

    def go_back(self, operation, check):
        self.tree, known = read_tree(self.root), len(self.bus.events)
        event = None
        with suppress(RemindError):
            event = operation()
        now = read_tree(self.root)
        changed = differing(self.tree, now)
        reported = {path for path in event.paths if not path.endswith("/")} if event else set()
        assert changed == reported
        backups = [it for it in self.bus.events[known:] if isinstance(it, e.BackedUp)]
        self.replaced += [(backups[0], it, self.tree[it]) for it in changed & self.tree.keys()]
        if event:
            check(event, now, reported - set(getattr(event, "merged", ())))
            self.unmentioned_step, self.exact_from = 0, len(self.messages)

    def states(self, step, path):
        """Return the states of `path` before and after each action of a step that changed it."""
        pairs = ((before.get(path), after.get(path)) for before, after in self.actions[step])
        return [pair for pair in pairs if pair[0] != pair[1]]

    def undo_step(self):
        questions = self.questions

        def check(event, now, exact):
            assert self.unmentioned_step in (0, event.step) or self.questions > questions
            assert all(now.get(path) == self.states(event.step, path)[0][0] for path in exact)
            left = tuple(text.partition(" (")[0].rstrip("/") + "/" for text in event.left)
            for before, after in self.actions[event.step]:
                for path in differing(before, after) - set(event.paths):
                    states = self.states(event.step, path)
                    was_reverted_by_hand = now.get(path) != states[-1][1] or len(states) > 1
                    assert f"{path}/".startswith(left) or was_reverted_by_hand

        self.go_back(lambda: self.undo.undo(""), check)

    def redo_step(self):
        def check(event, now, exact):
            assert all(now.get(path) == self.states(event.step, path)[-1][1] for path in exact)

        self.go_back(self.undo.redo, check)

    def rewind(self):
        number = self.random.randint(1, len(self.messages))

        def check(event, now, exact):
            if event.files and number > self.exact_from:
                left = tuple(text.partition(" (")[0].rstrip("/") + "/" for text in event.left)
                different = differing(now, self.messages[number - 1])
                assert all(f"{path}/".startswith(left) for path in different)
            for path in exact:
                pairs = (pair for step in self.actions for pair in self.states(step, path))
                assert any(now.get(path) in pair for pair in pairs)

        self.go_back(lambda: self.undo.rewind(number, "Do it."), check)

    def recover(self):
        if self.replaced:
            backup, path, file = self.random.choice(self.replaced)

            def check(event, now, exact):
                assert now[path] == file

            self.go_back(lambda: self.undo.recover(backup, path), check)

    def run(self):
        agent = [self.message, self.step, self.step, self.step, self.step]
        user = [
            self.save,
            self.undo_step,
            self.undo_step,
            self.redo_step,
            self.rewind,
            self.recover,
        ]
        self.message()
        for _ in range(MOVES_PER_SEQUENCE):
            self.random.choice(agent + user)()
        self.check_that_everything_can_be_recovered()

    def check_that_everything_can_be_recovered(self):
        undo = Undo(Snapshots(self.root, self.store), self.bus, lambda _: Answer("option", key="y"))
        for backup in {backup for backup, _, _ in self.replaced}:
            shutil.rmtree(self.root)
            self.root.mkdir()
            undo.recover(backup, "")
            expected = {path: file for each, path, file in self.replaced if each == backup}
            assert read_tree(self.root) == expected


def test_nothing_is_lost_and_what_is_reported_as_undone_is_exact(tmp_path):
    replaced = 0
    for seed in range(SEQUENCES):
        sequence = Sequence(seed, folder := tmp_path.resolve() / str(seed))
        try:
            sequence.run()
        except AssertionError as error:
            error.add_note(f"The seed was {seed}.")
            raise
        replaced += len(sequence.replaced)
        shutil.rmtree(folder)
    assert replaced > SEQUENCES / 2
