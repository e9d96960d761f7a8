"""A session as Markdown, through layers of templates."""
