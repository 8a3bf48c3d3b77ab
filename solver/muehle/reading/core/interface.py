"""What Python and the compiled core share: the layout of their records, and the meaning of their numbers."""

import numpy as np

from muehle.arrays.move_rules import MOST_MOVES
from muehle.game.symmetry import MAX_SYMMETRIES
from muehle.game.variant_schema import MAX_POINTS
from muehle.native.structs import Record, record_type
from muehle.tables.compact.quiet import LISTS

FULL, COMPACT = 1, 2
"""The kinds of table."""

# How much is asked about a position. Each level includes the ones before it.
ONLY_LOSSES = 0
"""At this level a win may be reported as a draw, which spares compact tables the look ahead."""
OUTCOME = 1
DISTANCE = 2
"""This level adds the distance, in the measure of the table that answers: plies or quiet plies."""

# How far a position's moves are ranked. move_order.py has the keys, and each level includes the ones before it.
BY_OUTCOME = 0
BY_DISTANCE = 1
"""This level puts the wins and the losses into their final order, and spares the work of ordering the draws."""
BY_ALL_KEYS = 2

# The directory has an entry of nine cells for each sector. A cell is 0 until Python has been asked for it.
KIND_FOR_VALUES, KIND_FOR_MOVES = 0, 1
"""An entry's first two words say which kind of table answers for a position of the sector, and which for its moves."""
DATASETS = {2: "values", 3: "lost", **dict(enumerate(LISTS, 4)), 8: "starts"}
"""The dataset for each further cell of an entry. The cell holds the address of its page table, or ABSENT.

ABSENT means that the dataset's table is missing.
"""
VALUES, LOST, FIRST_LIST, STARTS = 2, 3, 4, 8
ENTRY_CELLS = 9
ABSENT = 1

# A page table has three words about its dataset, and then a slot for each page. paging.py explains the slots.
BYTES, WIDTH, INDEX, FIRST_SLOT = range(4)
"""A page table starts with the dataset's size in bytes, the bytes of one item, and the address of its index.

The index is the array that leads from a position to its item.
"""
PAGE_BITS = 15
PAGE_BYTES = 1 << PAGE_BITS
TOTALS = 64
"""The number of running totals of set bits that each frame has. They are evenly spaced, and speed up counting."""
FRAME_BYTES = PAGE_BYTES + 4 * TOTALS
"""A frame holds a page, and behind it those totals, of 32 bits each."""
SEGMENT_BITS = 9
"""The frames come in segments of 1 << SEGMENT_BITS, so that the cache can grow. That is about 16 MiB at a time."""

CACHE = record_type(
    directory=np.int64,  # this field and the next three are the addresses of arrays
    segments=np.int64,  # by segment, the address of its first frame
    used=np.int64,  # by frame, a byte that says whether it has been read since the clock hand last passed it
    owners=np.int64,  # by frame, the address of the slot that points to it, or 0
    locator=np.int64,  # this field and the next are the addresses of records, once a table needs them
    full_index=np.int64,
    frame_count=np.int64,
    frames_filled=np.int64,  # the frames from this one on have never held a page
    hand=np.int64,  # the frame that is looked at next when one is needed
    pages_kept=np.int64,  # how many pages have been put into frames so far
    has_compact=bool,
)

ROW_GROUP_BITS = 12
"""A full table's rows are grouped by their bits above this many low ones. A binary search in a group finds a row."""
ROW_GROUPS = (1 << MAX_POINTS - ROW_GROUP_BITS) + 1
SYMMETRY_BITS = 6
FULL_INDEX = record_type(
    points=np.int64,
    symmetries=np.int64,
    binomials=(np.int32, 32 * 32),
    # By byte of a public bitboard, value of that byte, and symmetry: `image << SYMMETRY_BITS | symmetry`.
    images=(np.int32, 3 * 256 * MAX_SYMMETRIES),
)

# The reasons why a question can fail. The core cannot raise, so it notes the first failure in the reader's
# record, and fetches nothing more. Whatever is not in the cache reads as zeros from then on.
MISSING = 1
"""The table of the directory's cell `failed_cell` is missing."""
BEYOND_THE_END = 2
"""The table of `failed_cell` is damaged: it points to an item that it does not have."""
CONTRADICTION = 3
"""The table of `failed_cell` gives `failed_position` a value that its moves do not bear out."""
DISAGREEMENT = 4
"""The two kinds of table give `failed_position` different outcomes."""
IMPOSSIBLE = 5
"""The numbers in `failed_numbers`, which a user's code has passed, are no position."""
IN_PYTHON = 6
"""Python has failed to fetch something, and has kept the error."""
OUTDATED = 7
"""A file has been replaced. The reader has to take a fresh cache, and be asked again."""
HAS_TO_WAIT = 8
"""A position of an array needs a page that will be fetched later. waiting.py clears this, so Python never sees it."""

# A reader's `request` to Python is the number of a cell of the directory that has to be filled, or one of these two.
CURRENT_CACHE = -1
"""The reader asks for the current cache. The call also lets Python see a Ctrl-C."""
WANTED_PAGES = -2
"""The reader asks for the pages in its list `wanted`. Each is given as `cell << CELL_SHIFT | page`."""
CELL_SHIFT = 32
MOST_WANTED = 64
"""The most pages that Python fetches in one go."""

Reader = Record
READER = record_type(
    rules=np.int64,  # this field and the next two are the addresses of records
    search=np.int64,
    cache=np.int64,
    serve=np.int64,  # the address of the function by which Python meets the `request`
    request=np.int64,
    wanted=(np.int64, MOST_WANTED),
    wanted_count=np.int64,
    waiting=np.int64,  # how many positions of an array wait for the wanted pages
    may_wait=bool,  # whether the position at hand may wait for a missing page
    failure=np.int64,
    failed_cell=np.int64,
    failed_position=np.int64,
    failed_code=np.int64,
    # The next five fields serve users' own code, whose failures are raised only later.
    calls=np.int64,
    is_stopped=np.int64,
    first_failure=np.int64,
    first_failed_cell=np.int64,
    failed_numbers=(np.int64, 4),
    # A position's moves are the positions that they lead to, and these six lists describe them.
    moves=(np.int64, MOST_MOVES),
    scores=(np.int64, MOST_MOVES),
    codes=(np.int64, MOST_MOVES),
    later_plies=(np.int64, MOST_MOVES),  # the quiet plies that follow a capture or a placement
    ends=(np.int64, MOST_MOVES),  # the plies to the end of the game, or 0 if they are not known
    ranks=(np.int64, MOST_MOVES),
    first=np.int64,  # the index of the move that comes first among those of the highest rank, or -1
    replies=(np.int64, MOST_MOVES),  # room for the replies to one of those moves
    look_ahead=(np.int64, MOST_MOVES),  # room for the moves by which a compact table tells a win
    bits=(np.int64, MOST_MOVES),  # room for the numbers of their bits
    line=(np.int64, MOST_MOVES),
    line_end=np.int64,  # the plies that the main line still has after those in `line`, or 0 if they are not known
)

# A value travels as a *code*: one integer that holds its outcome, its plies and its quiet plies, each plus one.
PLIES_SHIFT, QUIET_SHIFT = 2, 22
DISTANCE_MASK = (1 << QUIET_SHIFT - PLIES_SHIFT) - 1

ORDER_BITS = 25
"""The number of low bits in which a key from `order_keys` holds the position's index."""
