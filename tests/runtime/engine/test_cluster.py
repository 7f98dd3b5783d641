"""A real scheduler and two worker processes, on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from support import ROOT, command, data_error, run, study_of_everything, write_corpus
from textspec.runtime.engine import cluster as remote
from textspec.runtime.errors import RunError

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


def test_a_run_ends_when_its_last_worker_has_died(tmp_path, cluster, monkeypatch):
    address, _, workers = cluster
    joined = remote.Cluster(address, [tmp_path])
    monkeypatch.setattr(remote, "_WORKER_SECONDS", 0.2)
    monkeypatch.setattr(remote, "_LOOK_SECONDS", 0.05)
    assert joined.map(time.sleep, [0.3]) == [None]
    for worker in workers:
        worker.kill()
    with pytest.raises(RunError, match="has no workers"):
        joined.map(time.sleep, [1])
    joined.close()


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:1", "nonsense://"])
def test_an_unreachable_scheduler_is_a_clear_error(tmp_path, address):
    (tmp_path / "a.study").write_text("a <- tibble(x = 1)")
    done = command("run", "a.study", "--cluster", address, cwd=tmp_path)
    assert done.returncode == 1
    assert f"no Dask scheduler answers at `{address}`" in done.stderr


def test_a_worker_with_another_version_refuses_its_task(monkeypatch):
    task = remote._Box(abs, -1)
    assert task.call() == 1
    monkeypatch.setattr(remote, "source_version", lambda: "another")
    with pytest.raises(RunError, match="another version"):
        task.call()


@pytest.mark.skipif(sys.platform == "win32", reason="needs bash")
def test_the_manual_s_slurm_script_runs_a_study(tmp_path):
    (script,) = re.findall(r"```sh\n(#!/bin/bash\n#SBATCH.*?)```", (ROOT / "docs/scale.md").read_text("utf-8"), re.S)
    programs = Path(sys.executable).parent
    stand_ins = {
        "sbatch": 'SLURM_JOB_ID=7 SLURM_NTASKS=2 exec bash "$@"',
        "srun": """while [[ $1 == -* ]]; do shift; done
            trap 'kill $(jobs -p)' EXIT
            for task in $(seq $SLURM_NTASKS); do "$@" & done
            wait""",
        "hostname": "echo 127.0.0.1",
        "dask": f'exec "{programs}/dask" "$@" --host 127.0.0.1 --dashboard-address 127.0.0.1:0',
    }
    (tmp_path / "bin").mkdir()
    for name, body in stand_ins.items():
        (tmp_path / "bin" / name).write_text(f"#!/bin/bash\n{body}\n")
        (tmp_path / "bin" / name).chmod(0o755)
    (tmp_path / "job.sh").write_text(script.replace("/scratch/$USER", str(tmp_path)))
    (tmp_path / "news.study").write_text("grid <- robustness(n = vary(2, 3, 4))\na <- tibble(x = 1:grid$n)")
    path = os.pathsep.join([str(tmp_path / "bin"), str(programs), os.environ["PATH"]])
    # This returns only when every process that the job started has closed its output.
    done = subprocess.run(
        ["sbatch", "job.sh"], cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, timeout=300
    )
    assert done.returncode == 0, done.stderr.decode()
    assert "n=4,a,,,rows,4," in (tmp_path / "results/news/results.csv").read_text()
    assert not list(tmp_path.glob("textspec/scratch/*"))
