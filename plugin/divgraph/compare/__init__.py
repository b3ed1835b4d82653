"""The methods side by side on one query, as a table and as a page."""
