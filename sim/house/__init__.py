"""House rules: a game that is another one, with something done before or after some of what happens in it."""
