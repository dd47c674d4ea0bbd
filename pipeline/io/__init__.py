"""Files read and written, the real networks, and notes to the user."""
