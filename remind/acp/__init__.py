"""`remind acp`: a front end for editors that speak the Agent Client Protocol (ACP)."""
