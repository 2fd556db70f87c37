"""The process that servers are forked from imports this. It does once what each would do before its first page."""

import gc
import inspect
import pkgutil
from importlib import import_module

import calibration
from calibration.core.config_values import Table
from calibration.core.results import Record

_LOADED_BY_A_SERVER = (
    "annotator.server",
    "anyio._backends._asyncio",
    "sklearn.linear_model",
    "sklearn.model_selection",
    "starlette.applications",
    "starlette.middleware.sessions",
    "streamlit.components.v2.manifest_scanner",
    "streamlit.web.bootstrap",
    "streamlit.web.server",
    "uvicorn.lifespan.on",
    "uvicorn.protocols.http.auto",
    "uvicorn.protocols.websockets.auto",
)


def _build(model):
    for each in model.__subclasses__():
        each.model_rebuild()
        _build(each)


def _warm_up():
    library = (each.name for each in pkgutil.walk_packages(calibration.__path__, "calibration."))
    for name in (*(name for name in library if ".nli" not in name), *_LOADED_BY_A_SERVER):
        import_module(name)
    _build(Record)
    _build(Table)
    # Streamlit's first element inspects the stack, which looks up the file of every module.
    inspect.getmodule(inspect.currentframe())
    # A collection in a fork would copy every page that it touches.
    gc.freeze()


_warm_up()
