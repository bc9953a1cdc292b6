"""The /sys, /proc, /dev and /tmp of a TPU host, built from a captured PCI listing as gVisor's tests lay them out."""

import os
import shutil
from pathlib import Path

from support import DATA

# A capture's slice, and the ids that it leaves out. They are those of JAX and tpu-info.
CAPTURES = {
    "v2-8": ("v2-8", "0x0027", "0x004e"),
    "v5litepod-1": ("v5e-1", "0x0063", "0x0000"),
    "v6e-4.gke": ("v6e-4", "0x006f", "0x00d1"),
    "v6e-8": ("v6e-8", "0x006f", "0x00d1"),
    "tpu7x-8": ("tpu7x-8", "0x0076", "0x00f2"),
}
AGENT_PORT = 8353
UPTIME = 1_000_000


class FakeHost:
    """A sound host. `nodes` has the device node of each TPU function, by its address."""

    def __init__(self, root, capture, name="tpu-vm"):
        self.root, self.nodes = Path(root), {}
        self.slice, device, subsystem = CAPTURES[capture]
        for line in (DATA / "captures" / f"{capture}.pci.txt").read_text().splitlines():
            if line.startswith("0000:"):
                address, *pairs = line.split()
                stated = {"vendor": "0x1ae0", "device": device, **dict(pair.split("=") for pair in pairs)}
                self.add_function(address, stated | {"subsystem_device": subsystem}, stated["device"] == device)
        for folder in ("sys/bus/pci/drivers", "tmp", "proc/1/fd"):
            (self.root / folder).mkdir(parents=True)
        self.write("sys/kernel/mm/transparent_hugepage/enabled", "[always] madvise never")
        self.write("proc/sys/kernel/hostname", name)
        self.write("proc/sys/kernel/osrelease", "6.8.0-1015-gcp")
        self.write("proc/self/status", "Name:\ttputopo\nCapEff:\t000001ffffffffff")
        self.write("proc/locks", "")
        self.listen(AGENT_PORT)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text + "\n")

    def link(self, path, target):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).symlink_to(target)

    def folder(self, address):
        return f"sys/devices/pci{address[:7]}/{address}"

    def add_function(self, address, stated, is_tpu):
        folder = self.folder(address)
        for key in ("vendor", "device", "subsystem_device", "numa_node"):
            self.write(f"{folder}/{key}", stated.get(key, "-1"))
        self.link(f"sys/bus/pci/devices/{address}", "../../.." + folder.removeprefix("sys"))
        if "vfio_group" in stated:
            (self.root / f"sys/kernel/iommu_groups/{stated['vfio_group']}").mkdir(parents=True)
            self.link(f"{folder}/iommu_group", f"../../../kernel/iommu_groups/{stated['vfio_group']}")
            self.link(f"{folder}/driver", "../../../bus/pci/drivers/vfio-pci")
            self.write("dev/vfio/vfio", "")
            self.nodes[address] = f"/dev/vfio/{stated['vfio_group']}"
        elif is_tpu:
            name = f"accel{len(self.nodes)}"
            (self.root / folder / "accel" / name).mkdir(parents=True)
            self.link(f"sys/class/accel/{name}", f"../..{folder.removeprefix('sys')}/accel/{name}")
            self.link(f"{folder}/driver", "../../../bus/pci/drivers/tpu")
            self.nodes[address] = f"/dev/{name}"
        if address in self.nodes:
            self.write(self.nodes[address][1:], "")

    def remove_chip(self, address):
        for function in [function for function in self.nodes if function[:-2] == address[:-2]]:
            (self.root / "sys/bus/pci/devices" / function).unlink()
            (self.root / self.nodes.pop(function)[1:]).unlink()

    def set_ids(self, device):
        for address in self.nodes:
            self.write(f"{self.folder(address)}/device", device)

    def start(self, pid, program, *links, command=None, age=None, state="S", parent=1, environment=None):
        self.write(f"proc/{pid}/comm", program)
        self.write(f"proc/{pid}/cmdline", "\0".join([*(command or [program]), "--token=secret"]))
        for descriptor, target in enumerate(links, 3):
            self.link(f"proc/{pid}/fd/{descriptor}", target)
        if age is not None:
            self.write("proc/uptime", f"{UPTIME}.00 1.00")
            started = (UPTIME - age) * os.sysconf("SC_CLK_TCK")
            self.write(f"proc/{pid}/stat", f"{pid} ({program}) {state} {parent} {'0 ' * 17}{started} 0")
        if environment:
            self.write(f"proc/{pid}/environ", "".join(f"{name}={value}\0" for name, value in environment.items()))

    def listen(self, *ports, connected_to=None):
        """The socket of port N has the inode N, and the one that is connected has the inode 1."""
        rows = [f"   0: 00000000:{port:04X} 00000000:0000 0A 0:0 00:0 0 0 0 {port} 1" for port in ports]
        if connected_to:
            rows.append(f"   1: 0200000A:9C40 0100000A:{connected_to:04X} 01 0:0 00:0 0 0 0 1 1")
        self.write("proc/net/tcp", "\n".join(["  sl  local_address rem_address   st", *rows]))

    def use_real(self, name):
        shutil.rmtree(self.root / name)
        self.link(name, f"/{name}")
