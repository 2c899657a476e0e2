"""From results to text, Markdown and HTML."""
