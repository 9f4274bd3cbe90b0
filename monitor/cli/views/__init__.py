"""What the commands print for people. Imported late, since Rich is slow to load."""
