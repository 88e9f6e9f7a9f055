"""What search and advice share: worlds that fit what a seat has seen, and playing them out."""
