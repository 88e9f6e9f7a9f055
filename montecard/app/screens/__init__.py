"""One module for each part of the app. Its `ROUTES` give the function that answers each address."""
