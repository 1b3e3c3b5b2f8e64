"""The connections that cross the sandbox: a proxy for hosts, and relays for loopback ports."""
