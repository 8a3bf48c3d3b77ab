"""The indexing of full tables, which the kernels of all stages share.

A table is a matrix. A row fixes the other side's stones, up to symmetry. The points that they leave free are the
row's slots, and a column is a pattern of the mover's stones on those slots.

    codes       values as integers, of which the greater is the better
    geometry    the board's edges and lines
    ranking     from a pattern to its column, and from a set of stones to its row
    panel       32 rows side by side, for vector instructions
    strips      the layout of an array that is crossed into
    crossing    the same position with the sides exchanged
"""
