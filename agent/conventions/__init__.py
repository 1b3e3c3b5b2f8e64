"""Use the files that a repository and a home folder already hold for other coding agents.

`sources.Sources` reads every file, and applies trust and the size limits. Each kind of file has one
module, `catalog.Catalog` collects them, and `delivery.Conventions` sends them to the model.
"""
