"""The live page: a rule set's sheet, forms, rolls and odds in a browser, kept in step with its files.

`watching` follows the files, `situation` reads the address, `forms`, `answers` and `chances` decide what a page says,
the templates lay it out, `app` routes requests, and `server` listens. A request changes nothing, here or on disk.
"""
