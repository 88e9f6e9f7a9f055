"""The analyses behind the commands. Each checks a request, plays games, and returns its figures as JSON data."""
