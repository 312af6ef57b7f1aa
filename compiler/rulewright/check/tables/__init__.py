"""Checks tables, and the rows of choices: layout, keys, cells, coverage, and the rows that variants lay over them."""
