"""For players: annotation, the perfect player, and plots."""
