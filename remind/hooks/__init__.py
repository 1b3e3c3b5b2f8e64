"""`remind-hook`: the program that gives a host agent access to memory. See also `remind.hosts`."""
