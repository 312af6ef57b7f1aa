"""Writes a table as rules text, or as a file for another program."""
