"""From bytes or a frame to a raw table: formats, dialects, titles and totals."""
