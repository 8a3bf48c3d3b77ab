"""An engine for match runners, in Sanmill's protocol."""
