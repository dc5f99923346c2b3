"""Statistics and the page: queries over the findings tables."""
