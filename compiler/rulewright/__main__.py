"""`python -m rulewright`, for where the command is not on the path."""

from rulewright.cli import main

if __name__ == "__main__":
    main()
