"""What may go live, when, and how readers then get and find it."""
