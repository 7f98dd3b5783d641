"""A real scheduler and two worker processes, on loopback."""

import json
import subprocess
import sys
import threading
import time

import pytest

from support import command, data_error, run, study_of_everything, write_corpus

distributed = pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        common = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--scheduler-file",
            "s.json",
        ]
        return subprocess.Popen([sys.executable, "-m", "dask", *arguments, *common], cwd=tmp_path, **quiet)

    processes = [
        start("scheduler", "--port", "0"),
        *(start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)),
    ]
    try:
        with distributed.Client(scheduler_file=str(tmp_path / "s.json"), timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield json.loads((tmp_path / "s.json").read_text())["address"], client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_a_local_runs_results_also_when_a_worker_is_killed(tmp_path, cluster):
    address, client, workers = cluster
    write_corpus(tmp_path)
    expected = run(study_of_everything(), tmp_path).rows
    assert run(study_of_everything(), tmp_path, cluster=address, shard_bytes=6000).rows == expected
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(done.values()) > 0

    def kill_a_busy_worker():
        for _ in range(6000):
            if all(client.processing().values()):
                workers[0].kill()
                return
            time.sleep(0.005)

    killer = threading.Thread(target=kill_a_busy_worker, daemon=True)
    killer.start()
    assert run(study_of_everything(), tmp_path, cluster=address, shard_bytes=3000).rows == expected
    assert workers[0].poll() is not None

    failing = 'a <- corpus("docs.csv") |> mutate(n = as.numeric(text))'
    assert data_error(failing, tmp_path, cluster=address, shard_bytes=3000) == data_error(
        failing, tmp_path, shard_bytes=3000
    )


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:1", "nonsense://"])
def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, address):
    (tmp_path / "a.study").write_text("a <- tibble(x = 1)")
    done = command("run", "a.study", "--cluster", address, cwd=tmp_path)
    assert done.returncode == 1
    assert f"no Dask scheduler answers at `{address}`" in done.stderr
