"""What the site says of publications: head tags, structured data, feeds and sitemaps."""
