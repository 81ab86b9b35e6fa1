"""Logs go to standard error, as text or as JSON lines."""

import logging
import sys

import stamina
import structlog
from structlog.typing import Processor


def _without_malformed_requests(record: logging.LogRecord) -> bool:
    """The client is told why. The traceback would quote its line, which may hold a secret."""
    # A command that serves nothing should not have to import aiohttp.
    from aiohttp.http import HttpProcessingError

    return not (record.exc_info and isinstance(record.exc_info[1], HttpProcessingError))


def configure(format: str = "text", level: str = "info") -> None:
    # Tracebacks are plain: the local variables that fancier ones show hold secrets.
    rendered: list[Processor] = [
        structlog.dev.ConsoleRenderer(
            colors=sys.stderr.isatty(), exception_formatter=structlog.dev.plain_traceback
        )
    ]
    if format == "json":
        rendered = [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    stamped: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="%Y-%m-%dT%H:%M:%SZ"),
    ]
    structlog.configure(
        processors=[*stamped, *rendered],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=lambda *_: structlog.PrintLogger(sys.stderr),
    )
    handler = logging.StreamHandler()
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=stamped,
            processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *rendered],
        )
    )
    # Below warnings libraries log whole requests, and the retry hook logs a call's arguments.
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.getLogger("aiohttp.server").addFilter(_without_malformed_requests)
    stamina.instrumentation.set_on_retry_hooks([])
