"""What is live, what is to be, and the indexes by which readers find it."""
