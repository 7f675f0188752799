"""Several hosts on this machine, each with its own name, network and working folder.

A host is a set of namespaces that one idle process holds. The hosts meet at a switch in namespaces
of its own, and can reach nothing else.
"""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

SUBNET = "10.19.0"
NAMESPACES = ["--net", "--uts", "--mount"]


def why_unavailable():
    if not shutil.which("ip"):
        return "iproute2 is not installed"
    tried = subprocess.run(
        ["unshare", *NAMESPACES, "ip", "link", "add", "type", "veth"],
        capture_output=True,
        text=True,
    )
    return f"namespaces are not allowed: {tried.stderr.strip()}" if tried.returncode else None


class Host:
    def __init__(self, name):
        script = f"hostname {name} && ip link set lo up && echo && exec cat"
        self.holder = subprocess.Popen(
            ["unshare", *NAMESPACES, "sh", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self.holder.stdout.readline()
        self.name, self.pid = name, self.holder.pid
        self.enter = ["nsenter", f"--target={self.pid}", *NAMESPACES]
        self.namespace = os.readlink(f"/proc/{self.pid}/ns/net")

    def run(self, script):
        subprocess.run([*self.enter, "sh", "-ec", script], check=True, stdin=subprocess.DEVNULL)

    def processes(self):
        """The names of those that have been started on it and still run, by their numbers."""
        found = {}
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if (
                    os.readlink(process / "ns/net") == self.namespace
                    and int(process.name) != self.pid
                ):
                    found[int(process.name)] = (process / "exe").readlink().name
        return found

    def crash(self):
        while running := self.processes():
            for pid in running:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)

    def close(self):
        self.crash()
        self.holder.communicate()


class Network:
    def __init__(self, switch, hosts, folder):
        self.switch, self.hosts, self.folder = switch, hosts, folder

    def join(self, number, delay_ms):
        host, port = self.hosts[number], f"port{number}"
        self.switch.run(f"ip link add {port} type veth peer name eth0 netns {host.pid}")
        names = "".join(f"{SUBNET}.{i + 1} {one.name}\n" for i, one in enumerate(self.hosts))
        (self.folder / "hosts").write_text("127.0.0.1 localhost\n" + names)
        host.run(f"""
            ip address add {SUBNET}.{number + 1}/24 dev eth0; ip link set eth0 up
            mount --bind {self.folder}/hosts /etc/hosts
            mount -t tmpfs none {self.folder}/tmp
            [ {number} = 0 ] || mount -t tmpfs none {self.folder}/work""")
        self.switch.run(f"ip link set {port} up master switch")
        if delay_ms:
            self.delay(number, delay_ms / 2)

    def delay(self, number, ms):
        """Puts a wirefilter into a host's link, as not every kernel has netem."""
        near, far, hub = f"near{number}", f"far{number}", self.folder / f"hub{number}"
        self.switch.run(f"""
            ip link add link{number} up type bridge
            ip tuntap add {near} mode tap; ip link set {near} up master link{number}
            ip tuntap add {far} mode tap; ip link set {far} up master switch
            ip link set port{number} master link{number}
            exec >{hub}.log 2>&1
            vde_switch --daemon --hub --tap {near} --sock {hub}
            setsid -f sh -c 'sleep infinity | wirefilter -v {hub}:tap://{far} -d {ms}'""")

    def cut(self, number):
        """Its packets vanish, and no connection is told."""
        self.switch.run(f"ip link set port{number} nomaster")

    def mpirun(self, launcher, ranks_a_host=1):
        """The words that start a launcher on the first host, which reaches the others as by ssh."""
        agent = self.folder / "agent"
        cases = "".join(
            f'{one.name}) exec {" ".join(one.enter)} sh -c "$*" ;;\n' for one in self.hosts
        )
        agent.write_text(f"#!/bin/sh\nname=$1; shift\ncase $name in\n{cases}esac\n")
        agent.chmod(0o755)
        settings = {
            "plm_rsh_agent": agent,
            "plm_rsh_no_tree_spawn": 1,
            "btl": "self,tcp",
            "orte_tmpdir_base": self.folder / "tmp",
            "mpi_yield_when_idle": 1,  # the hosts share this machine's cores
        }
        words = [word for name, value in settings.items() for word in ("--mca", name, str(value))]
        hosts = ",".join(f"{one.name}:{ranks_a_host}" for one in self.hosts)
        return [launcher, *words, "--bind-to", "none", "--host", hosts]


@contextmanager
def network(count, folder, delay_ms=0):
    """A packet takes `delay_ms` from one host to another. Only the first sees `folder`/work."""
    for name in ("tmp", "work"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        hosts = []
        for name in ["switch", *(f"host{i}" for i in range(count))]:
            hosts.append(Host(name))
            stack.callback(hosts[-1].close)
        hosts[0].run("ip link add switch up type bridge")
        made = Network(hosts[0], hosts[1:], folder)
        for number in range(count):
            made.join(number, delay_ms)
        yield made
