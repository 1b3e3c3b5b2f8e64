"""What other agents do, in our terms: their tool calls, their results and their saved histories."""
