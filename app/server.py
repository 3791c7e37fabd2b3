"""The life of a serving or working process."""

import asyncio
import gc
import multiprocessing
import multiprocessing.connection
import resource
import signal
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from typing import NamedTuple

import structlog
import uvicorn
import uvloop
from starlette.routing import Route, Router
from starlette.types import ASGIApp

from app import health, tasks
from app.asgi import build_application
from app.graphql.admission import Admission
from app.logs import configure_logs
from app.metrics import Metrics
from app.protocol import protocol_for
from app.runtime import Runtime
from app.startup import running_product
from domain.content.config import Config
from domain.core.errors import SetupError
from services.accounts.people import RIGHTS_CHANGED
from services.content.product import Product
from services.core import loops
from services.core.loops import Loop
from services.publishing import settings

DRAIN_SECONDS = 10
log = structlog.get_logger()


class Serving(NamedTuple):
    application: ASGIApp
    runtime: Runtime
    admission: Admission


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The caller handles signals, so that all it opened is closed in order."""
        yield


def listen(host: str, port: int) -> socket.socket:
    _allow_many_files()
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise SetupError(f"Cannot listen on {host}:{port}: {error.strerror}") from None


def _allow_many_files() -> None:
    """A shell's usual limit of 1,024 would be met long before `api.max_connections`."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a ceiling of its own
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 2**16)), hard))


@asynccontextmanager
async def running(own: Product, *, work: bool) -> AsyncIterator[Serving]:
    """Run all of a server but its socket. With `work`, that includes the background tasks."""
    runtime = Runtime(own)
    admission = Admission(runtime)
    application = build_application(runtime, admission)

    def loops_of(product: Product) -> Iterator[Loop]:
        yield from tasks.server_loops(product)
        yield from tasks.worker_loops(product) if work else ()

    always = [*tasks.process_loops(own), Loop("stalled peers", admission.traffic.sweep, poll=1)]
    always.append(Loop("rights", admission.recheck, RIGHTS_CHANGED, poll=3600))
    async with loops.running(own, always), runtime.running(loops_of, applies=True):
        yield Serving(application, runtime, admission)


@asynccontextmanager
async def listening(serving: Serving, listener: socket.socket) -> AsyncIterator[None]:
    """Serve until the block ends, and then finish the requests that are under way."""
    api, traffic = serving.runtime.product.config.api, serving.admission.traffic
    server = _Server(
        uvicorn.Config(
            serving.application,
            http=protocol_for(traffic),
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(api.trusted_proxies),
            forwarded_allow_ips=api.trusted_proxies,
            ws="websockets-sansio",
            ws_max_size=api.max_anonymous_body_bytes,
            ws_per_message_deflate=False,
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
    )
    traffic.connections = server.server_state.connections
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        serving.admission.close()
        server.should_exit = True
        await task


def serve(config: Config, url: str, listener: socket.socket, workers: int, work: bool) -> None:
    """Run one process, or several on one socket. If one of them ends, all do."""
    if workers == 1:
        configure_logs(config.log)
        return uvloop.run(_serve(config, url, listener, work))
    spawn = multiprocessing.get_context("spawn")
    arguments = config, url, listener, 1, work
    processes = [spawn.Process(target=serve, args=arguments) for _ in range(workers)]
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    for process in processes:
        process.start()
    try:
        multiprocessing.connection.wait([process.sentinel for process in processes])
        raise SetupError("A worker process ended, so the others were stopped.")
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            process.join()


async def _serve(config: Config, url: str, listener: socket.socket, work: bool) -> None:
    async with (
        running_product(config, url) as own,
        running(own, work=work) as serving,
        listening(serving, listener),
    ):
        # What start-up made lives as long as the process: the collector need not visit it.
        gc.freeze()
        # Nor should a batch of items or a fan-out, whose objects die young, set it off.
        gc.set_threshold(100_000)
        log.info("serving", url=config.base_url)
        await _stop_signal()
    log.info("stopped")


async def work(config: Config, url: str, listener: socket.socket | None) -> None:
    async with running_product(config, url) as own:
        await settings.require_served(own)
        runtime = Runtime(own)
        async with (
            loops.running(own, tasks.process_loops(own)),
            runtime.running(tasks.worker_loops, applies=False),
            _watchable(runtime, listener) if listener else nullcontext(),
        ):
            log.info("working")
            await _stop_signal()


@asynccontextmanager
async def _watchable(runtime: Runtime, listener: socket.socket) -> AsyncIterator[None]:
    """Answer for a worker's metrics and health, and nothing else."""
    routes = [Route("/metrics", Metrics(runtime).answer), *health.routes(runtime)]
    config = uvicorn.Config(
        Router(routes),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        await task


async def _stop_signal() -> None:
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():  # a worker left behind would keep the port
        loop.add_reader(parent.sentinel, stop.set)
    await stop.wait()
    if parent:
        loop.remove_reader(parent.sentinel)
