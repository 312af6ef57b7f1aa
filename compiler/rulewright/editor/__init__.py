"""Tools for whoever writes rules: the formatter, the language server, highlighting and the live page."""
