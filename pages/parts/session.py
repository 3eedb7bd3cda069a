"""Ties a Workspace to the browser: session state, the URL and the widgets."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.parts import link
from pages.parts.course import Course, lessons
from pages.parts.isolation import isolated
from pages.parts.samples import samples
from pages.parts.survey import Survey
from pages.parts.workspace import Workspace
from serdes import Design, SerdesError

T = TypeVar("T")

_WIDGET_NUMBERS = itertools.count()
_COOKIE = "serdes_workshop"
_COOKIE_SECONDS = 365 * 24 * 3600


def workspace() -> Workspace:
    """The visitor's workspace, opened from the URL at first and mirrored in it from then on."""
    current = _workspace()
    _mirror(_parameters(current))
    return current


def course() -> Course:
    """The learner's course. The URL holds the lesson and its design, and a cookie the progress."""
    if "course" not in st.session_state:
        st.session_state.course = Course(lessons(), st.context.cookies.get(_COOKIE, ""))
    current: Course = st.session_state.course
    key = st.query_params.get("lesson")
    if key and key != st.session_state.get("mirrored_lesson"):
        _follow_link(current, key)
    # A reload here must not cost the Playground its design.
    parameters = _parameters(_workspace())
    parameters = {} if parameters == {"sample": next(iter(samples()))} else parameters
    st.session_state.mirrored_lesson = parameters["lesson"] = current.lesson.key
    design = current.workspace.state.design
    if design != current.lesson.start:
        work = link.encode(design)
        if len(work) + len(parameters.get("design", "")) <= link.LONGEST:
            parameters["work"] = work
    _mirror(parameters)
    return current


def save(current: Course) -> None:
    cookie = f"{_COOKIE}={current.saved()}; path=/; max-age={_COOKIE_SECONDS}; samesite=strict"
    st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def _follow_link(current: Course, key: str) -> None:
    numbered = {str(number): each for number, each in enumerate(current.lessons, 1)}
    key = key if key in current.lessons else numbered.get(key, key)
    if key not in current.lessons:
        problem = f"This app has no lesson {key!r}. Pick one at the side."
        current.workspace.messages["lesson"] = problem
        return
    current.open(key)
    if "work" in st.query_params:
        try:
            current.resume(isolated(link.decode, st.query_params["work"]))
        except SerdesError as error:
            current.workspace.messages["lesson"] = f"The table in this link is lost. {error}"


def _workspace() -> Workspace:
    if "workspace" not in st.session_state:
        st.session_state.workspace = _opened()
    current: Workspace = st.session_state.workspace
    return current


def _parameters(current: Workspace) -> dict[str, str]:
    state = current.state
    parameters = {"sample": state.sample.key} if state.sample else {}
    if not state.sample or state.design != state.sample.design:
        parameters["design"] = link.encode(state.design)
    if len(parameters.get("design", "")) > link.LONGEST:
        current.messages["export"] = "The design is too large to survive a reload. Download it."
        return {}
    return parameters


def _mirror(parameters: dict[str, str]) -> None:
    if st.query_params.to_dict() != parameters:
        st.query_params.from_dict(parameters)


def _opened() -> Workspace:
    sample, first = samples().get(st.query_params.get("sample", "")), next(iter(samples().values()))
    if "design" not in st.query_params:
        return Workspace(sample or first)
    try:
        return Workspace(sample, isolated(link.decode, st.query_params["design"]))
    except SerdesError as error:
        opened = Workspace(sample or first)
        opened.messages["link"] = f"The design in this link cannot be opened. {error}"
        return opened


def survey(current: Workspace) -> Survey:
    """The count for the present files and design. An edit that bears on it starts a new one."""
    files, design = current.state.files, shown_design(current)
    running: Survey | None = st.session_state.get("survey")
    is_same = running and running.files is files and _nameless(running.design) == _nameless(design)
    if running and is_same and not running.is_cancelled:
        return running
    if running:
        running.cancel()
    context = get_script_run_ctx()
    assert context
    is_here = partial(runtime.get_instance().is_active_session, context.session_id)
    st.session_state.survey = started = Survey(files, design, is_here)
    return started


def remembered(name: str, function: Callable[..., T], *arguments: Any, **named: Any) -> T:
    """An isolated job's result. The visitor's last one under this name is kept for the redraws."""
    asked = (function, arguments, named)
    last: tuple[object, T] | None = st.session_state.get(f"remembered.{name}")
    if not last or last[0] != asked:
        last = asked, isolated(function, *arguments, **named)
        st.session_state[f"remembered.{name}"] = last
    return last[1]


def shown_design(current: Workspace) -> Design:
    """The design that the grid reads through, which may leave out the view."""
    design = current.state.design
    is_landing = st.session_state.get("landing") or (design.view and design.view.sql)
    return design.landing if is_landing else design


def _nameless(design: Design) -> Design:
    table = replace(design.table, name="t", location="", external=True)
    return Design(table, design.view and replace(design.view, name="v"))


def bound(
    name: str, value: Any, on_change: Callable[[Any], None], options: Iterable[Any] | None = None
) -> dict[str, Any]:
    """Widget arguments that make it show `value`, and pass what the user enters to `on_change`.

    A value that did not come from the widget gets a new widget. Setting the old one's state is
    not safe: a browser that is a step behind sends the old value back, and that looks like an edit.
    """
    keys = st.session_state.setdefault("widget_keys", {})
    if name not in keys or keys[name] not in st.session_state or entered(name) != value:
        keys[name] = f"{name}.{next(_WIDGET_NUMBERS)}"
    key, last = keys[name], [value]

    def pass_on() -> None:
        # Such a browser also sends back the value of a widget that has left the page.
        if keys[name] == key and st.session_state[key] != last[0]:
            last[0] = st.session_state[key]
            on_change(last[0])

    if options is None:
        return {"key": key, "on_change": pass_on, "value": value}
    choices = list(options)
    index = choices.index(value) if value in choices else None
    return {"key": key, "on_change": pass_on, "options": choices, "index": index}


def entered(name: str) -> Any:
    """What the widget that was bound under `name` holds now, if it is on the page."""
    return st.session_state.get(st.session_state.get("widget_keys", {}).get(name, name))
