"""Tables, plots, pages and rating sheets, made from stored records alone."""
