"""Stage 3: retrograde analysis proper, depth by depth."""
