"""The Slurm scripts, against a real slurmctld with four slurmd."""

import json
import os
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from made_up_cluster import (
    BETWEEN_NODES,
    ONE_CHECK,
    ClusterTest,
    gpuvet_processes,
    must,
    require,
    run,
    wait_until,
)

require("slurmctld", "slurmd", "srun", "munged", "mungekey")

NODES = ("n1", "n2", "n3", "plain")


def configuration(top: Path) -> str:
    host = socket.gethostname().split(".")[0]
    nodes = [
        f"NodeName={node} NodeHostname={host} NodeAddr=127.0.0.1 Port={7001 + number} CPUs=2"
        + ("" if node == "plain" else " Gres=gpu:made_up:2")
        for number, node in enumerate(NODES)
    ]
    return f"""
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={top}/munge.socket
StateSaveLocation={top}/state
SlurmdSpoolDir={top}/%n.spool
SlurmctldPidFile={top}/slurmctld.pid
SlurmdPidFile={top}/%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
MpiDefault=none
GresTypes=gpu
MailProg=/bin/true
MessageTimeout=5
SlurmdTimeout=9
ReturnToService=1
KillWait=1
Prolog={top}/prolog
{os.linesep.join(nodes)}
PartitionName=all Nodes=ALL Default=YES
"""


def status_of(node: str) -> str:
    """Without the star that Slurm adds until it has heard from a node again."""
    return must("sinfo", "--noheader", "--nodes", node, "--format", "%T|%E").replace("*", "")


