"""Results as HTML: the report, and the templates and styles that it shares with the site."""
