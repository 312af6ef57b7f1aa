"""Answers an editor's questions about places in the text. None of it knows the protocol."""
