"""What came in by import or ingest, and whole products going out."""
