"""A slow, obvious solver that shares no code with the package: sets of names, no symmetry, no indexing."""

import tomllib
from collections import defaultdict
from functools import cache
from itertools import combinations, pairwise

DRAW = None
"""Any other value is a number of plies: odd wins, even loses."""


class Reference:
    def __init__(self, toml):
        data = tomllib.loads(toml)
        self.rules = data["rules"]
        lines = [line.split() for line in data["board"]["lines"]]
        paths = lines + [edge.split() for edge in data["board"].get("edges", [])]
        self.lines = [frozenset(line) for line in lines]
        self.edges = {frozenset(pair) for path in paths for pair in pairwise(path)}
        self.points = frozenset().union(*self.edges)
        self.line_wins = self.rules.get("mill") == "wins"
        self.children, self.left_after = cache(self.children), cache(self.left_after)

    def milled(self, stones):
        return {point for line in self.lines if line <= stones for point in line}

    def is_lost(self, state):
        mover, other, hand, _ = state
        return len(mover) + hand < 3 or (self.line_wins and bool(self.milled(other)))

    def takeable(self, stones):
        mode, outside = self.rules.get("capture_from_mills", "when-all"), stones - self.milled(stones)
        if self.line_wins:
            return set()
        if mode == "always" or (mode == "when-all" and not outside):
            return stones
        return outside

    def children(self, state):
        if self.is_lost(state):
            return []
        mover, other, hand, other_hand = state
        empty, arrivals = self.points - mover - other, []
        if hand:
            arrivals += [(mover | {to}, to, hand - 1) for to in empty - set(self.rules.get("no_placing_on", []))]
        if not hand or self.rules.get("slide_while_placing"):
            flies = self.rules.get("flying") and len(mover) + hand == 3
            steps = [(at, to) for at in mover for to in empty if flies or frozenset((at, to)) in self.edges]
            arrivals += [(mover - {at} | {to}, to, hand) for at, to in steps]
        found = []
        for stones, to, left in arrivals:
            mills = sum(to in line and line <= stones for line in self.lines)
            captures = min(mills, 2 if self.rules.get("double_mill") == "two" else 1)
            found += [(rest, stones, other_hand, left) for rest in self.left_after(other, captures)]
        if not found and empty and self.rules.get("blocked") == "pass":
            return [(other, mover, other_hand, hand)]
        return found

    def left_after(self, stones, captures):
        """Each set that can be left of `stones`."""
        victims = self.takeable(stones) if captures else ()
        left = {rest for victim in victims for rest in self.left_after(stones - {victim}, captures - 1)}
        return left | {stones} if not left or self.rules.get("capture") == "optional" else left

    def is_drawn_without_a_move(self, state):
        return self.rules.get("full_board" if state[0] | state[1] == self.points else "blocked") == "draw"

    def states(self, sector):
        """Every position with these counts."""
        for mover in map(frozenset, combinations(sorted(self.points), sector[0])):
            if not (self.line_wins and self.milled(mover)):
                for other in combinations(sorted(self.points - mover), sector[1]):
                    yield mover, frozenset(other), sector[2], sector[3]

    def solve(self, roots, given=None):
        """The value of every position that `roots` lead to. `given` positions have their value, and no moves."""
        given, parents, left = given or {}, defaultdict(list), {}
        by_depth, waiting = defaultdict(list), list(roots)
        while waiting:
            if (state := waiting.pop()) in left:
                continue
            children = [] if state in given else self.children(state)
            left[state] = len(children)
            for child in children:
                parents[child].append(state)
            waiting += children
            if state in given:
                by_depth[given[state]].append(state)
            elif self.is_lost(state) or not (children or self.is_drawn_without_a_move(state)):
                by_depth[0].append(state)
        by_depth.pop(DRAW, None)
        values = {state: depth for depth, states in by_depth.items() for state in states}
        while by_depth:
            depth = min(by_depth)
            for state in by_depth.pop(depth):
                for parent in parents[state]:
                    left[parent] -= 1
                    if parent not in values and (depth % 2 == 0 or left[parent] == 0):
                        values[parent] = depth + 1
                        by_depth[depth + 1].append(parent)
        return {state: values.get(state, DRAW) for state in left}

    def is_quiet(self, state, child):
        return child[0] == state[1] and child[3] == state[2] and not self.is_lost(child)

    def quiet_plies(self, values):
        """The quiet plies of every won or lost position among the solved `values`."""
        found, pending = {}, {}
        for state, plies in values.items():
            if plies is not DRAW:
                # The winner may use only winning moves. The loser's all lose.
                moves = [c for c in self.children(state) if values[c] is not DRAW and values[c] % 2 != plies % 2]
                quiet = [child for child in moves if self.is_quiet(state, child)]
                if not quiet or (plies % 2 and len(quiet) < len(moves)):
                    found[state] = 0
                else:
                    pending[state] = quiet
        count = 0
        while pending:
            count += 1
            ready = [s for s, quiet in pending.items() if (any if values[s] % 2 else all)(c in found for c in quiet)]
            assert ready
            for state in ready:
                found[state] = count
                del pending[state]
        return found


class Counting(Reference):
    """The same under a move limit, with the quiet plies so far as a fifth item of each state."""

    def is_lost(self, state):
        return not self.is_over(state) and super().is_lost(state[:4])

    def is_over(self, state):
        return state[4:] == (self.rules["move_limit"],)

    def children(self, state):
        children = [] if self.is_over(state) else super().children(state[:4])
        return [(*child, state[4] + 1 if self.is_quiet(state, child) else 0) for child in children]

    def is_drawn_without_a_move(self, state):
        return self.is_over(state) or super().is_drawn_without_a_move(state)

    def states(self, sector):
        return ((*state, 0) for state in super().states(sector))


def reference_for(toml):
    return (Counting if "move_limit" in tomllib.loads(toml)["rules"] else Reference)(toml)
