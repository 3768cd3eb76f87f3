"""Open MLflow's pages on the store of training runs and registered policies."""

import argparse
import os
import sys

from raytaxo.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=5000, help="on 127.0.0.1 (default: 5000)")


def run(args: argparse.Namespace) -> None:
    from raytaxo.tracking import store

    uri = store.tracking_uri()
    if uri.startswith(("http://", "https://")):
        print("MLFLOW_TRACKING_URI names a server, which has its own pages: open that address.")
        return
    if not store.exists():
        raise InputError(
            f"There are no runs in {store.embedded_folder()} yet. "
            "Make one with `python -m raytaxo.train smoke`."
        )
    with store.session("list the experiments") as client:
        newest = client.search_experiments(order_by=["creation_time DESC"], max_results=1)
    # MLflow's front page leads to traces, of which raytaxo has none.
    page = f"experiments/{newest[0].experiment_id}/runs" if newest else "experiments"
    # The variable keeps a database's password out of the list of processes.
    os.environ["MLFLOW_BACKEND_STORE_URI"] = uri
    # Its background jobs serve features that raytaxo does not use, with several processes each.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    address = f"http://127.0.0.1:{args.port}/#/{page}?workflowType=machine_learning"
    print(f"Starting MLflow at {address} (Ctrl-C stops it)", flush=True)
    server = ["-m", "mlflow", "server", "--host=127.0.0.1", f"--port={args.port}", "--workers=1"]
    os.execv(sys.executable, [sys.executable, *server, "--no-serve-artifacts"])
