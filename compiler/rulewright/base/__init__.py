"""What every stage stands on: text and places in it, diagnostics, and the base of all nodes."""
