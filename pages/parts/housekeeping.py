"""What the server does beside drawing pages."""

import asyncio
import contextlib
import gc
from collections.abc import AsyncIterator

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from pages.parts import isolation

_SWEEP_SECONDS = 5


@contextlib.asynccontextmanager
async def lifespan(_: object) -> AsyncIterator[None]:
    isolation.start()
    sweeper = asyncio.create_task(_sweep())
    yield
    sweeper.cancel()


async def _sweep() -> None:
    """Streamlit drops an expired session only when it next lists them, and has no call for that."""
    known: set[str] = set()
    while True:
        await asyncio.sleep(_SWEEP_SECONDS)
        present = {each.session.id for each in runtime.get_instance()._session_mgr.list_sessions()}
        if known - present:
            gc.collect()
        known = present


def release(upload: UploadedFile) -> None:
    """Streamlit would keep its own copy in memory for as long as the visitor stays."""
    context = get_script_run_ctx()
    if context and hasattr(context.uploaded_file_mgr, "remove_file"):
        context.uploaded_file_mgr.remove_file(context.session_id, upload.file_id)
