"""Vectors for the texts of nodes, and for questions, by a model that runs here."""
