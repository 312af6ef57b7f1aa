"""The language server. `server` speaks the protocol; the other modules answer questions about places in the text."""
