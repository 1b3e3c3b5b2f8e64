"""The memory agent: a second model that reviews the acting agent's steps and maintains the notes.

`schedule` decides when reviews run, and `reviewer` runs each one: `view` selects what the model
reads, `request` formats it, `answer` parses the reply, and `apply` changes the notes.
"""
