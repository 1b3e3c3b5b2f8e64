"""`remind learn` and `remind replay`: use the sessions that other agents have recorded."""
