"""Each renderer turns the one tree into one form: PDF, HTML, Markdown, terminal text or a site."""
