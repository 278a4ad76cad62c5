"""Finds the shortest way to light every bulb, by breadth-first search.

The search moves a whole set of states at once (see `state_sets`). Turning bulb k on adds 2**k to a state, and so moves
that state's bit in a set 2**k places to the left. Turning it off moves the bit as far to the right. Two shifts thus
flip one bulb in every state of the frontier.
"""

from collections.abc import Sequence

from pytest_odyssey.arena.lights.state_sets import ALL_OFF, all_on, states_where_lit


def shortest_solution(tables: Sequence[int]) -> list[int] | None:
    """Return the bulbs to toggle, in order, or None if they cannot all be lit.

    `tables[k]` is the set of states in which bulb k flips. This takes those and not an instance, so that a generator
    can judge a candidate before parsing it.
    """
    bulbs = len(tables)
    goal = all_on(bulbs)
    moves = []
    for bulb, (table, lit) in enumerate(zip(tables, states_where_lit(bulbs), strict=True)):
        can_turn_off = table & lit
        can_turn_on = table & ~lit
        moves.append((can_turn_off, can_turn_on, 1 << bulb))

    # layers[n] is the set of states that are first reached after n steps.
    layers = []
    frontier = reached = 1 << ALL_OFF
    while not (reached >> goal) & 1:
        layers.append(frontier)
        successors = 0
        for can_turn_off, can_turn_on, distance in moves:
            successors |= (frontier & can_turn_off) >> distance
            successors |= (frontier & can_turn_on) << distance
        frontier = successors & ~reached
        if not frontier:
            return None
        reached |= frontier
    return _trace_back(goal, layers, tables)


def _trace_back(goal: int, layers: list[int], tables: Sequence[int]) -> list[int]:
    """Walk from the goal back to the start, one layer at a time, and return the toggles in the order of play."""
    toggles = []
    state = goal
    for layer in reversed(layers):
        for bulb, table in enumerate(tables):
            previous = state ^ (1 << bulb)
            states_that_can_flip = layer & table
            if (states_that_can_flip >> previous) & 1:
                toggles.append(bulb)
                state = previous
                break
    toggles.reverse()
    return toggles
