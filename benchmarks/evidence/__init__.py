"""Multi-hop retrieval, judged by the evidence that each question needs."""
