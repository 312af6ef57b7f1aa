"""The intermediate form: small, typed, and with no knowledge of Python.

`lowering` makes it from the model. Each of the `passes`, and `odds`, takes functions and gives functions.
"""
