"""Writing entries and looking at them, before and beside what readers see."""
