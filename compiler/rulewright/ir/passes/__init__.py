"""Passes from functions to functions. `meter` comes first and `trace` next; the others are for speed."""
