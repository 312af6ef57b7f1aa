"""Exact odds. A rule that rolls is a Program of steps, which is cut down to what the asked result needs and then run
over every throw at once.

`steps` is what generated code writes, `planning` slices it, `frames` holds the states, `running` pushes them through
the steps, `chains` solves loops, and `answers` is what the caller gets.
"""