class SlurmTest(ClusterTest):
    slurmds: dict[str, subprocess.Popen[bytes]]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        top = cls.top
        os.environ["SLURM_CONF"] = str(top / "slurm.conf")
        (top / "slurm.conf").write_text(configuration(top))
        (top / "gres.conf").write_text(
            "NodeName=n[1,3] Name=gpu Type=made_up File=/dev/null\n"
            "NodeName=n[1,3] Name=gpu Type=made_up File=/dev/zero\n"
            "NodeName=n2 Name=gpu Type=made_up File=/dev/nvidia[0-1]\n"
        )
        on_node = (
            f'#!/bin/bash\n. {top}/"$SLURMD_NODENAME.env"\nexport SLURM_CONF={top}/slurm.conf\n'
        )
        for name, text in {
            "gpuvet": f'echo $SLURM_CPUS_ON_NODE >{top}/cpus; exec {cls.bin}/gpuvet "$@"',
            "health": f"exec {cls.bin}/gpuvet-slurm-health",
            "prolog": f"[[ -e {top}/with-prolog ]] || exit 0\n"
            f"GPUVET_PROLOG_RESULTS={top}/kept exec {cls.bin}/gpuvet-slurm-prolog",
        }.items():
            (top / name).write_text(on_node + text)
            (top / name).chmod(0o755)

        must("mungekey", "--create", "--keyfile", top / "munge.key")
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        options = [f"--{option}={top}/munge.{suffix}" for option, suffix in files.items()]
        cls.serve("munged", "munged", "--foreground", "--force", *options)
        wait_until((top / "munge.socket").exists, "munged")
        cls.serve("slurmctld", "slurmctld", "-D")
        cls.slurmds = {node: cls.serve(node, "slurmd", "-D", "-N", node) for node in NODES}
        wait_until(lambda: run("sinfo", "-ho", "%T").stdout == "idle\n", "idle nodes")

    def setUp(self) -> None:
        (self.top / "with-prolog").unlink(missing_ok=True)
        for node in NODES:
            self.make_up(node)
            run("scontrol", "update", f"NodeName={node}", "State=RESUME")
        wait_until(lambda: must("sinfo", "-ho", "%T") == "idle", "idle nodes")

    def command(self, *options: str) -> list[str | Path]:
        own = ["--gpuvet", self.top / "gpuvet", "--output", self.new_folder()]
        return [self.bin / "gpuvet-slurm", *own, *options]

    def check_health(self, node: str) -> str:
        must("env", f"SLURMD_NODENAME={node}", self.top / "health")
        return status_of(node)

    def test_a_sound_partition_passes_and_then_one_bad_node_is_named(self) -> None:
        report = json.loads(must(*self.command("--partition", "all", "--format=json", *ONE_CHECK)))
        self.assertEqual([node["hostname"] for node in report["nodes"]], ["n1", "n2", "n3"])
        self.assertEqual(report["verdict"], "pass")
        self.assertEqual((self.top / "cpus").read_text(), "2\n")

        self.make_up("n2", "corrupt=fill")
        self.make_up("n3", "gpus=1")
        done = run(*self.command("--nodelist", "n[2-3]", "--comment", "a b", *ONE_CHECK))
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("n2: FAIL: data.wrong", done.stderr)
        self.assertIn("Found 1 GPU; expected 2.", done.stdout)
        self.assertEqual(len(list((self.new_folder() / "earlier").iterdir())), 2)

    def test_a_node_that_dies_or_is_drained_is_listed_and_can_be_run_again_alone(self) -> None:
        must("scontrol", "update", "NodeName=n1", "State=DRAIN", "Reason=new fans")
        self.make_up("n3", "hang=fill")
        pipe = subprocess.PIPE
        command = self.command("--partition", "all", *ONE_CHECK)
        with subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True) as runner:
            wait_until((self.top / "n3.state/hanging").exists, "the run on n3")
            self.cut_power("n3")
            report, said = runner.communicate(timeout=120)
        self.assertEqual(runner.returncode, 3, said)
        self.assertIn("fleet.no_result", report)
        self.assertIn("n1 never answered: it is drained: new fans", said)
        self.assertIn("n3 never answered", said)
        self.assertNotIn("n2 never answered", said)

        self.slurmds["n3"] = self.serve("n3", "slurmd", "-D", "-N", "n3")
        self.setUp()
        kept = (self.new_folder() / "results/n2.json").read_text()
        again = run(*self.command("--again", *ONE_CHECK))
        self.assertEqual(again.returncode, 0, again.stderr)
        self.assertIn("running on 2 of", again.stderr)
        self.assertEqual((self.new_folder() / "results/n2.json").read_text(), kept)
        self.assertEqual(must("squeue", "--noheader", "--states=PENDING,RUNNING"), "")

    def cluster_command(self, *options: str) -> list[str | Path]:
        own = ["--gpuvet", self.top / "gpuvet", "--output", self.new_folder(), *BETWEEN_NODES]
        return [self.bin / "gpuvet", "cluster", "--via", "slurm", *own, *options]

    def test_the_cluster_command_runs_as_jobs_or_within_an_allocation(self) -> None:
        must("scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=new fans")
        done = run(*self.cluster_command("--hosts", "n[1-3]"))
        self.assertEqual(
            (done.returncode, self.faults()), (3, ["n2 cluster.unreachable"]), done.stderr
        )
        self.assertEqual(self.report()["collectives"][0]["outcome"], "pass")
        self.setUp()
        allocation = ("salloc", "--nodelist", "n[1-3]", "--exclusive", "--gres", "gpu:2")
        must(*allocation, *self.cluster_command())
        self.assertEqual(self.report()["collectives"][0]["hostnames"], ["n1", "n2", "n3"])

    def test_a_killed_launcher_leaves_no_job_and_no_process(self) -> None:
        self.start_until_it_hangs("n2", *self.cluster_command("--partition", "all")).kill()
        wait_until(
            lambda: not gpuvet_processes() and must("squeue", "--noheader") == "", "the jobs' end"
        )

    def cut_power(self, node: str) -> None:
        """Kills its slurmd, and the step that it had started."""
        self.slurmds[node].kill()
        pid = int((self.top / f"{node}.state/hanging").read_text())
        ancestors = []
        while pid > 1:
            ancestors.append(pid)
            pid = int(Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()[1])
        for each in reversed(ancestors):
            run("kill", f"-{signal.SIGKILL.value}", str(each))

    def test_a_wrong_call_is_refused_and_a_wrong_option_for_the_nodes_is_no_pass(self) -> None:
        for options, message in (
            ((), "give --partition or --nodelist"),
            (("--partition", "none"), "no node with GPUs"),
            (("--nodelist", "n1,n9"), "no node n9"),
            (("--again",), "needs --output with the folder of an earlier run"),
            (("--nodelist", "n1", "--wait", "soon"), "whole numbers"),
        ):
            done = run(*self.command(*options))
            self.assertEqual(done.returncode, 2, options)
            self.assertIn(message, done.stderr)
        done = run(*self.command("--nodelist", "n1", "--", "--frobnicate"))
        self.assertEqual(done.returncode, 3)
        self.assertRegex(done.stderr, "n1 never answered: .*--frobnicate")

    def test_the_health_check_resumes_only_what_it_drained(self) -> None:
        self.assertEqual(self.check_health("n1"), "idle|none")
        self.make_up("n1", "rows_failed=1")
        self.assertRegex(
            self.check_health("n1"), r"^drained\|gpuvet-health: FAIL: health\..{1,70}$"
        )
        # Without NVML nothing is known, which is no reason to resume.
        self.make_up("n1", "rows_pending_error=999")
        self.assertRegex(self.check_health("n1"), "^drained")
        self.make_up("n1")
        self.assertEqual(self.check_health("n1"), "idle|none")

        for reason in ("new fans", "gpuvet-prolog: FAIL"):
            must("scontrol", "update", "NodeName=n1", "State=DRAIN", f"Reason={reason}")
            for faults in ("rows_failed=1", ""):
                self.make_up("n1", faults)
                self.assertEqual(self.check_health("n1"), f"drained|{reason}")
        self.make_up("plain", "gpus=0")
        self.assertEqual(self.check_health("plain"), "idle|none")

    def test_the_prolog_tests_the_jobs_gpus_alone_and_lets_warnings_pass(self) -> None:
        (self.top / "with-prolog").touch()
        job = ("srun", "--nodelist", "n1", "--immediate=30")
        self.make_up("n1", "only=1 corrupt=fill")
        must(*job, "true")
        must(*job, "--gres=gpu:1", "true")
        self.make_up("n1", "clock_events=0x20")
        must(*job, "--gres=gpu:2", "true")
        self.assertEqual(list((self.top / "kept").iterdir()), [])

        self.make_up("n1", "only=1 corrupt=fill")
        run(*job, "--gres=gpu:2", "touch", self.top / "started")
        wait_until(lambda: status_of("n1").startswith("drained"), "the drain")
        self.assertIn("|gpuvet-prolog: FAIL: data.wrong on GPU 1", status_of("n1"))
        self.assertFalse((self.top / "started").exists())
        self.assertEqual(len(list((self.top / "kept").iterdir())), 1)

    def test_the_prolog_follows_the_device_files_and_not_the_order_of_the_bus(self) -> None:
        (self.top / "with-prolog").touch()
        job = ("srun", "--nodelist", "n2", "--immediate=30", "--gres=gpu:1", "true")
        # The stand-in's /dev/nvidia0 is its GPU 1.
        self.make_up("n2", "only=0 corrupt=fill")
        must(*job)
        self.make_up("n2", "only=1 corrupt=fill")
        run(*job)
        wait_until(lambda: status_of("n2").startswith("drained"), "the drain")
        self.assertIn("data.wrong on GPU 1", status_of("n2"))
        shutil.rmtree(self.top / "kept")

    def test_the_health_check_accepts_mig_instances_and_says_when_slurm_is_silent(self) -> None:
        self.make_up("n1", "gpus=1 instances=2")
        self.assertEqual(self.check_health("n1"), "idle|none")
        settings = self.top / "silent.conf"
        settings.write_text("sinfo() { return 1; }")
        done = run("env", "SLURMD_NODENAME=n1", f"GPUVET_SETTINGS={settings}", self.top / "health")
        self.assertEqual(done.returncode, 1)
