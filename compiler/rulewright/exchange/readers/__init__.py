"""Each reader finds the rows in one kind of file, without understanding them."""
