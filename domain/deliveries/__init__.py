"""What is sent to the outside, and what each answer means."""
