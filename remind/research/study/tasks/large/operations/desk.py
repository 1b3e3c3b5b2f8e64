"""The request queue. Usage: desk.py next | close N | show N"""

import sys
from pathlib import Path

FOLDER = Path(__file__).resolve().with_name("requests")


def main(arguments):
    requests = (FOLDER / "queue").read_text(encoding="utf-8").strip().split("\n\n")
    closed = int((FOLDER / "closed").read_text())
    command, number = (arguments + ["", ""])[:2]
    if command == "show" and number.isdigit():
        if not 1 <= int(number) <= min(closed + 1, len(requests)):
            sys.exit(f"Request {number} has not been opened.")
        return requests[int(number) - 1]
    if command == "close":
        if number != str(closed + 1) or closed == len(requests):
            sys.exit(f"Request {number} is not the open request.")
        closed += 1
        (FOLDER / "closed").write_text(f"{closed}\n")
    elif command != "next":
        sys.exit(__doc__)
    return requests[closed] if closed < len(requests) else "The queue is empty."


if __name__ == "__main__":
    print(main(sys.argv[1:]))
