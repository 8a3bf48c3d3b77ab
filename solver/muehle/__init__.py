"""A strong solver and endgame database toolkit for the Mill (Morris) family of games.

`__init__.pyi` lists the public names, which make up `__all__`. Each is imported at its first use, so that
`import muehle` is instant.
"""

import time as _time

import lazy_loader

_imported_at = _time.time()
__version__ = "1.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
