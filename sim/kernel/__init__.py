"""What game code is written with: records, sets of bits, random streams and decks."""
