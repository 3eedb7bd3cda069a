"""The history for Undo."""

from collections import deque

from pages.runtime import spool
from pages.state.state import State

_UNDO_STEPS = 50
_UNDO_BYTES = 1_000_000_000


class History:
    """The earlier states. It is false when there is nothing to undo."""

    def __init__(self) -> None:
        self._states: deque[State] = deque(maxlen=_UNDO_STEPS)
        self._last_control: str | None = None

    def __bool__(self) -> bool:
        return bool(self._states)

    def record(self, before: State, after: State, control: str | None) -> None:
        """Consecutive edits in the same `control`, such as typing, count as one step."""
        if control is None or control != self._last_control:
            self._states.append(before)
        self._last_control = control
        # The last step stays whatever its size, because the page may be offering to undo it.
        while before.files is not after.files and len(self._states) > 1:
            if self._bytes_only_in_history(after) <= _UNDO_BYTES:
                break
            self._states.popleft()

    def pop(self) -> State:
        self._last_control = None
        return self._states.pop()

    def discard(self) -> None:
        """Forgets every step, and deletes its uploads."""
        while self._states:
            spool.discard(self.pop().files)

    def _bytes_only_in_history(self, current: State) -> int:
        earlier = {id(file): file for state in self._states for file in state.files}
        return sum(earlier[key].size for key in earlier.keys() - set(map(id, current.files)))
