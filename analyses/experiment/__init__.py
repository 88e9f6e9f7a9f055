"""What every analysis starts from: a question, and the set-ups that it plays."""
