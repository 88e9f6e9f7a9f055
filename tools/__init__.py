"""Scripts that generate parts of the manual. They are not part of the installed package."""
