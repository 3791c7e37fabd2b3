"""What readers ask for, through the API and on the site."""
