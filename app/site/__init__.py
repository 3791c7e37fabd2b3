"""The site: pages, feeds and sitemaps for readers without a front end."""
