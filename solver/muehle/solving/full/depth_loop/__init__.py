"""Stage 3: retrograde analysis proper, depth by depth.

`stage` is the loop over the depths, and `kernels` decides one depth. That takes two steps, which have a file each:
`unmoves` takes moves back, and `frontier` carries the decided entries to the next depth.
"""
