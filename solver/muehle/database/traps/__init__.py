"""The trap figure: how likely a plausible opponent is to go wrong in a drawn position, now or soon."""
