"""Reading and editing files for the agent's file tools."""
