"""The explorer: a page that needs no build step, and the JSON API behind it. It needs the extra `web`."""
