"""Reading what other publishing systems export."""
