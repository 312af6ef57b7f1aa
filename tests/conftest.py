import gc

# The suite holds millions of long-lived objects, and at Python's usual pace the collector would go through them often.
gc.set_threshold(100_000, 10, 10)
