"""Suggested rules: instructions that the user keeps repeating, offered for the user to accept.

`messages` stores what the user wrote. `finder` has the memory model read the new messages:
`request` formats them, `answer` parses the reply, `quotes` verifies its evidence, and `store` keeps
the result. `background` does this during a session. No acting model reads any of it.
"""
