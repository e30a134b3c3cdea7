"""A small trainer: V6 records in, a net in lc0's format out."""
