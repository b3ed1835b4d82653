"""The procedures: Java that hands each call to a child Python process, and that process."""
