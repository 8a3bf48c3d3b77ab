"""Looking ahead: how moves look to a player without tables, and the traps that follow from that."""
