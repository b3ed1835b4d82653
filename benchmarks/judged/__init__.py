"""What the lists are worth to a reader: by people's judgements, and by faults that anyone sees."""
