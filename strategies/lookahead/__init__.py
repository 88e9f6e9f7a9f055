"""What search and advice share: determinizations that fit what a seat has seen, and rollouts from them."""
