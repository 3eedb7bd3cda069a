"""What the server does beside drawing pages."""

import asyncio
import contextlib
import gc
from collections.abc import AsyncIterator

from streamlit import runtime
from streamlit.runtime.app_session import AppSession
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.parts import isolation

_SWEEP_SECONDS = 5


@contextlib.asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    isolation.start()
    sweeper = asyncio.create_task(_sweep())
    sweeper.add_done_callback(lambda task: task.cancelled() or task.result())  # Logs its error.
    yield
    sweeper.cancel()


async def _sweep() -> None:
    """Streamlit holds an expired session until another one comes and goes, so we empty it."""
    known: dict[str, AppSession] = {}
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        listed = runtime.get_instance()._session_mgr.list_sessions()
        present = {each.session.id: each.session for each in listed}
        gone = known.keys() - present.keys()
        for key in gone:
            _empty(known[key])
        known = present
        if gone:
            gc.collect()


def _empty(session: AppSession) -> None:
    with contextlib.suppress(KeyError):
        session.session_state["workspace"].close()
    session.session_state.clear()
    session.shutdown()


def release(upload: UploadedFile) -> None:
    """Streamlit would keep its own copy in memory for as long as the visitor stays."""
    context = get_script_run_ctx()
    if context and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)
