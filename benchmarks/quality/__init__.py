"""How good the lists are, on real data and by labels that the ranker never sees."""
