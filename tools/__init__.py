"""What builds the manual. It is no part of the installed package."""
