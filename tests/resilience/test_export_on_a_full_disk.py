import subprocess
import sys
from pathlib import Path

from remind.memory.notes import Notes
from tests.resilience.process_helpers import on_a_small_disk


def test_an_export_to_a_full_disk_leaves_the_earlier_export_whole(repo, tmp_path):
    folder = tmp_path.resolve() / "disk"
    folder.mkdir()
    notes = Notes.open(repo)
    notes.add("Use tabs.")
    notes.close()

    def check(disk):
        (export := folder / "notes.toml").write_text(earlier := "version = 1\n")
        with disk.full():
            command = [Path(sys.executable).with_name("remind"), "notes", "export", export]
            failed = subprocess.run(command, capture_output=True, text=True)
        assert failed.returncode and "No space left" in failed.stderr
        assert list(folder.iterdir()) == [export] and export.read_text() == earlier

    on_a_small_disk(folder, check)
