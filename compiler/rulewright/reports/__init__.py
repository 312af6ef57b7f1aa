"""What `show`, `odds` and `diff` say, for the command line and the live page alike."""
