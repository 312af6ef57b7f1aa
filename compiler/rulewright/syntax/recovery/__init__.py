"""All that repairs and explains a line that does not parse."""
