"""Notes, the gate, recall and the memory agent. This package is independent of any host agent."""
