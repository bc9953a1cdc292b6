"""The real OpenTofu, with Google's provider."""

import os
from pathlib import Path

import fence  # noqa: F401
from metadata_mock import MetadataMock
from support import Case

TERRAFORM = Path(os.environ["TPUTOPO_TERRAFORM"])
PROVIDER = """terraform {
  required_providers { google = { source = "hashicorp/google" } }
}
provider "google" {
  project      = "p"
  zone         = "us-central1-c"
  access_token = "unused"
}
"""


class TofuCase(Case):
    def plan(self, *options):
        """What `tofu show -json` says of the folder's plan."""
        binary = next(
            path
            for path in TERRAFORM.rglob("terraform-provider-google*")
            if path.is_file() and os.access(path, os.X_OK)
        )
        env = {"HOME": str(self.dir), "CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": str(self.dir / "tofurc")}
        # The provider asks Google who it is, and tries again for minutes unless a proxy on loopback turns it away.
        env["HTTPS_PROXY"] = f"http://127.0.0.1:{MetadataMock(self, {}).server_port}"
        self.write(
            "tofurc", f'provider_installation {{\n dev_overrides {{ "hashicorp/google" = "{binary.parent}" }}\n}}\n'
        )
        self.write("provider.tf", PROVIDER)
        self.succeed(TERRAFORM / "bin/tofu", "plan", "-refresh=false", "-out=plan", *options, env=env, timeout=40)
        return self.succeed(TERRAFORM / "bin/tofu", "show", "-json", "plan", env=env)
