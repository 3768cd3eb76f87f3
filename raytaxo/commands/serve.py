"""Serve the HTTP API and the review page."""

import argparse
import os
import signal
import socket
import threading
from contextlib import suppress
from ipaddress import ip_address

from raytaxo.errors import InputError, ModelError
from raytaxo.progress import say

_MOST_REPLICAS = 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "settings",
        nargs="*",
        metavar="KEY=VALUE",
        help="such as en_model=FOLDER or advisor.url=URL",
    )
    parser.add_argument("--host", default="127.0.0.1", help="(default: 127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="(default: 8000)")


def run(args: argparse.Namespace) -> None:
    from raytaxo.cluster import connect
    from raytaxo.serving.guards import API_KEY_VARIABLE, configured_api_key
    from raytaxo.serving.settings import ServingSettings
    from raytaxo.training import options

    given = {"max_replicas": min(os.process_cpu_count() or 1, _MOST_REPLICAS)}
    for word in args.settings:
        given |= options.parse_override(word)
    settings = options.validated(ServingSettings, options.nested(given))
    key = configured_api_key()
    if not _check_address(args.host, args.port) and not key:
        say(f"Anyone who reaches {args.host} can use this server: set {API_KEY_VARIABLE}.")

    import ray
    from ray import serve

    from raytaxo.serving import app, health

    say("Starting the server. The first start downloads an encoder.")
    # A cluster of its own, so that stopping it stops nobody else's applications.
    with connect(private=True):
        if settings.gpu_share and not ray.cluster_resources().get("GPU"):
            raise InputError("gpu_share is set, but Ray finds no GPU on this machine.")
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
        quiet = {"log_level": "WARNING", "enable_access_log": False}
        serve.start(http_options={"host": args.host, "port": args.port}, logging_config=quiet)
        try:
            serve.run(app.build(settings), name="raytaxo")
        except RuntimeError as error:
            raise ModelError(health.cause(str(error))) from None
        host = f"[{args.host}]" if ":" in args.host else args.host
        print(f"Serving at http://{host}:{args.port} (Ctrl-C stops it)", flush=True)
        with suppress(KeyboardInterrupt):
            threading.Event().wait()


def _check_address(host: str, port: int) -> bool:
    """Refuse an address that cannot be had, before the slow start. Says if it is loopback."""
    if not 0 < port < 2**16:
        raise InputError(f"The port must be from 1 to 65535, not {port}.")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host, port), family=family) as probe:
            return ip_address(probe.getsockname()[0]).is_loopback
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from None
