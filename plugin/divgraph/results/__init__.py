"""What the operations return, and how values are shown: as a table, or as JSON holds them."""
